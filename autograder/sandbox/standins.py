"""Both ends of a call from a student's answer to the reference, in another child."""

import builtins
import contextlib
import copy
import inspect
from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

import numpy as np

from autograder.sandbox import wire
from boostlab.clock import Stop
from boostlab.values import Packer, unpack

SMALL = 64  # numbers in an argument or a result that is remembered
_SCALARS = {int, float, bool, np.float64, np.int64}


def shaped_like(value: Any, example: Any) -> Any:
    """Lists, columns and floats, as students pass them, in the form that the reference takes."""
    if isinstance(example, np.ndarray):
        array = np.asarray(value)
        if example.ndim == 1:
            return array.ravel()
        return array if array.ndim == 2 else array.reshape(-1, example.shape[-1])
    if isinstance(example, dict):
        return {key: shaped_like(item, next(iter(example.values()))) for key, item in value.items()}
    if isinstance(example, tuple):
        return tuple(map(shaped_like, value, example))
    if isinstance(example, int | float) and type(value) is not type(example):
        number = np.asarray(value).item()
        return int(number) if isinstance(example, int) and number == int(number) else number
    return value


class StandIn:
    """Calls a function that lives in another child, by way of the judge."""

    def __init__(
        self, channel: wire.Channel, name: str, params: list[str] | None, mimic: bool
    ) -> None:
        self.channel, self.__name__, self.params = channel, name, params
        self.replaced: Callable | None = None  # the student's own function
        self.mimic = mimic  # results take the form of that function's
        self.known: dict[tuple, Any] = {}
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.signatures = [inspect.Signature([inspect.Parameter(p, kind) for p in params or []])]

    def replace(self, own: Callable) -> None:
        """Take on the keywords and defaults of the student's own function too."""
        self.replaced = own
        self.known.clear()
        with contextlib.suppress(TypeError, ValueError):
            self.signatures.insert(0, inspect.signature(own))

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        right = self._remembered(args, keywords)
        if self.mimic and self.replaced:
            with contextlib.suppress(Exception):
                return _in_the_form_of(self.replaced(*args, **keywords), right, args)
        return right

    def _remembered(self, args: tuple, keywords: dict) -> Any:
        """A loop over points makes the same small calls in every round."""
        try:
            key = (*keywords, *map(_key, args), *map(_key, keywords.values()))
        except TypeError:
            return self.reference(args, keywords)
        if key in self.known:
            return copy.copy(self.known[key])
        right = self.reference(args, keywords)
        if _is_small(right):
            self.known[key] = copy.copy(right)
        return right

    def reference(self, args: tuple, keywords: dict) -> Any:
        if self.params is not None and (keywords or len(args) != len(self.params)):
            args, keywords = self._positional(args, keywords, len(self.params)), {}
        body = wire.encode(Packer()([list(args), list(keywords.items())]))
        return numpy_floats(unpack(ask(self.channel, self.__name__, body)))

    def _positional(self, args: tuple, keywords: dict, count: int) -> tuple:
        for signature in self.signatures:
            with contextlib.suppress(TypeError):
                bound = signature.bind(*args, **keywords)
                bound.apply_defaults()
                if len(bound.args) >= count:
                    return bound.args[:count]
        raise TypeError(f"{self.__name__}{self.signatures[-1]} was given other arguments")


def ask(channel: wire.Channel, name: str, body: bytes) -> Any:
    """Call `name` in another child. What it raises there is raised here."""
    channel.send(wire.ASK, name.encode() + b"\n" + body)
    match wire.decode(channel.receive()[1]):
        case [value]:
            return value
        case ["Stop", str(reason)]:
            raise Stop(reason)
        case [str(kind_name), str(text)]:
            kind = getattr(builtins, kind_name, None)
            if isinstance(kind, type) and issubclass(kind, Exception):
                raise kind(text)
    raise RuntimeError("the answer could not be read")


def _is_small(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.size <= SMALL and value.dtype.kind in "fib"
    return type(value) in _SCALARS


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


def numpy_floats(value: Any) -> Any:
    """JSON turns numpy's floats into Python's, which divide by zero differently."""
    if type(value) is tuple:
        return tuple(map(numpy_floats, value))
    return np.float64(value) if type(value) is float else value


def _in_the_form_of(own: Any, right: Any, args: tuple = ()) -> Any:
    """The right values as the student's function gives its own: a list, a column, in place."""
    if isinstance(right, dict):
        return {key: _in_the_form_of(own.get(key), item) for key, item in right.items()}
    if isinstance(right, tuple) or isinstance(right, list) and not isinstance(own, np.ndarray):
        likes = (
            chain(own, repeat(own[-1])) if isinstance(own, list | tuple) and own else repeat(None)
        )
        return type(right)(map(_in_the_form_of, likes, right))
    if isinstance(own, np.ndarray):
        right = np.asarray(right)
        shape = own.shape if own.size == right.size else (-1, *own.shape[1:])
        if any(own is arg for arg in args):
            own[...] = right.reshape(shape)
            return own
        return right.reshape(shape).view(type(own))
    if isinstance(own, list | tuple) and isinstance(right, np.ndarray):
        return type(own)(_in_the_form_of(own[0] if own else None, item) for item in right)
    return int(right) if type(own) is int and right == int(right) else right
