"""Calls to the reference that carry more than data: objects, and functions to call back.

An object travels as its class's name and its attributes, so each child has it with its own code.
A student's function stays where it is, and the reference calls back to it by its number.
"""

import inspect
import pickle
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.asking import Serve, ask, effects_of, take_effect
from autograder.sandbox.copies import Copier


class StoodIn:
    """A base of each class that stands in for a student's."""


class Objects(Copier):
    """It copies instances of the classes in `namespace` too, unless their names are `barred`."""

    def __init__(self, namespace: dict[str, Any], barred: Collection[str] = ()) -> None:
        self.namespace, self.barred = namespace, barred

    def encode(self, value: Any) -> list:
        if self._is_instance(value):
            return ["instance", self._lineage(value), super().encode(vars(value))]
        return super().encode(value)

    def decode(self, data: Any) -> Any:
        match data:
            case ["instance", list(lineage), attributes]:
                instance: Any = object.__new__(self._nearest_class(lineage))
                vars(instance).update(super().decode(attributes))
                return instance
        return super().decode(data)

    def is_mutable(self, value: Any) -> bool:
        return self._is_instance(value) or super().is_mutable(value)

    def overwrite(self, value: Any, copy: Any) -> None:
        if self._is_instance(value):
            value, copy = vars(value), vars(copy)
        super().overwrite(value, copy)

    def _is_instance(self, value: Any) -> bool:
        return bool(self._lineage(value)) and hasattr(value, "__dict__")

    def _lineage(self, value: Any) -> list[str]:
        """The names of its class and of the bases, as far as the notebook has them."""
        own = [kind.__name__ for kind in type(value).__mro__ if kind.__module__ == "__main__"]
        return [name for name in own if name in self.namespace]

    def _nearest_class(self, lineage: list[str]) -> type:
        for name in lineage:
            kind = self.namespace.get(name)
            if isinstance(kind, type) and kind.__module__ == "__main__" and name not in self.barred:
                return kind
        raise TypeError("an object of this class cannot be passed to or from a stand-in")

    def call(
        self, channel: wire.Channel, name: str, args: tuple, keywords: dict, serve: Serve
    ) -> Any:
        """Call `name` in the other child."""
        body = wire.encode(self.encode((args, keywords)))
        return take_effect(ask(channel, name, body, serve), args, keywords, self)

    def carry_out(self, function: Callable, body: bytes) -> dict:
        """For a call from the other child."""
        args, keywords = self.decode(wire.decode(body))
        return effects_of(function, args, keywords, self)


class Caller(Objects):
    """The student's side of one call."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace)
        self.callbacks: list[Callable] = []

    def encode(self, value: Any) -> list:
        if not callable(value) or isinstance(value, StoodIn):
            return super().encode(value)
        if value not in self.callbacks:
            self.callbacks.append(value)
        return ["callback", self.callbacks.index(value)]

    def decode(self, data: Any) -> Any:
        match data:
            case ["callback", int(number)]:
                return self.callbacks[number]
            case ["named", str(pickled)]:  # such as np.tanh. Only the student's child unpickles
                return pickle.loads(bytes.fromhex(pickled))
        return super().decode(data)

    def call_back(self, number: str, body: bytes) -> dict:
        return self.carry_out(self.callbacks[int(number)], body)


class Callee(Objects):
    """The reference's side of one call. A callback may make further calls, which `serve` takes."""

    def __init__(
        self,
        namespace: dict[str, Any],
        barred: Collection[str],
        channel: wire.Channel,
        serve: Serve,
    ) -> None:
        super().__init__(namespace, barred)
        self.channel, self.serve = channel, serve

    def encode(self, value: Any) -> list:
        if isinstance(value, _Callback):
            return ["callback", value.number]
        if inspect.isroutine(value) or isinstance(value, np.ufunc):
            return ["named", pickle.dumps(value).hex()]  # which holds its name, and no code
        return super().encode(value)

    def decode(self, data: Any) -> Any:
        match data:
            case ["callback", int(number)]:
                return _Callback(self, number)
        return super().decode(data)


@dataclass(frozen=True)
class _Callback:
    callee: Callee
    number: int

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        callee = self.callee
        return callee.call(callee.channel, str(self.number), args, keywords, callee.serve)
