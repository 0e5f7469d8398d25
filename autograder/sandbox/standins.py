"""What takes the place of a student's function or class, and calls the reference instead."""

import contextlib
import copy
import inspect
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.asking import ask
from autograder.sandbox.forms import in_the_form_of, numpy_floats
from autograder.sandbox.objects import Caller, StoodIn
from autograder.sandbox.requests import Signature
from autograder.sandbox.workspace import is_package
from boostlab.values import Packer, unpack

SMALL = 64  # numbers in an argument or a result that is remembered
_SCALARS = {int, float, bool, np.float64, np.int64}


class StandIns:
    """Those in force, in the notebook's names and in the student's own modules."""

    def __init__(self, channel: wire.Channel) -> None:
        self.channel = channel
        self.namespace: dict[str, Any] = {}
        self.modules: list[dict[str, Any]] = []  # the names in each of the student's own
        self.signatures: dict[str, Signature] = {}
        self.mimic = False
        self.made: list[StandIn] = []

    def watch_imports(self, folder: Path) -> None:
        """A module may be imported and used in one step, so it gets its stand-ins as it loads."""
        load = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            load(loader, module)
            if _is_students(Path(loader.path).resolve(), folder):
                self.modules.append(vars(module))
                self.put_in()

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]

    def replace(self, namespace: dict[str, Any], signatures: dict, mimic: bool = False) -> None:
        self._take_out()
        self.namespace, self.signatures, self.mimic = namespace, signatures, mimic
        self.put_in()

    def put_in(self) -> None:
        """Again after each step, which may have defined the student's own."""
        for name in self.signatures:
            modules = [names for names in self.modules if callable(names.get(name))]
            for names in [self.namespace, *modules]:
                names[name] = self._stand_in(name, names.get(name)).value

    def _stand_in(self, name: str, own: Any) -> "StandIn":
        for made in self.made:
            if made.__name__ == name and (own is made.value or own is made.own):
                return made
        signature = self.signatures[name]
        if signature.methods is not None:
            made = ClassStandIn(self.channel, self.namespace, name, own, signature)
        elif signature.params is not None:
            made = PlainStandIn(
                self.channel, self.namespace, name, own, signature.params, self.mimic
            )
        else:
            made = FunctionStandIn(self.channel, self.namespace, name, own, self.mimic)
        self.made.append(made)
        return made

    def _take_out(self) -> None:
        """Also from under the other names that imports and assignments have given them."""
        for made in reversed(self.made):
            made.withdraw()
            for names in [self.namespace, *self.modules]:
                for name in [name for name, value in names.items() if value is made.value]:
                    if made.own is None:
                        del names[name]
                    else:
                        names[name] = made.own
        self.made.clear()


def _is_students(file: Path, folder: Path) -> bool:
    if not file.is_relative_to(folder):
        return False
    return not is_package(folder / file.relative_to(folder).parts[0])


class StandIn:
    def __init__(
        self, channel: wire.Channel, namespace: dict[str, Any], name: str, own: Any
    ) -> None:
        self.channel, self.namespace, self.__name__ = channel, namespace, name
        self.own = own  # what the student has defined under this name, or None
        self.value: Any = self  # what takes its place

    def withdraw(self) -> None:
        """Undo what it has changed, other than names."""

    def call_exactly(self, name: str, args: tuple, keywords: dict) -> Any:
        caller = Caller(self.namespace)
        return caller.call(self.channel, name, args, keywords, caller.call_back)


class ClassStandIn(StandIn):
    """A subclass of the student's class, with the reference's methods."""

    def __init__(
        self,
        channel: wire.Channel,
        namespace: dict[str, Any],
        name: str,
        own: Any,
        signature: Signature,
    ) -> None:
        super().__init__(channel, namespace, name, own)
        members: dict[str, Any] = {each: self._method(each) for each in signature.methods or []}
        members |= {each: property(members[each]) for each in signature.properties}
        bases = (own, StoodIn) if isinstance(own, type) else (StoodIn,)
        self.value = type(name, bases, {"__module__": "__main__", **members})
        _move_subclasses(own, self.value)  # a module defines them before it gets its stand-ins

    def withdraw(self) -> None:
        _move_subclasses(self.value, self.own)

    def _method(self, name: str) -> Callable:
        def method(*args: Any, **keywords: Any) -> Any:
            return self.call_exactly(f"{self.__name__}.{name}", args, keywords)

        return method


def _move_subclasses(old: Any, new: Any) -> None:
    if isinstance(old, type) and isinstance(new, type):
        subclasses: list[type] = type.__subclasses__(old)
        for subclass in subclasses:
            with contextlib.suppress(TypeError):  # the stand-in itself, or another layout
                bases = [new if base is old else base for base in subclass.__bases__]
                subclass.__bases__ = tuple(bases)


class FunctionStandIn(StandIn):
    def __init__(
        self, channel: wire.Channel, namespace: dict[str, Any], name: str, own: Any, mimic: bool
    ) -> None:
        super().__init__(channel, namespace, name, own)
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
        own: Any,
        params: list[str],
        mimic: bool,
    ) -> None:
        super().__init__(channel, namespace, name, own, mimic)
        self.count, kind = len(params), inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.signatures = [inspect.Signature([inspect.Parameter(each, kind) for each in params])]
        with contextlib.suppress(TypeError, ValueError):  # the student's keywords and defaults too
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
