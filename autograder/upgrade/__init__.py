"""Bring a course folder of format 1 up to date. All knowledge of that layout is in this package."""

import shutil
from itertools import count
from pathlib import Path

from autograder import files, settings
from autograder.assignment import Assignment
from autograder.cases import refresh
from autograder.cases.store import PUBLIC, Target
from autograder.course import Course, is_old
from autograder.marks.folder import ResultsFolder
from autograder.nbgrader import gradebook
from autograder.upgrade import layout
from autograder.upgrade.layout import NAME

BACKED_UP = (
    *(settings.NAME, "nbgrader_config.py", "gradebook.db", ".github"),
    *("source", "solutions", "autograder", "cases", "release"),
)


def upgrade(root: Path) -> list[str]:
    """Returns the lines to print. If it is cut short, running it again goes on."""
    if not is_old(root):
        return [f"{Course(root).root} is up to date."]
    seed = settings.Settings.read(root).seed
    layout.require_room(root)
    backup = _back_up(root)
    left, drawn = layout.move(root, backup, seed)
    assignment = Assignment.at(root, NAME)
    left += _keep_results(assignment)
    layout.finish(root)
    targets = [
        Target(seed, assignment.hidden_cases, assignment.hidden_cases),
        Target(PUBLIC, assignment.public_cases, assignment.public_cases),
    ]
    left += refresh.refresh(assignment, targets, only=drawn).problems.values()
    said = [
        f"Upgraded {root}. It is kept as it was in {backup.name}/, which holds the solutions too."
    ]
    if left:
        said += ["", "Not carried over:", *(f"  {line}" for line in left)]
    return [*said, "", "Next: boostlab release"]


def _back_up(root: Path) -> Path:
    """All that the upgrade changes. Students' files stay as they are, and may be large."""
    names = (root / f"backup-{number}" for number in count(1))
    backup = next(path for path in names if not path.exists())
    draft = root / f".{backup.name}"
    shutil.rmtree(draft, ignore_errors=True)
    paths = [root / name for name in BACKED_UP if (root / name).exists()]
    for results in ResultsFolder.inside(root):
        paths += results.glob("students/*/result.json")
    for path in paths:
        if path.is_dir():
            files.copy_folder(path, draft / path.relative_to(root))
        else:
            files.write(draft / path.relative_to(root), path.read_bytes())
    return draft.rename(backup)


def _keep_results(assignment: Assignment) -> list[str]:
    if not gradebook.may_exist(assignment.root):
        return []
    from autograder.upgrade import stamps  # nbgrader is slow to import

    return stamps.move_into_gradebook(assignment)
