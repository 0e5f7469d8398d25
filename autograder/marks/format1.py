"""Bring a student's folder of results format 1 up to date. It kept only the graded file."""

import hashlib
from pathlib import Path

from autograder import files
from autograder.intake import Attempt, Identity, downloads, times
from autograder.marks.attempts import Ledger, Record
from autograder.marks.result import Result

ASSIGNMENT = "adaboost"  # the only one that there was


def migrate(folder: Path, result: Result) -> None:
    """The result keeps its marks, and is due for a regrade from the attempt made of its file."""
    kept = next(folder.glob("submission.*"), None)
    content = {result.file or kept.name: kept.read_bytes()} if kept else {}
    refused = {} if kept else {result.file or "the upload": result.message}
    submission = {}
    if kept or result.status == "unreadable":
        ledger = Ledger(folder, Record(result.student))
        attempt = Attempt(result.identity, content, refused, _order(result.identity))
        ledger.choose(ledger.store(attempt, [], partial=True))
        submission = {"submission": ledger.digest}
    result.assignment = ASSIGNMENT
    result.files = {ASSIGNMENT: result.file or kept.name} if kept else {}
    result.content = hashlib.sha256(b"".join(content.values())).hexdigest()
    result.basis = {"seed": result.basis.get("seed", ""), "grader": "1.0", **submission}
    result.write(folder / "result.json")


def own_seed(path: Path, results: list[Result]) -> int | None:
    """The seed of a run with --seed, whose cases lie with the results."""
    used = {result.basis.get("seed") for result in results}
    seeds = [int(f.name) for f in path.glob("cases/*") if f.name.removeprefix("-").isdecimal()]
    return next((seed for seed in seeds if {files.digest(seed)} == used), None)


def _order(identity: Identity) -> str:
    if identity.lms == "nbgrader" and (time := times.parse(identity.time)):
        return times.order(time)
    entry = downloads.parse(f"{identity.entry}_file", is_folder=False)
    return entry.order if entry and identity.lms == "canvas" else identity.time
