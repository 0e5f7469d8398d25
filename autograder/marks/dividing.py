"""One folder's files count as one student's or as several students', and never as both."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder import intake
from autograder.intake import Attempt, Handout, id_key, names
from autograder.marks.attempts import Entry, Ledger
from autograder.marks.folder import ResultsFolder


def divide(
    folder: ResultsFolder, ledger: Ledger, entry: Entry, handouts: Sequence[Handout]
) -> list[str]:
    """Make a student of each answering file of a stored attempt. Returns these students."""
    whole = ledger.load(entry)
    parts = intake.divide(ledger.student, whole, folder.record.assignment, handouts)
    if list(parts) == [ledger.student]:
        return [ledger.student]
    students = []
    for name, part in parts.items():
        owner = _owner(folder, name, part, ledger.student)
        if owner is ledger:
            part = replace(part, identity=entry.identity)
        owner.choose(owner.find(part) or owner.add(part, part_of=ledger.student))
        students.append(owner.student)
    ledger.withdraw(entry)
    folder.drop_withdrawn()
    return students


def _owner(folder: ResultsFolder, name: str, part: Attempt, whole: str) -> Ledger:
    """A file called ann.ipynb in Bo's folder must not replace the work of Ann herself."""
    known = {id_key(student): student for student in [*folder.results, *folder.ledgers]}
    if not (namesake := known.get(id_key(name))):
        return folder.ledger(name)
    entries = folder.ledgers[namesake].record.entries if namesake in folder.ledgers else []
    if namesake == whole or any(e.part_of == whole or e.attempt == part.id for e in entries):
        return folder.ledger(namesake)
    return _owner(folder, intake.student_id(f"{whole[:40]}-{name}"), part, whole)


def withdraw_wholes(folder: ResultsFolder, brought: dict[str, list[Entry]]) -> None:
    """Work that was taken for one student's has come again, as that of others.

    `brought` is one run's. It was divided by `--layout files`, or by a person who renamed files.
    """
    entries = [entry for own in brought.values() for entry in own]
    hashes = {digest for entry in entries for digest in entry.hashes}
    held = {student for student, result in folder.results.items() if result.status == "held"}
    for student in {entry.part_of for entry in entries} | held.difference(brought):
        if ledger := folder.ledgers.get(student):
            wholes = [entry for entry in ledger.current if entry not in brought.get(student, [])]
            if all(_work(entry) and _work(entry) <= hashes for entry in wholes):
                for entry in wholes:
                    ledger.withdraw(entry)
    folder.drop_withdrawn()


def withdraw_parts(folder: ResultsFolder, students: Collection[str]) -> None:
    """These students' attempts count whole again, so the students that were made of them go."""
    for ledger in folder.ledgers.values():
        for part in [entry for entry in ledger.entries if entry.part_of in students]:
            wholes = folder.ledgers[part.part_of].current
            if any(whole is not part and part.hashes <= whole.hashes for whole in wholes):
                ledger.withdraw(part)
    folder.drop_withdrawn()


def _work(entry: Entry) -> set[str]:
    """The hashes of its notebooks, or else of all its files."""
    notebooks = {digest for name, digest in entry.files.items() if names.is_notebook(name)}
    return notebooks or entry.hashes
