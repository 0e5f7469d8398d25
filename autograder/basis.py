"""What a mark rests on. While none of it changes, the mark stands; when it moves, this says why."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import boostlab
from autograder import files, store
from autograder.course import Course
from autograder.result import Result

REASONS = {
    "submission": "the submission changed",
    "solutions": "the solutions changed",
    "checks": "the checks changed",
    "points": "the points changed",
    "seed": "the seed changed",
    "limits": "the limits changed",
    "grader": "boostlab changed",
}


def shared(course: Course, seed: int, cases: Path, trust: bool) -> dict[str, str]:
    """Hashes of all but the submission."""
    kit = [Path(__file__).parent, Path(boostlab.__file__).parent]
    code = [
        path
        for folder in kit
        for pattern in ("*.py", "*/*.py", "*/templates/*")
        for path in folder.glob(pattern)
    ]
    tests = [question.test for question in course.questions]
    given = [cell.source for cell, _ in course.cells if cell.kind == "code"] if any(tests) else []
    return {
        "solutions": files.digest([store.meaning(s.source) for s in course.solutions.statements]),
        "checks": files.digest(
            _texts(course.exercise_folder.glob("*.py")), course.libraries, course.setup, given
        ),
        "points": files.digest([(question.name, question.points) for question in course.questions]),
        "seed": files.digest(seed),
        "limits": files.digest(course.limits, trust),
        "grader": files.digest(_texts(path for path in code if path.parent.name != "exercises")),
        "cases": files.digest(_texts(cases.glob("*.json"))),
    }


def _texts(paths: Iterable[Path]) -> list[int]:
    return [zlib.crc32(path.read_bytes()) for path in sorted(paths)]


def marks(result: Result) -> dict[str, float]:
    return {verdict.name: verdict.score for verdict in result.exercises}


def movement(old: Result, new: Result) -> str:
    """One line, or nothing if no mark moved."""
    before, after = marks(old), marks(new)
    if (old.status, before) == (new.status, after):
        return ""
    totals = [r.status if r.score is None else f"{r.score:g}" for r in (old, new)]
    names = [name for name in before | after if before.get(name) != after.get(name)]
    parts = [f"{n} {before.get(n, 0):g} -> {after.get(n, 0):g}" for n in names if before and after]
    detail = f" ({', '.join(parts[:4])}{', ...' * (len(parts) > 4)})" if parts else ""
    why = [reason for key, reason in REASONS.items() if old.basis.get(key) != new.basis.get(key)]
    because = " and ".join(why) or "it was graded again"
    return f"{new.student}: {' -> '.join(totals)}{detail}, as {because}"
