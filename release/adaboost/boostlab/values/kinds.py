"""How the types of Python and numpy that JSON lacks are taken apart, and built again.

What a `build` is given may be forged, so none may take much time or memory on a small input.
"""

import base64
import operator
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

MAX_DIGITS = 10_000  # of a fraction or a decimal
MAX_COLLISIONS = 200  # keys with one hash, each of which is compared with all the others
_FACTORIES = {str(kind): kind for kind in (None, int, float, str, list, set, dict)}
_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_NUMBERS = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


@dataclass(frozen=True)
class Kind:
    tag: str
    parts: Callable[[Any], Any]  # from a value to a simpler one
    build: Callable[[Any], Any]  # and back
    fits: Callable[[Any], bool] = lambda value: True


@dataclass
class Tagged:
    """A value that is taken apart already. Whoever unpacks it needs a reader for its tag."""

    tag: str
    parts: Any


@dataclass
class Items:
    """They are packed as a list."""

    source: Any  # an iterable


def of_fields(tag: str, make: Callable, fields: str) -> Kind:
    """For a type that is made from these attributes of its own."""
    return Kind(
        tag, lambda it: [getattr(it, name) for name in fields.split()], lambda parts: make(*parts)
    )


def hashable(keys: list) -> list:
    if len(keys) > MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > MAX_COLLISIONS:
        raise ValueError("too many keys have one hash")
    return keys


def _is_short(number: Any) -> bool:
    """Arithmetic on a very long fraction or decimal may never end."""
    if isinstance(number, Decimal):
        return abs(number.adjusted()) <= MAX_DIGITS
    return max(abs(number.numerator), number.denominator).bit_length() <= 4 * MAX_DIGITS


def _short(number: Any) -> Any:
    if not _is_short(number):
        raise ValueError("too many digits")
    return number


def _base64(data: bytes | bytearray) -> str:
    return base64.b64encode(data).decode()


def _in_order(items: set | frozenset) -> list:
    """So that equal sets are packed alike in every process."""
    return sorted(items, key=repr)


def state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.getstate()


def with_state(generator: Any, state: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        generator.setstate(state)
    return generator


def _numpy_generator(tag: str, make: Callable) -> Kind:
    def is_numpys(state: dict) -> bool:
        return state["bit_generator"] in _BIT_GENERATORS

    def build(state: dict) -> Any:
        # numpy does not check these places in its buffers, and would read any memory.
        place, buffered = state["state"].get("pos", 0), state.get("buffer_pos", 0)
        if not (is_numpys(state) and place in range(625) and buffered in range(5)):
            raise ValueError("not a generator's state")
        return with_state(make(getattr(np.random, state["bit_generator"])(0)), state)

    return Kind(tag, state_of, build, lambda generator: is_numpys(state_of(generator)))


def _array(parts: list) -> np.ndarray:
    dtype = np.lib.format.descr_to_dtype(parts[0])
    if dtype.hasobject:
        raise ValueError("its bytes would be taken for addresses")
    return np.frombuffer(base64.b64decode(parts[1]), dtype).copy()


def _objects(parts: list) -> np.ndarray:
    return np.fromiter(parts[1], object).astype("T" if parts[0] == "T" else "O")


_CLOCK = "hour minute second microsecond tzinfo"
BY_TYPE: dict[type, Kind] = {
    int: Kind("int", hex, lambda text: int(text, 16)),
    complex: of_fields("complex", complex, "real imag"),
    Fraction: Kind(
        "fraction", Fraction.as_integer_ratio, lambda pair: Fraction(*map(_short, pair)), _is_short
    ),
    Decimal: Kind("decimal", str, lambda text: _short(Decimal(text)), _is_short),
    bytes: Kind("binary", _base64, base64.b64decode),
    bytearray: Kind("bytearray", _base64, lambda text: bytearray(base64.b64decode(text))),
    range: of_fields("range", range, "start stop step"),
    date: of_fields("date", date, "year month day"),
    time: of_fields("time", time, _CLOCK),
    datetime: of_fields("datetime", datetime, f"year month day {_CLOCK}"),
    timedelta: of_fields("timedelta", timedelta, "days seconds microseconds"),
    timezone: Kind("timezone", lambda zone: zone.utcoffset(None), timezone),
    ZoneInfo: Kind("zone", str, ZoneInfo),
    set: Kind("set", _in_order, lambda items: set(hashable(items))),
    frozenset: Kind("frozenset", _in_order, lambda items: frozenset(hashable(items))),
    type({}.keys()): Kind("keys", dict.fromkeys, dict.keys),
    deque: Kind("deque", lambda it: [list(it), it.maxlen], lambda parts: deque(*parts)),
    Counter: Kind("counter", dict, lambda counts: Counter(dict.copy(counts))),
    OrderedDict: Kind("ordered", dict, lambda items: OrderedDict(dict.copy(items))),
    defaultdict: Kind(
        "defaultdict",
        lambda it: [str(it.default_factory), dict(it)],
        lambda parts: defaultdict(_FACTORIES[parts[0]], dict.copy(parts[1])),
        lambda it: it.default_factory in _FACTORIES.values(),
    ),
    random.Random: Kind("random", state_of, lambda state: with_state(random.Random(), state)),
    np.random.Generator: _numpy_generator("generator", np.random.Generator),
    np.random.RandomState: _numpy_generator("random_state", np.random.RandomState),
    np.matrix: Kind("matrix", np.asarray, lambda array: array.view(np.matrix)),
}
for _dtype in map(np.dtype, _NUMBERS.split()):  # shorter and quicker than other scalars
    BY_TYPE[_dtype.type] = Kind(_dtype.name, _dtype.type.item, _dtype.type)
BY_BASE: dict[type, Kind] = {
    np.generic: Kind("scalar", np.asarray, operator.itemgetter(())),
    Iterator: Kind("iterator", Items, lambda items: (item for item in items)),
}
ARRAYS = {"array": _array, "objects": _objects}  # they make a flat one from its dtype and content


def by_base(value: Any) -> Kind | None:
    return next((kind for base, kind in BY_BASE.items() if isinstance(value, base)), None)
