"""Put one run's submissions into the results folder, each under the student it belongs to."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from autograder import progress
from autograder.errors import UserError
from autograder.intake import Attempt, Identity, id_key
from autograder.marks import roster
from autograder.marks.attempts import Entry, Ledger
from autograder.marks.folder import ResultsFolder


class Submission(Protocol):
    @property
    def student(self) -> str: ...

    def load(self) -> list[Attempt]: ...


def receive(
    folder: ResultsFolder, submissions: Iterable[Submission], source: list[str], take_best: bool
) -> dict[str, bool]:
    """Each student of this run, and whether they have handed in again."""
    identities = {student: result.identity for student, result in folder.results.items()}
    identities |= {student: ledger.identity for student, ledger in folder.ledgers.items()}
    known = {key: student for student, who in identities.items() for key in _keys(student, who)}
    received = {}
    for submission in progress.bar(submissions, "Storing the work"):
        attempts = submission.load()
        keys = _keys(submission.student, attempts[-1].identity)
        student = next((known[key] for key in keys if key in known), submission.student)
        known |= dict.fromkeys(keys, student)
        if student in identities:
            attempts = [_still_known_as(identities[student], attempt) for attempt in attempts]
        received[student] = folder.ledger(student).receive(attempts, source, take_best)
    _retire_divided(folder, received)
    return received


def _still_known_as(who: Identity, attempt: Attempt) -> Attempt:
    """A file that comes by email says nothing about its owner, who is still in the LMS."""
    if attempt.identity.lms:
        return attempt
    return replace(attempt, identity=replace(who, late=False, time=attempt.identity.time))


def _keys(student: str, who: Identity) -> list[str]:
    """An LMS's number stays when a student's name changes."""
    is_numbered = who.lms in ("canvas", "brightspace") and who.lms_id
    return [id_key(student), f"{who.lms}/{who.lms_id}"] if is_numbered else [id_key(student)]


def _retire_divided(folder: ResultsFolder, received: dict[str, bool]) -> None:
    """Work that was held as one student's has come again, as that of several."""
    brought = {
        digest
        for student in received
        for entry in folder.ledgers[student].record.entries
        for digest in entry.files.values()
    }
    for student, result in list(folder.results.items()):
        if result.status == "held" and student not in received:
            held = [pair for e in folder.ledgers[student].current for pair in e.files.items()]
            notebooks = {digest for name, digest in held if ".ipynb" in name.lower()}
            if (notebooks or {digest for _, digest in held}) <= brought:
                folder.retire(student)


def is_stored(path: Path, results: Path) -> bool:
    """Whether a PATH names an attempt in this results folder."""
    return path.resolve().is_relative_to(results.resolve() / "students")


def choose(folder: ResultsFolder, path: Path) -> list[str]:
    """Make a stored attempt the one that counts, for the student's partners too."""
    ledger, entry = _stored(folder, path)
    ledger.choose(entry)
    groups = roster.match(folder.record.roster or [], folder.results.values()).groups
    student = ledger.record.student
    results = next((g.results for g in groups if student in [r.student for r in g.results]), [])
    partners = [result.student for result in results if result.student != student]
    for partner in partners:
        folder.ledgers[partner].adopt(ledger, entry)
    return [student, *partners]


def _stored(folder: ResultsFolder, path: Path) -> tuple[Ledger, Entry]:
    for ledger in folder.ledgers.values():
        for entry in ledger.record.entries:
            if path.resolve().is_relative_to(ledger.place(entry).resolve()):
                return ledger, entry
    raise UserError(f"{path} is not an attempt. They lie in students/<id>/attempts/.")
