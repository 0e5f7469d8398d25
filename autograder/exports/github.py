"""What a run on GitHub Actions needs: a job summary, and a log that obeys no student."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from autograder.intake.names import printable
from autograder.result import Result

MAX_BYTES = 1_000_000  # GitHub drops a step's summary once it passes 1 MiB
MAX_TEXT = 200


@contextmanager
def plain_log() -> Iterator[None]:
    """The runner would take a printed `::error::` or `##[error]` for a command."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def write_summary(results: Sequence[Result]) -> None:
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(name).open("ab") as file:
            file.write(summary(results, MAX_BYTES - file.tell()).encode())


def summary(results: Sequence[Result], room: int = MAX_BYTES) -> str:
    """Markdown. Work without a mark comes first, so that it is the last to be cut."""
    graded = [result for result in results if result.score is not None]
    lines = ["", "## Grades", "", f"{len(graded):,} of {len(results):,} graded."]
    if scores := [result.score or 0 for result in graded]:
        lines[-1] += (
            f" Mean {mean(scores):.1f}, median {median(scores):g}, out of {graded[0].max_score:g}."
        )
        lines += ["", "| Exercise | Mean | Out of | Full marks |", "|---|--:|--:|--:|"]
    for verdicts in zip(*(result.exercises for result in graded)):
        if (first := verdicts[0]).status != "by hand":
            average = mean(verdict.score for verdict in verdicts)
            passed = sum(verdict.status == "passed" for verdict in verdicts)
            lines.append(
                f"| {_code(first.name)} | {average:.1f} | {first.max_score:g} | {passed} |"
            )
    lines += ["", "| Student | Mark | Notes |", "|---|--:|---|"]
    room -= len("\n".join(lines).encode()) + 100
    for shown, result in enumerate(sorted(results, key=lambda result: result.score is not None)):
        row = _row(result)
        if (room := room - len(row.encode()) - 1) < 0:
            lines += ["", f"{len(results) - shown:,} more are in grades.csv."]
            break
        lines.append(row)
    return "\n".join(lines) + "\n"


def _row(result: Result) -> str:
    if result.score is None:
        return f"| {_code(result.student)} | **{result.status}** | {_code(result.message)} |"
    lost = [v.name for v in result.exercises if v.status in ("failed", "not started")]
    notes = ["**flagged**"] * bool(result.flags) + [_code(name) for name in lost[:3]]
    more = f" and {len(lost) - 3} more" if lost[3:] else ""
    return f"| {_code(result.student)} | {result.score:g} | {', '.join(notes)}{more} |"


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    text = printable(text[:MAX_TEXT]).strip()
    # Table parsers disagree about a backslash before a bar, so the two are kept apart.
    text = re.sub(r"(\\?)\|", lambda bar: "\\ \\|" if bar[1] else "\\|", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * ("`" in text)
    return text and f"{fence}{space}{text}{space}{fence}"
