"""Small tables that show an input or a result. A table is data; `display` draws it."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from .values import Opaque

MAX_ROWS = 16
MAX_READ = 2_000  # rows of a result that are looked at
WIDEST = 100  # characters in a cell
Table = dict[str, Any]


def table(
    head: Sequence[str],
    rows: Sequence[Sequence],
    marked: Sequence[int] = (),
    most: int = MAX_ROWS,
    caption: str = "",
) -> Table:
    """At most so many rows: the marked ones, then those nearest to the first of them."""
    differing = set(marked)
    first = min(differing, default=0)
    by_interest = sorted(range(len(rows)), key=lambda i: (i not in differing, abs(i - first)))
    shown = sorted(by_interest[:most])
    return {
        "head": list(head),
        "rows": [[text(cell) for cell in rows[index]] for index in shown],
        "marked": [place for place, index in enumerate(shown) if index in differing],
        "more": len(rows) - len(shown),
        "caption": caption,
    }


def numbered(title: str, columns: dict[str, Iterable]) -> Table:
    """Columns that describe the same things, with a number for each row."""
    rows = [[index, *row] for index, row in enumerate(zip(*columns.values()))]
    return table([title, *columns], rows)


def exact(array: np.ndarray, *heads: str) -> dict[str, Iterable]:
    """An array's columns, with enough digits to tell close inputs apart.

    Give a head for each column, or the array's name alone.
    """
    columns = np.reshape(array, (len(array), int(np.prod(array.shape[1:])))).T
    if array.ndim > 1 and len(heads) == 1:
        heads = tuple(f"{heads[0]}[:, {index}]" for index in range(len(columns)))
    return {head: [*map(_in_full, column)] for head, column in zip(heads, columns)}


def _in_full(item: Any) -> str:
    is_number = isinstance(item, float | np.floating | np.bool_)
    return f"{item:.9g}" if is_number else text(item)


def of_frame(name: str, frame: Any) -> Table:
    """For a DataFrame or a Series."""
    frame = frame if frame.ndim == 2 else frame.to_frame("value")
    rows = [[*map(_in_full, row)] for row in frame.itertuples(name=None)]
    return table([name, *map(text, frame.columns)], rows)


def of_argument(name: str, arg: np.ndarray | dict) -> Table:
    if isinstance(arg, dict):
        return table([name, "value"], list(arg.items()))
    arg = np.atleast_1d(np.asarray(arg))
    return numbered("row" if arg.ndim > 1 else "entry", exact(arg, name))


def compared(right: list[str], yours: list[str], marked: Sequence[int], title: str) -> Table:
    return table([title, "yours"], list(zip_longest(right, yours, fillvalue="")), marked)


def counted(
    right: list[str], yours: list[str], marked: Sequence[int], heads: Sequence[str], start: int = 0
) -> Table:
    """Like `compared`, with the rows numbered from `start`. `heads` are the first two."""
    pairs = zip_longest(right, yours, fillvalue="")
    rows = [[index, *pair] for index, pair in enumerate(pairs, start)]
    return table([*heads, "yours"], rows, marked)


def unshared(right: list[str], yours: list[str]) -> list[int]:
    """The places at which either list has a row that the other lacks."""
    shared = {"", *set(right).intersection(yours)}
    pairs = zip_longest(right, yours, fillvalue="")
    return [index for index, pair in enumerate(pairs) if not shared.issuperset(pair)]


def rows_of(value: Any) -> list[str]:
    """Any result, as a line for each of its items."""
    if isinstance(value, dict):
        items = sorted(value.items(), key=lambda item: text(item[0]))
        return [f"{text(key)}: {row}" for key, item in items for row in rows_of(item)][:MAX_READ]
    return [text(item) for item in value[:MAX_READ]] if is_sequence(value) else [text(value)]


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or isinstance(value, np.ndarray) and value.ndim > 0


def _is_number(value: Any) -> bool:
    if isinstance(value, np.number | np.ndarray):
        return value.dtype.kind in "fiub"
    return isinstance(value, float)


def number_text(number: float) -> str:
    return f"{number + 0:.6g}"


def text(value: Any) -> str:
    if is_sequence(value):
        left, right = "()" if isinstance(value, tuple) else "[]"
        whole = f"{left}{', '.join(map(text, value[: WIDEST // 3]))}{right}"
    elif _is_number(value):
        whole = number_text(float(value))
    else:
        whole = value.what if isinstance(value, Opaque) else str(value)
    return whole if len(whole) <= WIDEST else f"{whole[:WIDEST]}..."
