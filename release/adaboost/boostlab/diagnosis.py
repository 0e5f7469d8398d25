"""Name the mistake behind a failure, but only where the evidence fits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .calls import Outcome
from .cases import Case, Cases
from .rules import Fault
from .rules.base import close, numbers
from .values import Opaque, unpack

ENOUGH = 3  # failing cases, before a pattern counts as more than chance

# Undoing one of these makes every result right.
RELATIONS: list[tuple[str, str, Callable[[np.ndarray], np.ndarray]]] = [
    ("negated", "Your results have the right size but the opposite sign.", np.negative),
    ("transposed", "Your result is transposed: its rows and columns are swapped.", np.transpose),
    ("complement", "Your results are 1 minus the right ones.", lambda v: 1 - v),
    ("zero-one", "Your results are 0 and 1 where -1 and +1 are expected.", lambda v: 2 * v - 1),
    ("reversed", "Your results are right, but in reverse order.", np.flip),
]
# In place of a known mistake's evidence on a case where rounding decides what it gives.
UNSTEADY = Opaque("unsteady")


def diagnose(
    cases: Cases, outcomes: list[Outcome], faults: list[Fault | None]
) -> tuple[str, str] | None:
    """The id of the mistake, and its hint."""
    if len(outcomes) < len(cases.cases) or any(outcome.fatal for outcome in outcomes):
        return None
    if all(outcome.value is None and not outcome.error for outcome in outcomes):
        return "no-return", "The function ends without `return`. Printing is not returning."
    if all("NameError" in outcome.error for outcome, fault in zip(outcomes, faults) if fault):
        return "undefined-name", "A name has no value. Is it misspelt, or set in a deleted cell?"
    seen = [fault and fault.evidence for fault in faults]
    check = min(case.check for case, fault in zip(cases.cases, faults) if fault)
    every = list(range(len(faults)))
    telling = [i for i in every if cases.cases[i].rule.telling]
    first = [i for i in telling if cases.cases[i].check == check]
    # A second, smaller slip may change the edge cases. Then only numbers are evidence enough.
    by_numbers = sum(not isinstance(seen[i], str | None) for i in first) >= ENOUGH
    for among in [every, telling, first if by_numbers else []]:
        if any(faults[i] for i in among):
            fits = [
                name
                for name, forms in cases.evidence.items()
                if any(_fits(seen, known, among) for known in forms)
            ]
            if len(fits) == 1:
                return fits[0], cases.mistakes[fits[0]]["hint"]
    symptoms = {
        f.extras.get("symptom") for case, f in zip(cases.cases, faults) if f and case.check == check
    }
    if len(symptoms) == 1 and (symptom := symptoms.pop()):
        return symptom
    if sum(bool(faults[i]) for i in first) < ENOUGH or any(outcomes[i].error for i in first):
        return None
    try:
        with np.errstate(all="ignore"):
            return _relation([(cases.cases[i], numbers(outcomes[i].value)) for i in first])
    except Fault:
        return None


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
    a, b = np.asarray(a, float).squeeze(), np.asarray(b, float).squeeze()
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=2e-3, atol=1e-5, equal_nan=True))


def _relation(results: list[tuple[Case, np.ndarray]]) -> tuple[str, str] | None:
    def undone_by(undo: Callable[[np.ndarray], np.ndarray]) -> bool:
        return not any(case.rule.fault(undo(value)) for case, value in results)

    for name, hint, undo in RELATIONS:
        if undone_by(undo):
            return name, hint
    pairs = [(value.ravel(), numbers(unpack(case.expected)).ravel()) for case, value in results]
    if any(got.shape != right.shape for got, right in pairs):
        return None
    got, right = map(np.concatenate, zip(*pairs))
    if np.ptp(got) == 0 and np.ptp(right) > 0:
        return "constant", "Your function gives the same value whatever its input."
    factor, offset = (got @ right) / (right @ right), np.mean(got - right)
    if undone_by(lambda value: value / factor):
        return "constant-factor", f"Every result is {factor:.4g} times the right one."
    if undone_by(lambda value: value - offset):
        return "constant-offset", f"Every result is off by {offset:+.4g}."
    long = [(got, right) for got, right in pairs if len(got) > 2 and np.ptp(right) > 0]
    if len(long) < ENOUGH:
        return None
    if undone_by(lambda value: value / value.sum()):
        return "not-normalised", "The proportions are right, but the result should sum to 1."
    for way, yours, theirs in [("late", np.s_[1:], np.s_[:-1]), ("early", np.s_[:-1], np.s_[1:])]:
        if all(close(got[yours], right[theirs]).all() for got, right in long):
            return "shifted", f"Your entries are the right ones, but each comes one place {way}."
    return None
