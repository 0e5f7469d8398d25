"""The audit's table, and the list of what fell short."""

from collections import defaultdict
from collections.abc import Callable

from autograder.audit.run import Finding
from autograder.cases.store import PUBLIC


def _caught(finding: Finding) -> bool:
    return finding.answer.exercise in finding.failed


def _name(finding: Finding) -> str | None:
    return finding.failed.get(finding.answer.exercise)


# A heading, the kinds of answer that it counts, what should hold of each, and whether it must.
COLUMNS: list[tuple[str, tuple[str, ...], Callable[[Finding], object], bool]] = [
    ("right passed", ("right",), lambda f: not f.failed, True),
    ("known caught", ("mistake",), _caught, True),
    ("named", ("mistake",), lambda f: _name(f) == f.answer.id, True),
    ("others caught", ("wrong",), _caught, True),
    ("others named", ("wrong",), _name, False),
    ("charged once", ("mistake", "wrong"), lambda f: set(f.failed) <= {f.answer.exercise}, True),
    ("same points", ("mistake", "wrong"), lambda f: f.lost == f.lost_in_check, False),
    ("mutants caught", ("mutant",), _caught, False),
]


def report(findings: list[Finding], exercises: list[str]) -> tuple[list[str], bool]:
    """The lines to print, and whether all that must hold does. An answer counts only if it
    holds on every set of cases, so the public check and the grader agree about it."""
    by_answer = defaultdict(list)
    for finding in findings:
        by_answer[finding.answer].append(finding)

    def row(title: str, groups: list[list[Finding]]) -> str:
        cells = []
        for heading, kinds, holds, _ in COLUMNS:
            counted = [all(map(holds, group)) for group in groups if group[0].answer.kind in kinds]
            cells.append((f"{sum(counted)}/{len(counted)}" if counted else "-").rjust(len(heading)))
        return f"{title:24}{'  '.join(cells)}"

    groups, seeds = list(by_answer.values()), list(dict.fromkeys(f.seed for f in findings))
    lines = [f"{'':24}{'  '.join(heading for heading, *_ in COLUMNS)}"]
    for name in [*exercises, ""]:
        if own := [group for group in groups if group[0].answer.exercise == name]:
            lines.append(row(name or "whole solutions", own))
    lines += ["", row("on every set", groups)]
    for seed in seeds:
        title = "on the public cases" if seed == PUBLIC else f"on seed {seed}"
        lines.append(row(title, [[f] for f in findings if f.seed == seed]))

    short = []
    for heading, kinds, holds, must in COLUMNS:
        for answer, group in by_answer.items():
            if must and answer.kind in kinds and (missed := [f for f in group if not holds(f)]):
                where = ", ".join(str(finding.seed) for finding in missed)
                found = f"{missed[0].failed or 'passed'} {missed[0].problem}".strip()
                short.append(f"  not {heading}: {answer.exercise} {answer.id} on {where}: {found}")
    if differing := [f for f in findings if f.lost != f.lost_in_check]:
        lines += ["", "Points that `check` and the grader do not agree on:"]
        lines += [
            f"  {f.answer.exercise} {f.answer.id} loses {f.lost_in_check:g} on the public cases, "
            f"and {f.lost:g} on seed {f.seed}"
            for f in differing
        ]
    survivors = [f.answer for f in findings if f.answer.kind == "mutant" and not _caught(f)]
    if survivors:
        lines += [
            "",
            "Mutants that pass. Each is either another right answer, or a gap in a check:",
        ]
        lines += [f"  {answer.exercise}: {answer.id}" for answer in survivors]
    return lines + (["", "Falls short:", *short] if short else []), not short
