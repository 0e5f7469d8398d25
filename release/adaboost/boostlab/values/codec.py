"""Values, and their exact form as JSON data.

A value is unpacked with the type and content that it was packed with, or else it is refused.
Unpacking runs no code of the sender's, and is bounded like packing. Stored cases are in this form,
so a tag never changes its meaning.
"""

import base64
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from . import frames, kinds
from .kinds import Items, Kind, Tagged
from .markers import Complex, Drawn, Driver, Labelled, NewAxes, Opaque, Seeds, Whole

MAX_ITEMS = 4_000_000
MAX_DEPTH = 200
CHARACTERS = 4  # of text that count as one item
# Short arrays of the usual types are written as lists, which people can read.
_LISTED = {"f": np.dtype(float), "i": np.dtype(np.int64), "b": np.dtype(bool)}
_TAGS = {dtype: tag for tag, dtype in _LISTED.items()}
_LONGEST_LIST = {"f": 60, "i": 100_000, "b": 100_000}


_KINDS = kinds.BY_TYPE | {
    Opaque: Kind("opaque", lambda it: it.what, lambda what: Opaque(f"{what:.100s}")),
    Seeds: Kind("seeds", lambda it: [*map(int, it.seeds)], lambda seeds: Seeds(tuple(seeds))),
    NewAxes: Kind("axes", lambda it: 1, lambda _: NewAxes()),
    Driver: Kind("driver", lambda it: it.source, Driver),
    Whole: Kind("whole", lambda it: 1, lambda _: Whole()),
    Labelled: kinds.of_fields("labelled", Labelled, "index columns values"),
    Complex: kinds.of_fields("complex_parts", Complex, "real imag"),
    Drawn: kinds.of_fields("drawn", Drawn, "value panels"),
}
_ALL = [*_KINDS.values(), *kinds.BY_BASE.values(), *frames.KINDS.values()]
READERS = {kind.tag: kind.build for kind in _ALL} | kinds.ARRAYS


def kind_for(value: Any) -> Kind | None:
    """For all that can be packed but JSON's own types, dicts and arrays."""
    kind = _KINDS.get(type(value)) or frames.kind_for(value) or kinds.by_base(value)
    return kind if kind and kind.fits(value) else None


