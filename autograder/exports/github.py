"""What a run on GitHub Actions needs: a job summary, and a log that obeys no student."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from autograder.intake.names import printable
from autograder.marks.standings import Standing
from autograder.reports import overview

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


def write_summary(standings: Sequence[Standing]) -> None:
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(name).open("ab") as file:
            file.write(summary(standings, MAX_BYTES - file.tell()).encode())


def summary(standings: Sequence[Standing], room: int = MAX_BYTES) -> str:
    """Markdown. Work without a mark comes first, so that it is the last to be cut."""
    graded = [each for each in standings if each.so_far is not None]
    lines = ["", "## Grades", "", f"{len(graded):,} of {len(standings):,} graded."]
    if scores := [each.so_far or 0 for each in graded]:
        most = graded[0].final.max_score
        lines[-1] += f" Mean {mean(scores):.1f}, median {median(scores):g}, out of {most:g}."
        lines += ["", "| Exercise | Mean | Out of | Full marks |", "|---|--:|--:|--:|"]
    for verdicts in zip(*(each.verdicts for each in graded)):
        if (first := verdicts[0]).status != "by hand":
            average = mean(verdict.score for verdict in verdicts)
            passed = sum(verdict.status == "passed" for verdict in verdicts)
            lines.append(
                f"| {_code(first.name)} | {average:.1f} | {first.max_score:g} | {passed} |"
            )
    lines += ["", "| Student | Mark | Notes |", "|---|--:|---|"]
    room -= len("\n".join(lines).encode()) + 100
    for shown, standing in enumerate(sorted(standings, key=lambda s: s.so_far is not None)):
        row = _row(standing)
        if (room := room - len(row.encode()) - 1) < 0:
            lines += ["", f"{len(standings) - shown:,} more are in grades.csv."]
            break
        lines.append(row)
    return "\n".join(lines) + "\n"


def _row(standing: Standing) -> str:
    student, result = _code(standing.student), standing.result
    if standing.so_far is None:
        status = "held" if result.status == "graded" else result.status
        return f"| {student} | **{status}** | {_code(standing.final.holds[0].detail)} |"
    lost = list(overview.losses(standing))
    notes = [_code(name) for name in lost[:3]]
    if result.flags:
        notes.insert(0, "**flagged**")
    more = f" and {len(lost) - 3} more" if lost[3:] else ""
    so_far = " so far" if standing.final.holds else ""
    return f"| {student} | {standing.so_far:g}{so_far} | {', '.join(notes)}{more} |"


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    text = printable(text[:MAX_TEXT]).strip()
    # Table parsers disagree about a backslash before a bar, so the two are kept apart.
    text = re.sub(r"(\\?)\|", lambda bar: "\\ \\|" if bar[1] else "\\|", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{fence}{space}{text}{space}{fence}" if text else ""
