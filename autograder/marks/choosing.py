"""A stored attempt that is given as the PATH: a person says that it counts, and whose it is."""

from collections.abc import Sequence
from pathlib import Path

from autograder.errors import UserError
from autograder.intake import Handout
from autograder.marks import dividing, roster
from autograder.marks.attempts import Entry, Ledger
from autograder.marks.folder import ResultsFolder


def is_stored(path: Path, results: Path) -> bool:
    """Whether a PATH names an attempt in this results folder."""
    return path.resolve().is_relative_to(results.resolve() / "students")


def choose(
    folder: ResultsFolder, path: Path, layout: str | None, handouts: Sequence[Handout]
) -> list[str]:
    """Returns the students whom it concerns: the owners of the files, and their partners."""
    ledger, entry = _stored(folder, path)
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
