"""What a child does once it is confined: load statements, call functions, and reply."""

import builtins
import contextlib
import inspect
import os
import random
import shutil
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from autograder.sandbox import tested, wire
from boostlab import calls
from boostlab.program import compiled
from boostlab.values import Opaque, Packer, pack, unpack

leave = os._exit


def tame() -> None:
    """Waiting and rendering change no result, so they take no time. Exits become exceptions."""

    def nothing(*args: Any, **kwargs: Any) -> None:
        return None

    def stop(code: Any = 0) -> NoReturn:
        raise SystemExit(code)

    for owner, names in [
        (time, ["sleep"]),
        (shutil, ["copymode", "copystat"]),  # a child may copy a file, but not set its mode
        (plt, ["pause", "savefig", "draw", "waitforbuttonpress"]),
        (Figure, ["tight_layout", "savefig", "show"]),
    ]:
        for name in names:
            setattr(owner, name, nothing)
    os._exit = builtins.exit = builtins.quit = stop  # type: ignore[assignment]


class Child:
    def __init__(self, channel: wire.Channel, setup: dict[str, Any]) -> None:
        self.channel, self.setup = channel, setup
        self.namespace: dict[str, Any] = {}
        self.examples: dict[str, list] = {}
        self.is_tested = False

    def serve(self) -> NoReturn:
        sys.stdout = sys.stderr = calls.Silence()
        try:
            while True:
                tag, body = self.channel.receive()
                if tag == wire.ASK:
                    self.channel.send(wire.ANSWER, wire.encode(self.answer(body)))
                else:
                    outcomes = self.run(**wire.decode(body))
                    rows = [[o.value, o.error, o.file, o.line, o.fatal] for o in outcomes]
                    self.channel.send(wire.DONE, wire.encode(rows))
        finally:
            leave(0)

    def run(
        self,
        steps: list,
        seconds: float,
        name: str = "",  # the function to call on `inputs`
        inputs: list | None = None,
        remote: dict[str, list[str] | None] | None = None,  # functions that the judge answers
        values: dict[str, Any] | None = None,
        report: list[str] | None = None,  # variables to send back
        examples: dict[str, list] | None = None,  # typical arguments, for calls to answer
        is_tested: bool = False,  # calls come from an instructor's test
        under_test: list[str] | None = None,  # in that test's child: the student's functions
    ) -> list[calls.Outcome]:
        """With neither `name` nor `report`, the outcome is that of the last statement."""
        random.seed(0)
        np.random.seed(0)
        self.examples = {name: unpack(args) for name, args in (examples or {}).items()}
        self.namespace = namespace = self.setup | {k: unpack(v) for k, v in (values or {}).items()}
        stand_ins = {name: StandIn(self, name, params) for name, params in (remote or {}).items()}
        namespace |= stand_ins | {name: UnderTest(self, name, None) for name in under_test or []}
        self.is_tested = is_tested
        last, failed = calls.Outcome(), dict[str, calls.Outcome]()
        for number, (place, line, source, sets, is_def) in enumerate(steps):
            if not is_def:
                self.channel.send(wire.LOADING, wire.encode(number))
            try:
                last = calls.Outcome()
                with calls.Clock(seconds, self.is_free):
                    exec(compiled(place, line, source), namespace)
            except (Exception, SystemExit, KeyboardInterrupt, calls.Stop) as error:
                last = calls.failure(error, namespace)
                if last.fatal:
                    return [last]
                failed |= dict.fromkeys(sets, last)
            for replaced in stand_ins.keys() & sets:
                namespace[replaced] = stand_ins[replaced].replacing(namespace[replaced])
            if not is_def:
                self.channel.send(wire.LOADING, wire.encode(None))
        if report is not None:
            return [self.value(name, failed) for name in report]
        if not name or inputs is None:
            return [last]
        if name not in namespace:
            return [self.value(name, failed)] * len(inputs)
        clock = calls.Clock(seconds, self.is_free)
        outcomes = calls.run(namespace[name], inputs, namespace, clock)
        # A name that is missing because its statement failed is explained by that statement.
        causes = {_undefined(name): outcome for name, outcome in failed.items()}
        return [causes.get(outcome.error, outcome) for outcome in outcomes]

    def value(self, name: str, failed: dict[str, calls.Outcome]) -> calls.Outcome:
        if name not in self.namespace:
            return failed.get(name, calls.Outcome(error=_undefined(name)))
        value = self.namespace[name]
        return calls.Outcome(pack(Opaque("a function") if callable(value) else value))

    def is_free(self, frame: FrameType) -> bool:
        """Importing a library and waiting for a stand-in do not run down the clock."""
        if frame.f_code in (StandIn.__call__.__code__, StandIn.ask.__code__):
            return True
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            self.channel.send(wire.IMPORTING)
            return True
        return False

    def answer(self, question: bytes) -> list:
        """A call from another child: [result], or [kind of error, its text]."""
        name, _, body = question.partition(b"\n")
        try:
            if self.is_tested:
                return [tested.answer(self.namespace[name.decode()], body)]
            args, keywords = unpack(wire.decode(body))
            if examples := self.examples.get(name.decode()):
                args = [_shaped_like(arg, example) for arg, example in zip(args, examples)]
            return [pack(self.namespace[name.decode()](*args, **dict(keywords)))]
        except (Exception, SystemExit) as error:
            return [type(error).__name__, str(error)[:200]]


