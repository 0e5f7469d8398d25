"""Put one run's submissions into the results folder, each under the student it belongs to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol

from autograder import progress
from autograder.intake import Attempt, Identity, id_key
from autograder.marks import dividing
from autograder.marks.attempts import Entry, Ledger
from autograder.marks.folder import ResultsFolder
from autograder.marks.remedies import choosing


class Receivable(Protocol):
    @property
    def student(self) -> str: ...

    @property
    def part_of(self) -> str: ...

    def load(self) -> list[Attempt]: ...


@dataclass
class Received:
    students: dict[str, list[Entry]] = field(default_factory=dict)  # with what came for each
    resubmitted: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def receive(
    folder: ResultsFolder, submissions: Iterable[Receivable], take_best: bool = False
) -> Received:
    identities = {student: result.identity for student, result in folder.results.items()}
    identities |= {student: ledger.identity for student, ledger in folder.ledgers.items()}
    known = {key: student for student, who in identities.items() for key in _keys(student, who)}
    received = Received()
    for submission in progress.bar(submissions, "Storing the work"):
        attempts = submission.load()
        keys = _keys(submission.student, attempts[-1].identity)
        student = next((known[key] for key in keys if key in known), submission.student)
        known |= dict.fromkeys(keys, student)
        if student in identities:
            attempts = [_still_known_as(identities[student], attempt) for attempt in attempts]
        whole = known.get(id_key(submission.part_of), submission.part_of)
        _store(folder.ledger(student), attempts, whole, take_best, received)
    dividing.withdraw_wholes(folder, received.students)
    if take_best:
        dividing.withdraw_parts(folder, received.students)
    return received


def _store(
    ledger: Ledger, attempts: list[Attempt], part_of: str, take_best: bool, received: Received
) -> None:
    """A new attempt counts, unless its source says that a stored one is later."""
    had_work, brought, fresh = bool(ledger.current), list[Entry](), list[Entry]()
    for attempt in attempts:
        found = ledger.find(attempt)
        entry = found or ledger.add(attempt, part_of)
        if entry not in brought:
            brought.append(entry)
        # With a layout, a person says whose the files are, so an earlier ruling gives way.
        if not found or (entry.withdrawn and (part_of or take_best)):
            fresh.append(entry)

    latest = [a for a in brought if not any(a.is_before(b) for b in ledger.entries)]
    if any(entry in fresh for entry in latest):
        ledger.choose(*latest)
        if had_work:
            received.resubmitted.append(ledger.student)
    elif fresh:
        ledger.save()
    elif len(latest) == 1 and _is_passed_over(latest[0], ledger):
        received.notes.append(
            f"{ledger.student} came with files that were seen before, and another attempt still "
            f"counts. To count these: {choosing(ledger.place(latest[0]))}"
        )
    for entry in brought if take_best else []:
        ledger.allow_best(entry)
    received.students.setdefault(ledger.student, []).extend(brought)


def _is_passed_over(entry: Entry, ledger: Ledger) -> bool:
    """With no time, it may be an old folder graded again, or a student who has changed back."""
    return not (entry.order or entry.withdrawn or entry in ledger.current)


def _still_known_as(who: Identity, attempt: Attempt) -> Attempt:
    """A file that comes by email takes the place of the upload: its owner, and its time."""
    if attempt.identity.lms:
        return attempt
    return replace(attempt, identity=replace(who, time=attempt.identity.time or who.time))


def _keys(student: str, who: Identity) -> list[str]:
    """An LMS's number stays when a student's name changes."""
    is_numbered = who.lms in ("canvas", "brightspace") and who.lms_id
    return [id_key(student), f"{who.lms}/{who.lms_id}"] if is_numbered else [id_key(student)]
