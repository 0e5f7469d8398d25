"""Why a solution's results cannot be marked against. The words follow "The solution of f"."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..rules import AsReference
from ..values import Opaque, Refused
from ..values.markers import Complex, Drawn, Labelled

RANDOM = (
    "gives different results for one input, so no answer could match it. Take the randomness as "
    "an argument: `inputs` may return a seed, `rng` itself, or the random numbers."
)


def unstorable(refusal: Refused) -> str:
    """These words follow "An input"."""
    return (
        f"holds {refusal.what}, which cannot be stored. Pass the data that it is made from, and "
        "make it in a driver."
    )


def unreadable(result: Any) -> str:
    for part in _parts(result):
        if isinstance(part, Opaque):
            return (
                f"gives {part.what}, which cannot be compared. Add a driver that returns numbers, "
                "text, arrays, tables, or collections of these."
            )
    return ""


def constant(results: list) -> str:
    if any(AsReference(result).fault(results[0]) for result in results):
        return ""
    if results[0] is None:
        return (
            "gives None for every input, so an empty answer would pass. If it prints or changes "
            "its arguments, add a driver that returns what is to be compared."
        )
    return (
        "gives the same result for every input, so one constant would pass. Draw inputs on which "
        "the results differ."
    )


def is_undefined(result: Any) -> bool:
    """Whether some part is nothing but NaN or infinity, as the variance of one number is."""
    if isinstance(result, Labelled):
        columns = [c for c in result.values if all(isinstance(item, float) for item in c)]
        return any(is_undefined(np.array(column)) for column in columns)
    if isinstance(result, dict | list | tuple):
        return any(map(is_undefined, result.values() if isinstance(result, dict) else result))
    if isinstance(result, float | np.ndarray):
        return np.size(result) > 0 and not np.isfinite(result).any()
    return False


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, Labelled | Drawn | Complex):
        value = list(vars(value).values())
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | frozenset):
        for item in value:
            yield from _parts(item)
    else:
        yield value
