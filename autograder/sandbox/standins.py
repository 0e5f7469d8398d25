"""What takes the place of a student's function or class, and calls the reference instead."""

import contextlib
import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.asking import ask
from autograder.sandbox.forms import in_the_form_of, numpy_floats
from autograder.sandbox.objects import Caller, StoodIn
from autograder.sandbox.requests import Signature
from boostlab.values import Packer, unpack

SMALL = 64  # numbers in an argument or a result that is remembered
_SCALARS = {int, float, bool, np.float64, np.int64}


def stand_in(
    channel: wire.Channel, namespace: dict[str, Any], name: str, signature: Signature, mimic: bool
) -> "StandIn":
    if signature.methods is not None:
        return ClassStandIn(channel, namespace, name, signature)
    if signature.params is not None:
        return PlainStandIn(channel, namespace, name, signature.params, mimic)
    return FunctionStandIn(channel, namespace, name, mimic)


class StandIn:
    def __init__(self, channel: wire.Channel, namespace: dict[str, Any], name: str) -> None:
        self.channel, self.namespace, self.__name__ = channel, namespace, name
        self.own: Any = None  # what the student has defined under this name
        self.value: Any = self  # what takes its place

    def put_in(self) -> None:
        """Again after each step, which may have defined the student's own."""
        if (own := self.namespace.get(self.__name__, self.value)) is not self.value:
            self.own = own
            self.adapt()
        self.namespace[self.__name__] = self.value

    def take_out(self) -> None:
        self.namespace.pop(self.__name__, None)
        if self.own is not None:
            self.namespace[self.__name__] = self.own

    def adapt(self) -> None:
        """To the student's own, which has just been defined."""

    def call_exactly(self, name: str, args: tuple, keywords: dict) -> Any:
        caller = Caller(self.namespace)
        return caller.call(self.channel, name, args, keywords, caller.call_back)


class ClassStandIn(StandIn):
    """A subclass of the student's class, with the reference's methods."""

    def __init__(
        self, channel: wire.Channel, namespace: dict[str, Any], name: str, signature: Signature
    ) -> None:
        super().__init__(channel, namespace, name)
        self.members: dict[str, Any] = {
            each: self._method(each) for each in signature.methods or []
        }
        self.members |= {each: property(self.members[each]) for each in signature.properties}
        self.adapt()

    def adapt(self) -> None:
        bases = (self.own, StoodIn) if isinstance(self.own, type) else (StoodIn,)
        self.value = type(self.__name__, bases, {"__module__": "__main__", **self.members})

    def _method(self, name: str) -> Callable:
        def method(*args: Any, **keywords: Any) -> Any:
            return self.call_exactly(f"{self.__name__}.{name}", args, keywords)

        return method


class FunctionStandIn(StandIn):
    def __init__(
        self, channel: wire.Channel, namespace: dict[str, Any], name: str, mimic: bool
    ) -> None:
        super().__init__(channel, namespace, name)
        self.mimic = mimic  # results take the form that the student's own function gives them
        self.known: dict[tuple, Any] = {}

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        right = self._remembered(args, keywords)
        if self.mimic and self.own:
            with contextlib.suppress(Exception):
                return in_the_form_of(self.own(*args, **keywords), right, args)
        return right

    def _remembered(self, args: tuple, keywords: dict) -> Any:
        """A loop over points makes the same small calls in every round."""
        try:
            key = _key_of_call(args, keywords)
        except TypeError:
            return self.reference(args, keywords)
        if key in self.known:
            return copy.copy(self.known[key])
        right = self.reference(args, keywords)
        if _is_small(right) and key == _key_of_call(args, keywords):  # it changed no argument
            self.known[key] = copy.copy(right)
        return right

    def reference(self, args: tuple, keywords: dict) -> Any:
        return self.call_exactly(self.__name__, args, keywords)


class PlainStandIn(FunctionStandIn):
    """For a function that is checked on plain values. It forgives their form, as its check does."""

    def __init__(
        self,
        channel: wire.Channel,
        namespace: dict[str, Any],
        name: str,
        params: list[str],
        mimic: bool,
    ) -> None:
        super().__init__(channel, namespace, name, mimic)
        self.count, kind = len(params), inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.signatures = [inspect.Signature([inspect.Parameter(each, kind) for each in params])]

    def adapt(self) -> None:
        """Take on the keywords and defaults of the student's own function too."""
        self.known.clear()
        with contextlib.suppress(TypeError, ValueError):
            self.signatures.insert(0, inspect.signature(self.own))

    def reference(self, args: tuple, keywords: dict) -> Any:
        if keywords or len(args) != self.count:
            args = self._positional(args, keywords)
        body = wire.encode(Packer()(list(args)))
        return numpy_floats(unpack(ask(self.channel, self.__name__, body)))

    def _positional(self, args: tuple, keywords: dict) -> tuple:
        for signature in self.signatures:
            with contextlib.suppress(TypeError):
                bound = signature.bind(*args, **keywords)
                bound.apply_defaults()
                if len(bound.args) >= self.count:
                    return bound.args[: self.count]
        raise TypeError(f"{self.__name__}{self.signatures[-1]} was given other arguments")


def _is_small(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.size <= SMALL and value.dtype.kind in "fib"
    return type(value) in _SCALARS


def _key_of_call(args: tuple, keywords: dict) -> tuple:
    return *keywords, *map(_key, args), *map(_key, keywords.values())


def _key(value: Any) -> Any:
    """Raises TypeError for what is not worth remembering."""
    kind = type(value)
    if kind in _SCALARS:
        return kind, value
    if _is_small(value):
        return value.dtype.char, value.shape, value.tobytes()
    if kind in (list, tuple) and len(value) <= SMALL:
        return kind, *map(_key, value)
    raise TypeError
