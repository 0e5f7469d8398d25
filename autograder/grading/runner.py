"""Run steps of one submission's code in a child, and call what they define."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.grading.reference import Reference
from autograder.sandbox import requests, wire
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Process
from autograder.sandbox.requests import Step
from autograder.sandbox.watchdog import Allowance, Budget
from boostlab.calls import Outcome
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements

RETRY_SHARE = 0.1  # of the limit, for code that has run out of time or memory before
MOST_STOPPED = 15  # of a student's steps may hit a limit; after that, none of theirs is run
MOST_CALLBACKS = 20  # within each other


@dataclass(frozen=True)
class StandIns:
    names: frozenset[str] = frozenset()
    mimic: bool = False  # they give lists, columns or matrices where the student's own do


NO_STAND_INS = StandIns()


@dataclass
class Execution:
    """What the runners of one student's notebook share. Closing it ends all their children."""

    sandbox: Sandbox
    reference: Reference
    files: Mapping[str, bytes]  # by their paths from the notebook
    allowance: Allowance = field(default_factory=Allowance)
    children: list[Process] = field(default_factory=list)

    def child(self) -> Process:
        self.children.append(self.sandbox.child(self.files))
        return self.children[-1]

    def close(self) -> None:
        for child in self.children:
            child.close()


@dataclass(frozen=True)
class Setting:
    """Where steps run, and for how long each may."""

    execution: Execution
    start: requests.Reset | requests.OpenShell  # after our setup cell, or in an empty IPython
    seconds: float
    skips_waiting: bool = False  # sleeping and drawing take no time


class Runner:
    """Steps in order, in one child. A step that fails or hits a limit is passed over.

    A child that is lost is replaced when it is next needed, and the steps so far run again.
    """

    def __init__(
        self, setting: Setting, steps: Sequence[Step] = (), stand_ins: StandIns = NO_STAND_INS
    ) -> None:
        self.setting, self.execution = setting, setting.execution
        self.steps, self.stand_ins = list(steps), stand_ins
        self.process: Process | None = None
        self.done = 0  # steps that this child has run
        self.in_place = NO_STAND_INS  # those that this child has now
        self.outcomes: dict[int, Outcome] = {}  # of each step, the first time that it ran
        self.stopped: dict[Step, str] = {}  # steps that hit a limit, and are not run again
        self.suspects: set[int] = set()  # steps that have hit a limit in another runner
        self.longest = 0.0  # seconds that a step took to finish
        self.stand_in_calls = 0
        self.callbacks = 0  # that are under way

    @property
    def is_running(self) -> bool:
        return self.process is not None and not self.process.is_closed

    def close(self) -> None:
        if self.process:
            self.process.close()

    def start_over(self, steps: Sequence[Step], stand_ins: StandIns) -> None:
        """Take other steps. The child is kept, as a new one is slow, but its names are cleared."""
        self.steps, self.stand_ins, self.outcomes = list(steps), stand_ins, {}
        if self.is_running:
            self._clear_names()

    def run_until(self, end: int) -> None:
        """Have a child in which just the steps before `end` have run."""
        if self.done > end:
            self.close()
        while not self.is_running or self.done < end:
            if self.is_running:
                self._run_next()
            else:
                self._start_child()

    def outcome(self, index: int) -> Outcome:
        if index not in self.outcomes:
            self.run_until(index)
            self._run_next()
        return self.outcomes[index]

    def call(self, name: str, inputs: str, count: int, seconds: float) -> list[Outcome]:
        assert self.process
        request = requests.Call(name, inputs, seconds)
        outcomes = self.process.run(request, self.budget(seconds), self.answer, count)
        if outcomes[-1].fatal:
            self.close()
        return outcomes

    def put_in(self, stand_ins: StandIns) -> None:
        """Until the next step, which has the runner's own stand-ins again."""
        if stand_ins != self.in_place:
            known = self.execution.reference.signatures
            signatures = {name: known[name] for name in sorted(stand_ins.names)}
            self._send(requests.Replace(signatures, stand_ins.mimic))
            self.in_place = stand_ins

    def budget(self, seconds: float) -> Budget:
        return Budget(seconds, self.execution.allowance)

    def limit(self, is_suspect: bool = False) -> float:
        is_spent = self.execution.allowance.running <= 0
        return self.setting.seconds * (RETRY_SHARE if is_suspect or is_spent else 1)

    def answer(self, question: bytes) -> bytes:
        """For the child's calls to its stand-ins."""
        name, _, method = question.partition(b"\n")[0].decode().partition(".")
        reference = self.execution.reference
        if name not in self.in_place.names:
            raise ValueError("not a stand-in")
        if method not in (reference.signatures[name].methods or [""]):
            raise ValueError("not a method of the stand-in")
        self.stand_in_calls += 1
        return reference.answer(question, self._call_back)

    def _call_back(self, question: bytes) -> bytes:
        """For the reference's calls to a function that the child has passed to it."""
        assert self.process
        if self.callbacks >= MOST_CALLBACKS:
            return wire.stop("nests its callbacks too deeply")
        self.callbacks += 1
        try:
            return self.process.call_back(question, self.answer)
        finally:
            self.callbacks -= 1

    def _send(self, request: requests.Request) -> None:
        assert self.process
        self.process.run(request, self.budget(self.setting.seconds), self.answer)

    def _start_child(self) -> None:
        self.process = self.execution.child()
        if self.setting.skips_waiting:
            self._send(requests.SkipWaiting())
        self._clear_names()
        if not self.is_running:
            raise RuntimeError("a new child was lost")

    def _clear_names(self) -> None:
        self._send(self.setting.start)
        self.done, self.in_place = 0, NO_STAND_INS
        self.put_in(self.stand_ins)

    def _run_next(self) -> None:
        index, step = self.done, self.steps[self.done]
        self.done += 1
        is_cell = isinstance(self.setting.start, requests.OpenShell)
        if is_cell and index in self.outcomes and step in self.stopped:
            step = _definitions_only(step)
        if step in self.stopped and (index in self.outcomes or not is_cell):
            return
        self.put_in(self.stand_ins)
        outcome = self._execute(step, self.budget(self.limit(index in self.suspects)))
        self.outcomes.setdefault(index, outcome)
        if outcome.fatal and not is_cell:  # how far the statement got would depend on the load
            self.close()

    def _execute(self, step: Step, budget: Budget) -> Outcome:
        assert self.process
        if not step.is_ours and sum(not each.is_ours for each in self.stopped) >= MOST_STOPPED:
            return Outcome()
        (outcome,) = self.process.run(requests.Execute(step, budget.seconds), budget, self.answer)
        if outcome.fatal:
            self.stopped[step] = outcome.error
        else:
            self.longest = max(self.longest, budget.used + budget.idle)
        return outcome


def _definitions_only(step: Step) -> Step:
    """What can be saved of a cell that must not run again. Lines keep their numbers."""
    source = ""
    for statement in statements(step.source):
        if statement.kind in ("def", "import"):
            source += "\n" * max(0, statement.line - 1 - source.count("\n"))
            source += statement.source + "\n"
    return replace(step, source=source)


def statement_steps(program: Program, indices: Collection[int]) -> list[Step]:
    return [Step(*program.step(i), tuple(sorted(program.statements[i].sets))) for i in indices]


def cell_step(cell: Cell) -> Step:
    sets = {name for statement in statements(cell.source) for name in statement.sets}
    return Step(cell.place, cell.first_line, cell.source, tuple(sorted(sets - {"*"})))
