"""Calls from an instructor's test, in one child, to a student's function in another.

Arguments go by pickle, and so arrive as they are: the test is trusted, and only the student's
child ever unpickles. All that comes back is data, which brings no code with it.
"""

import copy
import pickle
from contextlib import suppress
from typing import Any

from autograder.sandbox import wire
from autograder.sandbox.asking import ask
from autograder.sandbox.copying import Copier

FUNCTION = {"function": 1}  # in place of the value of a name that can be called
PEEK = b"peek"  # in place of a call: the value, without using up an iterator that it holds
_DATA = Copier()


class Borrowed:
    """The student's function, as the test sees it."""

    def __init__(self, channel: wire.Channel, name: str) -> None:
        self.channel, self.__name__ = channel, name

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        effects = ask(self.channel, self.__name__, pickle.dumps((args, keywords)))
        return _DATA.take_effect(effects, args, keywords)


def borrowed(channel: wire.Channel, names: list[str]) -> dict[str, Any]:
    """A name that the student lacks, or whose value is not data, is left out."""
    found = {}
    for name in names:
        with suppress(Exception):
            reply = ask(channel, name, b"")
            found[name] = Borrowed(channel, name) if reply == FUNCTION else _DATA.unpack(reply)
    return found


def lend(value: Any, call: bytes) -> Any:
    """Without a call, the value. With one, its result and the arguments that it changed."""
    if call in (b"", PEEK):
        if callable(value):
            return FUNCTION
        return _DATA.pack(copy.deepcopy(value) if call == PEEK else value)
    args, keywords = pickle.loads(call)
    return _DATA.effects_of(value, args, keywords)
