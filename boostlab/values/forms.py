"""Forgive the form of a result.

Whatever an answer returns is reduced to numbers, text, arrays, lists, tuples and dicts before a
rule looks at it, so no code of the student's takes part in a comparison.
"""

from collections.abc import Callable, Iterator, Mapping, MappingView, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from .codec import READERS, Packer, Refused, Unpacker, kind_for
from .kinds import Items
from .markers import Opaque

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


def _plain_or_named(value: Any) -> Any:
    try:
        return plain(value)
    except Refused as refusal:
        return Opaque(refusal.what)


def pack_plain(value: Any) -> Any:
    """For what is compared with results. Raises Refused."""
    return Packer(plain)(value)


class Results:
    """Packs the results of one run, which share a bound on their size."""

    LEAST = 1_500  # items for each, so that a huge result does not spoil the next

    def __init__(self) -> None:
        self.packer = Packer(_plain_or_named, MAX_ITEMS, MAX_DEPTH)

    def pack(self, value: Any) -> Any:
        self.packer.items_left = max(self.packer.items_left, self.LEAST)
        try:
            return self.packer(value)
        except Refused as refusal:
            return pack_plain(Opaque(refusal.what))


_READERS = {"opaque": READERS["opaque"], "int": lambda text: _plain_integer(int(text, 16))}


def unpack_result(data: Any) -> Any:
    """Only plain values get through, whatever a child sends. Raises ValueError."""
    unpacker = Unpacker(_READERS, MAX_ITEMS, MAX_DEPTH)
    value = unpacker(data)
    if unpacker.longest_text * (MAX_ITEMS - unpacker.items_left) > MAX_PADDED:
        return Opaque(f"a huge {type(value).__name__} with long text in it")
    return value
