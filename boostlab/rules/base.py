"""What all rules share: reading a result as numbers, whatever form it was returned in."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from .. import tables
from ..pictures import Picture
from ..tables import Table
from ..values import Opaque
from ..values.markers import Complex, Labelled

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
        self.extras = extras  # a `flag` for a person, a `symptom` (id, hint), or the rule's own


class Rule:
    """A dataclass of plain values. It judges a result, and lays out a wrong one."""

    sees_whole: ClassVar[bool] = False  # see `values.forms.whole`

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

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        """The arguments that are too large for a line."""
        large = {name: arg for name, arg in args.items() if isinstance(arg, np.ndarray | dict)}
        return [tables.of_argument(name, arg) for name, arg in large.items()]

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        """The wrong `value`, beside the reference's."""
        right, yours = tables.rows_of(expected), tables.rows_of(value)
        marked = fault.at or tables.unshared(right, yours)
        return [tables.compared(right, yours, marked, "one right answer")]

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture | None:
        return None


def close(a: Any, b: Any, tolerance: float = TOLERANCE) -> Any:
    return (a == b) | (np.abs(a - b) <= tolerance * np.maximum(1, np.abs(b)))


def kind_of(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.what
    if isinstance(value, Labelled):
        return "a Series" if value.columns is None else "a DataFrame"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    names = {
        type(None): "None",
        str: "text",
        dict: "a dict",
        frozenset: "a set",
        Complex: "complex",
    }
    return names.get(type(value), "a number")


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


def parts(value: Any, names: str, what: str = "The result") -> list:
    """The items of a tuple such as "(slope, intercept)"."""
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


def matches(rows: np.ndarray, among: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """Entry (i, j) says whether rows[i] is among[j]."""
    return close(rows[:, None], among[None], tolerance).all(axis=2)
