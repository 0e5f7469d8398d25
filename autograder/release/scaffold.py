"""Start a course folder, and add assignments to it."""

import re
import secrets
import shutil
from pathlib import Path

from autograder import files, settings
from autograder.assignment import Assignment
from autograder.course import BUILT_IN, CONFIG, Course, root_above
from autograder.errors import UserError
from autograder.nbgrader.autograding import Autograding
from autograder.release import proof

WORKFLOW = Path(".github", "workflows", "grade.yml")
TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}(?<!\.)")


def init(folder: Path) -> list[str]:
    """Returns the lines to print."""
    is_nbgrader = (folder / CONFIG).is_file() or any(folder.glob("source/*/*.ipynb"))
    taken = [path for path in folder.glob("*") if path.name not in (".git", ".venv")]
    if (folder / settings.NAME).exists():
        raise UserError(f"{folder} is not empty: it is a course already.")
    if taken and not is_nbgrader:
        raise UserError(f"{folder} is not empty. Give a new folder, or an nbgrader course.")
    if outer := root_above(folder.resolve()):
        raise UserError(
            f"{folder} would lie inside the course {outer}, which every command would use in its "
            "place. Give a folder outside it."
        )
    if is_nbgrader:
        _hand_over(folder.resolve())
    else:
        for assignment in Course(BUILT_IN).assignments.values():
            _copy(assignment, folder, assignment.name)
        files.write(folder / CONFIG, (BUILT_IN / CONFIG).read_bytes())
        files.write(folder / ".gitignore", "__pycache__/\n.ipynb_checkpoints/\n.venv/\n")
        files.write(folder / ".gitattributes", "* -text\n")  # the same bytes in every checkout
    if not (folder / WORKFLOW).exists():
        files.write(folder / WORKFLOW, (TEMPLATES / WORKFLOW.name).read_bytes())
    text, seed = (BUILT_IN / settings.NAME).read_text("utf-8"), secrets.randbelow(10**12)
    files.write(folder / settings.NAME, re.sub(r"(?m)^seed = \d+", f"seed = {seed}", text))
    if is_nbgrader:
        return _taken_over(Course(folder))
    return [f"Made {folder}. Keep it from students.", f"Next: cd {folder} && boostlab release"]


def _hand_over(root: Path) -> None:
    """The instructor's config stays as it is, with our few lines after it."""
    from autograder.nbgrader.stock import config  # nbgrader is slow to import

    directory, _ = config.load(root)
    if Path(directory.root).resolve() != root:
        raise UserError(
            f"{root / CONFIG} puts the course in {directory.root}. Run `boostlab init` there, "
            "with a copy of this config."
        )
    Autograding.read(root).require_honoured()
    ours = (BUILT_IN / CONFIG).read_text("utf-8")
    theirs = (root / CONFIG).read_bytes() if (root / CONFIG).exists() else b""
    added = "\nc = get_config()  # noqa: F821\n\n" + ours[ours.index("# From here on") :]
    files.write(root / CONFIG, (theirs + added.encode()).lstrip(b"\n"))


def _taken_over(course: Course) -> list[str]:
    said, ours = [], []
    for name, assignment in course.assignments.items():
        try:
            assignment.require_python()
            ours.append(f"{name} ({assignment.max_score:g} points)")
            if failures := proof.failed_by_the_solutions(assignment):
                said.append(f"The solutions of {name} fail here as a student's work:")
                said += [f"  {line}" for line in [*failures, *proof.IF_THEY_FAIL.splitlines()]]
        except UserError as error:
            said.append(f"Not graded: {error}")
    return [
        f"Took over {course.root}, and changed none of its assignments: {', '.join(ours)}.",
        *said,
        "Next: nbgrader autograde NAME, or: boostlab grade submitted --assignment NAME -o results",
    ]


def new(course: Course, name: str, like: str | None) -> None:
    """A copy of the template, or of the built-in assignment called `like`."""
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name an assignment. Use up to 60 letters, digits, dots, - and _, "
            "starting with a letter or a digit."
        )
    for folder in Assignment(course.root, name, course.settings).folders.values():
        for other in folder.parent.glob("*"):
            if other.name.lower() == folder.name.lower():
                raise UserError(f"{other} exists already. Give another name.")
    template = Assignment(BUILT_IN / "template", "kmeans", course.settings)
    _copy(Course(BUILT_IN).assignment(like) if like else template, course.root, name)


def _copy(model: Assignment, root: Path, name: str) -> None:
    """Without its release. A notebook that is named after the assignment follows it."""
    model.copy_to(root, name)
    made = Assignment(root, name, model.settings)
    shutil.rmtree(made.release, ignore_errors=True)
    notebook = made.source / f"{model.name}.ipynb"
    text = re.sub(rf"\b{model.name}(?=\.zip|\.ipynb)", name, notebook.read_text("utf-8"))
    notebook.unlink()
    files.write(notebook.with_stem(name), text)
