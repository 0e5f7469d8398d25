"""The solutions, in a child of their own: a student's arguments never reach the judge."""

from autograder.assignment import Assignment
from autograder.sandbox import requests, wire
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Process
from autograder.sandbox.watchdog import Budget
from boostlab.cases import Cases
from boostlab.values import NewAxes, Seeds, unpack

LOADING = 60  # seconds for one statement of the solutions
SMALL = 4_000  # bytes in a call and its answer that are worth remembering
MEMORY = 40_000_000  # bytes of them


class Reference:
    def __init__(self, assignment: Assignment, cases: dict[str, Cases], sandbox: Sandbox) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        self.process: Process | None = None
        self.known: dict[bytes, bytes] = {}
        self.room = MEMORY
        self.examples = {name: args for name in cases if (args := _plain_input(cases[name]))}
        # An answer that the notebook no longer checks can still be stood in for.
        unchecked = [name for name in assignment.functions if name not in cases]
        functions = [name for name in unchecked if assignment.solution(name).startswith("def ")]
        self.params: dict[str, list[str] | None] = dict.fromkeys(functions)
        self.params |= {name: cases[name].params for name in self.examples}

    def answer(self, question: bytes) -> bytes:
        """A class asks the same few thousand questions again and again.

        Each call has a limit of its own, so that what is remembered changes only the speed.
        """
        if known := self.known.get(question):
            return known
        reply = self._process().relay(wire.ASK, question, Budget(self.sandbox.limits.seconds))
        size, is_error = len(question) + len(reply), reply.startswith(b'["')
        if size < SMALL and not is_error:
            if self.room < 0:
                self.known, self.room = {}, MEMORY
            self.known[question] = reply
            self.room -= size
        return reply

    def _process(self) -> Process:
        if not self.process or self.process.is_closed:
            self.process, program = self.sandbox.child(), self.assignment.solutions
            steps = [requests.Step(*program.step(at)) for at in range(len(program.statements))]
            for request in [
                requests.Reset(next(iter(self.assignment.notebooks))),
                requests.Hurry(),
                *(requests.Execute(step, LOADING) for step in steps),
                requests.Serve(self.examples),
            ]:
                (outcome,) = self.process.run(request, Budget(LOADING))
                if outcome.fatal:
                    raise RuntimeError(f"loading the solutions {outcome.error}")
        return self.process

    def close(self) -> None:
        if self.process:
            self.process.close()


def _plain_input(cases: Cases) -> list:
    """Typical arguments. Only a function of plain values can answer from another process."""
    for case in cases.cases:
        if not case.driver and not any(isinstance(a, NewAxes | Seeds) for a in unpack(case.args)):
            return case.args
    return []
