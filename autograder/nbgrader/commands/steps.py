"""What the wrapped steps share: whose assignments they are asked for, and how they fail."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader.converters.base import NbGraderException

from autograder import publishing, settings
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake.names import printable
from autograder.marks.following import Followed
from autograder.marks.standings import Standing
from autograder.nbgrader.gradebook import folders
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.sandbox.launchers.launcher import CannotConfine


@contextmanager
def reported(app: Any, failure: type[BaseException] = NbGraderException) -> Iterator[None]:
    """nbgrader shows its own kind of error without a traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        problem = str(error)
        if isinstance(error, CannotConfine):
            problem = str(CannotConfine(error.cause, "--Boostlab.trust=True"))
        app.log.error(problem)
        raise failure(problem) from None


def course_of(app: Any) -> Course:
    root = Path(app.coursedir.root)
    if not (root / settings.NAME).is_file():
        raise UserError(f"{root} has no {settings.NAME}. Make it a course: boostlab init DIR")
    return Course(root)


def ours(course: Course, pattern: str) -> list[Assignment]:
    """The assignments that this name or pattern takes in, less those left to nbgrader."""
    pattern = os.path.normpath(pattern or "*").lower()
    return [each for each in course.assignments.values() if fnmatchcase(each.name.lower(), pattern)]


def run_stock(app: Any, names: Collection[str]) -> None:
    """Run nbgrader's own step, on these assignments alone."""
    stock = app.init_destination
    app.init_destination = lambda name, who: os.path.normpath(name) in names and stock(name, who)
    app.stock_start()


def left_to_nbgrader(course: Course, pattern: str) -> list[str]:
    names = course.settings.leave_to_nbgrader
    return [name for name in names if fnmatchcase(name, os.path.normpath(pattern or "*"))]


def followed_folders(course: Course, book: Book, assignment: Assignment) -> dict[str, Path]:
    """The results folder of each student in the gradebook, by its id.

    A gradebook that has replaced another knows of no folder, so each folder is asked too.
    """
    for path in folders.known(book, assignment.name):
        followed = Followed.read(path)
        if followed.revision and not folders.is_followed(book, assignment.name, followed):
            with publishing.using(path, course, book):  # which stops if marks are at stake
                pass
    return folders.of_students(book, assignment.name)


def settle(app: Any, course: Course, book: Book, assignment: Assignment) -> dict[str, Standing]:
    """Bring the gradebook up to date from its results folders. Returns everyone, by its ids."""
    found, linked = {}, followed_folders(course, book, assignment)
    for path in dict.fromkeys(linked.values()):

        def belongs(standing: Standing, path: Path = path) -> bool:
            return linked.get(student_id(standing.student, standing.identity), path) == path

        with publishing.using(path, course, book) as publisher:
            publisher.catch_up()
            for standing in filter(belongs, publisher.publish(add=belongs).standings):
                found[student_id(standing.student, standing.identity)] = standing
            warn(app, publisher.notes)
    return found


def warn(app: Any, lines: list[str]) -> None:
    for line in lines:
        app.log.warning("%s", printable(line))


def held_line(student: str, standing: Standing) -> str:
    hold = standing.final.holds[0]
    return f"{student} is held ({hold.cause.value.lower()}): {hold.detail}"
