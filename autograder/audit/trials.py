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
        self.runner, self.position = (
            runs.runner(NO_STAND_INS, Purpose.MARKS),
            runs.restored.position,
        )

    def outcome(self, question: Question) -> Outcome:
        return self.runner.outcome(self.position(question.index))


class Trials:
    """For one notebook. A test counts for what it gives the solutions, which are run first."""

    def __init__(self, root: Path, assignment: str, notebook: str) -> None:
        self.judge = judge_of(root, assignment)
        self.originals = self.judge.assignment.originals[notebook]
        self.notebook = self.originals.notebook
        self.baseline = self._in_turn(lambda: self.judge.control.baseline(self.notebook))
        self.failures: dict[Question, str] = {}  # what the solutions fail, and how
        self.checks = self._passed_checks()
        self.scores = self._passed_tests()

    def _passed_checks(self) -> list[Question]:
        checks = [question for question in self.notebook.questions if question.checked]
        for question, verdict in zip(checks, self.judge.mark_aligned(self._aligned(None), checks)):
            if verdict.status != "passed":
                self.failures[question] = verdict.problem
        return [question for question in checks if question not in self.failures]

    def _passed_tests(self) -> dict[Question, float]:
        """A test without points costs no marks, so it counts only where no question has any."""
        has_points = any(question.points for question in self.notebook.questions)
        tests = [q for q in self.notebook.questions if q.test and (q.points or not has_points)]

        def run_all(run: Run) -> tuple[list[Outcome], float]:
            return [run.outcome(question) for question in tests], run.runner.longest

        outcomes, longest = self.run(None, run_all)
        seconds = min(self.baseline.seconds, max(LEAST_SECONDS, PATIENCE * longest))
        self.baseline, scores = replace(self.baseline, seconds=seconds), {}
        for question, outcome in zip(tests, outcomes):
            if outcome.error:
                self.failures[question] = f"The test {outcome.error}"
            else:
                scores[question] = self.baseline.score(question, outcome)
        return scores

    def tests_below(self, index: int) -> list[Question]:
        return [question for question in self.scores if question.index > index]

    def fate(self, edit: Edit) -> Fate:
        def run_until_caught(run: Run) -> Fate:
            for question in self.tests_below(edit.index):
                outcome = run.outcome(question)
                if outcome.error or self.baseline.score(question, outcome) < self.scores[question]:
                    is_stopped = OUT_OF_TIME in run.runner.stopped.values()
                    return Fate.STOPPED if is_stopped else Fate.CAUGHT
            return Fate.SURVIVED

        verdicts = self.judge.mark_aligned(self._aligned(edit), self.checks)
        if any(verdict.status != "passed" for verdict in verdicts):
            return Fate.CAUGHT
        return self.run(edit, run_until_caught)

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
