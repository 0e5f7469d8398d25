"""From the outcomes of an exercise's cases to its verdict. `check` and the grader share this."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from . import examples
from .calls import Outcome
from .cases import Case, Cases
from .diagnosis import Diagnosis, diagnose
from .rules import Fault
from .values import pack
from .verdict import Verdict

NOT_STARTED = "NotImplementedError"
RAISE_LEFT = "The `raise` line is still there. Delete it once your code is finished."
FURTHER_SLIP = 0.25  # of the points: the cost of failures that a known mistake does not explain
SIZES_AND_DATA = ("N", "T", "D", "M", "X", "Y", "n", "m", "d")  # their usual names
Locate = Callable[[str, int], str]  # from a file and a line number to words


@dataclass
class Marking:
    """The marking of one run of an answer through its cases. A limit may have cut the run short."""

    cases: Cases
    replies: list[Outcome]  # one for each of `cases.inputs`

    def __post_init__(self) -> None:
        cases = self.cases.cases
        made = takewhile(lambda call: call < len(self.replies), self.cases.calls)
        self.outcomes = [self.replies[call] for call in made]
        self.faults = [case.fault(outcome) for case, outcome in zip(cases, self.outcomes)]
        failed = {case.check for case, fault in zip(cases, self.faults) if fault}
        failed |= {case.check for case in cases[len(self.outcomes) :]}
        self.held = [index not in failed for index in range(len(self.cases.checks))]
        self.passed = not failed

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return None if self.passed else diagnose(self.cases, self.outcomes, self.faults)

    @property
    def share(self) -> float:
        """What its known mistake keeps, or else what the checks give."""
        by_checks, found = self._share_of_checks(), self.diagnosis
        if not found or not found.keeps or self._is_constant():
            return by_checks
        kept = min(by_checks if keeps is None else keeps for keeps in found.keeps)
        if not found.is_whole:
            return max(by_checks, kept - FURTHER_SLIP)
        return kept if found.is_listed else max(by_checks, kept)

    @property
    def is_explained(self) -> bool:
        """Whether one of the exercise's own known mistakes gives every one of its results."""
        return bool(self.diagnosis and self.diagnosis.is_listed and self.diagnosis.is_whole)

    def _is_constant(self) -> bool:
        """One result, or none at all, can look like a known mistake without being any work."""
        results = (repr(pack(outcome.value)) for outcome in self.outcomes if not outcome.error)
        first = next(results, "")
        return all(result == first for result in results)

    def _share_of_checks(self) -> float:
        """The other checks count once the first holds, so that a constant earns nothing."""
        shares = [check.share for check in self.cases.checks]
        earned = sum(share for share, held in zip(shares, self.held) if held)
        return earned / sum(shares) if self.held[0] else 0.0

    @property
    def smallest(self) -> tuple[Case, Outcome, Fault]:
        """The smallest failing case of the first check that failed."""
        rows = zip(self.cases.cases, self.outcomes, self.faults)
        failures = [(case, outcome, fault) for case, outcome, fault in rows if fault]
        failures.sort(key=lambda row: len(repr(row[0].args)))  # of equal ones, the roundest
        return min(failures, key=lambda row: (not row[1].fatal, row[0].check, row[0].size))

    def decisive_cases(self) -> list[Case]:
        """For each check that keeps the share down, one case that it did not pass."""
        passed = {case for case, fault in zip(self.cases.cases, self.faults) if not fault}
        first: dict[int, Case] = {}  # by check
        for case in self.cases.cases:
            if case not in passed:
                first.setdefault(case.check, case)
        return [first[0]] if 0 in first else list(first.values())

    def verdict(self, points: float, locate: Locate) -> Verdict:
        verdict = Verdict(self.cases.name, round(points * self.share, 2), points, "passed")
        verdict.checks = {
            check.statement: held for check, held in zip(self.cases.checks, self.held)
        }
        if self.passed:
            return verdict
        if all(outcome.kind == NOT_STARTED for outcome in self.outcomes):
            return not_started(self.cases.name, points)
        verdict.status = "failed"
        self.explain(verdict, *self.smallest, locate)
        if found := self.diagnosis:
            verdict.mistake, verdict.hint = found.name, found.hint
            if self.share != self._share_of_checks():
                verdict.notes.append(_why_kept(found, self.share))
        flags = [fault.extras.get("flag") for fault in self.faults if fault]
        flags += [outcome.error for outcome in self.outcomes if outcome.fatal]
        verdict.flag = next(filter(None, flags), "")
        verdict.behaviour = behaviour(self.faults)
        return verdict

    def explain(
        self,
        verdict: Verdict,
        case: Case,
        outcome: Outcome,
        fault: Fault,
        locate: Locate,
    ) -> None:
        verdict.problem = fault.problem
        if outcome.line:
            verdict.problem += f"\n{locate(outcome.file, outcome.line)}"
        if outcome.kind != "SyntaxError":
            verdict.example = examples.of(self.cases, case, outcome, fault)


def _why_kept(found: Diagnosis, share: float) -> str:
    if found.is_whole:
        return f"This known mistake explains all that fails, and keeps {share:.0%} of the points."
    return f"This mistake may not be the only one here. The answer keeps {share:.0%} of the points."


def behaviour(faults: list[Fault | None]) -> str:
    """Equal for answers that fail in exactly the same way."""
    text = repr([_rounded(fault and fault.evidence) for fault in faults])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def not_started(name: str, points: float, problem: str = "") -> Verdict:
    problem = problem or "Write your code in place of `raise NotImplementedError()`."
    return Verdict(name, 0.0, points, "not started", problem=problem)


def blame_variables(
    verdict: Verdict, read: set[str], demonstrations: Collection[str], params: Collection[str]
) -> None:
    """Point out variables that an answer reads where it should read its arguments.

    Besides those of the given cells, a name like N or like a parameter is suspect in a failure.
    """
    names = read.intersection(demonstrations)
    is_unexplained = verdict.status == "failed" and verdict.mistake in (None, "undefined-name")
    if is_unexplained:
        names |= read.intersection([*params, *SIZES_AND_DATA])
    listed = ", ".join(f"`{name}`" for name in sorted(names))
    advice = f"Your function reads {listed} from outside itself. Take all data from its arguments."
    if names and is_unexplained:
        verdict.mistake, verdict.hint = "reads-global", advice
    elif names:
        verdict.notes.append(advice)


def _rounded(evidence: Any) -> Any:
    if isinstance(evidence, list | tuple):
        return [_rounded(part) for part in evidence]
    if isinstance(evidence, str | None):
        return evidence
    return [f"{round(number, 6) + 0:.3g}" for number in np.ravel(evidence).astype(float).tolist()]
