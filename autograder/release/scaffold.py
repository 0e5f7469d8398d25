"""Start a course folder, and add assignments to it."""

import re
import secrets
import shutil
from pathlib import Path

from autograder import files, settings
from autograder.assignment import PARTS, Assignment
from autograder.course import BUILT_IN, CONFIG, Course, root_above
from autograder.errors import UserError

WORKFLOW = Path(".github", "workflows", "grade.yml")
TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}(?<!\.)")


def init(folder: Path) -> None:
    if folder.exists() and any(path.name not in (".git", ".venv") for path in folder.iterdir()):
        raise UserError(f"{folder} is not empty. Give a new folder.")
    if outer := root_above(folder.resolve()):
        raise UserError(
            f"{folder} would lie inside the course {outer}, which every command would use in its "
            "place. Give a folder outside it."
        )
    for assignment in Course(BUILT_IN).assignments.values():
        _copy(assignment, folder, assignment.name)
    text = (BUILT_IN / settings.NAME).read_text("utf-8")
    seed = f"seed = {secrets.randbelow(10**12)}"
    files.write(folder / CONFIG, (BUILT_IN / CONFIG).read_bytes())
    files.write(folder / WORKFLOW, (TEMPLATES / WORKFLOW.name).read_bytes())
    files.write(folder / ".gitignore", "__pycache__/\n.ipynb_checkpoints/\n.venv/\n")
    files.write(folder / settings.NAME, re.sub(r"(?m)^seed = \d+", seed, text))


def new(course: Course, name: str, like: str | None) -> None:
    """A copy of the template, or of the built-in assignment called `like`."""
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name an assignment. Use up to 60 letters, digits, dots, - and _, "
            "starting with a letter or a digit."
        )
    for folder in (path for part in PARTS for path in course.root.glob(f"{part}/*")):
        if folder.name.lower() == name.lower():
            raise UserError(f"{folder} exists already. Give another name.")
    template = Assignment(BUILT_IN / "template", "kmeans", course.settings)
    _copy(Course(BUILT_IN).assignment(like) if like else template, course.root, name)


def _copy(model: Assignment, root: Path, name: str) -> None:
    """Without its release. A notebook that is named after the assignment follows it."""
    model.copy_to(root, name)
    shutil.rmtree(root / "release" / name, ignore_errors=True)
    notebook = root / "source" / name / f"{model.name}.ipynb"
    text = re.sub(rf"\b{model.name}(?=\.zip|\.ipynb)", name, notebook.read_text("utf-8"))
    notebook.unlink()
    files.write(notebook.with_stem(name), text)
