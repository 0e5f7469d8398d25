"""Plain values, and their JSON form.

Whatever an answer returns is reduced to numbers, text, arrays, lists, tuples and dicts before it
is looked at, so no code of the student's takes part in a comparison.
"""

import ast
import base64
import math
from collections.abc import Iterator, Mapping, MappingView, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

MAX_ITEMS = 100_000
MAX_DEPTH = 8
MAX_KEYS = 1_000
LONG = 60  # floats, beyond which an array travels as its bytes
_TYPES = {"f": float, "i": np.int64, "b": bool}


@dataclass(frozen=True)
class Opaque:
    """Stands for something that is not a plain value."""

    what: str


@dataclass(frozen=True)
class Seeds:
    """A random generator as an argument. The function is called once for each seed."""

    seeds: tuple[int, ...]


@dataclass(frozen=True)
class NewAxes:
    """Empty axes as an argument. What is drawn on them is the result."""


@dataclass(frozen=True)
class Driver:
    """As the first argument: a function that is given the answer and the other arguments."""

    source: str

    @property
    def name(self) -> str:
        return self._definition().name

    @property
    def params(self) -> list[str]:
        """Without the first, which takes the answer."""
        return [param.arg for param in self._definition().args.args[1:]]

    def _definition(self) -> Any:
        return ast.parse(self.source).body[0]


class Packer:
    """Turns values into JSON data, up to a total size."""

    def __init__(self, room: float = MAX_ITEMS) -> None:
        self.room = room

    def __call__(self, value: Any, depth: int = 0) -> Any:
        self.room -= 1
        if self.room < 0 or depth > MAX_DEPTH:
            return {"opaque": "far too much data"}
        kind = type(value)
        if kind is np.ndarray:  # the common kinds first
            return self._array(value, depth)
        if kind is float or kind is np.float64:
            return float(value)
        if kind is list:
            return self._each(value, depth)
        if value is None or kind is bool or kind is int and abs(value) < 2**63:
            return value
        if isinstance(value, tuple):
            return {"tuple": self._each(value, depth)}
        if isinstance(value, str):
            self.room -= min(len(value), 200)
            return str(value)[:200]
        if isinstance(value, int | np.integer | np.bool_) and abs(int(value)) < 2**63:
            return int(value)
        if isinstance(value, Real | Decimal):
            return float(value)
        if isinstance(value, Mapping):
            pairs = islice(value.items(), MAX_KEYS)
            return {"dict": [[self(part, depth + 1) for part in pair] for pair in pairs]}
        if isinstance(value, list | range | Set | Iterator | MappingView):
            return self._each(value, depth)
        if isinstance(value, Seeds):
            return {"seeds": list(value.seeds)}
        if isinstance(value, NewAxes):
            return {"axes": 1}
        if isinstance(value, Driver):
            return {"driver": value.source}
        if isinstance(value, Opaque):
            return {"opaque": value.what}
        if isinstance(value, complex) or hasattr(kind, "__array__"):
            return self._array(np.asarray(value), depth)
        return {"opaque": f"an object of type {kind.__name__[:60]}"}

    def _each(self, values: Any, depth: int) -> list:
        packed = []
        for value in values:
            packed.append(self(value, depth + 1))
            if self.room < 0:
                break
        return packed

    def _array(self, array: np.ndarray, depth: int) -> Any:
        if (array.size or _extent(array.shape)) > self.room or array.ndim > MAX_DEPTH:
            return {"opaque": f"a huge array of shape {array.shape}"}
        kind = array.dtype.kind.replace("u", "i")
        if kind == "c":
            return {"opaque": "complex numbers"} if array.imag.any() else self(array.real, depth)
        if kind not in _TYPES:
            return self(array.tolist(), depth + 1)
        self.room -= array.size
        if kind == "f" and array.size > LONG:
            content = base64.b64encode(array.astype("<f8").tobytes()).decode()
            return {"bytes": content, "shape": list(array.shape)}
        return {
            kind: array.astype(_TYPES[kind], copy=False).ravel().tolist(),
            "shape": list(array.shape),
        }


def pack(value: Any) -> Any:
    return Packer()(value)


def unpack(data: Any, depth: int = 0) -> Any:
    """The value that `data` stands for. Raises ValueError on anything malformed."""
    if depth > MAX_DEPTH + 1:
        raise ValueError("nested too deeply")
    if type(data) is list:
        return [item if type(item) is float else unpack(item, depth + 1) for item in data]
    if type(data) is int and abs(data) >= 2**63:
        raise ValueError("integer too large")
    if type(data) is not dict:
        return data
    try:
        tag, content = next(iter(data.items()))
        if tag in _TYPES and _extent(data["shape"]) <= MAX_ITEMS:
            return np.array(content, _TYPES[tag]).reshape(data["shape"])
        if tag == "bytes" and _extent(data["shape"]) <= MAX_ITEMS:
            return np.frombuffer(base64.b64decode(content), "<f8").reshape(data["shape"]).copy()
        if tag == "tuple":
            return tuple([unpack(item, depth + 1) for item in content])
        if tag == "dict" and len(content) <= MAX_KEYS:
            return {_key(unpack(k, depth + 1)): unpack(v, depth + 1) for k, v in content}
        if tag == "seeds":
            return Seeds(tuple(map(int, content)))
        if tag == "axes":
            return NewAxes()
        if tag == "driver" and type(content) is str:
            return Driver(content)
        if tag == "opaque" and type(content) is str:
            return Opaque(content[:100])
    except (TypeError, KeyError, StopIteration, OverflowError) as error:
        raise ValueError("malformed value") from error
    raise ValueError("malformed value")


def _key(key: Any) -> Any:
    return tuple(key) if type(key) is list else key


def _extent(shape: Any) -> int:
    """Like the size, but an empty array of a billion rows is large too."""
    if len(shape) > MAX_DEPTH or not set(map(type, shape)) <= {int}:
        return MAX_ITEMS + 1
    return math.prod(filter(None, shape))


def size(value: Any) -> int:
    """How many numbers a value holds."""
    if isinstance(value, dict):
        return size(list(value.values()))
    if isinstance(value, list | tuple):
        return sum(map(size, value))
    return value.size if isinstance(value, np.ndarray) else 1
