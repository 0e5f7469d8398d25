"""The control: the solutions, graded as a student's work is. Its result is kept."""

import math
import platform
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import cached_property

from autograder import files
from autograder.assignment import Assignment
from autograder.grading import cache, lacks, leftovers, obstacles
from autograder.grading.confirming import Confirmer
from autograder.grading.exercises import Exercises
from autograder.grading.notebook_runs import Baseline, NotebookRuns, Purpose
from autograder.grading.reference import Reference
from autograder.grading.runner import NO_STAND_INS, Execution, Runner
from autograder.intake.names import printable
from autograder.marks import basis
from autograder.notebook.alignment import Alignment
from autograder.notebook.source import Notebook, Question
from autograder.sandbox import wire
from autograder.sandbox.client import Sandbox
from boostlab.calls import Outcome
from boostlab.cases import Cases
from boostlab.program import Program
from boostlab.verdict import Verdict

PATIENCE = 20  # times `cell_seconds`: for a cell of the solutions, and where there is no timeout
HEADROOM = 3  # times what the solutions may take, for a student
TRAFFIC = 50_000_000  # bytes between the solutions and an isolated test
LARGEST_REPLY = 4_000_000  # bytes in one of those. A student's may be several times as large

Baselines = dict[str, Baseline]  # by notebook


class Control:
    """It runs when it is first needed, which work that passes every check never makes it."""

    def __init__(
        self,
        assignment: Assignment,
        cases: Mapping[str, Cases],
        sandbox: Sandbox,
        reference: Reference,
    ) -> None:
        self.assignment, self.cases = assignment, cases
        self.sandbox, self.reference = sandbox, reference
        self._baselines: Baselines = {}
        self._passes: dict[tuple[str, frozenset[str]], bool] = {}  # by exercise and stand-ins

    def baseline(self, notebook: Notebook) -> Baseline:
        self._baselines = self._baselines or self._kept_or_run(retries_failures=False)
        return self._baselines[notebook.name]

    def failures(self) -> dict[str, str]:
        """The solutions' errors, by question. These are tried again, as a person may be mending."""
        self._baselines = self._kept_or_run(retries_failures=True)
        return _failures(self._baselines)

    def shared_with(self, verdicts: Iterable[Verdict]) -> dict[str, str]:
        """The solutions' error, for each of these that fails as they do.

        Where they fail for want of a library, the student is held for that library.
        """
        failures = _failures(self._baselines)
        missing = {name for baseline in self._baselines.values() for name in baseline.lacks}
        failed = [verdict.name for verdict in verdicts if verdict.status != "passed"]
        return {name: failures[name] for name in failed if name in failures.keys() - missing}

    def passes_with(self, notebook: Notebook, name: str, stand_ins: frozenset[str]) -> bool:
        """Not all that a function takes or returns can pass between children, such as axes."""
        if (name, stand_ins) not in self._passes:
            alignment = self._aligned(notebook, self.assignment.solutions)
            with self._execution({}) as execution:
                exercises = Exercises(self.assignment, alignment, execution, self._inputs)
                self._passes[name, stand_ins] = exercises.passes_with(self.cases[name], stand_ins)
        return self._passes[name, stand_ins]

    @cached_property
    def _inputs(self) -> dict[str, str]:
        return {name: wire.encode_text(found.inputs) for name, found in self.cases.items()}

    def _kept_or_run(self, retries_failures: bool) -> Baselines:
        if not self.sandbox.launcher.confines:  # it may read anything, so no key is complete
            return self._run()

        def is_valid(kept: Baselines) -> bool:
            return not (retries_failures and _failures(kept))

        return cache.cached(self._key(), Baselines, self._run, is_valid)

    def _key(self) -> str:
        """All that a mark rests on, and the machine, as another may confine differently."""
        assignment = self.assignment
        notebooks = assignment.notebooks.values()
        return files.digest(
            basis.of(assignment, None, assignment.hidden_cases),
            basis.of_grader(trust=False),
            [(notebook.name, files.content_digest(notebook.path)) for notebook in notebooks],
            self._inputs,  # which another seed changes
            [platform.node(), platform.release(), self.sandbox.launcher.description],
        )

    def _run(self) -> Baselines:
        found, left = {}, leftovers.Leftovers()
        for name, notebook in self.assignment.notebooks.items():
            program = Program([cell for cell, _ in notebook.cells], self.assignment.functions)
            alignment = self._aligned(notebook, program)
            found[name] = Baseline(max(self._patience, self._cell_seconds), TRAFFIC)
            with self._execution(left.files) as execution:
                self._run_checks(alignment, execution, found[name])
                runs = NotebookRuns(alignment, execution, found[name])
                self._run_tests(runs)
                if leftovers.are_wanted(self.assignment, notebook):
                    left.add(runs)
        return found

    def _execution(self, left: dict[str, bytes]) -> closing[Execution]:
        return closing(Execution(self.sandbox, self.reference, left))

    def _aligned(self, notebook: Notebook, program: Program) -> Alignment:
        return Alignment(self.assignment.originals[notebook.name], program, {})

    @property
    def _patience(self) -> float:
        return PATIENCE * self.assignment.limits.cell_seconds

    @property
    def _cell_seconds(self) -> float:
        timeout = self.assignment.autograding.timeout or 0
        if timeout == math.inf:
            return self._patience
        return max(timeout, self.assignment.limits.cell_seconds)

    def _run_checks(self, alignment: Alignment, execution: Execution, baseline: Baseline) -> None:
        exercises = Exercises(self.assignment, alignment, execution, self._inputs)
        for question in (each for each in alignment.notebook.questions if each.name in self.cases):
            observed = exercises.mark(question, self.cases[question.name], set())
            met = [*obstacles.refused_calls(question.name, observed.outcomes)]
            met += [each for runner in observed.runners for each in obstacles.refused_steps(runner)]
            baseline.obstacles.update(each.key for each in met)
            if observed.verdict.status != "passed":
                problem = f"the check says: {observed.verdict.problem or 'not started'}"
                _note_failure(baseline, question, problem, observed.outcomes)

    def _run_tests(self, runs: NotebookRuns) -> None:
        alignment, baseline = runs.alignment, runs.baseline
        tests = [question for question in alignment.notebook.questions if question.test]
        runs_to_its_end = leftovers.are_wanted(self.assignment, alignment.notebook)
        if not (tests or runs_to_its_end):
            return
        runner, confirmer = runs.runner(NO_STAND_INS, Purpose.MARKS), Confirmer(runs)
        for question in tests:
            at = alignment.restored.position(question.index)
            outcome = runner.outcome(at)
            match outcome.value:
                case {"is_numpy": True, "number": number} if number != question.points:
                    baseline.all_or_nothing.add(question.name)
            if (score := baseline.score(question, outcome)) < question.points:
                _note_failure(baseline, question, _problem(runner, at, score), [outcome])
            if not outcome.error and confirmer.test_of(question).names:
                alone = confirmer.with_cells(question, NO_STAND_INS, at)
                is_same = baseline.score(question, alone) == score
                if is_same and not alone.error and confirmer.largest_reply <= LARGEST_REPLY:
                    baseline.protected.add(question.name)
        if runs_to_its_end:  # so that the limit allows for the cells below the last test
            runner.run_until(len(runner.steps))
        met = [*obstacles.refused_steps(runner), *obstacles.limits(runner, has_timeout=True)]
        baseline.obstacles.update(each.key for each in met)
        # It grows by doubling, so that a slightly slower run seldom gives another limit.
        doublings = math.ceil(math.log2(max(1, HEADROOM * runner.longest / self._cell_seconds)))
        baseline.seconds, baseline.traffic = self._cell_seconds * 2**doublings, HEADROOM * TRAFFIC


