"""Name the mistake behind a failure, but only where the evidence fits."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import crashes, relations
from .calls import Outcome
from .cases import Cases, Known
from .relations import ENOUGH
from .rules import Fault
from .rules.base import numbers
from .values import Opaque

# In place of a known mistake's evidence on a case where rounding or a tie decides what it gives.
UNSTEADY = Opaque("unsteady")
MOST_HINTS = 3  # of mistakes that fit alike
EITHER = " or "  # between their ids


@dataclass
class Diagnosis:
    name: str
    hint: str
    # What each mistake that fits says that it keeps. None leaves it to the checks.
    keeps: list[float | None] = field(default_factory=list)
    is_whole: bool = False  # it explains every failure, so the answer is otherwise right
    is_listed: bool = False  # by its results, and not only by their kind, as a symptom is


def diagnose(cases: Cases, outcomes: list[Outcome], faults: list[Fault | None]) -> Diagnosis | None:
    """The surest kind of evidence comes first."""
    if len(outcomes) < len(cases.cases) or any(outcome.fatal for outcome in outcomes):
        return None
    if all(outcome.value is None and not outcome.error for outcome in outcomes):
        hint = "The function gives None. Is `return` missing? Printing is not returning."
        return Diagnosis("no-return", hint)
    failure = _Failure(cases, outcomes, faults)
    if all(outcomes[i].kind == "NameError" for i in failure.failed):
        return failure.by_crash()
    return (
        failure.by_catalogue()
        or failure.by_symptom()
        or failure.by_check()
        or failure.by_crash()
        or failure.by_relation()
    )


class _Failure:
    """Its lists of numbers are places in `cases.cases`. "First" is the first check that failed."""

    def __init__(self, cases: Cases, outcomes: list[Outcome], faults: list[Fault | None]) -> None:
        self.cases, self.outcomes = cases, outcomes
        self.faults = {i: fault for i, fault in enumerate(faults) if fault}
        self.seen = [fault and fault.evidence for fault in faults]
        self.failed = list(self.faults)
        self.check = min(cases.cases[i].check for i in self.failed)
        self.failed_first = [i for i in self.failed if cases.cases[i].check == self.check]
        self.telling = [i for i, case in enumerate(cases.cases) if case.rule.telling]
        self.telling_first = [i for i in self.telling if cases.cases[i].check == self.check]

    def by_catalogue(self) -> Diagnosis | None:
        """The exercise's own mistakes were written for it, so they go before the derived ones."""
        own = [known for known in self.cases.known if not known.step]
        derived = [known for known in self.cases.known if known.step]
        every = list(range(len(self.seen)))
        for listed, among in [(own, every), (own, self.telling), (derived, self.telling)]:
            if fits := self._fitting(listed, among):
                return _of(fits, is_whole=True)
        # A second, smaller slip may change the edge cases. Then only numbers are evidence enough.
        first = self.telling_first
        if sum(not isinstance(self.seen[i], str | None) for i in first) < ENOUGH:
            return None
        fits = self._fitting(own, first) or self._fitting(derived, first)
        return _of(fits, is_whole=False) if fits else None

    def _fitting(self, listed: list[Known], among: list[int]) -> list[Known]:
        return [each for each in listed if any(_fits(self.seen, f, among) for f in each.forms)]

    def by_symptom(self) -> Diagnosis | None:
        """What the rule itself has found in each failure."""
        symptoms = {i: fault.extras.get("symptom") for i, fault in self.faults.items()}
        first, *others = [symptoms[i] for i in self.failed_first]
        if not first or any(other != first for other in others):
            return None
        if list(symptoms.values()).count(first) < 2:  # one failure is no pattern
            return None
        name, hint = first
        return self._in_rubric(name, hint, is_whole=set(symptoms.values()) == {first})

    def by_check(self) -> Diagnosis | None:
        """Only the check is known, and not the cause, so the checks give the points."""
        suspects = [known for known in self.cases.known if known.fails == self.check]
        return Diagnosis(suspects[0].id, suspects[0].hint) if suspects else None

    def by_crash(self) -> Diagnosis | None:
        found = crashes.find([self.outcomes[i].error for i in self.failed_first])
        return Diagnosis(*found) if found else None

    def by_relation(self) -> Diagnosis | None:
        if found := self._relation(self.telling):
            return self._in_rubric(*found, is_whole=True)
        found = self._relation(self.telling_first)
        return self._in_rubric(*found, is_whole=False) if found else None

    def _relation(self, among: list[int]) -> tuple[str, str] | None:
        if len(self.faults.keys() & among) < ENOUGH or any(self.outcomes[i].error for i in among):
            return None
        try:
            with np.errstate(all="ignore"):
                results = [(self.cases.cases[i], numbers(self.outcomes[i].value)) for i in among]
                return relations.find(results)
        except Fault:
            return None

    def _in_rubric(self, name: str, hint: str, is_whole: bool) -> Diagnosis:
        keeps = [known.keeps for known in self.cases.known if known.id == name and not known.step]
        return Diagnosis(name, hint, keeps, is_whole)


def _of(fits: list[Known], is_whole: bool) -> Diagnosis:
    hints = list(dict.fromkeys(known.hint for known in fits))
    hint = hints[0] if len(hints) == 1 else _shared(hints)
    if steps := list(dict.fromkeys(f"`{known.step}`" for known in fits if known.step)):
        hint = (
            f"Your results are those of a slip in the step that {EITHER.join(steps)} does. "
            f"Is that step written out again here? If so, its own check would say: {hint}"
        )
    names = list(dict.fromkeys(known.id for known in fits))
    name = EITHER.join(names) if len(names) <= MOST_HINTS else "one-of-several"
    return Diagnosis(name, hint, [known.keeps for known in fits], is_whole, is_listed=True)


def _shared(hints: list[str]) -> str:
    """What all of them say, and then what each says besides."""
    sentences = [re.split(r"(?<=[.?]) ", hint) for hint in hints]
    common = [each for each in sentences[0] if all(each in other for other in sentences)]
    said = [*common, f"{len(hints)} known mistakes give just these results."]
    if len(hints) <= MOST_HINTS:
        rests = [" ".join(each for each in hint if each not in common) for hint in sentences]
        said += [f"({number}) {rest}" for number, rest in enumerate(filter(None, rests), 1)]
    return " ".join(said)


def _fits(seen: list, known: list, among: list[int]) -> bool:
    """Whether an answer fails as a known mistake does, on those of the cases that are steady."""
    steady = [i for i in among if not isinstance(known[i], Opaque)]
    fails = any(seen[i] is not None for i in steady)
    return fails and all(same(seen[i], known[i]) for i in steady)


def same(a: Any, b: Any) -> bool:
    """Whether two pieces of evidence agree."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, str | list | tuple | None) or isinstance(b, str | list | tuple | None):
        return type(a) is type(b) and a == b
    if isinstance(a, int | float) and isinstance(b, int | float) and a == b:
        return True  # the commonest case, at a fraction of the cost
    a, b = np.asarray(a, float).squeeze(), np.asarray(b, float).squeeze()
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=2e-3, atol=1e-5, equal_nan=True))