class Refused(TypeError):
    """A value that cannot be packed. `what` names it, as in "an object of type Axes"."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} cannot be passed on as data")
        self.what = what

    @classmethod
    def by_type(cls, value: Any) -> "Refused":
        return cls(f"an object of type {type(value).__name__[:60]}")


class _TooLarge(Exception):
    pass


class _Bounded:
    def __init__(self, items: int, depth: int) -> None:
        self.items_left, self.max_depth = items, depth

    def _spend(self, items: int) -> None:
        if items > self.items_left:
            raise _TooLarge
        self.items_left -= items

    def _below(self, depth: int) -> int:
        if depth >= self.max_depth:
            raise RecursionError
        return depth + 1

    def _spend_on(self, array: np.ndarray, depth: int) -> None:
        if depth + array.ndim > self.max_depth:
            raise RecursionError
        if array.size:
            self._spend(array.nbytes // 8 if array.itemsize > 8 else array.size)
        else:  # an empty array of a billion rows is large too
            self._spend(math.prod(filter(None, array.shape)))


class Packer(_Bounded):
    """`convert` may put another value in the place of any of a less usual type, at any depth."""

    def __init__(
        self, convert: Callable | None = None, items: int = MAX_ITEMS, depth: int = MAX_DEPTH
    ) -> None:
        super().__init__(items, depth)
        self.convert = convert

    def __call__(self, value: Any) -> Any:
        try:
            return self._pack(value, 0, self.convert)
        except _TooLarge:
            is_array = isinstance(value, np.ndarray)
            name = f"array of shape {value.shape}" if is_array else type(value).__name__[:60]
            raise Refused(f"a huge {name}") from None
        except RecursionError:
            raise Refused(f"a {type(value).__name__[:60]} that is nested too deeply") from None

    def _pack(self, value: Any, depth: int, convert: Callable | None) -> Any:
        kind = type(value)
        if kind is float or kind is bool or value is None or kind is int and abs(value) < 2**63:
            return value
        if kind is list:
            return self._each(value, self._below(depth))
        if kind is tuple:
            return {"tuple": self._each(value, self._below(depth))}
        if kind is str:
            self._spend(len(value) // CHARACTERS)
            return value
        if kind is dict:
            return {"dict": [self._each(pair, self._below(depth)) for pair in value.items()]}
        if kind is np.ndarray and (not convert or value.dtype in _TAGS):
            return self._array(value, depth)
        if convert:
            return self._pack(convert(value), depth, None)
        if kind is Items:
            return self._stream(value.source, self._below(depth))
        if kind is Tagged:
            return {value.tag: self._pack(value.parts, depth, None)}
        if kind is range:
            self._spend(_length(value))
        if found := kind_for(value):
            return {found.tag: self._pack(found.parts(value), depth, self.convert)}
        raise Refused.by_type(value)

    def _each(self, items: list | tuple, depth: int) -> list:
        self._spend(len(items))
        pack, convert = self._pack, self.convert
        return [item if type(item) is float else pack(item, depth, convert) for item in items]

    def _stream(self, items: Iterable, depth: int) -> list:
        """One at a time, as there may be no end to them."""
        packed = []
        for item in items:
            self._spend(1)
            packed.append(self._pack(item, depth, self.convert))
        return packed

    def _array(self, array: np.ndarray, depth: int) -> dict:
        tag, shape = _TAGS.get(array.dtype), list(array.shape)
        self._spend_on(array, depth)
        if tag and array.size <= _LONGEST_LIST[tag]:
            return {tag: array.ravel().tolist(), "shape": shape}
        if tag == "f":
            return {"bytes": _base64(array.astype("<f8", copy=False)), "shape": shape}
        if array.dtype.kind in "OT":
            items = self._each(array.ravel().tolist(), self._below(depth))
            return {"objects": items, "shape": shape, "dtype": array.dtype.kind}
        if array.dtype.hasobject or not array.itemsize:
            raise Refused(f"an array of dtype {array.dtype}")
        dtype = pack(np.lib.format.dtype_to_descr(array.dtype))
        return {"array": _base64(array), "shape": shape, "dtype": dtype}


class Unpacker(_Bounded):
    """`readers` are the tags that it takes beside those of tuples, dicts and the usual arrays."""

    def __init__(
        self,
        readers: Mapping[str, Callable] = READERS,
        items: int = MAX_ITEMS,
        depth: int = MAX_DEPTH,
    ) -> None:
        super().__init__(items, depth)
        self.readers = readers
        self.longest_text = 0

    def __call__(self, data: Any) -> Any:
        """Raises ValueError on anything malformed or too large."""
        try:
            return self._unpack(data, 0)
        except ImportError:  # pandas is not installed
            raise
        except Exception as error:
            raise ValueError("malformed value") from error

    def _unpack(self, data: Any, depth: int) -> Any:
        kind = type(data)
        if kind is dict:
            return self._array(data, depth) if "shape" in data else self._tagged(data, depth)
        if kind is list:
            return self._each(data, self._below(depth))
        if kind is int and abs(data) >= 2**63:
            raise ValueError("a large integer has a tag")
        if kind is str:
            self.longest_text = max(self.longest_text, len(data))
        return data

    def _each(self, items: list, depth: int) -> list:
        self._spend(len(items))
        return [item if type(item) is float else self._unpack(item, depth) for item in items]

    def _tagged(self, data: dict, depth: int) -> Any:
        ((tag, content),) = data.items()
        if tag == "tuple":
            return tuple(self._each(content, self._below(depth)))
        if tag == "dict":
            pairs = [self._each(pair, self._below(depth)) for pair in content]
            keys = kinds.hashable([tuple(key) if type(key) is list else key for key, _ in pairs])
            return dict(zip(keys, [item for _, item in pairs]))
        value = self.readers[tag](self._unpack(content, depth))
        if type(value) is range:  # whatever holds it may spell it out
            self._spend(_length(value))
        return value

    def _array(self, data: dict, depth: int) -> np.ndarray:
        tag, content = next(iter(data.items()))
        if tag in _LISTED:
            array = np.fromiter(content, _LISTED[tag])
        elif tag == "bytes":
            array = np.frombuffer(base64.b64decode(content), "<f8").copy()
        elif tag == "objects":
            array = self.readers[tag]([data["dtype"], self._each(content, self._below(depth))])
        else:
            array = self.readers[tag]([self._unpack(data["dtype"], depth), content])
        if data["shape"] != [len(array)]:
            array = array.reshape(data["shape"])
            if list(array.shape) != data["shape"]:
                raise ValueError("not a shape")
        self._spend_on(array, depth)
        return array


def pack(value: Any) -> Any:
    """Raises Refused."""
    return Packer()(value)


def unpack(data: Any) -> Any:
    return Unpacker()(data)


def _base64(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()


def _length(numbers: range) -> int:
    """`len` fails on the longest."""
    return max(0, (numbers.stop - numbers.start) // numbers.step)


def size(value: Any) -> int:
    """How many numbers a value holds."""
    if isinstance(value, dict):
        return size(list(value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return sum(map(size, value))
    return value.size if isinstance(value, np.ndarray) or frames.is_table(value) else 1
