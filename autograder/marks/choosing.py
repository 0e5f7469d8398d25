"""A stored attempt that is given as the PATH: a person says that it counts, and whose it is."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder import intake
from autograder.errors import UserError
from autograder.intake import Handout
from autograder.marks import dividing, history, roster
from autograder.marks.attempts import Choice, Entry, Ledger
from autograder.marks.folder import ResultsFolder


def is_stored(path: Path, results: Path) -> bool:
    """Whether a PATH names an attempt in this results folder."""
    return path.resolve().is_relative_to(results.resolve() / "students")


def choose(
    folder: ResultsFolder,
    path: Path,
    layout: str | None,
    handouts: Sequence[Handout],
    part: str = "",
    marker: str = "",
) -> list[str]:
    """Returns the students whom it concerns: the owners of the files, and their partners.

    With `part`, a name that dividing the attempt gives, only those of its files count.
    """
    ledger, entry = _stored(folder, path)
    if part:
        whole = ledger.load(entry)
        parts = intake.divide(ledger.student, whole, folder.record.assignment, handouts)
        attempt = replace(parts[part], identity=whole.identity, order=whole.order)
        entry = ledger.find(attempt) or ledger.add(attempt)
    ledger.record.choices.append(Choice(entry.id, marker or history.own_name(), history.now()))
    ledger.choose(entry)
    if layout == "files":
        return dividing.divide(folder, ledger, entry, handouts)
    if layout == "folders":
        ledger.allow_best(entry)
    dividing.withdraw_parts(folder, [ledger.student])
    partners = _partners(folder, ledger.student)
    for partner in partners:
        folder.ledgers[partner].adopt(ledger, entry)
    return [ledger.student, *partners]


def withdraw_adopted(folder: ResultsFolder) -> None:
    """Work that counted as a partner's no longer does, once the roster has parted the two."""
    for ledger in folder.with_work:
        for entry in [each for each in ledger.entries if each.adopted_from]:
            if entry.adopted_from not in _partners(folder, ledger.student):
                ledger.withdraw(entry)


def _stored(folder: ResultsFolder, path: Path) -> tuple[Ledger, Entry]:
    place = path.resolve()
    for ledger in folder.ledgers.values():
        for entry in ledger.record.entries:
            if entry.id in place.parts and place.is_relative_to(ledger.place(entry).resolve()):
                return ledger, entry
    raise UserError(f"{path} is not an attempt. They lie in students/<id>/attempts/.")


def _partners(folder: ResultsFolder, student: str) -> list[str]:
    """Those who handed in work of their own."""
    for group in roster.match(folder.record.roster or [], folder.results.values()).groups:
        students = [result.student for result in group.results]
        if student in students:
            return [other for other in students if other != student and other in folder.ledgers]
    return []
