"""Work out the final marks of a results folder, and show the same ones everywhere."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import progress, reports, settings
from autograder.assignment import Assignment
from autograder.cases import prepared, store
from autograder.course import BUILT_IN, Course
from autograder.errors import UserError
from autograder.grading import batch
from autograder.marks import basis, standings
from autograder.marks.folder import Record, ResultsFolder
from autograder.marks.standings import Class, Standing
from autograder.nbgrader import gradebook
from autograder.sandbox.launchers.launcher import CannotConfine
from autograder.similarity import evidence

if TYPE_CHECKING:
    from autograder.nbgrader.gradebook.book import Book


def everyone(standing: Standing) -> bool:
    return True


def nobody(standing: Standing) -> bool:
    return False


class Publisher:
    """An open results folder, with its course and gradebook where there are any."""

    def __init__(self, folder: ResultsFolder, course: Course | None, book: "Book | None") -> None:
        self.folder, self.course, self.book, self.notes = folder, course, book, list[str]()
        if folder.record.has_decisions and not book:
            raise UserError(
                f"Hand marks or penalties count in {folder.path}, but their gradebook is not here. "
                "Put it back, or run the command in the course that has it."
            )

    @property
    def assignment(self) -> Assignment:
        if not self.course:
            raise UserError("This needs the course. Run the command in its folder.")
        return self.course.assignment(self.folder.record.assignment)

    def catch_up(self) -> None:
        """If the assignment has changed, or a run was cut short, grade from the stored attempts."""
        if not self.course:
            return
        folder, assignment = self.folder, self.assignment
        prepared.refresh(assignment, assignment.root)
        now = basis.of(assignment, folder.record.seed, batch.cases_of(assignment, folder))
        if not folder.outdated(now, retry=False):
            return
        advice = f"To grade them again, run: boostlab grade --out {folder.path}"
        if any(result.basis.get("seed") != now["seed"] for result in folder.results.values()):
            raise UserError(f"The results in {folder.path} are for another seed. {advice}")
        store.require_released(assignment)
        runs = folder.record.runs
        try:
            batch.update(self.course, folder, batch.Options(secrets=self.secrets))
        except CannotConfine:
            raise UserError(f"The assignment has changed since it was graded. {advice}") from None
        self.notes += [f"Regraded: {move}" for move in folder.moves(runs)]

    @property
    def secrets(self) -> tuple[Path, ...]:
        return tuple(self.book.secrets()) if self.book else ()

    def publish(self, add: Callable[[Standing], bool] = nobody) -> Class:
        """Write the pages and the table, and the gradebook for those in it or to `add`."""
        points = {q.name: q.points for q in self.assignment.questions} if self.course else {}
        if not self.book:
            found = standings.of(self.folder, points)
        else:
            from autograder.nbgrader.gradebook.decisions import Decided
            from autograder.nbgrader.gradebook.recorder import Recorder

            recorder = Recorder(decided := Decided(self.book, self.assignment), self.folder)
            found = standings.of(self.folder, points, decided.decisions)
            for standing in progress.bar(found.standings, "Writing the gradebook"):
                if recorder.follows(standing) or add(standing):
                    recorder.put(standing)
            self.notes += recorder.notes
        self.folder.record.has_decisions = any(each.final.changes for each in found.standings)
        self.folder.save()
        with progress.timer("Looking for similar work"):
            similar = evidence.similar(self.folder, self.assignment if self.course else None, found)
        reports.write(self.folder, found, similar)
        return found


@contextmanager
def opened(
    results: Path, assignment: str | None = None, needs_gradebook: bool = False
) -> Iterator[Publisher]:
    """Results that are up to date with their assignment."""
    here = Course.here()
    with ResultsFolder.open(results) as folder:
        folder.expect(assignment)
        course = here or recorded_course(results, folder.record)
        if needs_gradebook and not course:
            raise UserError("Marks are kept in a course's gradebook. Run this in its folder.")
        with book_of(course, needs_gradebook) as book:
            publisher = Publisher(folder, course, book)
            publisher.catch_up()
            yield publisher


@contextmanager
def book_of(course: Course | None, make: bool = False) -> Iterator["Book | None"]:
    """The course's gradebook, if it has one. Importing nbgrader takes seconds."""
    with ExitStack() as stack:
        if course and (make or gradebook.may_exist(course.root)):
            from autograder.nbgrader.gradebook.book import Book

            book = Book.of(course.root)
            yield stack.enter_context(book) if make or book.exists else None
        else:
            yield None


def record_course(folder: ResultsFolder, course: Course) -> None:
    """So that a command run from elsewhere still finds the gradebook."""
    is_own = course.root != BUILT_IN or Course.here() is not None
    try:
        folder.record.course = os.path.relpath(course.root, folder.path.resolve()) if is_own else ""
    except ValueError:  # on another Windows drive
        folder.record.course = str(course.root)


def recorded_course(results: Path, record: Record) -> Course | None:
    root = results.resolve() / record.course
    return Course(root) if record.course and (root / settings.NAME).is_file() else None
