"""Exact copies of data, as JSON. A set stays a set, and no code comes along.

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


class Copier:
    def encode(self, value: Any) -> list:
        """Raises TypeError for what is not data."""
        if isinstance(value, np.generic):
            return ["scalar", self.encode(np.asarray(value))]
        if isinstance(value, np.matrix):
            return ["matrix", self.encode(np.asarray(value))]
        if isinstance(value, np.random.Generator):
            return ["generator", self.encode(value.bit_generator.state)]
        if hasattr(type(value), "__array__"):
            return self._encode_array(np.asarray(value))
        for name, (kind, write, _) in _ATOMS.items():
            if isinstance(value, kind):
                return [name, write(value)]
        for name, (kind, _) in _COLLECTIONS.items():
            if isinstance(value, kind):
                items: Iterable = value.items() if isinstance(value, Mapping) else value
                return [name, [self.encode(item) for item in islice(items, MAX_ITEMS)]]
        raise TypeError(f"an object of type {type(value).__name__} is not data")

    def _encode_array(self, array: np.ndarray) -> list:
        if array.dtype.hasobject:
            return ["objects", [list(array.shape), [self.encode(item) for item in array.ravel()]]]
        np.save(file := io.BytesIO(), array, allow_pickle=False)
        return ["array", base64.b64encode(file.getvalue()).decode()]

    def decode(self, data: Any) -> Any:
        match data:
            case ["array", str(text)]:
                file = io.BytesIO(base64.b64decode(text))
                return np.lib.format.read_array(file, allow_pickle=False)
            case ["objects", [list(shape), list(items)]]:
                return np.fromiter(map(self.decode, items), object).reshape(shape)
            case ["scalar", array]:
                return self.decode(array)[()]
            case ["matrix", array]:
                return np.asmatrix(self.decode(array))
            case ["generator", state]:
                generator = np.random.default_rng(0)
                generator.bit_generator.state = self.decode(state)
                return generator
            case [str(name), written] if name in _ATOMS:
                return _ATOMS[name][2](written)
            case [str(name), list(items)] if name in _COLLECTIONS:
                return _COLLECTIONS[name][1]([self.decode(item) for item in items])
        raise ValueError("malformed value")

    def is_mutable(self, value: Any) -> bool:
        return isinstance(value, np.random.Generator | np.ndarray | list | dict | set)

    def overwrite(self, value: Any, copy: Any) -> None:
        """Make a mutable value equal to its changed copy."""
        if isinstance(value, np.random.Generator):
            value.bit_generator.state = copy.bit_generator.state
        elif isinstance(value, dict | set):
            value.clear()
            value.update(copy)
        elif isinstance(value, np.ndarray):
            value[...] = copy
        elif isinstance(value, list):
            value[:] = copy
