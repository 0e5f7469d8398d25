"""The solutions, in a child of their own: a student's arguments never reach the judge."""

import ast

from autograder.assignment import Assignment
from autograder.sandbox import requests, wire
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Answerer, Process
from autograder.sandbox.requests import Signature
from autograder.sandbox.turns import Stalled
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
        self.bytes_left = MEMORY
        self.examples = {name: args for name in cases if (args := _plain_input(cases[name]))}
        # An answer that the notebook no longer checks can still be stood in for.
        self.signatures = {name: _signature(assignment, name) for name in assignment.functions}
        self.signatures |= {name: Signature(cases[name].params) for name in self.examples}

    def answer(self, question: bytes, call_back: Answerer) -> bytes:
        """A class asks the same few thousand questions again and again.

        Each call has a limit of its own, so that what is remembered changes only the speed.
        """
        if known := self.known.get(question):
            return known
        budget = Budget(self.sandbox.limits.seconds)
        try:
            reply = self._process().relay(wire.ASK, question, budget, call_back)
        except Stalled:  # the student's callback, for which the reference would wait for ever
            self.close()
            raise
        size, has_called_back = len(question) + len(reply), budget.traffic > 0
        if size < SMALL and not has_called_back and wire.has_result(reply):
            if self.bytes_left < 0:
                self.known, self.bytes_left = {}, MEMORY
            self.known[question] = reply
            self.bytes_left -= size
        return reply

    def _process(self) -> Process:
        if not self.process or self.process.is_closed:
            self.process, program = self.sandbox.child(), self.assignment.solutions
            steps = [requests.Step(*program.step(at)) for at in range(len(program.statements))]
            for request in [
                requests.Reset(next(iter(self.assignment.notebooks))),
                requests.SkipWaiting(),
                *(requests.Execute(step, LOADING) for step in steps),
                requests.Serve(self.examples, self.assignment.functions),
            ]:
                (outcome,) = self.process.run(request, Budget(LOADING))
                if outcome.fatal:
                    raise RuntimeError(f"loading the solutions {outcome.error}")
        return self.process

    def close(self) -> None:
        if self.process:
            self.process.close()


def _plain_input(cases: Cases) -> list:
    """Typical arguments, if it is a function that is checked on plain values."""
    for case in cases.cases:
        if case.driver or case.kind.sees_whole:  # such a case says nothing of shapes
            continue
        if not any(isinstance(arg, NewAxes | Seeds) for arg in unpack(case.args)):
            return case.args
    return []


def _signature(assignment: Assignment, name: str) -> Signature:
    """A class's static methods and the like stay the student's own."""
    (definition,) = ast.parse(assignment.solution(name)).body
    if not isinstance(definition, ast.ClassDef):
        return Signature()
    members = [each for each in definition.body if isinstance(each, ast.FunctionDef)]
    decorators = {each.name: [*map(ast.unparse, each.decorator_list)] for each in members}
    properties = [method for method in decorators if decorators[method] == ["property"]]
    methods = [method for method in decorators if not decorators[method]]
    return Signature(methods=methods + properties, properties=properties)
