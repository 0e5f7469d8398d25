"""The mark that each student is given in an export."""

from dataclasses import dataclass
from pathlib import Path

from autograder.result import Result


@dataclass(frozen=True)
class Final:
    score: float | None  # None is never exported, least of all as a zero
    max_score: float
    reason: str = ""  # why there is no score
    comment: str = ""  # plain text for the student


def final_marks(results: list[Result], gradebook: Path | None) -> dict[str, Final]:
    """The final mark of every result, by student."""
    return {result.student: _final(result) for result in results}


def _final(result: Result) -> Final:
    if result.status != "graded" or result.score is None:
        return Final(None, result.max_score, f"{result.status}: {result.message}")
    if waiting := [verdict.name for verdict in result.exercises if verdict.status == "by hand"]:
        return Final(None, result.max_score, f"not yet marked by hand: {', '.join(waiting)}")
    comment = f"Score: {result.score:g} of {result.max_score:g}."
    lost = [
        f"{verdict.name} ({verdict.score:g} of {verdict.max_score:g})"
        for verdict in result.exercises
        if verdict.score < verdict.max_score
    ]
    if lost:
        comment += f" Points were lost in {', '.join(lost)}."
    return Final(result.score, result.max_score, comment=comment)
