"""What the solutions show, when they are run as a student's answers are. Each is found once."""

import math
from collections.abc import Mapping
from contextlib import closing

from autograder.assignment import Assignment
from autograder.grading import lacks
from autograder.grading.confirming import Confirmer
from autograder.grading.exercises import Exercises
from autograder.grading.notebook_runs import Baseline, NotebookRuns, Purpose
from autograder.grading.reference import Reference
from autograder.grading.runner import NO_STAND_INS, Execution
from autograder.notebook.alignment import Alignment
from autograder.notebook.source import Notebook
from autograder.sandbox import wire
from autograder.sandbox.client import Sandbox
from boostlab.cases import Cases
from boostlab.program import Program

PATIENCE = 20  # times the limit, for a cell of the solutions
HEADROOM = 3  # times what the solutions may take, for a student
TRAFFIC = 50_000_000  # bytes between the solutions and an isolated test
LARGEST_REPLY = 4_000_000  # bytes in one of those. A student's may be several times as large


class Control:
    def __init__(
        self,
        assignment: Assignment,
        cases: Mapping[str, Cases],
        sandbox: Sandbox,
        reference: Reference,
    ) -> None:
        self.assignment, self.cases = assignment, cases
        self.sandbox, self.reference = sandbox, reference
        self._baselines: dict[str, Baseline] = {}  # by notebook
        self._passes: dict[tuple[str, frozenset[str]], bool] = {}  # by exercise and stand-ins

    def baseline(self, notebook: Notebook) -> Baseline:
        if notebook.name not in self._baselines:
            program = Program([cell for cell, _ in notebook.cells], ())
            with self._execution() as execution:
                found = self._run_tests(self._aligned(notebook, program), execution)
            self._baselines[notebook.name] = found
        return self._baselines[notebook.name]

    def passes_with(self, notebook: Notebook, name: str, stand_ins: frozenset[str]) -> bool:
        """Not all that a function takes or returns can pass between children, such as axes."""
        if (name, stand_ins) not in self._passes:
            alignment, cases = self._aligned(notebook, self.assignment.solutions), self.cases[name]
            inputs = {name: wire.encode_text(cases.inputs)}
            with self._execution() as execution:
                exercises = Exercises(self.assignment, alignment, execution, inputs)
                self._passes[name, stand_ins] = exercises.passes_with(cases, stand_ins)
        return self._passes[name, stand_ins]

    def _execution(self) -> closing[Execution]:
        return closing(Execution(self.sandbox, self.reference, {}))

    def _aligned(self, notebook: Notebook, program: Program) -> Alignment:
        return Alignment(self.assignment.originals[notebook.name], program, {})

    def _run_tests(self, alignment: Alignment, execution: Execution) -> Baseline:
        limit = self.assignment.limits.cell_seconds
        baseline = Baseline(PATIENCE * limit, TRAFFIC)
        runs = NotebookRuns(alignment, execution, baseline)
        runner, confirmer = runs.runner(NO_STAND_INS, Purpose.MARKS), Confirmer(runs)
        for question in (each for each in alignment.notebook.questions if each.test):
            at = alignment.restored.position(question.index)
            outcome = runner.outcome(at)
            if module := lacks.missing_module(outcome):
                baseline.lacks[question.name] = module
            if outcome.error and lacks.refusal(runner.outcomes.values()):
                baseline.refused.add(question.name)
            match outcome.value:
                case {"is_numpy": True, "number": number} if number != question.points:
                    baseline.all_or_nothing.add(question.name)
            if not outcome.error and confirmer.test_of(question).names:
                alone = confirmer.with_cells(question, NO_STAND_INS, at)
                is_same = baseline.score(question, alone) == baseline.score(question, outcome)
                if is_same and not alone.error and confirmer.largest_reply <= LARGEST_REPLY:
                    baseline.protected.add(question.name)
        # It grows by doubling, so that a slightly slower run seldom gives another limit.
        doublings = math.ceil(math.log2(max(1, HEADROOM * runner.longest / limit)))
        baseline.seconds, baseline.traffic = limit * 2**doublings, HEADROOM * TRAFFIC
        return baseline
