"""Load one submission's code into children: some of its statements, or its cells in order."""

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

AGAIN = 0.1  # of the limit, for code that has run out of time or memory before
MOST_STOPPED = 15  # of a student's steps may hit a limit; after that, none of theirs is run
MOST_CALLBACKS = 20  # within each other


@dataclass(frozen=True)
class StandIns:
    names: frozenset[str] = frozenset()
    mimic: bool = False  # they give lists, columns or matrices where the student's own do


NO_STAND_INS = StandIns()


@dataclass
class Execution:
    """What the runs of one student's notebook share. Closing it ends all their children."""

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


class Runner:
    """One child at a time. A child that is lost is replaced when it is next needed."""

    def __init__(self, execution: Execution, seconds: float) -> None:
        self.execution, self.seconds = execution, seconds  # for one step, or one call
        self.process: Process | None = None
        self.stand_ins = NO_STAND_INS
        self.stopped: dict[Step, str] = {}  # steps that hit a limit, and are not run again
        self.callbacks = 0  # that are under way

    @property
    def is_running(self) -> bool:
        return self.process is not None and not self.process.is_closed

    def close(self) -> None:
        if self.process:
            self.process.close()

    def answer(self, question: bytes) -> bytes:
        """For the child's calls to its stand-ins."""
        name, _, method = question.partition(b"\n")[0].decode().partition(".")
        reference = self.execution.reference
        if name not in self.stand_ins.names:
            raise ValueError("not a stand-in")
        if method not in (reference.signatures[name].methods or [""]):
            raise ValueError("not a method of the stand-in")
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

    def budget(self, seconds: float) -> Budget:
        return Budget(seconds, self.execution.allowance)

    def limit(self, is_suspect: bool) -> float:
        is_spent = self.execution.allowance.running <= 0
        return self.seconds * AGAIN if is_suspect or is_spent else self.seconds

    def send(self, request: requests.Request) -> None:
        assert self.process
        self.process.run(request, self.budget(self.seconds), self.answer)

    def use(self, stand_ins: StandIns) -> None:
        if stand_ins != self.stand_ins:
            known = self.execution.reference.signatures
            signatures = {name: known[name] for name in sorted(stand_ins.names)}
            self.send(requests.Replace(signatures, stand_ins.mimic))
            self.stand_ins = stand_ins

    def call(self, name: str, inputs: str, count: int, seconds: float) -> list[Outcome]:
        assert self.process
        request = requests.Call(name, inputs, seconds)
        outcomes = self.process.run(request, self.budget(seconds), self.answer, count)
        if outcomes[-1].fatal:
            self.close()
        return outcomes

    def _execute(self, step: Step, budget: Budget) -> Outcome:
        assert self.process
        if not step.is_ours and sum(not each.is_ours for each in self.stopped) >= MOST_STOPPED:
            return Outcome()
        (outcome,) = self.process.run(requests.Execute(step, budget.seconds), budget, self.answer)
        if outcome.fatal:
            self.stopped[step] = outcome.error
        return outcome


class Definitions(Runner):
    """Our setup cell, and then chosen statements."""

    def __init__(
        self, execution: Execution, seconds: float, opening: list[requests.Request]
    ) -> None:
        super().__init__(execution, seconds)
        self.opening = opening  # what a new child is told first
        self.loaded: set[Step] = set()

    def load(self, notebook: str, steps: Sequence[Step], stand_ins: StandIns) -> None:
        """Have a child in which just these steps have run."""
        is_loaded = False
        while not is_loaded:  # a step that loses the child is left out the next time
            is_loaded = self._reset(notebook, stand_ins) and self._run(steps)

    def add(self, notebook: str, steps: Sequence[Step], stand_ins: StandIns) -> None:
        """Like `load`, but what has run already stays, and is not run again."""
        new = [step for step in steps if step not in self.loaded]
        if not (self.is_running and stand_ins == self.stand_ins and self._run(new)):
            self.load(notebook, steps, stand_ins)

    def _reset(self, notebook: str, stand_ins: StandIns) -> bool:
        """False if an earlier answer has left the child unable to go on."""
        if not self.is_running:
            self.process = self.execution.child()
            for request in self.opening:
                self.send(request)
        self.send(requests.Reset(notebook))
        self.stand_ins, self.loaded = NO_STAND_INS, set()
        self.use(stand_ins)
        return self.is_running

    def _run(self, steps: Sequence[Step]) -> bool:
        for step in steps:
            budget = self.budget(self.limit(is_suspect=False))
            if step not in self.stopped and self._execute(step, budget).fatal:
                self.close()
                return False
            self.loaded.add(step)
        return True


class AsWritten(Runner):
    """Cells in order, as IPython runs them. One that fails or hits a limit is passed over."""

    def __init__(
        self,
        execution: Execution,
        seconds: float,
        opening: list[requests.Request],
        steps: Sequence[Step],
        throughout: StandIns = NO_STAND_INS,
    ) -> None:
        super().__init__(execution, seconds)
        self.opening, self.steps, self.throughout = opening, steps, throughout
        self.done = 0  # steps that this child has run
        self.outcomes: dict[int, Outcome] = {}  # of each step, the first time that it ran
        self.suspects: set[int] = set()  # steps that have hit a limit in another run
        self.longest = 0.0  # seconds that a step took to finish

    def outcome(self, index: int) -> Outcome:
        if index not in self.outcomes:
            self.run_until(index)
            self._run_next()
        return self.outcomes[index]

    def run_until(self, end: int) -> None:
        """Have a child in which just the steps before `end` have run."""
        if self.done > end:
            self.close()
        while not self.is_running or self.done < end:
            if self.is_running:
                self._run_next()
            else:
                self._start()

    def _start(self) -> None:
        self.process, self.done, self.stand_ins = self.execution.child(), 0, NO_STAND_INS
        for request in [requests.OpenShell(), *self.opening]:
            self.send(request)
        self.use(self.throughout)
        if not self.is_running:
            raise RuntimeError("a new child was lost")

    def _run_next(self) -> None:
        index, step = self.done, self.steps[self.done]
        self.done += 1
        if index in self.outcomes and step in self.stopped:
            step = _definitions_only(step)
            if step in self.stopped:
                return
        self.use(self.throughout)
        budget = self.budget(self.limit(index in self.suspects))
        outcome = self._execute(step, budget)
        self.outcomes.setdefault(index, outcome)
        if not outcome.fatal:
            self.longest = max(self.longest, budget.used + budget.idle)


def _definitions_only(step: Step) -> Step:
    """What can be saved of a cell that must not run again. Lines keep their numbers."""
    source = ""
    for statement in statements(step.source):
        if statement.kind in ("def", "import"):
            source += "\n" * max(0, statement.line - 1 - source.count("\n"))
            source += statement.source + "\n"
    return replace(step, source=source)


def statement_steps(program: Program, indices: Collection[int]) -> tuple[Step, ...]:
    return tuple(Step(*program.step(i), tuple(sorted(program.statements[i].sets))) for i in indices)


def cell_step(cell: Cell) -> Step:
    sets = {name for statement in statements(cell.source) for name in statement.sets}
    return Step(cell.place, cell.first_line, cell.source, tuple(sorted(sets - {"*"})))
