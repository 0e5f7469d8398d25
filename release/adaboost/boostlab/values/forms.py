"""Forgive the form of a result.

Whatever an answer returns is reduced to numbers, text, arrays, lists, tuples and dicts before a
rule looks at it, so no code of the student's takes part in a comparison. A whole result
also keeps its sets, its tables' labels and its complex numbers.
"""

from collections.abc import Callable, Iterator, Mapping, MappingView, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import frames
from .codec import READERS, Packer, Refused, Unpacker, kind_for
from .kinds import Items
from .markers import Complex, Drawn, Labelled, Opaque

MAX_ITEMS = 100_000
MAX_DEPTH = 20  # lists within lists, or dimensions
MAX_BITS = 1_000  # of an integer, as rules turn numbers into floats
MAX_PADDED = 25_000_000  # characters, were each item as long as the longest text, as in an array
_WIDEST = {"f": float, "i": np.int64, "u": np.int64, "b": bool}
_BASES: dict[Any, Callable] = {
    Integral: int,
    Real: float,
    complex: complex,
    str: str.__str__,
    bytes: bytes,
    tuple: tuple,
    list: list,
    Mapping: lambda mapping: dict(mapping.items()),
    Set: set,
    MappingView: list,
}


def nearest(value: Any) -> Any:
    """The value if it can be packed, or else what it is a sort of: a tuple for a named tuple."""
    return value if type(value) is np.ndarray or kind_for(value) else _as_base(value)


def _as_base(value: Any) -> Any:
    for base, make in _BASES.items():
        if isinstance(value, base):
            return make(value)
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    raise Refused.by_type(value)


def plain(value: Any) -> Any:
    """One level of a value, as a rule sees it. Raises Refused."""
    if type(value) is np.ndarray:
        return _plain_array(value)
    if isinstance(value, (float, Decimal)):
        return float(value)
    if isinstance(value, (np.integer, np.bool_, Integral)):
        return _plain_integer(int(value))
    if isinstance(value, range | Set | Iterator | MappingView):
        return Items(value)
    if isinstance(value, Opaque):
        return value
    if isinstance(value, bytes):
        raise Refused.by_type(value)
    value = _as_base(value)
    return _plain_array(np.asarray(value)) if type(value) in (np.ndarray, complex) else value


def _plain_integer(number: int) -> int:
    if number.bit_length() > MAX_BITS:
        raise Refused(f"an integer of {number.bit_length():,} bits")
    return number


def _plain_array(array: np.ndarray) -> Any:
    kind = array.dtype.kind
    if array.size > MAX_ITEMS:  # before it is copied
        raise Refused(f"a huge array of shape {array.shape}")
    if kind == "c":
        if array.imag.any():
            raise Refused("complex numbers")
        return _plain_array(array.real)
    if kind in _WIDEST and not (kind == "u" and (array >= 2**63).any()):
        return array.astype(_WIDEST[kind], copy=False)
    if array.ndim:
        return Items(array.tolist() if array.size else array)
    return plain(array.item()) if array.item() is not None else None


def whole(value: Any) -> Any:
    """One level of a value, as a rule that `sees_whole` does. Raises Refused."""
    if isinstance(value, Labelled | Complex | Drawn):
        return value
    if isinstance(value, set | frozenset):
        return frozenset(value)
    if frames.is_table(value):
        return _labelled(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, complex | np.generic | np.ndarray):
        if np.iscomplexobj(value):
            return Complex(value.real, value.imag)
        if (array := np.asarray(value)).dtype.kind in "Mm":
            return list(array) if array.ndim else _as_text(array[()])
    if isinstance(value, date | time | timedelta | bytes):
        return _as_text(value)
    if frames.kind_for(value):  # an index, an array, an interval or the like
        return list(value) if hasattr(value, "__len__") else _as_text(value)
    return plain(value)


def _labelled(table: Any) -> Labelled:
    if table.size > MAX_ITEMS:
        raise Refused(f"a huge {type(table).__name__} of shape {table.shape}")
    if table.ndim == 1:
        return Labelled(table.index.tolist(), None, [table.tolist()])
    values = [column.tolist() for _, column in table.items()]
    return Labelled(table.index.tolist(), table.columns.tolist(), values)


def _as_text(value: Any) -> str | None:
    """Equal for the same moment or span, whether Python, numpy or pandas holds it."""
    if str(value) in ("NaT", "<NA>"):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, timedelta):
        return timedelta.__str__(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def _or_named(convert: Callable, value: Any) -> Any:
    try:
        return convert(value)
    except Refused as refusal:
        return Opaque(refusal.what)


def pack_plain(value: Any, is_whole: bool = False) -> Any:
    """For what is compared with results. Raises Refused."""
    return Packer(whole if is_whole else plain)(value)


class Results:
    """Packs the results of one run, which share a bound on their size."""

    LEAST = 1_500  # items for each, so that a huge result does not spoil the next

    def __init__(self) -> None:
        self.packer = Packer(None, MAX_ITEMS, MAX_DEPTH)

    def pack(self, value: Any) -> Any:
        self.packer.items_left = max(self.packer.items_left, self.LEAST)
        is_whole = type(value) is Drawn
        self.packer.convert = partial(_or_named, whole if is_whole else plain)
        if is_whole and not value.panels:
            value = value.value
        try:
            return self.packer(value)
        except Refused as refusal:
            return pack_plain(Opaque(refusal.what))


_TAGS = ("opaque", "frozenset", "labelled", "complex_parts", "drawn")
_READERS = {tag: READERS[tag] for tag in _TAGS}
_READERS["int"] = lambda text: _plain_integer(int(text, 16))


def count_items(data: Any) -> int:
    """Of a packed result."""
    unpacker = Unpacker(_READERS, MAX_ITEMS, MAX_DEPTH)
    unpacker(data)
    return MAX_ITEMS - unpacker.items_left + len(repr(data)) // 100  # text counts too


def unpack_result(data: Any) -> Any:
    """Only plain values get through, whatever a child sends. Raises ValueError."""
    unpacker = Unpacker(_READERS, MAX_ITEMS, MAX_DEPTH)
    value = unpacker(data)
    if unpacker.longest_text * (MAX_ITEMS - unpacker.items_left) > MAX_PADDED:
        return Opaque(f"a huge {type(value).__name__} with long text in it")
    return value
