"""Bring a course folder of format 1 up to date.

Each step reads the backup and writes the course, so an upgrade that is cut short just starts again.
"""

import shutil
from itertools import count
from pathlib import Path

from autograder import files, settings
from autograder.assignment import PARTS, Assignment
from autograder.cases import refresh
from autograder.cases.store import PUBLIC, Target
from autograder.course import UPGRADING, Course, is_old
from autograder.marks.folder import ResultsFolder, locked
from autograder.nbgrader.settings import may_have_gradebook
from autograder.upgrade import layout, results1
from autograder.upgrade.layout import NAME

BACKED_UP = (
    *(settings.NAME, "nbgrader_config.py", "gradebook.db", ".github"),
    *("source", "solutions", "autograder", "cases", "release"),
)
LEFT = "not-carried-over.txt"  # in the backup


def upgrade(root: Path) -> list[str]:
    """Returns the lines to print."""
    with files.locked(root):
        if not is_old(root):
            return [f"{Course(root).root} is up to date."]
        backup = _backup(root)
        left = _carry_over(backup, root)
        kept = f"It is kept as it was in {backup.name}/, which holds the solutions too."
        said = [f"Upgraded {root}. {kept}"]
        if left:
            files.write(backup / LEFT, "".join(f"{line}\n" for line in left))
            said += ["", "Not carried over:", *(f"  {line}" for line in left)]
            said += ["", f"This list is kept in {backup.name}/{LEFT}."]
        written = [root / name for name in (*PARTS, ".github", backup.name)]
        for folder in [*written, *ResultsFolder.inside(root)]:
            files.remove_drafts(folder.rglob("*.part"))
        files.remove_drafts(root.glob("*.part"))
        (root / UPGRADING).unlink()
    return [*said, "", "Next: boostlab release"]


def _backup(root: Path) -> Path:
    """All that the upgrade changes. Students' files stay as they are, and may be large."""
    if not (root / UPGRADING).exists():
        layout.require_free_name(root)
        names = (f"backup-{number}" for number in count(1))
        files.write(root / UPGRADING, next(name for name in names if not (root / name).exists()))
    backup = root / (root / UPGRADING).read_text("utf-8")
    if backup.exists():
        return backup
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


def _carry_over(backup: Path, root: Path) -> list[str]:
    """Returns what cannot be."""
    seed = settings.Settings.read(root).seed
    left, drawn = layout.move(backup, root, seed)
    assignment = Assignment.at(root, NAME)
    for results in ResultsFolder.inside(root):
        with locked(results):
            results1.migrate(results)
    if may_have_gradebook(root):
        from autograder.upgrade import stamps1  # nbgrader is slow to import

        left += stamps1.move_into_gradebook(assignment, backup)
    layout.finish(root)
    targets = [
        Target(seed, assignment.hidden_cases, assignment.hidden_cases),
        Target(PUBLIC, assignment.public_cases, assignment.public_cases),
    ]
    return [*left, *refresh.refresh(assignment, targets, only=drawn).problems.values()]
