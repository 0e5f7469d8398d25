"""The audit's table, and the list of what fell short."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.audit.run import Audited
from autograder.cases.answers import Answer
from autograder.cases.store import PUBLIC


def _caught(finding: Audited) -> bool:
    return finding.answer.exercise in finding.failed


def _name(finding: Audited) -> str | None:
    return finding.failed.get(finding.answer.exercise)


@dataclass(frozen=True)
class Column:
    heading: str
    kinds: tuple[str, ...]  # of the answers that it counts
    is_met: Callable[[Audited], object]
    is_required: bool = True


WRONG = ("mistake", "wrong")
COLUMNS = [
    Column("right passed", ("right",), lambda f: not f.failed),
    Column("known caught", ("mistake",), _caught),
    Column("named", ("mistake",), lambda f: _name(f) == f.answer.id),
    Column("others caught", ("wrong",), _caught),
    Column("others named", ("wrong",), _name, is_required=False),
    Column("charged once", WRONG, lambda f: set(f.failed) <= {f.answer.exercise}),
    Column("same points", WRONG, lambda f: f.lost == f.lost_in_check, is_required=False),
    Column("mutants caught", ("mutant",), _caught, is_required=False),
]


def report(findings: list[Audited], exercises: list[str]) -> tuple[list[str], bool]:
    """The lines to print, and whether all that is required is met."""
    lines = [f"{'':24}{'  '.join(column.heading for column in COLUMNS)}"]
    for name in [*exercises, ""]:
        if own := [finding for finding in findings if finding.answer.exercise == name]:
            lines.append(_row(name or "whole solutions", own))
    lines += ["", _row("on every set", findings)]
    for seed in dict.fromkeys(finding.seed for finding in findings):
        title = "on the public cases" if seed == PUBLIC else f"on seed {seed}"
        lines.append(_row(title, [finding for finding in findings if finding.seed == seed]))

    short = _shortfalls(findings)
    sections = {
        "Points that `check` and the grader do not agree on:": [
            f"{f.answer.exercise} {f.answer.id} loses {f.lost_in_check:g} on the public cases, "
            f"and {f.lost:g} on seed {f.seed}"
            for f in findings
            if f.lost != f.lost_in_check
        ],
        "Mutants that pass. Each is either another right answer, or a gap in a check:": [
            f"{f.answer.exercise}: {f.answer.id}"
            for f in findings
            if f.answer.kind == "mutant" and not _caught(f)
        ],
        "Falls short:": short,
    }
    for title, items in sections.items():
        if items:
            lines += ["", title, *(f"  {item}" for item in items)]
    return lines, not short


def _misses(column: Column, findings: list[Audited]) -> dict[Answer, list[Audited]]:
    """For each answer that the column counts, the sets of cases on which it falls short."""
    found: dict[Answer, list[Audited]] = {}
    for finding in findings:
        if finding.answer.kind in column.kinds:
            missed = found.setdefault(finding.answer, [])
            if not column.is_met(finding):
                missed.append(finding)
    return found


def _row(title: str, findings: list[Audited]) -> str:
    """An answer counts only if it does so on every set, so that `check` and the grader agree."""
    cells = []
    for column in COLUMNS:
        misses = _misses(column, findings)
        met = sum(not missed for missed in misses.values())
        cells.append((f"{met}/{len(misses)}" if misses else "-").rjust(len(column.heading)))
    return f"{title:24}{'  '.join(cells)}"


def _shortfalls(findings: list[Audited]) -> list[str]:
    lines = []
    for column in COLUMNS:
        for answer, missed in _misses(column, findings).items():
            if missed and column.is_required:
                where = ", ".join(str(finding.seed) for finding in missed)
                found = f"{missed[0].failed or 'passed'} {missed[0].problem}".strip()
                lines.append(
                    f"not {column.heading}: {answer.exercise} {answer.id} on {where}: {found}"
                )
    return lines
