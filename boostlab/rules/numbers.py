"""Rules for one number, or an array of them."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .. import tables
from ..tables import Table, number_text
from .base import TOLERANCE, Fault, Rule, numbers, vector


def _entry(index: int, shape: tuple[int, ...]) -> str:
    place = [int(n) for n in np.unravel_index(index, shape)] if shape else []
    if not place:
        return "The result"
    return f"Entry {place[0] if len(place) == 1 else tuple(place)}"


class Entries(Rule):
    """Its result is shown entry by entry."""

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        right, yours = tables.rows_of(expected), tables.rows_of(value)
        count = max(len(right), len(yours))
        marked = fault.at or [i for i in range(count) if right[i : i + 1] != yours[i : i + 1]]
        title = "expected" if self.telling else "one right answer"
        if count == 1:
            return [tables.compared(right, yours, marked, title)]
        return [tables.counted(right, yours, marked, ["entry", title])]


@dataclass
class Numbers(Entries):
    """Each entry is `expected`, or anywhere from `expected` up to `most` where ties allow."""

    expected: Any
    most: Any = None
    within: float | None = None  # an absolute tolerance, in place of the usual one
    tolerance: ClassVar[float] = TOLERANCE  # the usual one: relative, for numbers above 1

    def __post_init__(self) -> None:
        expected = numbers(self.expected, "The solution's result")
        self._shape, self._low = expected.squeeze().shape, expected.ravel()
        self._high = self._low if self.most is None else np.ravel(self.most)
        slack = self.within or self.tolerance * np.maximum(1, np.abs(self._low))
        self._bounds = self._low - slack, self._high + slack

    def check(self, value: Any) -> None:
        got = self._flattened(value)
        right = (got >= self._bounds[0]) & (got <= self._bounds[1])
        if not right.all():
            at = np.flatnonzero(~right)
            low, high, yours = (number_text(a[at[0]]) for a in (self._low, self._high, got))
            wanted = low if low == high else f"from {low} to {high}"
            problem = f"{_entry(at[0], self._shape)} is {yours}, but should be {wanted}."
            rows = len(np.atleast_1d(self.expected))
            raise Fault(problem, got, np.unique(at // (len(got) // rows)))

    def _flattened(self, value: Any) -> np.ndarray:
        if len(self._shape) < 2:
            return vector(value, len(self._low))
        got = numbers(value)
        if got.squeeze().shape != self._shape:
            problem = f"The result has shape {got.shape}, but should have {self._shape}."
            raise Fault(problem, got.squeeze())
        return got.ravel()

    @property
    def telling(self) -> bool:
        return bool((self._low == self._high).all())


@dataclass
class Choices(Entries):
    """Each entry is one of its own list of `options`."""

    options: list[list[int]]
    reasons: dict | None = None  # a table to show with a fault: its "head", "rows" and "caption"

    def check(self, value: Any) -> None:
        got = vector(value, len(self.options))
        at = [
            index
            for index, (yours, options) in enumerate(zip(got.tolist(), self.options))
            if not any(abs(yours - option) <= TOLERANCE for option in options)
        ]
        if at:
            wanted = " or ".join(map(str, self.options[at[0]]))
            problem = f"{_entry(at[0], got.squeeze().shape)} is {number_text(got[at[0]])}, "
            raise Fault(f"{problem}but should be {wanted}.", got, at)

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        shown = super().result_tables(expected, value, fault)
        if self.reasons and fault.at:
            return [tables.table(marked=fault.at, **self.reasons), *shown]
        return shown

    @property
    def telling(self) -> bool:
        return all(len(options) == 1 for options in self.options)


@dataclass
class Signed(Entries):
    """Any finite number of this sign."""

    sign: int

    def check(self, value: Any) -> None:
        got = vector(value, 1)[0]
        if not (np.isfinite(got) and got * self.sign > 0):
            wanted = "positive" if self.sign > 0 else "negative"
            problem = f"The result is {number_text(got)}, but should be finite and {wanted}."
            raise Fault(problem, [np.sign(got)] if np.isfinite(got) else "not finite", [0])