def _note_failure(
    baseline: Baseline, question: Question, problem: str, outcomes: Iterable[Outcome]
) -> None:
    if question.points:
        baseline.failures[question.name] = printable(f"with the solutions, {problem}")
        if module := next(filter(None, map(lacks.missing_module, outcomes)), ""):
            baseline.lacks[question.name] = module


def _problem(runner: Runner, at: int, score: float) -> str:
    """A test often fails only because a cell above it did, so that cell is named."""
    above = {index: _fault(each) for index, each in runner.outcomes.items() if index <= at}
    places = {index: obstacles.place(runner.steps[index]) for index in above}
    fault = above.pop(at) or f"gives only {score:g} of its points"
    own = runner.outcomes[at]
    if same := [index for index in above if above[index] and runner.outcomes[index] == own]:
        return f"{places[same[0]]} {fault}"
    if first := [index for index in above if above[index]][:1]:
        return f"the test {fault}. Before it, {places[first[0]]} {above[first[0]]}"
    return f"the test {fault}"


def _fault(outcome: Outcome) -> str:
    refusal = obstacles.REFUSED if outcome.is_refused else ""
    return ", and ".join(filter(None, [outcome.error, refusal]))


def _failures(baselines: Baselines) -> dict[str, str]:
    return {name: error for each in baselines.values() for name, error in each.failures.items()}
