"""Exact copies of data, as JSON. A set stays a set, but no class of the student's comes along.

`boostlab.values` forgives differences of form, which a plain test may be looking for.
"""

import base64
import io
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Set
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_ITEMS = 1_000_000  # of an iterator, which may be endless

# For each kind: its type, how a value is written, and how it is read. The first that fits counts.
_ATOMS: dict[str, tuple[Any, Callable, Callable]] = {
    "none": (type(None), str, lambda text: None),
    "bool": (bool, int, bool),
    "int": (Integral, lambda n: hex(int(n)), lambda text: int(text, 16)),
    "fraction": (Fraction, str, Fraction),
    "decimal": (Decimal, str, Decimal),
    "float": (Real, lambda x: float(x).hex(), float.fromhex),
    "complex": (complex, str, complex),
    "str": (str, str, str),
    "bytes": (bytes | bytearray, lambda data: data.hex(), bytes.fromhex),
    "range": (range, lambda r: [r.start, r.stop, r.step], lambda parts: range(*parts)),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
}
# For each kind: its type, and what makes one from a list of its items.
_COLLECTIONS: dict[str, tuple[Any, Callable]] = {
    "list": (list, list),
    "tuple": (tuple, tuple),
    "deque": (deque, deque),
    "counter": (Counter, lambda pairs: Counter(dict(pairs))),
    "ordered": (OrderedDict, OrderedDict),
    "dict": (Mapping, dict),
    "frozenset": (frozenset, frozenset),
    "keys": (type({}.keys()), lambda keys: dict.fromkeys(keys).keys()),
    "view": (MappingView, list),
    "set": (Set, set),
    "iterator": (Iterator, lambda items: (item for item in items)),
}


def encode(value: Any) -> list:
    """Raises TypeError for what is not data."""
    if isinstance(value, np.generic):
        return ["scalar", encode(np.asarray(value))]
    if isinstance(value, np.matrix):
        return ["matrix", encode(np.asarray(value))]
    if hasattr(type(value), "__array__"):
        return _encode_array(np.asarray(value))
    for name, (kind, write, _) in _ATOMS.items():
        if isinstance(value, kind):
            return [name, write(value)]
    for name, (kind, _) in _COLLECTIONS.items():
        if isinstance(value, kind):
            items: Iterable = value.items() if isinstance(value, Mapping) else value
            return [name, [encode(item) for item in islice(items, MAX_ITEMS)]]
    raise TypeError(f"an object of type {type(value).__name__} is not data")


def _encode_array(array: np.ndarray) -> list:
    if array.dtype.hasobject:
        return ["objects", [list(array.shape), [encode(item) for item in array.ravel()]]]
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return ["array", base64.b64encode(file.getvalue()).decode()]


def decode(data: Any) -> Any:
    match data:
        case ["array", str(text)]:
            return np.lib.format.read_array(io.BytesIO(base64.b64decode(text)), allow_pickle=False)
        case ["objects", [list(shape), list(items)]]:
            return np.fromiter(map(decode, items), object).reshape(shape)
        case ["scalar", array]:
            return decode(array)[()]
        case ["matrix", array]:
            return np.asmatrix(decode(array))
        case [str(name), written] if name in _ATOMS:
            return _ATOMS[name][2](written)
        case [str(name), list(items)] if name in _COLLECTIONS:
            return _COLLECTIONS[name][1]([decode(item) for item in items])
    raise ValueError("malformed value")
