"""`boostlab adjust`, `undo`, `extend`, `report` and the like: run a class from the terminal."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from autograder import publishing
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake import times
from autograder.marks import adjustments
from autograder.marks.adjustments import Given
from autograder.marks.attempts import Ledger
from autograder.marks.decisions import TOTAL
from autograder.marks.folder import ResultsFolder
from autograder.marks.history import EVERYONE, signature
from autograder.marks.remedies import command
from autograder.marks.standings import Class
from autograder.publishing import OtherGradebook, Publisher
from autograder.reports import terminal
from boostlab.display import printable

if TYPE_CHECKING:
    from autograder.nbgrader.gradebook.entering import Step

MOST_LINES = 40


def report(
    results: Path, assignment: str | None = None, other: OtherGradebook = OtherGradebook.STOP
) -> list[str]:
    needs_gradebook = other is OtherGradebook.RESTORE
    with publishing.opened(results, assignment, needs_gradebook, other) as publisher:
        return terminal.published(publisher.publish(), publisher.notes)


def adjust(
    results: Path, given: list[Given], name: str | None, marker: str, everyone: bool = False
) -> list[str]:
    """With `everyone`, what is given goes to each student, and to all who hand in later."""
    from autograder.nbgrader.gradebook import entering

    with publishing.opened(results, name, needs_gradebook=True) as publisher:
        assignment, book, folder = publisher.assignment, publisher.book, publisher.folder
        assert book
        before = publisher.standings()
        if everyone:
            given = [replace(each, student=s.student) for s in before.standings for each in given]
        wanted = adjustments.resolve(given, assignment, before)
        step = entering.adjust(book, assignment, folder, before.standings, wanted, marker, everyone)
        step.notes += [
            f"{each.standing.student} has a total, which counts in place of {each.question.name}. "
            f"To withdraw it: {command('adjust', results, each.standing.student, 'all', 'auto')}"
            for each in wanted
            if each.standing.final.total is not None and each.question.name != TOTAL
        ]
        return _published(publisher, before, step, {s for each in wanted for s in each.students})


def accept(results: Path, tests: Collection[str], name: str | None, marker: str) -> list[str]:
    from autograder.nbgrader.gradebook import entering

    with publishing.opened(results, name, needs_gradebook=True) as publisher:
        assert publisher.book
        questions = [adjustments.find_question(test, publisher.assignment) for test in tests]
        before = publisher.standings()
        for question in questions:
            if not any(question.name in result.solutions_fail for result in before.results):
                raise UserError(
                    f"Nobody fails {question.name} as the solutions do. Nothing was entered."
                )
        step = entering.accept(publisher.book, publisher.assignment, questions, marker)
        return _published(publisher, before, step)


def undo(results: Path, undone: str, name: str | None, marker: str) -> list[str]:
    from autograder.nbgrader.gradebook import entering

    with publishing.opened(results, name, needs_gradebook=True) as publisher:
        assert publisher.book
        before = publisher.standings()
        step = entering.undo(publisher.book, publisher.assignment, undone, marker)
        return _published(publisher, before, step)


def _published(
    publisher: Publisher, before: Class, step: "Step", concerned: Collection[str] = ()
) -> list[str]:
    """What a step did to the marks, what it replaced, and how to get that back."""
    after, results = publisher.publish(), publisher.folder.path
    moved = [s.student for s, old in zip(after.standings, before.standings) if s.final != old.final]
    said = _some(terminal.changes(before, after, {*concerned, *moved}), "in grades.csv")
    replaced = [
        f"Replaced: {each.subject}: {each.before}, {each.before.signature}"
        for each in step.changes
        if each.replaces_something
    ]
    said += _some(replaced, f"in: {command('history', results)}")
    if step.changes:
        said.append(f"To take this back: {command('undo', results, step.id)}")
    return [*map(printable, said), *terminal.published(after, publisher.notes + step.notes)]


def _some(lines: list[str], where: str) -> list[str]:
    more = len(lines) - MOST_LINES
    return [*lines[:MOST_LINES], f"and {more:,} more, {where}"] if more > 0 else lines


def history(results: Path, student: str | None, name: str | None) -> list[str]:
    """Each step with its changes, the oldest first."""
    from autograder.nbgrader.gradebook.book import student_id

    with publishing.opened(results, name, needs_gradebook=True) as publisher:
        changes = decided.history.changes if (decided := publisher.decided()) else []
        ledgers = list(publisher.folder.ledgers.values())
        if student:
            standing = adjustments.find_student(student, publisher.standings())
            id = student_id(standing.student, standing.identity)
            changes = [change for change in changes if change.subject.student in (id, EVERYONE)]
            ledgers = [x for x in ledgers if x.student in (standing.student, *standing.partners)]
    steps = [step for ledger in ledgers for step in _choices(ledger)]
    for step, group in groupby(changes, lambda change: change.step):
        made = list(group)
        undoes = f", to undo {made[0].undoes}" if made[0].undoes else ""
        title = f"Step {step}, {signature(made[0].marker, made[0].time)}{undoes}"
        steps.append((made[0].time, [title, *(f"  {change}" for change in made)]))
    said = [line for _, lines in sorted(steps, key=lambda step: step[0]) for line in lines]
    return [*map(printable, said)] or ["Nothing has been entered with boostlab."]


def _choices(ledger: Ledger) -> Iterator[tuple[str, list[str]]]:
    """The time and the lines of each choice of an attempt. Choosing again takes one back."""
    files = {entry.id: ", ".join([*entry.files, *entry.refused]) for entry in ledger.record.entries}
    for choice in ledger.record.choices:
        title = f"Chosen {signature(choice.marker, choice.time)}"
        attempt = f"  {ledger.student}, attempt {choice.entry}: {files[choice.entry]:.200}"
        yield choice.time, [title, attempt]


def extend(
    course: Course, student: str, until: str, assignment: str | None, results: Path | None
) -> list[str]:
    from autograder.nbgrader.gradebook import entering, folders
    from autograder.nbgrader.gradebook.book import safe_name

    time = _time(until, course.settings.late.timezone or "UTC")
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


def _time(text: str, zone: str) -> datetime:
    """A date alone lasts to the end of that day."""
    day, utc, _ = text.strip().partition("UTC")
    full = text.strip() if ":" in text else f"{day.strip()} 23:59:59 {utc}".strip()
    if time := times.parse(full):
        with suppress(ValueError):
            if not (local := datetime.fromisoformat(full)).tzinfo:
                return local.replace(tzinfo=ZoneInfo(zone))
        return time
    raise UserError(
        f'--until takes a time such as "2027-03-05 17:00 UTC" or 2027-03-05T17:00+01:00, '
        f"not {text}."
    )
