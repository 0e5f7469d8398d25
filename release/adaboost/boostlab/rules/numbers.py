"""Rules for one number, or a flat array of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .base import TOLERANCE, Fault, Rule, number_text, vector


def _entry(index: int, length: int) -> str:
    return "The result" if length == 1 else f"Entry {index}"


@dataclass
class Numbers(Rule):
    """Each entry is `expected`, or anywhere from `expected` up to `most` where ties allow."""

    expected: Any
    most: Any = None
    within: float | None = None  # an absolute tolerance, in place of the usual one

    def __post_init__(self) -> None:
        self._low = np.ravel(self.expected).astype(float)
        self._high = self._low if self.most is None else np.ravel(self.most)
        slack = self.within or TOLERANCE * np.maximum(1, np.abs(self._low))
        self._bounds = self._low - slack, self._high + slack

    def check(self, value: Any) -> None:
        got = vector(value, len(self._low))
        right = (got >= self._bounds[0]) & (got <= self._bounds[1])
        if not right.all():
            at = np.flatnonzero(~right)
            low, high, yours = (number_text(a[at[0]]) for a in (self._low, self._high, got))
            wanted = low if low == high else f"from {low} to {high}"
            raise Fault(f"{_entry(at[0], len(got))} is {yours}, but should be {wanted}.", got, at)

    @property
    def telling(self) -> bool:
        return bool((self._low == self._high).all())


@dataclass
class Choices(Rule):
    """Each entry is one of its own list of `options`."""

    options: list[list[int]]
    reasons: dict | None = None  # a table to show with a fault: {"head": [...], "rows": [...]}

    def check(self, value: Any) -> None:
        got = vector(value, len(self.options))
        at = [
            index
            for index, (yours, options) in enumerate(zip(got.tolist(), self.options))
            if not any(abs(yours - option) <= TOLERANCE for option in options)
        ]
        if at:
            wanted = " or ".join(map(str, self.options[at[0]]))
            problem = f"{_entry(at[0], len(got))} is {number_text(got[at[0]])}, "
            raise Fault(f"{problem}but should be {wanted}.", got, at, table=self.reasons)

    @property
    def telling(self) -> bool:
        return all(len(options) == 1 for options in self.options)


@dataclass
class Signed(Rule):
    """Any finite number of this sign."""

    sign: int

    def check(self, value: Any) -> None:
        got = vector(value, 1)[0]
        if not (np.isfinite(got) and got * self.sign > 0):
            wanted = "positive" if self.sign > 0 else "negative"
            problem = f"The result is {number_text(got)}, but should be finite and {wanted}."
            raise Fault(problem, [np.sign(got)] if np.isfinite(got) else "not finite", [0])
