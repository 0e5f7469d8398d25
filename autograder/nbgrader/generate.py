"""`nbgrader generate_assignment` and formgrader's Generate button run `boostlab release`."""

import subprocess
import sys

from nbgrader.converters import GenerateAssignment

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.gradebook import cells
from autograder.gradebook.book import Book
from autograder.nbgrader import steps


def start(app: GenerateAssignment) -> None:
    with steps.reported(app):
        assignments = steps.ours(steps.course_of(app), app.coursedir.assignment_id)
        for assignment in assignments:
            _release(app, assignment)
    steps.leave_to_nbgrader(app, assignments)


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
