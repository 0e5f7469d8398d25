"""Run one submission's answers in the sandbox, with or without stand-ins."""

from collections.abc import Collection
from dataclasses import dataclass

from autograder.assignment import Assignment
from autograder.sandbox import wire
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Allowance, Process, Talk
from boostlab.calls import OUT_OF_MEMORY, OUT_OF_TIME, Outcome
from boostlab.cases import Cases
from boostlab.program import Program
from boostlab.values import NewAxes, Seeds, unpack

AGAIN = 0.1  # of the limit, for code that has run out of time or memory before
REMEMBERED = 15_000  # answers of the reference
MOST_STOPPED = 5  # top-level statements that one submission may lose to a limit


@dataclass(frozen=True)
class Plan:
    """What to load for an attempt."""

    statements: tuple[int, ...]
    stand_ins: frozenset[str] = frozenset()
    mimic: bool = False  # stand-ins give lists, columns or matrices where the student's own do


def steps(program: Program, indices: Collection[int]) -> list:
    found = [(program.step(index), program.statements[index]) for index in indices]
    return [[*step, sorted(s.sets), s.kind == "def" and not s.header] for step, s in found]


def ask(process: Process, question: bytes, talk: Talk) -> bytes:
    """Put one child's call to another. If that child is lost, the caller is told to stop."""
    try:
        return process.exchange(wire.ASK, question, talk)
    except (OSError, EOFError, ValueError):
        process.close()
        return wire.encode(["Stop", process.cause or OUT_OF_TIME])


def _plain_input(cases: Cases) -> list:
    """Typical arguments. Only a function of plain values can answer from another process."""
    for case in cases.cases:
        if not case.driver and not any(isinstance(a, NewAxes | Seeds) for a in unpack(case.args)):
            return case.args
    return []


class Reference:
    """The solutions, in a child of their own: a student's arguments never reach the judge."""

    def __init__(self, assignment: Assignment, cases: dict[str, Cases], sandbox: Sandbox) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        self.process: Process | None = None
        self.known: dict[bytes, bytes] = {}
        self.examples = {name: args for name in cases if (args := _plain_input(cases[name]))}
        # An answer that the notebook no longer checks can still be stood in for.
        unchecked = [name for name in assignment.functions if name not in cases]
        functions = [name for name in unchecked if assignment.solution(name).startswith("def ")]
        self.params: dict[str, list[str] | None] = dict.fromkeys(functions)
        self.params |= {name: cases[name].params for name in self.examples}

    def answer(self, question: bytes, talk: Talk) -> bytes:
        """A class asks the same few thousand questions again and again."""
        if known := self.known.get(question):
            return known
        reply = ask(self._process(), question, talk)
        if len(question) + len(reply) < 4_000 and not reply.startswith(b'["'):  # not an error
            if len(self.known) > REMEMBERED:
                self.known.clear()
            self.known[question] = reply
        return reply

    def _process(self) -> Process:
        if not self.process or self.process.closed.is_set():
            self.process, program = self.sandbox.child(), self.assignment.solutions
            loaded = steps(program, range(len(program.statements)))
            request = {"steps": loaded, "seconds": 60, "examples": self.examples}
            request["notebook"] = next(iter(self.assignment.notebooks))
            (outcome,) = self.process.run(wire.encode(request), Talk(60, steps=len(loaded)), 1)
            if outcome.error:
                raise RuntimeError(f"loading the solutions {outcome.error}")
        return self.process


class Runner:
    def __init__(self, program: Program, sandbox: Sandbox, reference: Reference) -> None:
        self.program, self.sandbox, self.reference = program, sandbox, reference
        self.process: Process | None = None
        self.allowance = Allowance()
        self.notebook = ""  # whose setup cell the answers start from
        self.slow: set[int] = set()  # functions that have hit a limit
        self.stopped: dict[int, str] = {}  # statements that hit a limit, and are not run again

    def restart(self) -> None:
        if self.process:
            self.process.close()
        self.process = None

    def talk(self, plan: Plan) -> Talk:
        is_trusted = self.slow.isdisjoint(plan.statements) and self.allowance.running > 0
        seconds = self.sandbox.limits.seconds * (1 if is_trusted else AGAIN)
        theirs = Talk(self.sandbox.limits.seconds)

        def answer(question: bytes) -> bytes:
            if question.partition(b"\n")[0].decode() not in plan.stand_ins:
                raise ValueError("not a stand-in")
            return self.reference.answer(question, theirs)

        return Talk(seconds, answer, self.allowance)

    def run(self, plan: Plan, most: int, inputs: str = "null", **request: object) -> list[Outcome]:
        """`inputs` is JSON already, since it is the same for the whole class."""
        while True:
            if not self.process or self.process.closed.is_set():
                self.process = self.sandbox.child()
            indices = [index for index in plan.statements if index not in self.stopped]
            talk = self.talk(plan)
            talk.steps = len(indices)
            request |= {
                "steps": steps(self.program, indices),
                "seconds": talk.seconds,
                "notebook": self.notebook,
                "mimic": plan.mimic,
                "remote": {name: self.reference.params[name] for name in plan.stand_ins},
            }
            body = f'{wire.encode_text(request)[:-1]},"inputs":{inputs}}}'.encode()
            outcomes = self.process.run(body, talk, most)
            last = outcomes[-1]
            if last.fatal and talk.loading is not None and len(self.stopped) < MOST_STOPPED:
                self.stopped[indices[talk.loading]] = last.error
                continue
            if last.fatal and last.error in (OUT_OF_TIME, OUT_OF_MEMORY):
                self.slow |= self._culprits(last, str(request.get("name")))
            return outcomes

    def _culprits(self, outcome: Outcome, name: str) -> set[int]:
        """The answer, and a helper that it was in. An earlier answer may only have been called
        by the endless loop, so it keeps its time."""
        answers, at = self.program.answers, self.program.find(outcome.file, outcome.line)
        helper = set() if at is None or at in answers.values() else {at}
        return helper | {index for answer, index in answers.items() if answer == name}
