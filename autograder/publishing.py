"""Work out the final marks of a results folder, and show the same ones everywhere."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import progress, reports, settings
from autograder.assignment import Assignment
from autograder.cases import prepared, store
from autograder.course import BUILT_IN, Course
from autograder.errors import UserError
from autograder.grading import batch
from autograder.marks import basis, following, moves, remedies, standings
from autograder.marks.folder import FolderRecord, ResultsFolder, locked
from autograder.marks.following import Followed
from autograder.marks.standings import Class, Standing
from autograder.nbgrader.settings import may_have_gradebook
from autograder.reports import moved
from autograder.reports.pages import counted
from autograder.sandbox.launchers.launcher import CannotConfine
from autograder.similarity import evidence
from autograder.upgrade import results1, results2

if TYPE_CHECKING:  # nbgrader takes seconds to import, so it is imported only with a gradebook
    from autograder.nbgrader.gradebook.book import Book
    from autograder.nbgrader.gradebook.decisions import Decided


class OtherGradebook(Enum):
    """What to do if the gradebook is not the one that the results follow."""

    STOP = auto()
    RESTORE = auto()
    ACCEPT = auto()


def everyone(standing: Standing) -> bool:
    return True


def nobody(standing: Standing) -> bool:
    return False


def _deciding(decided: "Decided | None") -> standings.Decide:
    return decided.decisions if decided else standings.no_decisions


class Publisher:
    """An open results folder, with its course and gradebook where there are any."""

    def __init__(self, folder: ResultsFolder, course: Course | None, book: "Book | None") -> None:
        self.folder, self.course, self.book = folder, course, book
        self.notes: list[str] = []
        self.moved: list[str] = []  # the final marks that this command has moved

    @property
    def assignment(self) -> Assignment:
        if not self.course:
            raise UserError("This needs the course. Run the command in its folder.")
        return self.course.assignment(self.folder.record.assignment)

    @property
    def secrets(self) -> tuple[Path, ...]:
        return tuple(self.book.secrets()) if self.book else ()

    def decided(self, students: list[str] | None = None) -> "Decided | None":
        """What the gradebook holds now."""
        if not (self.book and self.book.exists):
            return None
        from autograder.nbgrader.gradebook.decisions import Decided

        return Decided(self.book, self.assignment, students)

    def standings(self) -> Class:
        """Each student's final mark. Nothing is written."""
        return standings.of(self.folder, self._points, _deciding(self.decided()))

    def again(self, some: list[Standing]) -> list[Standing]:
        """These students' standings, as they are now. Their partners must be among them."""
        from autograder.nbgrader.gradebook.book import student_id

        decided = self.decided([student_id(each.student, each.identity) for each in some])
        return standings.again(some, self.folder, self._points, _deciding(decided))

    @property
    def _points(self) -> dict[str, float]:
        return {q.name: q.points for q in self.assignment.questions} if self.course else {}

    @property
    def late(self) -> settings.Late:
        return self.course.settings.late if self.course else settings.Late()

    def catch_up(self) -> None:
        """If the assignment has changed, or a run was cut short, grade from the stored attempts."""
        if not self.course:
            return
        folder, assignment = self.folder, self.assignment
        prepared.refresh(assignment, assignment.root)
        now = basis.of(assignment, folder.record.seed, batch.cases_of(assignment, folder))
        if not folder.outdated(now, retry=False):
            if moves.has_other_policy(folder, self.late):
                self.publish()
                self.notes += [f"Moved: {move}" for move in moved.lines(self.moved)]
            return
        advice = f"To grade them again, run: boostlab grade --out {folder.path}"
        if any(result.basis.get("seed") != now["seed"] for result in folder.results.values()):
            raise UserError(f"The results in {folder.path} are for another seed. {advice}")
        store.require_released(assignment)
        try:
            batch.update(self.course, folder, batch.Options(secrets=self.secrets))
        except CannotConfine:
            raise UserError(f"The assignment has changed since it was graded. {advice}") from None
        self.publish()
        self.notes += [f"Regraded: {move}" for move in moved.lines(self.moved)]

    def publish(self, add: Callable[[Standing], bool] = nobody) -> Class:
        """Write the pages and the table, and the gradebook for those in it or to `add`."""
        decided = self._decided_on_today_s_cells()
        found = standings.of(self.folder, self._points, _deciding(decided))
        if decided:
            from autograder.nbgrader.gradebook.recorder import Recorder

            recorder = Recorder(decided, self.folder)
            recorder.remove(moves.have_left(self.folder, found))
            self.notes += recorder.record(found.standings, add)
        if self.late.percent_per_day and not (decided and decided.deadlines.due):
            name = self.assignment.name
            remedy = remedies.set_due_date(name)
            self._note(f"No late penalty is taken, as {name} has no due date. {remedy}")
        if count := sum(each.final.assumes_utc for each in found.standings):
            self._note(
                f"The late penalty of {counted(count, 'student')} rests on taking the LMS's times "
                f"for UTC, as boostlab used to. {remedies.SET_THE_ZONE}"
            )
        self.moved += moves.note(self.folder, found, self.late)
        found.moved = self.folder.moves()
        self.folder.save()
        with progress.timer("Looking for similar work"):
            similar = evidence.similar(self.folder, self.assignment if self.course else None, found)
        reports.write(self.folder, found, similar, self.assignment if self.course else None)
        return found

    def _decided_on_today_s_cells(self) -> "Decided | None":
        if not (decided := self.decided()):
            return None
        from autograder.nbgrader.gradebook import restoring

        self.notes += (notes := restoring.follow_cells(decided))
        return self.decided() if notes else decided

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


