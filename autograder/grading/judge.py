"""Mark one submission's answers. The judge holds the expected results, and runs no student code."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cached_property

from autograder.assignment import Assignment
from autograder.grading import leftovers, shrinking
from autograder.grading.control import Control
from autograder.grading.exercises import Exercises
from autograder.grading.holds import Holds
from autograder.grading.leftovers import Leftovers
from autograder.grading.notebook_runs import NotebookRuns
from autograder.grading.observed import Observed
from autograder.grading.plain import PlainTests
from autograder.grading.reference import Reference
from autograder.grading.runner import Execution
from autograder.notebook.alignment import Alignment
from autograder.notebook.source import Question
from autograder.sandbox import wire
from autograder.sandbox.client import Sandbox
from autograder.sandbox.turns import Stalled
from boostlab import display
from boostlab.cases import Cases
from boostlab.program import Program
from boostlab.verdict import Verdict

MEASURES_TIME = "the test reads a clock, so a busy machine may have failed it"


class Judge:
    def __init__(
        self, assignment: Assignment, cases: dict[str, Cases], sandbox: Sandbox, shrink: bool = True
    ) -> None:
        self.assignment, self.sandbox, self.shrink = assignment, sandbox, shrink
        self.reference = Reference(assignment, cases, sandbox)
        self.control = Control(assignment, cases, sandbox, self.reference)
        self.use(cases)

    def use(self, cases: dict[str, Cases]) -> None:
        self.cases = cases
        self.inputs = {name: wire.encode_text(found.inputs) for name, found in cases.items()}

    def close(self) -> None:
        self.reference.close()
        self.sandbox.close()

    def protection(self) -> dict[str, bool]:
        """For each plain test, whether a pass is confirmed in isolation."""
        with self.sandbox.turns.alone():
            return {
                question.name: question.name in self.control.baseline(notebook).protected
                for notebook in self.assignment.notebooks.values()
                for question in notebook.questions
                if question.test
            }

    def solutions_fail(self) -> dict[str, str]:
        """The solutions' error for each question that they fail."""
        with self.sandbox.turns.alone():
            return self.control.failures()

    def mark(
        self,
        program: Program,
        only: Collection[str] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> list[Verdict]:
        """A verdict for every question, or `only` for some.

        `files` are those that were handed in beside the notebook, by their paths from it.
        """
        verdicts = []
        for originals in self.assignment.originals.values():
            if asked := [q for q in originals.notebook.questions if only is None or q.name in only]:
                verdicts += self.mark_aligned(Alignment(originals, program, files or {}), asked)
        return verdicts

    def mark_aligned(
        self, alignment: Alignment, questions: list[Question], left: Leftovers | None = None
    ) -> list[Verdict]:
        """`left` is what earlier notebooks have left. It gains what this one leaves."""
        try:
            with self.sandbox.turns.together():
                verdicts = self._mark(alignment, questions, left)
        except Stalled:
            with self.sandbox.turns.alone():
                verdicts = self._mark(alignment, questions, left)
        if not self.sandbox.launcher.is_alive():
            raise RuntimeError("the sandbox was killed")
        for verdict in verdicts:
            verdict.message = display.explanation(verdict)
        return verdicts

    def _mark(
        self, alignment: Alignment, questions: list[Question], left: Leftovers | None
    ) -> list[Verdict]:
        earlier = left or Leftovers()
        files = alignment.files.in_folder | earlier.files
        with closing(Execution(self.sandbox, self.reference, files)) as execution:
            marker = _Marker(self, alignment, execution, earlier)
            verdicts = [marker.mark(question) for question in questions]
            if self.shrink:
                for run in marker.exercises.failures:
                    shrinking.shrink(run, marker.exercises)
            if left and leftovers.are_wanted(self.assignment, alignment.notebook):
                left.add(marker.tests.runs)
        return verdicts


class _Marker:
    """Takes the questions of one notebook in order, as a later one may need a stand-in."""

    def __init__(
        self, judge: Judge, alignment: Alignment, execution: Execution, earlier: Leftovers
    ) -> None:
        self.judge, self.alignment, self.execution = judge, alignment, execution
        self.exercises = Exercises(judge.assignment, alignment, execution, judge.inputs)
        self.holds = Holds(self.exercises, judge.control, earlier)
        self.failed: set[str] = set()

    @cached_property
    def tests(self) -> PlainTests:
        baseline = self.judge.control.baseline(self.alignment.notebook)
        runs = NotebookRuns(self.alignment, self.execution, baseline)
        return PlainTests(runs, self.judge.assignment.exercises)

    def mark(self, question: Question) -> Verdict:
        if question.by_hand:
            return self.tests.by_hand(question)
        verdict = self.holds.finish(self._observe(question))
        if verdict.status != "passed":
            self.failed.add(question.name)
        return verdict

    def _observe(self, question: Question) -> Observed:
        """Where a check's cell also has asserts, an answer that earns points must pass them too."""
        if not question.checked:
            return self._test(question)
        checked = self.exercises.mark(question, self.judge.cases[question.name], self.failed)
        if not (question.test and checked.verdict.score):
            return checked
        tested = self._test(question)
        tested.verdict.code = checked.verdict.code
        return checked if tested.verdict.status == "passed" else tested

    def _test(self, question: Question) -> Observed:
        observed = self.tests.mark(question, self.failed)
        if self._may_be_too_slow(question, observed):
            if not self.judge.sandbox.turns.is_alone:
                raise Stalled  # the other graders may have slowed it
            observed.verdict.flag = observed.verdict.flag or MEASURES_TIME
        return replace(observed, runners=self.tests.runs.marked)

    def _may_be_too_slow(self, question: Question, observed: Observed) -> bool:
        has_crashed = any(each.kind not in ("", "AssertionError") for each in observed.outcomes)
        is_failed = observed.verdict.status == "failed" and not has_crashed
        return is_failed and self.tests.confirmer.test_of(question).measures_time
