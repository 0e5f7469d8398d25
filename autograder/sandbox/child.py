"""What a child does once it is confined: load statements, call functions, and reply."""

import builtins
import os
import random
import shutil
import sys
import time
from types import FrameType
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from autograder.sandbox import tested, wire
from autograder.sandbox.standins import StandIn, shaped_like
from boostlab import calls
from boostlab.program import compiled
from boostlab.values import Opaque, pack, unpack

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
    def __init__(self, channel: wire.Channel, setups: dict[str, dict[str, Any]]) -> None:
        self.channel, self.setups = channel, setups  # what each notebook's setup cell defines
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
        notebook: str,
        name: str = "",  # the function to call on `inputs`
        inputs: list | None = None,
        remote: dict[str, list[str] | None] | None = None,  # functions that the judge answers
        mimic: bool = False,  # those give their results in the form of the student's own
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
        given = {name: unpack(value) for name, value in (values or {}).items()}
        self.namespace = namespace = self.setups[notebook] | given
        stand_ins = {
            name: StandIn(self.channel, name, params) for name, params in (remote or {}).items()
        }
        namespace |= stand_ins | {
            name: tested.UnderTest(self.channel, name, None) for name in under_test or []
        }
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
                namespace[replaced] = stand_ins[replaced].replacing(namespace[replaced], mimic)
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
        if frame.f_code in (StandIn.reference.__code__, StandIn.ask.__code__):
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
                args = [shaped_like(arg, example) for arg, example in zip(args, examples)]
            return [pack(self.namespace[name.decode()](*args, **dict(keywords)))]
        except (Exception, SystemExit) as error:
            return [type(error).__name__, str(error)[:200]]


def _undefined(name: str) -> str:
    return f"raised NameError: name {name!r} is not defined"
