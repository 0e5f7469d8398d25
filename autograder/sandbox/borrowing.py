"""Calls from an instructor's test, in one child, to a student's function in another.

Arguments go by pickle, and so arrive as they are: the test is trusted, and only the student's
child ever unpickles. All that comes back is data, which brings no code with it.
"""

import copy
import pickle
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.sandbox import copies, wire
from autograder.sandbox.standins import ask

FUNCTION = "function"  # in place of the value of a name that can be called
PEEK = b"peek"  # in place of a call: the value, without using up an iterator that it holds


class Borrowed:
    """The student's function, as the test sees it."""

    def __init__(self, channel: wire.Channel, name: str) -> None:
        self.channel, self.__name__ = channel, name

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        given = [*args, *keywords.values()]
        reply = ask(self.channel, self.__name__, pickle.dumps((args, keywords)))
        for index, state in reply["changed"]:
            _restore(given[index], copies.decode(state))
        return given[reply["argument"]] if "argument" in reply else copies.decode(reply["value"])


def borrowed(channel: wire.Channel, names: list[str]) -> dict[str, Any]:
    """A name that the student lacks, or whose value is not data, is left out."""
    found = {}
    for name in names:
        with suppress(Exception):
            reply = ask(channel, name, b"")
            found[name] = Borrowed(channel, name) if reply == FUNCTION else copies.decode(reply)
    return found


def lend(value: Any, call: bytes) -> Any:
    """Without a call, the value. With one, its result and the arguments that it changed."""
    if call in (b"", PEEK):
        if callable(value):
            return FUNCTION
        return copies.encode(copy.deepcopy(value) if call == PEEK else value)
    args, keywords = pickle.loads(call)
    given = [*args, *keywords.values()]
    before = [_state(arg) for arg in given]
    result = value(*args, **keywords)
    after = [_state(arg) for arg in given]
    changed = [[index, new] for index, new in enumerate(after) if new != before[index]]
    for index, arg in enumerate(given):
        if arg is result:
            return {"argument": index, "changed": changed}
    return {"value": copies.encode(result), "changed": changed}


def _state(arg: Any) -> Any:
    with suppress(TypeError):
        if isinstance(arg, np.random.Generator):
            return copies.encode(arg.bit_generator.state)
        if isinstance(arg, np.ndarray | list | dict | set):
            return copies.encode(arg)
    return None


def _restore(arg: Any, state: Any) -> None:
    """The change is made here too, so that a test can tell whether its input was left alone."""
    if isinstance(arg, np.random.Generator):
        arg.bit_generator.state = state
    elif isinstance(arg, dict | set):
        arg.clear()
        arg.update(state)
    elif isinstance(arg, np.ndarray):
        arg[...] = state
    elif isinstance(arg, list):
        arg[:] = state
