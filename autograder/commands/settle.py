"""`boostlab adjust`, `extend` and `report`: run a class without opening formgrader."""

from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

from autograder import publishing
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake import times
from autograder.marks import adjustments
from autograder.marks.adjustments import Given
from autograder.marks.folder import ResultsFolder
from autograder.publishing import OtherGradebook, Publisher
from autograder.reports import terminal


def report(
    results: Path, assignment: str | None = None, other: OtherGradebook = OtherGradebook.STOP
) -> list[str]:
    needs_gradebook = other is OtherGradebook.RESTORE
    with publishing.opened(results, assignment, needs_gradebook, other) as publisher:
        return terminal.published(publisher.publish(), publisher.notes)


def adjust(results: Path, given: list[Given], name: str | None = None) -> list[str]:
    from autograder.nbgrader.gradebook import entering

    with publishing.opened(results, name, needs_gradebook=True) as publisher:
        assignment, book = publisher.assignment, publisher.book
        assert book
        before = publisher.standings()
        wanted = adjustments.resolve(given, assignment, before)
        publisher.notes += entering.adjust(book, assignment, publisher.folder, before, wanted)
        after = publisher.publish()
        concerned = {student for each in wanted for student in each.students}
        changes = terminal.changes(before, after, concerned)
        return changes + terminal.published(after, publisher.notes)


def extend(
    course: Course, student: str, until: str, assignment: str | None, results: Path | None
) -> list[str]:
    from autograder.nbgrader.gradebook import entering, folders
    from autograder.nbgrader.gradebook.book import safe_name

    time = _time(until)
    record = ResultsFolder.record_of(results) if results else None
    chosen = course.assignment(assignment or (record.assignment if record else None))
    with publishing.book_of(course, is_needed=True) as book, ExitStack() as stack:
        assert book
        paths = {*folders.known(book, chosen.name), *([results.resolve()] if results else [])}
        publishers = [
            stack.enter_context(publishing.using(path, course, book)) for path in sorted(paths)
        ]
        said = []
        if known := _gradebook_id(student, publishers):
            student = known
        elif safe_name(student) != student:
            raise UserError(f"{student} cannot be an id in nbgrader's gradebook.")
        elif not book.knows(student):
            said.append(f"{student} is new to the gradebook. Their work must come under this id.")
        entering.extend(book, chosen, student, time)
        said.append(
            f"{student} has until {time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC for {chosen.name}."
        )
        for publisher in publishers:
            said += terminal.published(publisher.publish(), publisher.notes)
    return said


def _gradebook_id(name: str, publishers: list[Publisher]) -> str | None:
    """Of the student who goes by this name in any of these results."""
    from autograder.nbgrader.gradebook.book import student_id

    for publisher in publishers:
        with suppress(adjustments.Unknown):
            standing = adjustments.find_student(name, publisher.standings())
            return student_id(standing.student, standing.identity)
    return None


def _time(text: str) -> datetime:
    """A date alone lasts to the end of that day."""
    day = text.strip().removesuffix("UTC").strip()
    if time := times.parse(text if ":" in text else f"{day} 23:59:59"):
        return time
    raise UserError(
        f'--until takes a time such as "2027-03-05 17:00 UTC" or 2027-03-05T17:00+01:00, '
        f"not {text}."
    )