@contextmanager
def opened(
    results: Path,
    assignment: str | None = None,
    needs_gradebook: bool = False,
    other: OtherGradebook = OtherGradebook.STOP,
) -> Iterator[Publisher]:
    """Results that are up to date with their assignment."""
    course = course_of(results, Course.here())
    with (
        book_of(course, needs_gradebook) as book,
        using(results, course, book, other=other) as found,
    ):
        found.folder.expect(assignment)
        if needs_gradebook and not course:
            raise UserError("Marks are kept in a course's gradebook. Run this in its folder.")
        found.catch_up()
        yield found


@contextmanager
def using(
    results: Path,
    course: Course | None,
    book: "Book | None",
    make_for: str | None = None,
    other: OtherGradebook = OtherGradebook.STOP,
) -> Iterator[Publisher]:
    """The one way into a results folder. With an assignment to `make_for`, it may be new."""
    with locked(results, make=bool(make_for)):
        results1.migrate(results)
        publisher = Publisher(ResultsFolder(results, make_for), course, book)
        folder = publisher.folder
        _require_its_gradebook(publisher, other)
        if course:
            results2.migrate(folder, publisher.assignment, book)
        if not moves.are_known(folder):
            moves.note(folder, publisher.standings(), publisher.late)
        yield publisher


def _require_its_gradebook(publisher: Publisher, other: OtherGradebook) -> None:
    folder, book = publisher.folder, publisher.book
    followed = Followed.read(folder.path)
    if other is not OtherGradebook.STOP:
        _change_gradebook(publisher, followed, restore=other is OtherGradebook.RESTORE)
        return
    problem = "its gradebook is not here"
    if book and book.exists:
        from autograder.nbgrader.gradebook import folders

        if folders.is_followed(book, folder.record.assignment, followed):
            return
        problem = f"{book} is another gradebook than theirs, or an older copy of it"
    entered = decided.entered() if (decided := publisher.decided()) else []
    if followed.revision:
        followed.require_same(entered, folder.path, problem)
    elif folder.record.has_decisions and not entered:
        lines = following.listed("These may be lost", results2.decided_marks(folder))
        raise following.refusal(folder.path, problem, lines)


def _change_gradebook(publisher: Publisher, followed: Followed, restore: bool) -> None:
    """What the folder knew of the former one is kept in its history."""
    folder, book = publisher.folder, publisher.book
    if restore and folder.record.has_decisions and not followed.revision:
        raise UserError(f"{folder.path} has no copy of the marks to restore. Nothing was changed.")
    if restore and book:
        from autograder.nbgrader.gradebook import restoring

        publisher.notes += restoring.restore(book, publisher.assignment, followed, folder.path)
    elif restore:
        raise UserError("Marks are kept in a course's gradebook. Run this in its folder.")
    if (path := folder.path / following.NAME).exists():
        folder.keep(path, path.stem)
        path.unlink()
    folder.record.has_decisions = False


@contextmanager
def book_of(course: Course | None, is_needed: bool = False) -> Iterator["Book | None"]:
    """The course's gradebook, if it may have one. It is made when it is first written to."""
    if course and (is_needed or may_have_gradebook(course.root)):
        from autograder.nbgrader.gradebook.book import Book

        with Book.of(course.root) as book:
            yield book
    else:
        yield None


def record_course(folder: ResultsFolder, course: Course) -> None:
    """So that a command run from elsewhere still finds the gradebook."""
    is_own = course.root != BUILT_IN or Course.here() is not None
    try:
        folder.record.course = os.path.relpath(course.root, folder.path.resolve()) if is_own else ""
    except ValueError:  # on another Windows drive
        folder.record.course = str(course.root)


def course_of(results: Path, here: Course | None) -> Course | None:
    """The one that the command is run in, unless the results are of another that lies inside it."""
    recorded = recorded_course(results, ResultsFolder.record_of(results))
    return recorded if not here or (recorded and here.root in recorded.root.parents) else here


def recorded_course(results: Path, record: FolderRecord | None) -> Course | None:
    if not (record and record.course):
        return None
    root = results.resolve() / record.course
    return Course(root) if (root / settings.NAME).is_file() else None
