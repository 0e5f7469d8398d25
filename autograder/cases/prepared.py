"""What nbgrader's own steps make of the source, kept so that grading need not import nbgrader.

None of it is drawn by chance, so it is made again whenever it is stale.
"""

import json
import shutil
import tempfile
from pathlib import Path

from autograder import files, progress
from autograder.assignment import Assignment

TEMPLATES = "autotests.yml"  # beside the notebooks, or at the top of the course
_SETTINGS = ("nbgrader_config.py", TEMPLATES)


def refresh(assignment: Assignment, course: Path) -> None:
    """The tests that AUTOTEST lines stand for, and a plain assignment as students are given it."""
    code = [cell for each in assignment.notebooks.values() for cell in each.code]
    has_autotests = any("AUTOTEST" in source for source in code)
    if not (has_autotests or assignment.is_plain):
        return
    made_from = _made_from(assignment, course)
    is_there = assignment.given.is_dir() or not assignment.is_plain
    if is_there and made_from.items() <= assignment.prepared.get("made_from", {}).items():
        return
    with tempfile.TemporaryDirectory() as aside, progress.timer("Preparing the tests"):
        stage = assignment.staged(Path(aside))  # the solutions are run, and may write files
        assignment.prepared_file.unlink(missing_ok=True)  # so that a kill leaves nothing fresh
        if assignment.is_plain:
            _give(stage, course, assignment.given)
        tests = _autotests(stage, course) if has_autotests else {}
    stored = {"made_from": made_from, "autotests": tests}
    files.write(assignment.prepared_file, json.dumps(stored, indent=1) + "\n")
    assignment.forget()


def _made_from(assignment: Assignment, course: Path) -> dict[str, str]:
    """A copy of the assignment travels without the course's own files, and stays fresh."""
    source = {
        name: files.content_digest(path) for name, path in files.under(assignment.source).items()
    }
    present = [name for name in _SETTINGS if (course / name).exists()]
    return {"source": files.digest(source)} | {n: files.content_digest(course / n) for n in present}


def _give(stage: Assignment, course: Path, target: Path) -> None:
    from autograder.nbgrader.stock import strip  # nbgrader is slow to import

    strip.generate(stage, course)
    shutil.rmtree(target, ignore_errors=True)
    files.copy_folder(stage.release, target)


def _autotests(stage: Assignment, course: Path) -> dict[str, dict[str, str]]:
    from autograder.nbgrader.stock import autotests  # nbgrader is slow to import

    return autotests.written_out(stage, course)
