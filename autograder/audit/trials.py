"""Run a notebook with one answer cell changed, as the grader runs a student's."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import TypeVar

from autograder.audit.run import judge_of
from autograder.grading.notebook_runs import NotebookRuns, Purpose
from autograder.grading.runner import NO_STAND_INS, Execution
from autograder.notebook.alignment import Alignment
from autograder.notebook.source import Question
from autograder.sandbox.requests import Step
from autograder.sandbox.turns import Stalled
from boostlab.calls import Outcome
from boostlab.clock import OUT_OF_TIME
from boostlab.program import Program

T = TypeVar("T")
# An endless loop would take the whole of a student's limit, for each mutant that has one.
LEAST_SECONDS = 2
PATIENCE = 5  # times the slowest cell of the solutions


class Fate(Enum):
    CAUGHT = auto()
    STOPPED = auto()  # by the audit's own time limit
    SURVIVED = auto()


@dataclass(frozen=True)
class Edit:
    index: int  # of the cell
    source: str


class Run:
    """A notebook with its hidden tests, in one child. No cell runs until it is needed."""

    def __init__(self, runs: NotebookRuns) -> None:
        self.runner = runs.runner(NO_STAND_INS, Purpose.MARKS)
        self.restored, self.position = runs.restored, runs.restored.position

    def keep_only(self, question: Question) -> None:
        """Empty the cells that this test seems not to need."""
        cells = [each.cell for each in self.restored.cells]
        program, test = Program(cells, ()), cells[self.position(question.index)]
        needed = {test}
        for cell in reversed(cells[: self.position(question.index) + 1]):
            if cell in needed:
                own = [index for index, each in enumerate(program.cells) if each is cell]
                needed.update(program.cells[index] for index in program.with_support(own))
        for at, cell in enumerate(cells):
            if cell not in needed:
                self.runner.steps[at] = Step(cell.place, 1, "")

    def outcome(self, question: Question) -> Outcome:
        return self.runner.outcome(self.position(question.index))


class Trials:
    """For one notebook. The solutions are run first, and a test that they fail judges nothing."""

    def __init__(self, root: Path, assignment: str, notebook: str) -> None:
        self.judge = judge_of(root, assignment)
        self.originals = self.judge.assignment.originals[notebook]
        self.notebook = self.originals.notebook
        self.baseline = self._in_turn(lambda: self.judge.control.baseline(self.notebook))
        self.failures: dict[Question, str] = {}  # what the solutions fail, and how
        self.checks = self._passed_checks()
        self.tests = self._passed_tests()
        self._has_shortcut: dict[Question, bool] = {}

    def _passed_checks(self) -> list[Question]:
        checks = [question for question in self.notebook.questions if question.checked]
        for question, verdict in zip(checks, self.judge.mark_aligned(self._aligned(None), checks)):
            if verdict.status != "passed":
                self.failures[question] = verdict.problem
        return [question for question in checks if question not in self.failures]

    def _passed_tests(self) -> list[Question]:
        """A test without points costs no marks, so it counts only where no question has any."""
        has_points = any(question.points for question in self.notebook.questions)
        tests = [q for q in self.notebook.questions if q.test and (q.points or not has_points)]

        def run_all(run: Run) -> tuple[list[Outcome], float]:
            return [run.outcome(question) for question in tests], run.runner.longest

        outcomes, longest = self.run(None, run_all)
        seconds = min(self.baseline.seconds, max(LEAST_SECONDS, PATIENCE * longest))
        self.baseline = replace(self.baseline, seconds=seconds)
        for question, outcome in zip(tests, outcomes):
            if not self._passes(question, outcome):
                problem = f"The test {outcome.error or 'gives only part of its points'}"
                self.failures[question] = self.baseline.failures.get(question.name, problem)
        return [question for question in tests if question not in self.failures]

    def _passes(self, test: Question, outcome: Outcome) -> bool:
        return not outcome.error and self.baseline.score(test, outcome) == test.points

    def tests_below(self, index: int) -> list[Question]:
        return [question for question in self.tests if question.index > index]

    def fate(self, edit: Edit) -> Fate:
        """Most changes fail the nearest test, for which most of the notebook need not run."""
        verdicts = self.judge.mark_aligned(self._aligned(edit), self.checks)
        if any(verdict.status != "passed" for verdict in verdicts):
            return Fate.CAUGHT
        tests = self.tests_below(edit.index)
        if tests and self.has_shortcut(tests[0]):
            fate = self._fate_by_shortcut(edit, tests[0])
            if fate is not Fate.SURVIVED:
                return fate
        return self.run(edit, lambda run: self._fate_in(run, tests))

    def has_shortcut(self, test: Question) -> bool:
        """Whether the solutions pass this test when only the cells that it needs are run."""
        if test not in self._has_shortcut:
            self._has_shortcut[test] = self._fate_by_shortcut(None, test) is Fate.SURVIVED
        return self._has_shortcut[test]

    def _fate_by_shortcut(self, edit: Edit | None, test: Question) -> Fate:
        def run_needed(run: Run) -> Fate:
            run.keep_only(test)
            return self._fate_in(run, [test])

        return self.run(edit, run_needed)

    def _fate_in(self, run: Run, tests: list[Question]) -> Fate:
        for test in tests:
            if not self._passes(test, run.outcome(test)):
                return Fate.STOPPED if OUT_OF_TIME in run.runner.stopped.values() else Fate.CAUGHT
        return Fate.SURVIVED

    def run(self, edit: Edit | None, work: Callable[[Run], T]) -> T:
        """Without an edit, the notebook has its solutions."""

        def attempt() -> T:
            with closing(Execution(self.judge.sandbox, self.judge.reference, {})) as execution:
                return work(Run(NotebookRuns(self._aligned(edit), execution, self.baseline)))

        return self._in_turn(attempt)

    def _in_turn(self, attempt: Callable[[], T]) -> T:
        try:
            with self.judge.sandbox.turns.together():
                return attempt()
        except Stalled:
            with self.judge.sandbox.turns.alone():
                return attempt()

    def _aligned(self, edit: Edit | None) -> Alignment:
        cells = [cell for cell, _ in self.notebook.cells]
        if edit:
            cells[edit.index] = replace(cells[edit.index], source=edit.source)
        return Alignment(self.originals, Program(cells, self.judge.assignment.functions), {})


trials_of = cache(Trials)  # each worker runs a notebook's solutions once
