"""What all rules share: reading a result as numbers, whatever form it was returned in."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from ..values import Opaque

TOLERANCE = 1e-5


class Fault(Exception):
    """The first thing wrong with a result."""

    def __init__(
        self, problem: str, evidence: Any = None, at: Iterable[int] = (), **extras: Any
    ) -> None:
        self.problem = problem
        # Equal for answers with the same bug, whichever of the allowed freedoms they take.
        self.evidence = problem if evidence is None else evidence
        self.at = [int(index) for index in at]  # the rows of the result that are wrong
        self.extras = extras  # a `table`, a `curve`, a `flag`, or a `symptom` from diagnosis.py


class Rule:
    kinds: ClassVar[dict[str, type["Rule"]]] = {}

    def __init_subclass__(cls) -> None:
        Rule.kinds[cls.__name__] = cls

    def check(self, value: Any) -> None:
        """Raise a Fault unless `value` is right."""
        raise NotImplementedError

    def fault(self, value: Any) -> Fault | None:
        try:
            with np.errstate(all="ignore"):
                self.check(value)
        except Fault as fault:
            return fault.with_traceback(None)
        return None

    @property
    def telling(self) -> bool:
        """Whether one bug always gives one result here. Ties and chance can prevent that."""
        return True


def close(a: Any, b: Any, tolerance: float = TOLERANCE) -> Any:
    return (a == b) | (np.abs(a - b) <= tolerance * np.maximum(1, np.abs(b)))


def number_text(number: float) -> str:
    return f"{number + 0:.6g}"


def stump_text(row: Any) -> str:
    return f"({', '.join(map(number_text, row))})"


def kind_of(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.what
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    return {type(None): "None", str: "text", dict: "a dict"}.get(type(value), "a number")


def numbers(value: Any, what: str = "The result") -> np.ndarray:
    if value is None:
        raise Fault(f"{what} is None. Is a `return` missing?")
    try:
        array = value if isinstance(value, np.ndarray) else np.array(_unwrapped(value))
        if array.dtype.kind not in "US":
            return array.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    problem = f"{what} is {kind_of(value)}, which is not a regular array of numbers."
    raise Fault(problem, "not numbers")


def _unwrapped(value: Any) -> Any:
    """Inside a list, an array of one number counts as that number."""
    if isinstance(value, list | tuple):
        return [_unwrapped(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.item() if value.size == 1 else value.squeeze()
    return value


def vector(value: Any, length: int | None = None, what: str = "The result") -> np.ndarray:
    """A flat array, from a list, row or column."""
    array = numbers(value, what)
    if array.squeeze().ndim > 1 and array.size or length not in (None, array.size):
        wanted = {None: "be flat", 1: "be one number"}.get(length, f"have shape ({length},)")
        found = f"has shape {array.shape}" if array.ndim else "is one number"
        raise Fault(f"{what} {found}, but should {wanted}.", array.squeeze())
    return array.ravel()


def table(value: Any, what: str = "The result") -> np.ndarray:
    """Rows of (threshold, dim, pos)."""
    array = numbers(value, what)
    if array.size and (array.squeeze().ndim > 2 or array.squeeze().shape[-1:] != (3,)):
        problem = f"{what} has shape {array.shape}, but should have rows (threshold, dim, pos)."
        raise Fault(problem, "not rows of three")
    return array.reshape(-1, 3)


def parts(value: Any, names: str, what: str = "The result") -> list:
    """The items of a tuple such as "(h, alpha)"."""
    if value is None:
        raise Fault(f"{what} is None. Is a `return` missing?")
    if not isinstance(value, list | tuple) or len(value) != len(names.split(",")):
        raise Fault(f"{what} is {kind_of(value)}, but should be {names}.", f"not {names}")
    return list(value)


def entries(value: Any, keys: Any, what: str) -> dict:
    """A dict with exactly these keys."""
    if not isinstance(value, dict):
        raise Fault(f"The result is {kind_of(value)}, but should be a dict.", "not a dict")
    if missing := [key for key in keys if key not in value]:
        found = ", ".join(sorted(str(key)[:20] for key in value)[:8]) or "none"
        problem = f"There is no entry for the {what} {missing[0]}. Your keys: {found}."
        raise Fault(problem, ["missing", sorted(missing), len(value)])
    if extra := [key for key in value if key not in keys]:
        problem = f"The key {extra[0]!s:.40} should not be there."
        raise Fault(problem, ["extra", len(extra)])
    return value


def matches(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Entry (i, j) says whether rows[i] is among[j]."""
    return close(rows[:, None], among[None]).all(axis=2)


def in_order(rows: np.ndarray) -> np.ndarray:
    """The distinct rows, sorted."""
    return np.unique(rows.round(7), axis=0)
