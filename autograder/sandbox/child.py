"""What a child does once it is confined: carry out requests, and reply."""

import builtins
import dataclasses
import os
import random
import re
import sys
import time
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.random import bit_generator  # numpy would load it late, and so in every child

from autograder.sandbox import asking, attempts, borrowing, copying, requests, standins, wire
from autograder.sandbox.forms import shaped_like
from autograder.sandbox.shell import Shell
from boostlab import calls
from boostlab.calls import Outcome
from boostlab.clock import OUT_OF_TIME, Clock
from boostlab.program import compiled
from boostlab.values import unpack

leave, _sleep = os._exit, time.sleep
_UNDEFINED = re.compile(r"raised NameError: name '(\w+)' is not defined")
_CALLS_ANOTHER = (copying.call_reference.__code__, borrowing.Borrowed.__call__.__code__)


def _nothing(*args: Any, **keywords: Any) -> None:
    return None


def _exit(code: Any = 0, **keywords: Any) -> NoReturn:
    raise SystemExit(code)


def _reply(outcome: Outcome) -> dict[str, Any]:
    """A `requests.Reply`, without the fields that say nothing."""
    fields = {name: getattr(outcome, name) for name in requests.Reply.__struct_fields__}
    return {name: value for name, value in fields.items() if value or name == "value"}


class Child:
    def __init__(self, channel: wire.Channel, setups: dict[str, dict[str, Any]]) -> None:
        self.channel, self.setups = channel, setups  # what each notebook's setup cell defines
        self.namespace: dict[str, Any] = {}
        self.shell: Shell | None = None
        self.stand_ins = standins.StandIns(channel, Path.home(), Path.cwd())
        self.causes: dict[str, Outcome] = {}  # why these names were never set
        self.examples: dict[str, tuple] = {}  # this and the next are the reference's
        self.exercises: list[str] = []
        self.clock = Clock(0)

    def serve(self) -> NoReturn:
        sys.stdout = sys.stderr = calls.Silence()
        os._exit = builtins.exit = builtins.quit = _exit  # type: ignore[assignment]
        time.sleep = self.sleep  # type: ignore[assignment]
        self.stand_ins.watch_imports()
        try:
            while True:
                tag, body = self.channel.receive()
                if tag == wire.RUN:
                    attempts.begin_request()
                    outcomes = self.carry_out(requests.decode(body)) or [Outcome()]
                    self.channel.send(wire.DONE, wire.encode([*map(_reply, outcomes)]))
                else:
                    self.clock = Clock(float("inf"))  # the watchdog limits these calls
                    serve = self.lend if tag == wire.TEST else self.answer
                    self.channel.send(wire.ANSWER, asking.answer(body, serve))
        finally:
            leave(0)

    def carry_out(self, request: requests.AnyRequest) -> list[Outcome] | None:
        match request:
            case requests.Execute(step, seconds):
                return [self.execute(step, seconds)]
            case requests.Call(name, inputs, seconds):
                return self.call(name, wire.decode(inputs.encode()), seconds)
            case requests.Reset(notebook):
                self.start_again(dict(self.setups[notebook]), None)
            case requests.OpenShell():
                shell = Shell.instance()
                self.start_again(shell.open(self.causes), shell)
            case requests.SkipWaiting():
                time.sleep = plt.pause = plt.savefig = plt.draw = _nothing
                for name in ("tight_layout", "savefig", "show", "waitforbuttonpress"):
                    setattr(Figure, name, _nothing)
            case requests.Replace(signatures, mimic):
                self.stand_ins.replace(self.namespace, signatures, mimic)
            case requests.Serve(examples, exercises):
                self.exercises = exercises
                self.examples = {name: tuple(unpack(args)) for name, args in examples.items()}
            case requests.Borrow(names):
                self.namespace.update(borrowing.borrowed(self.channel, names))
        return None

    def start_again(self, namespace: dict[str, Any], shell: Shell | None) -> None:
        """Code that draws without a seed draws the same numbers on every run."""
        random.seed(0)
        np.random.seed(0)
        vars(bit_generator)["randbits"] = random.Random(0).getrandbits
        self.namespace, self.shell = namespace, shell
        self.stand_ins.replace(namespace, {})
        self.causes.clear()

    def execute(self, step: requests.Step, seconds: float) -> Outcome:
        outcome, self.clock = Outcome(), Clock(seconds, self.is_free)
        try:
            with self.clock:
                if self.shell:
                    outcome = self.shell.run_step(step)
                else:
                    exec(compiled(step.place, step.line, step.source), self.namespace)
        except BaseException as error:
            outcome = calls.failure(error, self.namespace)
        if self.clock.left < 0 and not outcome.fatal:  # a bare `except` caught the stop
            outcome = Outcome(error=OUT_OF_TIME, fatal=True)
        if outcome.error:
            outcome = self.explained(outcome)
            self.causes |= {name: outcome for name in step.sets if name not in self.namespace}
        self.stand_ins.put_in()
        return outcome

    def call(self, name: str, inputs: list, seconds: float) -> list[Outcome]:
        if name not in self.namespace:
            missing = calls.failure(NameError(f"name {name!r} is not defined"), self.namespace)
            return [self.explained(missing)] * len(inputs)
        self.clock = Clock(seconds, self.is_free)
        outcomes = calls.run(self.namespace[name], inputs, self.namespace, self.clock)
        if self.shell:
            outcomes = [self.shell.placed(outcome) for outcome in outcomes]
        return [self.explained(outcome) for outcome in outcomes]

    def explained(self, outcome: Outcome) -> Outcome:
        """A name that is missing because its statement failed is explained by that statement."""
        undefined = _UNDEFINED.match(outcome.error)
        cause = undefined and (self.causes.get(undefined[1]) or self.causes.get("*"))
        return dataclasses.replace(cause, fatal=False) if cause else outcome

    def sleep(self, seconds: float) -> None:
        """The time asked for counts, as the time taken depends on the load."""
        self.clock.charge(max(seconds, 0))
        _sleep(seconds)

    def is_free(self, frame: FrameType) -> bool:
        """Importing a library and calling another child do not run down the clock."""
        if frame.f_code in _CALLS_ANOTHER:
            return True
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            self.channel.send(wire.IMPORTING)
            return True
        return False

    def lend(self, name: str, call: bytes) -> Any:
        """As the student's child, for an instructor's test."""
        return borrowing.lend(self.namespace[name], call)

    def answer(self, name: str, body: bytes) -> Any:
        """As the reference, for a stand-in. A method is named as in `KMeans.fit`."""
        exercise, _, method = name.partition(".")
        function = self.namespace[exercise]
        if method:
            function = getattr(function, method)
        if isinstance(function, property):
            function = function.fget
        # An object of a later class would put that solution to work for the student.
        later = self.exercises[self.exercises.index(exercise) + 1 :]
        copier = copying.for_reference(self.channel, self.namespace, later, self.answer)
        if examples := self.examples.get(exercise):  # its check looks only at results, in any form
            return copier.carry_out(
                lambda *args: function(*shaped_like(args, examples)), body, is_pure=True
            )
        return copier.carry_out(function, body)
