"""What takes the place of a student's function or class, and calls the reference instead."""

import contextlib
import copy
import inspect
from collections.abc import Callable
from functools import cache, cached_property, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.copying import StoodIn, call_reference
from autograder.sandbox.forms import in_the_form_of
from autograder.sandbox.requests import Signature
from autograder.sandbox.workspace import is_package

SMALL = 64  # numbers in an argument or a result that is remembered
_SCALARS = {int, float, bool, np.float64, np.int64}
Call = Callable[[str, tuple, dict], Any]  # to the reference, by name


class StandIns:
    """Those in force, in the notebook's names and in the student's own modules."""

    def __init__(self, channel: wire.Channel, scratch: Path, folder: Path) -> None:
        self.channel, self.scratch, self.folder = channel, scratch, folder
        self.namespace: dict[str, Any] = {}
        self.modules: list[dict[str, Any]] = []  # the names in each of the student's own
        self.signatures: dict[str, Signature] = {}
        self.mimic = False
        self.made: list[StandIn] = []

    def watch_imports(self) -> None:
        """A module may be imported and used in one step, so it gets its stand-ins as it loads."""
        load = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            load(loader, module)
            if _is_students(loader.path, self.scratch, self.folder):
                self.modules.append(vars(module))
                self.put_in()

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]

    def replace(self, namespace: dict[str, Any], signatures: dict, mimic: bool = False) -> None:
        self._take_out()
        self.namespace, self.signatures, self.mimic = namespace, signatures, mimic
        self.put_in()

    def put_in(self) -> None:
        """Again after each step, which may have defined the student's own."""
        if not self.signatures:
            return
        self._find_scripts()
        for name in self.signatures:
            modules = [names for names in self.modules if callable(names.get(name))]
            for names in [self.namespace, *modules]:
                names[name] = self._stand_in(name, names.get(name)).value
        ours = {"__main__", *(names.get("__name__") for names in self.modules)}
        for made in self.made:
            if getattr(made.own, "__module__", "") in ours:  # it may have further names
                self._rebind(made.own, made.value)

    def _find_scripts(self) -> None:
        """The names of a file that `%run` has run are reached only through its functions."""
        for value in list(self.namespace.values()):
            if type(value) is not FunctionType or value.__globals__ is self.namespace:
                continue
            is_known = any(names is value.__globals__ for names in self.modules)
            if not is_known and _is_students(value.__code__.co_filename, self.scratch, self.folder):
                self.modules.append(value.__globals__)

    def _stand_in(self, name: str, own: Any) -> "StandIn":
        for made in self.made:
            if made.__name__ == name and (own is made.value or own is made.own):
                return made
        signature, call = (
            self.signatures[name],
            partial(call_reference, self.channel, self.namespace),
        )
        if signature.methods is None:
            made = FunctionStandIn(name, own, call, signature.params, self.mimic)
        else:
            made = ClassStandIn(name, own, call, signature)
        self.made.append(made)
        return made

    def _take_out(self) -> None:
        for made in reversed(self.made):
            _move_subclasses(made.value, made.own)
            self._rebind(made.value, made.own)
        self.made.clear()

    def _rebind(self, old: Any, new: Any) -> None:
        """Each name of `old` then means `new`. If that is None, the name goes."""
        for names in [self.namespace, *self.modules]:
            for name in [name for name, value in names.items() if value is old]:
                if new is None:
                    del names[name]
                else:
                    names[name] = new


@cache
def _is_students(file: str, scratch: Path, folder: Path) -> bool:
    path = Path(file).resolve()
    if not (path.is_relative_to(scratch) and path.is_file()):
        return False
    return not any(parent.parent == folder and is_package(parent) for parent in path.parents)


class StandIn:
    def __init__(self, name: str, own: Any, call: Call) -> None:
        self.__name__, self.call = name, call
        self.own = own  # what the student has defined under this name, or None
        self.value: Any = self  # what takes its place


class ClassStandIn(StandIn):
    """A subclass of the student's class, with the reference's methods."""

    def __init__(self, name: str, own: Any, call: Call, signature: Signature) -> None:
        super().__init__(name, own, call)
        members: dict[str, Any] = {each: self._method(each) for each in signature.methods or []}
        members |= {each: property(members[each]) for each in signature.properties}
        bases = (own, StoodIn) if isinstance(own, type) else (StoodIn,)
        self.value = type(name, bases, {"__module__": "__main__", **members})
        _move_subclasses(own, self.value)  # a module defines them before it gets its stand-ins

    def _method(self, name: str) -> Callable:
        def method(*args: Any, **keywords: Any) -> Any:
            return self.call(f"{self.__name__}.{name}", args, keywords)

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
        self, name: str, own: Any, call: Call, params: list[str] | None, mimic: bool
    ) -> None:
        super().__init__(name, own, call)
        self.params = params  # if they are known, the student's own may have other names, and more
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
        if self.params is not None and (keywords or len(args) != len(self.params)):
            args, keywords = self._positional(self.params, args, keywords), {}
        return self.call(self.__name__, args, keywords)

    def _positional(self, params: list[str], args: tuple, keywords: dict) -> tuple:
        for signature in self._signatures:
            with contextlib.suppress(TypeError):
                bound = signature.bind(*args, **keywords)
                bound.apply_defaults()
                if len(bound.args) >= len(params):
                    return bound.args[: len(params)]
        raise TypeError(f"{self.__name__}({', '.join(params)}) was given other arguments")

    @cached_property
    def _signatures(self) -> list[inspect.Signature]:
        """The student's own, with its keywords and defaults, and then the solution's."""
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        found = [inspect.Signature([inspect.Parameter(each, kind) for each in self.params or []])]
        with contextlib.suppress(TypeError, ValueError):
            found.insert(0, inspect.signature(self.own))
        return found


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
