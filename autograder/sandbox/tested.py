"""Calls from an instructor's test, in one child, to a student's function in another.

Arguments go by pickle, and so arrive as they are: the test is trusted, and only the student's
child ever unpickles. All that comes back is plain values.
"""

import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.sandbox.standins import StandIn, numpy_floats
from boostlab.values import Opaque, pack, unpack


class UnderTest(StandIn):
    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return numpy_floats(result(self.ask(question(args, keywords)), args, keywords))


def question(args: tuple, keywords: dict) -> bytes:
    try:
        return pickle.dumps((args, keywords))
    except (pickle.PicklingError, AttributeError) as error:
        raise TypeError(f"a test can only pass data to an answer ({error})") from None


def answer(function: Callable, body: bytes) -> list:
    """The result, and what became of each argument that the call changed."""
    args, keywords = pickle.loads(body)
    given = [*args, *keywords.values()]
    before = [repr(_state(arg)) for arg in given]
    value = pack(function(*args, **keywords))
    after = [_state(arg) for arg in given]
    return [value, [None if repr(new) == old else new for old, new in zip(before, after)]]


def _state(arg: Any) -> Any:
    if isinstance(arg, np.random.Generator):
        return arg.bit_generator.state if isinstance(arg.bit_generator, np.random.PCG64) else None
    return pack(arg) if isinstance(arg, np.ndarray | list | dict) else None


def result(reply: list, args: tuple, keywords: dict) -> Any:
    """The changes are made here too, so that a test can tell whether its input was left alone."""
    value, changes = reply
    for arg, new in zip([*args, *keywords.values()], changes):
        if new is None:
            continue
        if isinstance(arg, np.random.Generator):
            arg.bit_generator.state = new
        elif isinstance(arg, dict):
            arg.clear()
            arg.update(unpack(new))
        elif isinstance(arg, np.ndarray):
            arg[...] = unpack(new)
        elif isinstance(arg, list):
            arg[:] = unpack(new)
    if what := not_plain(value := unpack(value)):
        raise TypeError(f"the answer gave {what}, where a test needs plain values")
    return value


def not_plain(value: Any) -> str:
    """What the first such part is. It would pass `assert value` and `assert value != 0`."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return next(filter(None, map(not_plain, value)), "")
    if isinstance(value, Opaque):
        return value.what
    return "" if isinstance(value, np.ndarray | int | float | str | None) else "an object"
