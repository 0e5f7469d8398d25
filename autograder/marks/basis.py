"""What a mark rests on. While none of it changes, the mark stands; when it moves, this says why."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import astuple

import boostlab
from autograder import environment, files, shared_data
from autograder.assignment import Assignment
from autograder.cases.fingerprints import meaning

REASONS = {
    "submission": "the submission changed",
    "solutions": "the solutions changed",
    "checks": "the checks changed",
    "points": "the points changed",
    "files": "the released files changed",
    "seed": "the seed changed",
    "limits": "the limits changed",
    "settings": "nbgrader's settings or the shared data changed",
    "libraries": "Python or the libraries changed",
    "grader": "boostlab changed",
}


def of(assignment: Assignment, seed: int | None, cases: Path) -> dict[str, str]:
    """Hashes of the assignment's part. `seed` is None for the course's own."""
    notebooks = assignment.notebooks.values()
    tested = [n for n in notebooks if any(question.test for question in n.questions)]
    code = [cell.source for n in tested for cell, _ in n.cells if cell.kind == "code"]
    checks = [p for p in assignment.checks.glob("*") if p.suffix in (".py", ".txt")]
    released = files.under(assignment.given).items()
    beside = [
        p for name, p in released if not name.startswith("boostlab/") and p.suffix != ".ipynb"
    ]
    return {
        "solutions": files.digest([meaning(s.source) for s in assignment.solutions.statements]),
        "checks": files.digest(_contents(checks), [n.setup for n in notebooks], code),
        "points": files.digest([(q.name, q.points, q.by_hand) for q in assignment.questions]),
        "files": files.digest(_contents(beside)),
        "seed": files.digest(assignment.seed if seed is None else seed),
        "limits": files.digest([float(limit) for limit in astuple(assignment.limits)]),
        "settings": of_settings(assignment),
        "cases": files.digest(_contents(cases.glob("*.json"))),
    }


def of_settings(assignment: Assignment) -> str:
    """Those of nbgrader's that say how a notebook is run, and the data that it may read."""
    chosen = assignment.autograding
    cells = [
        cell for notebook in assignment.notebooks.values() for cell in notebook.content["cells"]
    ]
    skipped = [c["source"] for c in cells if chosen.skip_tag in c["metadata"].get("tags", [])]
    kept = sorted(chosen.exclude_overwriting(assignment.name))
    shared = shared_data.fingerprint(assignment)
    return files.digest(chosen.timeout, skipped, kept, chosen.ignore, *shared)


def of_grader(trust: bool) -> dict[str, str]:
    kit = [Path(__file__).parents[1], Path(boostlab.__file__).parent]
    patterns = ("*.py", "*/*.py", "*/*/*.py", "*/templates/*")
    code = [path for folder in kit for pattern in patterns for path in folder.glob(pattern)]
    hashes = [zlib.crc32(path.read_bytes()) for path in sorted(code)]
    return {"grader": files.digest(hashes, trust), "libraries": environment.digest()}


def _contents(paths: Iterable[Path]) -> list[str]:
    return [files.content_digest(path) for path in sorted(paths)]
