"""Results of boostlab 1.0, which kept only the graded file, and no record of the folder."""

import hashlib
from pathlib import Path

from autograder import files, records
from autograder.intake import Attempt, Identity, downloads, times
from autograder.marks import attempts, folder
from autograder.marks.attempts import Ledger
from autograder.marks.result import Result

ASSIGNMENT = "adaboost"  # the only one that there was


def migrate(path: Path) -> None:
    """To the results of 2.0. The record is written last, so a kill only means starting again."""
    if (path / folder.RECORD).exists():
        return
    results = {file.parent: Result.read(file) for file in path.glob("students/*/result.json")}
    for student, result in results.items():
        if not result.assignment:
            _migrate(student, result)
    if found := list(results.values()):
        record = folder.FolderRecord(found[0].assignment, seed=_own_seed(path, found), format=1)
        records.write(path / folder.RECORD, record, record.format)


def _migrate(student: Path, result: Result) -> None:
    """The result keeps its marks, and is due for a regrade from the attempt made of its file."""
    kept = next(student.glob("submission.*"), None)
    content = {result.file or kept.name: kept.read_bytes()} if kept else {}
    refused = {} if kept else {result.file or "the upload": result.message}
    submission = {}
    if kept or result.status == "unreadable":
        ledger = Ledger(student, attempts.Record(result.student))
        entry = ledger.add(Attempt(result.identity, content, refused, _order(result.identity)))
        entry.partial = True
        ledger.choose(entry)
        submission = {"submission": ledger.digest}
    result.assignment = ASSIGNMENT
    result.files = {ASSIGNMENT: result.file or kept.name} if kept else {}
    result.content = hashlib.sha256(b"".join(content.values())).hexdigest()
    result.basis = {"seed": result.basis.get("seed", ""), "grader": "1.0", **submission}
    result.write(student / "result.json")


def _own_seed(path: Path, results: list[Result]) -> int | None:
    """The seed of a run with --seed, whose cases lie with the results."""
    used = {result.basis.get("seed") for result in results}
    seeds = [int(f.name) for f in path.glob("cases/*") if f.name.removeprefix("-").isdecimal()]
    return next((seed for seed in seeds if {files.digest(seed)} == used), None)


def _order(identity: Identity) -> str:
    if identity.lms == "nbgrader" and (time := times.parse(identity.time)):
        return times.order(time)
    entry = downloads.parse(f"{identity.entry}_file", is_folder=False)
    return entry.order if entry and identity.lms == "canvas" else identity.time
