"""What a child does once it is confined: carry out requests, and reply."""

import builtins
import os
import random
import re
import shutil
import sys
import time
from types import FrameType
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.random import bit_generator  # numpy would load it late, and so in every child

from autograder.sandbox import borrowing, requests, wire
from autograder.sandbox.shell import Shell
from autograder.sandbox.standins import StandIn, shaped_like
from boostlab import calls
from boostlab.calls import Outcome
from boostlab.clock import OUT_OF_TIME, Clock
from boostlab.program import compiled
from boostlab.values import pack, unpack

leave, _sleep = os._exit, time.sleep
_UNDEFINED = re.compile(r"raised NameError: name '(\w+)' is not defined")
_CALLS_ANOTHER = (StandIn.reference.__code__, borrowing.Borrowed.__call__.__code__)


def _nothing(*args: Any, **keywords: Any) -> None:
    return None


def _exit(code: Any = 0, **keywords: Any) -> NoReturn:
    raise SystemExit(code)


class Child:
    def __init__(self, channel: wire.Channel, setups: dict[str, dict[str, Any]]) -> None:
        self.channel, self.setups = channel, setups  # what each notebook's setup cell defines
        self.namespace: dict[str, Any] = {}
        self.shell: Shell | None = None
        self.stand_ins: dict[str, StandIn] = {}
        self.causes: dict[str, Outcome] = {}  # why these names were never set
        self.examples: dict[str, list] = {}
        self.clock = Clock(0)

    def serve(self) -> NoReturn:
        sys.stdout = sys.stderr = calls.Silence()
        os._exit = builtins.exit = builtins.quit = _exit  # type: ignore[assignment]
        shutil.copymode = shutil.copystat = _nothing  # a child may copy a file, but not its mode
        time.sleep = self.sleep  # type: ignore[assignment]
        try:
            while True:
                tag, body = self.channel.receive()
                if tag == wire.RUN:
                    outcomes = self.carry_out(requests.decode(body)) or [Outcome()]
                    rows = [[o.value, o.error, o.file, o.line, o.fatal] for o in outcomes]
                    self.channel.send(wire.DONE, wire.encode(rows))
                else:
                    reply = wire.encode(self.answer(tag, body))
                    if len(reply) > wire.MAX_MESSAGE:
                        reply = wire.encode(["ValueError", "the result is too large to pass on"])
                    self.channel.send(wire.ANSWER, reply)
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
            case requests.Hurry():
                time.sleep = plt.pause = plt.savefig = plt.draw = _nothing
                for name in ("tight_layout", "savefig", "show", "waitforbuttonpress"):
                    setattr(Figure, name, _nothing)
            case requests.Replace(params, mimic):
                self.replace(params, mimic)
            case requests.Serve(examples):
                self.examples = {name: unpack(args) for name, args in examples.items()}
            case requests.Borrow(names):
                self.namespace.update(borrowing.borrowed(self.channel, names))
        return None

    def start_again(self, namespace: dict[str, Any], shell: Shell | None) -> None:
        """Code that draws without a seed draws the same numbers on every run."""
        random.seed(0)
        np.random.seed(0)
        vars(bit_generator)["randbits"] = random.Random(0).getrandbits
        self.namespace, self.shell, self.stand_ins = namespace, shell, {}
        self.causes.clear()

    def replace(self, params: dict[str, list[str] | None], mimic: bool) -> None:
        for name, stand_in in self.stand_ins.items():
            self.namespace.pop(name, None)
            if stand_in.replaced:
                self.namespace[name] = stand_in.replaced
        self.stand_ins = {name: StandIn(self.channel, name, params[name], mimic) for name in params}
        self.put_in_stand_ins()

    def put_in_stand_ins(self) -> None:
        for name, stand_in in self.stand_ins.items():
            if (own := self.namespace.get(name, stand_in)) is not stand_in:
                stand_in.replace(own)
            self.namespace[name] = stand_in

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
        self.put_in_stand_ins()
        return outcome

    def call(self, name: str, inputs: list, seconds: float) -> list[Outcome]:
        if name not in self.namespace:
            missing = Outcome(error=f"raised NameError: name {name!r} is not defined")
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
        return Outcome(None, cause.error, cause.file, cause.line) if cause else outcome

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

    def answer(self, tag: bytes, question: bytes) -> list:
        """A call from another child: [result], or [kind of error, its text]."""
        name, _, body = question.partition(b"\n")
        self.clock = Clock(float("inf"))  # the watchdog limits these calls
        try:
            function = self.namespace[name.decode()]
            if tag == wire.TEST:
                return [borrowing.lend(function, body)]
            args, keywords = unpack(wire.decode(body))
            if examples := self.examples.get(name.decode()):
                args = [shaped_like(arg, example) for arg, example in zip(args, examples)]
            return [pack(function(*args, **dict(keywords)))]
        except (Exception, SystemExit) as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return [kind.__name__, str(error)[:200]]
