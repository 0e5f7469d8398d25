"""`boostlab adjust`, `extend` and `report`: run a class without opening formgrader."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import publishing
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake import times
from autograder.marks import adjustments
from autograder.marks.adjustments import Given
from autograder.marks.folder import ResultsFolder
from autograder.publishing import Publisher
from autograder.reports import terminal

if TYPE_CHECKING:
    from autograder.nbgrader.gradebook.book import Book


def report(results: Path, assignment: str | None = None) -> list[str]:
    with publishing.opened(results, assignment) as publisher:
        return terminal.published(publisher.publish(), publisher.notes)


def adjust(results: Path, given: list[Given], name: str | None = None) -> list[str]:
    from autograder.nbgrader.gradebook import entering
    from autograder.nbgrader.gradebook.book import student_id

    with publishing.opened(results, name, needs_gradebook=True) as publisher:
        assignment, book = publisher.assignment, publisher.book
        assert book
        wanted = adjustments.resolve(given, assignment, before := publisher.publish())
        # Partners have one mark, so it is entered for each of them.
        teams = [{each.standing.student, *each.standing.partners} for each in wanted]
        concerned = set().union(*teams)
        publisher.publish(add=lambda standing: standing.student in concerned)
        ids = {each.student: student_id(each.student, each.identity) for each in before.standings}
        for adjustment, team in zip(wanted, teams):
            for student in team:
                entering.adjust(book, assignment, ids[student], adjustment)
        book.db.commit()
        after = publisher.publish()
        changes = terminal.changes(before, after, concerned)
        return changes + terminal.published(after, publisher.notes)


def extend(
    course: Course, student: str, until: str, assignment: str | None, results: Path | None
) -> list[str]:
    from autograder.nbgrader.gradebook import entering
    from autograder.nbgrader.gradebook.book import safe_name

    time = _time(until)
    if results and not assignment:
        with ResultsFolder.open(results) as folder:
            assignment = folder.record.assignment
    with publishing.book_of(course, make=True) as book:
        assert book
        chosen = course.assignment(assignment)
        folders, said = _folders(course, book, chosen.name, results), []
        if known := _gradebook_id(student, course, book, folders):
            student = known
        elif safe_name(student) != student:
            raise UserError(f"{student} cannot be an id in nbgrader's gradebook.")
        elif not book.knows(student):
            said.append(f"{student} is new to the gradebook. Their work must come under this id.")
        entering.extend(book, chosen, student, time)
        said.append(
            f"{student} has until {time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC for {chosen.name}."
        )
        for path in folders:
            with _published(course, book, path) as publisher:
                said += terminal.published(publisher.publish(), publisher.notes)
    return said


def _gradebook_id(name: str, course: Course, book: "Book", folders: list[Path]) -> str | None:
    """Of the student who goes by this name in any of these results."""
    from autograder.nbgrader.gradebook.book import student_id

    for path in folders:
        with _published(course, book, path) as publisher, suppress(adjustments.Unknown):
            standing = adjustments.find_student(name, publisher.publish())
            return student_id(standing.student, standing.identity)
    return None


def _folders(course: Course, book: "Book", assignment: str, given: Path | None) -> list[Path]:
    """The results that an extension may change: those given, the gradebook's, or the course's."""
    from autograder.nbgrader.gradebook.stamps import Stamps

    found = [given] if given else []
    found += Stamps(book, assignment).folders().values()
    found += [p for p in ResultsFolder.inside(course.root) if _is_for(p, assignment)]
    return list(dict.fromkeys(path.resolve() for path in found))


def _is_for(results: Path, assignment: str) -> bool:
    record = ResultsFolder.record_of(results)
    return record is not None and record.assignment == assignment


@contextmanager
def _published(course: Course, book: "Book", results: Path) -> Iterator[Publisher]:
    with ResultsFolder.open(results) as folder:
        yield Publisher(folder, course, book)


def _time(text: str) -> datetime:
    """A date alone lasts to the end of that day."""
    day = text.strip().removesuffix("UTC").strip()
    if time := times.parse(text if ":" in text else f"{day} 23:59:59"):
        return time
    raise UserError(
        f'--until takes a time such as "2027-03-05 17:00 UTC" or 2027-03-05T17:00+01:00, '
        f"not {text}."
    )
