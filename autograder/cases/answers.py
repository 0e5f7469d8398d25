"""The right and wrong answers that an assignment keeps, to measure its checks by."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError


@dataclass(frozen=True)
class Answer:
    kind: str  # "right", "mistake" (from the catalogue), "wrong" (not from it) or "mutant"
    exercise: str  # empty for a whole solution
    id: str
    code: str


def written(assignment: Assignment, kind: str) -> Iterator[Answer]:
    """From answers/right*.toml or answers/wrong*.toml, beside the checks."""
    for path in files.matching(assignment.checks, f"answers/{kind}*.toml"):
        try:
            for entry in tomllib.loads(path.read_text("utf-8-sig")).get("answer", []):
                if (name := entry.get("exercise", "")) in ("", *assignment.exercises):
                    yield Answer(kind, name, str(entry["id"]), str(entry["code"]))
        except (ValueError, KeyError, AttributeError) as error:
            raise UserError(f"{path} needs [[answer]] tables with id and code: {error}") from None