def _undefined(name: str) -> str:
    return f"raised NameError: name {name!r} is not defined"


def _shaped_like(value: Any, example: Any) -> Any:
    """Lists, columns and floats, as students pass them, in the form that the reference takes."""
    if isinstance(example, np.ndarray):
        array = np.asarray(value)
        if example.ndim == 1:
            return array.ravel()
        return array if array.ndim == 2 else array.reshape(-1, example.shape[-1])
    if isinstance(example, dict):
        return {
            key: _shaped_like(item, next(iter(example.values()))) for key, item in value.items()
        }
    if isinstance(example, tuple):
        return tuple(map(_shaped_like, value, example))
    if isinstance(example, int | float) and type(value) is not type(example):
        number = np.asarray(value).item()
        return int(number) if isinstance(example, int) and number == int(number) else number
    return value


class StandIn:
    """Calls a function that lives in another child, by way of the judge."""

    def __init__(self, child: Child, name: str, params: list[str] | None) -> None:
        self.channel, self.__name__, self.params = child.channel, name, params
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.signatures = [inspect.Signature([inspect.Parameter(p, kind) for p in params or []])]

    def replacing(self, own: Callable) -> "StandIn":
        """Take on the keywords and defaults of the student's own function too."""
        with contextlib.suppress(TypeError, ValueError):
            self.signatures.insert(0, inspect.signature(own))
        return self

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if self.params is not None and (keywords or len(args) != len(self.params)):
            args, keywords = self._positional(args, keywords, len(self.params)), {}
        body = wire.encode(Packer()([list(args), list(keywords.items())]))
        return _numpy_floats(unpack(self.ask(body)))

    def ask(self, body: bytes) -> Any:
        self.channel.send(wire.ASK, self.__name__.encode() + b"\n" + body)
        match wire.decode(self.channel.receive()[1]):
            case [value]:
                return value
            case ["Stop", str(reason)]:
                raise calls.Stop(reason)
            case [str(name), str(text)]:
                kind = getattr(builtins, name, None)
                is_error = isinstance(kind, type) and issubclass(kind, Exception)
                raise (kind if is_error else RuntimeError)(text)  # type: ignore[misc]
        raise RuntimeError("the answer could not be read")

    def _positional(self, args: tuple, keywords: dict, count: int) -> tuple:
        for signature in self.signatures:
            with contextlib.suppress(TypeError):
                bound = signature.bind(*args, **keywords)
                bound.apply_defaults()
                if len(bound.args) >= count:
                    return bound.args[:count]
        raise TypeError(f"{self.__name__}{self.signatures[-1]} was given other arguments")


class UnderTest(StandIn):
    def __call__(self, *args: Any, **keywords: Any) -> Any:
        reply = self.ask(tested.question(args, keywords))
        return _numpy_floats(tested.result(reply, args, keywords))


def _numpy_floats(value: Any) -> Any:
    """JSON turns numpy's floats into Python's, which divide by zero differently."""
    if type(value) is tuple:
        return tuple(map(_numpy_floats, value))
    return np.float64(value) if type(value) is float else value
