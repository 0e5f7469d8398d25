"""The summary that `grade` prints."""

from pathlib import Path

from autograder.batch import Summary


def lines(summary: Summary, out: Path) -> list[str]:
    return [f"{r.student}: {r.score} {r.message}" for r in summary.results] + summary.moved
