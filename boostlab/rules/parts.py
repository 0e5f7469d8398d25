"""Compare a whole result with the reference's, and name the first part that differs.

The reference's value says what is due. Any form that holds the same content is right: a list for
an array or a set, a Series for a dict. `path` leads from the result to a part, as in "[0]['mean']".
"""

import math
from collections.abc import Collection
from os.path import commonprefix
from typing import Any

import numpy as np

from .. import tables
from ..values.markers import Complex, Labelled
from .base import Fault, close, kind_of, numbers

CONTEXT = 30  # characters shown on each side of a difference in long text


def compare(right: Any, got: Any, path: str = "") -> None:
    """Raises a Fault, whose `parts` are the smallest two collections that hold the difference."""
    try:
        if _is_missing(right) or isinstance(right, int | float):
            _number(right, got, path)
        else:
            _BY_TYPE[type(right)](right, got, path)
    except Fault as fault:
        if not isinstance(right, int | float | str | None):
            fault.extras.setdefault("parts", (right, got))
        raise


def _fits(right: Any, got: Any) -> bool:
    try:
        compare(right, got)
    except Fault:
        return False
    return True


def _name(path: str) -> str:
    return f"`result{path}`" if path else "The result"


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return tables.text(repr(value))
    return tables.text(value) if isinstance(value, int | float | tuple) else kind_of(value)


def _not_a(wanted: str, got: Any, path: str) -> Fault:
    advice = " Is a `return` missing?" if got is None and not path else ""
    problem = f"{_name(path)} is {kind_of(got)}, but should be {wanted}.{advice}"
    return Fault(problem, f"{path} is not {wanted}")


def _is_missing(value: Any) -> bool:
    return value is None or isinstance(value, float) and math.isnan(value)


def _unlabelled(value: Any) -> Any:
    """Where no labels are due, those of a table do no harm. Nor does an imaginary part of 0."""
    if isinstance(value, Labelled):
        return value.values[0] if value.columns is None else [*map(list, zip(*value.values))]
    if isinstance(value, Complex) and close(np.asarray(value.imag), 0).all():
        return value.real
    return value


def _number(right: int | float | None, got: Any, path: str) -> None:
    got = _unlabelled(got)
    while tables.is_sequence(got) and len(got) == 1:
        got = got[0]
    if isinstance(got, np.ndarray | np.generic) and got.size == 1:
        got = got.item()
    if _is_missing(right) and _is_missing(got):
        return
    if right is None or not isinstance(got, int | float):
        raise _not_a(_shown(right), got, path)
    is_exact = isinstance(right, int) and isinstance(got, int)
    if not (got == right or not is_exact and math.isfinite(right) and close(got, right)):
        raise Fault(f"{_name(path)} is {_shown(got)}, but should be {_shown(right)}.", [path, got])


def _array(right: np.ndarray, got: Any, path: str) -> None:
    got = _unlabelled(got)
    if not (tables.is_sequence(got) or isinstance(got, int | float | np.ndarray)):
        raise _not_a(f"an array of shape {right.shape}", got, path)
    is_exact = right.dtype.kind == "i" and isinstance(got, np.ndarray) and got.dtype.kind == "i"
    yours = got if is_exact else numbers(got, _name(path))
    if yours.size == right.size == 0:
        return
    if yours.squeeze().shape != right.squeeze().shape:
        found = f"has shape {yours.shape}" if yours.ndim else "is one number"
        problem = f"{_name(path)} {found}, but should have shape {right.shape}."
        raise Fault(problem, [path, yours.squeeze()])
    yours = yours.reshape(right.shape)
    is_same = (yours == right) | np.isnan(yours) & np.isnan(right)
    if not is_exact:
        is_same |= np.isfinite(right) & close(yours, right)
    if not is_same.all():
        places = np.argwhere(np.atleast_1d(~is_same))
        first = tuple(places[0].tolist())
        mine, due = (np.atleast_1d(each)[first].item() for each in (yours, right))
        if isinstance(due, bool) and mine in (0, 1):
            mine = bool(mine)
        place = _name(f"{path}{list(first)}")
        problem = f"{place} is {_shown(mine)}, but should be {_shown(due)}."
        raise Fault(problem, [path, yours], np.unique(places[:, 0]))


def _complex(right: Complex, got: Any, path: str) -> None:
    got = _split(_unlabelled(got))
    compare(right.real, got.real, f"{path}.real")
    compare(right.imag, got.imag, f"{path}.imag")


def _split(value: Any) -> Complex:
    if isinstance(value, list | tuple):
        items = [*map(_split, value)]
        return Complex([item.real for item in items], [item.imag for item in items])
    return value if isinstance(value, Complex) else Complex(value, np.zeros(np.shape(value)))


