"""Confirm that a plain test which passed beside the student's code also passes in isolation."""

from collections.abc import Iterator

from autograder.grading import isolated
from autograder.grading.notebook_runs import NotebookRuns, Purpose
from autograder.grading.runner import Runner, Setting, StandIns, statement_steps
from autograder.notebook.source import Question
from autograder.sandbox.process import Answerer, Process
from autograder.sandbox.requests import Reset
from boostlab.calls import Outcome
from boostlab.statements import statements


class Confirmer:
    def __init__(self, runs: NotebookRuns) -> None:
        self.runs, self.restored, self.execution = runs, runs.restored, runs.execution
        start = Reset(runs.alignment.notebook.name)
        self.definitions = Runner(Setting(self.execution, start, runs.baseline.seconds))
        self.tester: Process | None = None
        self.largest_reply = 0  # bytes from the answers, in the last isolated run

    def test_of(self, question: Question) -> isolated.Test:
        return isolated.test_of(self.runs.alignment.originals, question)

    def variables_before(self, question: Question, stand_ins: StandIns) -> Answerer | None:
        """Until the marked run has seen a hidden test, its values need not be worked out again."""
        at = self.restored.position(question.index)
        if question.name not in self.runs.baseline.protected or self.restored.has_hidden_tests(at):
            return None
        runner = self.runs.runner(stand_ins, Purpose.MARKS)
        runner.run_until(at)
        return isolated.variables_of(runner, self.test_of(question))

    def confirmed(
        self, question: Question, stand_ins: StandIns, variables: Answerer | None, score: float
    ) -> float:
        """The most that the test gives in isolation, up to `score`."""
        best = 0.0
        for outcome in self._attempts(question, stand_ins, variables):
            best = max(best, self.runs.baseline.score(question, outcome))
            if best >= score:
                return score
        return best

    def _attempts(
        self, question: Question, stand_ins: StandIns, variables: Answerer | None
    ) -> Iterator[Outcome]:
        """The cheapest way to reach the answers comes first."""
        if variables:
            yield self._run(question, variables)
        yield self.with_definitions(question, stand_ins)
        # An honest answer may rest on any earlier cell, or on a name that the visible test sets.
        at = self.restored.position(question.index)
        yield self.with_cells(question, stand_ins, at)
        yield self.with_cells(question, stand_ins, at + 1)

    def with_definitions(self, question: Question, stand_ins: StandIns) -> Outcome:
        """What has run for an earlier test stays, and is not run again."""
        program, runner = self.runs.shown, self.definitions
        above = self.restored.cells[: self.restored.position(question.index)]
        now = sum(len(statements(each.shown.source)) for each in above)
        needed = program.resolve(self.test_of(question).names, now, stand_ins.names)
        steps = statement_steps(program, [index for index in needed if index < now])
        if runner.is_running and runner.stand_ins == stand_ins:
            loaded = set(runner.steps)
            runner.steps += [step for step in steps if step not in loaded]
        else:
            runner.start_over(steps, stand_ins)
        runner.run_until(len(runner.steps))
        return self._run(question, isolated.calls_to(runner))

    def with_cells(self, question: Question, stand_ins: StandIns, end: int) -> Outcome:
        runner = self.runs.runner(stand_ins, Purpose.CONFIRMING)
        runner.run_until(end)
        if self.tester:
            self.tester.close()  # earlier tests may have changed a library in it
        return self._run(question, isolated.calls_to(runner))

    def _run(self, question: Question, answer: Answerer) -> Outcome:
        if not self.tester or self.tester.is_closed:
            self.tester = self.execution.sandbox.child()
            self.execution.children.append(self.tester)
        self.largest_reply = 0

        def measured(call: bytes) -> bytes:
            reply = answer(call)
            self.largest_reply = max(self.largest_reply, len(reply))
            return reply

        seconds, traffic = self.definitions.limit(), self.runs.baseline.traffic
        return isolated.run(self.test_of(question), self.tester, measured, seconds, traffic)
