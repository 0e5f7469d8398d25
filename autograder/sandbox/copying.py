"""Calls between children. Arguments and results cross as copies, and changes are copied back.

An object travels as its class's name and its attributes, so each child has it with its own code.
A student's function stays where it is, and the reference calls back to it by its number.
"""

import inspect
import pickle
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import msgpack

from autograder.sandbox import wire
from autograder.sandbox.asking import Serve, ask
from boostlab.values import frames
from boostlab.values.codec import READERS, Packer, Refused, Unpacker
from boostlab.values.forms import nearest
from boostlab.values.kinds import GENERATORS, Tagged, state_of, with_state

_CONTAINERS = (np.ndarray, list, dict, set, deque, bytearray)


class StoodIn:
    """A base of each class that stands in for a student's."""


@dataclass
class Copier:
    """One side of a call."""

    namespace: Mapping[str, Any] = field(default_factory=dict)  # its classes' objects are copied
    barred: Collection[str] = ()  # but for these
    tag_function: Callable[[Any], Tagged | None] = lambda function: None
    readers: dict[str, Callable] = field(default_factory=dict)  # for the other side's functions

    def pack(self, value: Any) -> Any:
        return Packer(self._convert)(value)

    def unpack(self, data: Any) -> Any:
        return Unpacker({**READERS, **self.readers, "instance": self._instance})(data)

    def _convert(self, value: Any) -> Any:
        if isinstance(value, np.number):  # the commonest case
            return value
        if callable(value) and (tagged := self.tag_function(value)):
            return tagged
        if lineage := self._lineage(value):
            return Tagged("instance", [lineage, vars(value)])
        return nearest(value)

    def _lineage(self, value: Any) -> list[str]:
        """For an object that consists of its attributes: its classes that the notebook has."""
        if not hasattr(value, "__dict__") or isinstance(value, (*_CONTAINERS, tuple, str, int)):
            return []
        own = [kind.__name__ for kind in type(value).__mro__ if kind.__module__ == "__main__"]
        return [name for name in own if name in self.namespace]

    def _instance(self, parts: list) -> Any:
        lineage, attributes = parts
        for name in lineage:
            kind = self.namespace.get(name)
            if isinstance(kind, type) and kind.__module__ == "__main__" and name not in self.barred:
                instance: Any = object.__new__(kind)
                vars(instance).update(attributes)
                return instance
        raise Refused("an object of this class")

    def call(
        self, channel: wire.Channel, name: str, args: tuple, keywords: dict, serve: Serve
    ) -> Any:
        """Call `name` in the other child."""
        body = msgpack.encode(self.pack([list(args), keywords]))  # far quicker than JSON on floats
        return self.take_effect(ask(channel, name, body, serve), args, keywords)

    def carry_out(self, function: Callable, body: bytes, is_pure: bool = False) -> dict:
        """For a call from the other child. A pure function changes nothing, unless it draws."""
        args, keywords = self.unpack(msgpack.decode(body))
        if is_pure and not any(isinstance(arg, GENERATORS) for arg in args):
            return {"value": self.pack(function(*args, **keywords)), "changed": []}
        return self.effects_of(function, args, keywords)

    def effects_of(self, function: Callable, args: tuple, keywords: dict) -> dict:
        """Its result, and the arguments that it changed."""
        given = dict(enumerate([*args, *keywords.values()]))
        watched = {index: arg for index, arg in given.items() if self._is_mutable(arg)}
        before = {index: self._state(arg) for index, arg in watched.items()}
        result = function(*args, **keywords)
        after = {index: self._state(arg) for index, arg in watched.items()}
        changed = [[index, new] for index, new in after.items() if _differ(new, before[index])]
        for index, arg in given.items():
            if arg is result:
                return {"argument": index, "changed": changed}
        return {"value": self.pack(result), "changed": changed}

    def take_effect(self, effects: dict, args: tuple, keywords: dict) -> Any:
        """Make those changes to the caller's own arguments too, and return the result."""
        given = [*args, *keywords.values()]
        for index, state in effects["changed"]:
            self._overwrite(given[index], self.unpack(state))
        if "argument" in effects:
            return given[effects["argument"]]
        return self.unpack(effects["value"])

    def _is_mutable(self, value: Any) -> bool:
        if isinstance(value, (*_CONTAINERS, *GENERATORS)):
            return True
        return frames.is_table(value) or bool(self._lineage(value))

    def _state(self, value: Any) -> Any:
        try:
            return self.pack(value)
        except Refused:  # a list may hold what is not data
            return None

    def _overwrite(self, value: Any, copy: Any) -> None:
        if self._lineage(value):
            value, copy = vars(value), vars(copy)
        if isinstance(value, GENERATORS):
            with_state(value, state_of(copy))
        elif isinstance(value, np.ndarray):
            value[...] = copy
        elif isinstance(value, dict | set):
            value.clear()
            value.update(copy)
        elif isinstance(value, list | deque | bytearray):
            value.clear()
            value.extend(copy)
        elif frames.is_table(value) and type(copy) is type(value):
            type(value).__init__(value, copy)  # its rows and columns may have changed too


def _differ(new: Any, old: Any) -> bool:
    """NaN differs from itself, but not as text."""
    return new != old and wire.encode(new) != wire.encode(old)


def call_reference(
    channel: wire.Channel, namespace: dict[str, Any], name: str, args: tuple, keywords: dict
) -> Any:
    """The student's side. Only here is anything unpickled, and it is of the reference's making."""
    callbacks: list[Callable] = []

    def tag_function(function: Callable) -> Tagged | None:
        if isinstance(function, StoodIn):
            return None
        if function not in callbacks:
            callbacks.append(function)
        return Tagged("callback", callbacks.index(function))

    def call_back(number: str, body: bytes) -> dict:
        return copier.carry_out(callbacks[int(number)], body)

    readers: dict[str, Callable] = {"callback": callbacks.__getitem__, "named": pickle.loads}
    copier = Copier(namespace, (), tag_function, readers)
    return copier.call(channel, name, args, keywords, call_back)


def for_reference(
    channel: wire.Channel, namespace: dict[str, Any], barred: Collection[str], serve: Serve
) -> Copier:
    """The reference's side. A callback may make further calls, which `serve` takes."""

    def tag_function(function: Callable) -> Tagged | None:
        if isinstance(function, _Callback):
            return Tagged("callback", function.number)
        if inspect.isroutine(function) or isinstance(function, np.ufunc):  # such as np.tanh
            return Tagged("named", pickle.dumps(function))  # which holds its name, and no code
        return None

    def call_back(number: int, args: tuple, keywords: dict) -> Any:
        return copier.call(channel, str(number), args, keywords, serve)

    readers = {"callback": lambda number: _Callback(number, call_back)}
    copier = Copier(namespace, barred, tag_function, readers)
    return copier


@dataclass(frozen=True)
class _Callback:
    number: int
    call: Callable[[int, tuple, dict], Any]

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.call(self.number, args, keywords)