def _text(right: str, got: Any, path: str) -> None:
    if not isinstance(got, str):
        raise _not_a(_shown(right), got, path)
    if got == right:
        return
    if max(len(got), len(right)) > 2 * CONTEXT:
        at = len(commonprefix([got, right]))
        near = slice(max(0, at - CONTEXT), at + CONTEXT)
        got, right, path = got[near], right[near], f"{path}[{near.start}:{near.stop}]"
    raise Fault(f"{_name(path)} is {_shown(got)}, but should be {_shown(right)}.")


def _sequence(right: list | tuple, got: Any, path: str) -> None:
    got = _unlabelled(got)
    if isinstance(got, Complex) and np.ndim(got.real):
        got = [*map(Complex, got.real, got.imag)]
    if not tables.is_sequence(got):
        raise _not_a(kind_of(right), got, path)
    if len(got) != len(right):
        raise Fault(f"{_name(path)} has length {len(got)}, but should have {len(right)}.")
    for index, (due, yours) in enumerate(zip(right, got)):
        compare(due, yours, f"{path}[{index}]")


def _key(value: Any) -> Any:
    """As a member of a set, or as a label."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(_key, value))
    return None if _is_missing(value) else value


def _same_members(right: Collection, got: Collection, path: str, noun: str) -> None:
    due, yours = set(right), set(got)
    lacking, extra = (sorted(rest, key=repr) for rest in (due - yours, yours - due))
    for item in lacking:
        if noun != "item" or not any(_fits(item, other) for other in extra):
            raise Fault(f"{_name(path)} lacks the {noun} {_shown(item)}.")
    for item in extra:
        if noun != "item" or not any(_fits(other, item) for other in lacking):
            raise Fault(f"{_name(path)} has the {noun} {_shown(item)}, which should not be there.")
    if len(got) != len(right):
        raise Fault(f"{_name(path)} has {len(got)} {noun}s, but should have {len(right)}.")


def _set(right: frozenset, got: Any, path: str) -> None:
    got = _unlabelled(got)
    if not (isinstance(got, frozenset) or tables.is_sequence(got)):
        raise _not_a("a set", got, path)
    _same_members([*map(_key, right)], [*map(_key, got)], path, "item")


def _dict(right: dict, got: Any, path: str) -> None:
    if isinstance(got, Labelled) and got.columns is None:
        keys, items = got.index, got.values[0]
    elif isinstance(got, dict):
        keys, items = list(got), list(got.values())
    else:
        raise _not_a("a dict", got, path)
    keys = [*map(_key, keys)]
    _same_members([*map(_key, right)], keys, path, "key")
    yours = dict(zip(keys, items))
    for key, due in right.items():
        compare(due, yours[_key(key)], f"{path}[{_shown(key)}]")


def _table(right: Labelled, got: Any, path: str) -> None:
    is_series, is_numbered = right.columns is None, right.index == list(range(len(right.index)))
    if is_series and isinstance(got, dict):
        _dict(dict(zip(right.index, right.values[0])), got, path)
    elif is_series and is_numbered and tables.is_sequence(got):
        _sequence(right.values[0], got, path)
    elif kind_of(got) == kind_of(right):
        _cells(right, got, path)
    else:
        raise _not_a(kind_of(right), got, path)


def _cells(right: Labelled, got: Labelled, path: str) -> None:
    """Rows must be in the same order, which may be the task. Columns need not be."""
    due_heads, heads = ([*map(_key, each.columns or [])] for each in (right, got))
    _same_members(due_heads, heads, path, "column")
    _same_rows(right.index, got.index, path)
    order = range(len(got.values)) if heads == due_heads else map(heads.index, due_heads)
    for number, (due, at) in enumerate(zip(right.values, order, strict=True)):
        column = "" if right.columns is None else f", {_shown(right.columns[number])}"
        for row, label in enumerate(right.index):
            try:
                compare(due[row], got.values[at][row], f"{path}.loc[{_shown(label)}{column}]")
            except Fault as fault:
                fault.at = [row]
                raise


def _same_rows(right: list, got: list, path: str) -> None:
    if not _fits(right, got):
        _same_members([*map(_key, right)], [*map(_key, got)], path, "row")
        at = next(row for row, labels in enumerate(zip(right, got)) if not _fits(*labels))
        raise Fault(
            f"{_name(path)} has its rows in another order: {_shown(got[at])} is where "
            f"{_shown(right[at])} should be.",
            at=[at],
        )


_BY_TYPE: dict[type, Any] = {
    np.ndarray: _array,
    Complex: _complex,
    str: _text,
    list: _sequence,
    tuple: _sequence,
    frozenset: _set,
    dict: _dict,
    Labelled: _table,
}
