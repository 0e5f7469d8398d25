"""Slips that need no entry in a catalogue, as one simple change makes every result right."""

from collections.abc import Callable

import numpy as np

from .cases import Case
from .rules.base import close, numbers
from .values import unpack

ENOUGH = 3  # failing cases, before a pattern counts as more than chance

Change = Callable[[np.ndarray], np.ndarray]
Pairs = list[tuple[np.ndarray, np.ndarray]]  # each result beside the right one, both flat
RELATIONS: list[tuple[str, str, Change]] = [
    ("negated", "Your results have the right size but the opposite sign.", np.negative),
    ("transposed", "Your result is transposed: its rows and columns are swapped.", np.transpose),
    ("complement", "Your results are 1 minus the right ones.", lambda v: 1 - v),
    ("zero-one", "Your results are 0 and 1 where -1 and +1 are expected.", lambda v: 2 * v - 1),
    ("reversed", "Your results are right, but in reverse order.", np.flip),
]


def find(results: list[tuple[Case, np.ndarray]]) -> tuple[str, str] | None:
    """The id of the relation between these results and the right ones, and its hint."""

    def undone_by(undo: Change) -> bool:
        return not any(case.rule.fault(undo(value)) for case, value in results)

    for name, hint, undo in RELATIONS:
        if undone_by(undo):
            return name, hint
    pairs = [(value.ravel(), numbers(unpack(case.expected)).ravel()) for case, value in results]
    if any(got.shape != right.shape for got, right in pairs):
        return None
    return _by_a_number(pairs, undone_by) or _in_long_results(pairs, undone_by)


def _by_a_number(pairs: Pairs, undone_by: Callable[[Change], bool]) -> tuple[str, str] | None:
    got, right = map(np.concatenate, zip(*pairs))
    if np.ptp(got) == 0 and np.ptp(right) > 0:
        return "constant", "Your function gives the same value whatever its input."
    factor, offset = (got @ right) / (right @ right), np.mean(got - right)
    if undone_by(lambda value: value / factor):
        return "constant-factor", f"Every result is {factor:.4g} times the right one."
    if undone_by(lambda value: value - offset):
        return "constant-offset", f"Every result is off by {offset:+.4g}."
    return None


def _in_long_results(pairs: Pairs, undone_by: Callable[[Change], bool]) -> tuple[str, str] | None:
    long = [(got, right) for got, right in pairs if len(got) > 2 and np.ptp(right) > 0]
    if len(long) < ENOUGH:
        return None
    if undone_by(lambda value: value / value.sum()):
        return "not-normalised", "The proportions are right, but the result should sum to 1."
    for way, yours, theirs in [("late", np.s_[1:], np.s_[:-1]), ("early", np.s_[:-1], np.s_[1:])]:
        if all(close(got[yours], right[theirs]).all() for got, right in long):
            return "shifted", f"Your entries are the right ones, but each comes one place {way}."
    return None
