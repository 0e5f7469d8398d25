"""The same values as a list, a column or an array: in the form that the other side expects."""

from collections.abc import Iterator, Set
from itertools import chain, repeat
from typing import Any

import numpy as np

_INTEGERS = (int, np.integer)
_NUMBERS = (int, float, np.number)


def shaped_like(value: Any, example: Any) -> Any:
    """Lists, columns and floats, as students pass them, in the form that the reference takes."""
    if isinstance(example, _NUMBERS) and value is not None and type(value) is not type(example):
        number = value.item() if isinstance(value, np.number) else np.asarray(value).item()
        is_whole = isinstance(example, _INTEGERS) and number == int(number)
        return int(number) if is_whole else number
    if isinstance(example, np.ndarray):
        array = np.asarray(_listed(value))
        if array.dtype != example.dtype and array.dtype.kind in "fiu":
            array = array.astype(np.result_type(array, np.int64))  # a narrow type may overflow
        if example.ndim == 1:
            return array.ravel()
        return array if array.ndim == example.ndim else array.reshape(-1, *example.shape[1:])
    if isinstance(example, dict) and example:
        return {key: shaped_like(item, next(iter(example.values()))) for key, item in value.items()}
    if isinstance(example, tuple):  # what it has beyond the example stays as it is
        return tuple(map(shaped_like, value, chain(example, repeat(None))))
    return _listed(value) if isinstance(example, list) else value


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist() if value.dtype.hasobject else value
    return list(value) if isinstance(value, range | Set | Iterator) else value


def in_the_form_of(own: Any, right: Any, args: tuple = ()) -> Any:
    """The right values as the student's function gives its own: a list, a column, in place."""
    if isinstance(right, dict):
        return {key: in_the_form_of(own.get(key), item) for key, item in right.items()}
    if isinstance(right, tuple) or isinstance(right, list) and not isinstance(own, np.ndarray):
        likes = (
            chain(own, repeat(own[-1])) if isinstance(own, list | tuple) and own else repeat(None)
        )
        return type(right)(map(in_the_form_of, likes, right))
    if isinstance(own, np.ndarray):
        right = np.asarray(right)
        shape = own.shape if own.size == right.size else (-1, *own.shape[1:])
        if any(own is arg for arg in args):
            own[...] = right.reshape(shape)
            return own
        return right.reshape(shape).view(type(own))
    if isinstance(own, list | tuple) and isinstance(right, np.ndarray):
        return type(own)(in_the_form_of(own[0] if own else None, item) for item in right)
    if isinstance(own, np.number) and type(right) is float:  # they divide by zero differently
        return np.float64(right)
    return int(right) if type(own) is int and right == int(right) else right
