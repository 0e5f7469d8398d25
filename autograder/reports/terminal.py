"""The summary that `grade` prints."""

import shlex
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from autograder.reports import overview
from autograder.reports.pages import counted
from autograder.result import Result, student_folder
from boostlab import display

if TYPE_CHECKING:
    from autograder.batch import Summary

MOST = 8  # lines in a list
WIDEST = 300  # characters in a line


def lines(summary: "Summary", out: Path) -> list[str]:
    results, report = summary.results, out / "report.html"
    is_single = len(results) == 1
    said = _one(results[0]) if is_single else _class(summary)
    said += _listed("Marks that moved (the old ones are in history/)", summary.moved)
    said += _listed("Ignored", [f"{file}: {why}" for file, why in summary.ignored])
    said += _listed("Needs a person", _concerns(results))
    said = [line if len(line) <= WIDEST else f"{line[:WIDEST]}..." for line in said] + [""]
    if any(result.status == "error" for result in results):
        said.append("The grader itself failed. Run the same command again to retry only that work.")
    if is_single:
        said.append(f"Next: open {student_folder(out, results[0].student) / 'feedback.html'}")
    else:
        said.append(f"Next: open {report}. The marks are in {out / 'grades.csv'}.")
    if overview.by_hand(results):
        said.append(f"To mark by hand: boostlab export nbgrader --results {shlex.quote(str(out))}")
    return [display.printable(line) for line in said]


def _one(result: Result) -> list[str]:
    if result.score is None:
        return [f"{result.student}: no mark"]
    said = [f"{result.student}: {result.score:g} / {result.max_score:g}"]
    said += [f"  Repaired: {repair}" for repair in result.repairs[:MOST]]
    for verdict in result.exercises:
        if verdict.status == "failed":
            head, *rest = display.text(verdict).split("\n")
            # A call that is cut short cannot be pasted. The feedback has it whole.
            rest = [row for row in rest if len(row) < WIDEST - 2 or not row.startswith("Try it")]
            said += ["", head, *(f"  {row}" for row in rest)]
    return said + _listed(
        "Not started", [v.name for v in result.exercises if v.status == "not started"], most=None
    )


def _class(summary: "Summary") -> list[str]:
    results, scores = summary.results, overview.scores(summary.results)
    unchanged = f" ({summary.unchanged:,} unchanged)" * bool(summary.unchanged)
    said = [f"Graded {len(scores):,} of {counted(len(results), 'submission')}{unchanged}."]
    if scores:
        said.append(
            f"Median {median(scores):g} of {results[0].max_score:g}, lowest {min(scores):g}, "
            f"{overview.histogram(results)[-1]:,} with full marks."
        )
    common = [
        f"{group.sample.name}: {group.sample.mistake} ({counted(len(group.students), 'student')})"
        for group in overview.groups(results, named=True)[:3]
    ]
    return said + _listed("Commonest mistakes", common)


def _concerns(results: list[Result]) -> list[str]:
    concerns = overview.concerns(results)
    concerns.pop("repaired", None)  # they cost no points, and the report lists them
    waiting = overview.by_hand(results).items()
    return [
        *(f"{student} ({kind}): {why}" for kind, rows in concerns.items() for student, why in rows),
        *(f"{name}: {counted(count, 'answer')} to mark by hand" for name, count in waiting),
    ]


def _listed(title: str, items: list[str], most: int | None = MOST) -> list[str]:
    shown = [f"  {item}" for item in items[:most]]
    if more := len(items) - len(shown):
        shown.append(f"  and {more:,} more, in the report")
    return ["", f"{title}:", *shown] if items else []
