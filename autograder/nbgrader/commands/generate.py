"""`nbgrader generate_assignment` and formgrader's Generate button run `boostlab release`."""

import subprocess
import sys
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.utils import find_all_files

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.nbgrader.commands import steps
from autograder.nbgrader.gradebook import cells
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.stock.schema import UpgradeMetadata
from autograder.release import leaks


def start(app: GenerateAssignment) -> None:
    """A plain assignment needs nothing of ours, and stays with nbgrader's own step."""
    with steps.reported(app):
        course, pattern = steps.course_of(app), app.coursedir.assignment_id
        asked = steps.ours(course, pattern)
        for assignment in asked:
            if assignment.is_plain:
                _refuse_solutions_in_other_files(app, assignment)
            else:
                _release(app, assignment)
    plain = [each.name for each in asked if each.is_plain] + steps.left_to_nbgrader(course, pattern)
    if plain or not asked:
        app.preprocessors = [UpgradeMetadata, *app.preprocessors]
        steps.run_stock(app, plain)


def _refuse_solutions_in_other_files(app: GenerateAssignment, assignment: Assignment) -> None:
    """nbgrader copies them as they are, such as a script that is paired with the notebook."""
    files.remove_drafts(assignment.source.rglob("*.part"))
    for name in find_all_files(str(assignment.source), [*app.coursedir.ignore, "*.ipynb"]):
        leaks.check_markers(name, Path(name).read_bytes())


def _release(app: GenerateAssignment, assignment: Assignment) -> None:
    """In a process of its own, as it starts kernels, and formgrader's server has a loop running."""
    command = [sys.executable, "-P", "-m", "autograder", "release", assignment.name]
    done = subprocess.run(command, cwd=assignment.root, capture_output=True, errors="replace")
    if done.returncode:
        raise UserError(done.stderr.strip().removeprefix("Error: "))
    app.log.info("%s", done.stdout.strip())
    if not app.no_database:
        with Book(app.coursedir, app.config) as book:
            filled = Assignment.at(assignment.root, assignment.name)
            steps.warn(app, cells.prepare(book, filled)[1])
