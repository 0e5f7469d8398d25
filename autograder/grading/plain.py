"""Mark the test cells that an instructor wrote, as nbgrader does: the whole notebook in order."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from msgspec.structs import replace

from autograder.assignment import Assignment
from autograder.grading import apart, lacks
from autograder.grading.restoring import Restored, originals, restore, without_demonstrations
from autograder.grading.runner import (
    AsWritten,
    Definitions,
    Execution,
    StandIns,
    cell_step,
    statement_steps,
)
from autograder.grading.written import code_of
from autograder.notebook.source import Notebook, Question
from autograder.sandbox.process import Answerer, Process
from autograder.sandbox.requests import Step
from boostlab.calls import Outcome
from boostlab.cells import Cell
from boostlab.marking import NOT_STARTED, not_started
from boostlab.program import Program
from boostlab.statements import statements
from boostlab.verdict import Verdict

PATIENCE = 20  # times the limit, for a cell of the solutions
HEADROOM = 3  # times what the solutions take, for a student
TRAFFIC = 50_000_000  # bytes between the solutions and a test that is run apart from them
DISPUTED = "the test passes beside the student's code, but not in a process of its own"


class Purpose(Enum):
    """Why a notebook is run. Each has a child of its own, and only the first has hidden tests."""

    MARKS = auto()
    CONFIRMING = auto()  # its answers get the inputs of hidden tests
    FEEDBACK = auto()


@dataclass
class Baseline:
    """What the solutions show about one notebook's tests, which are named by their questions."""

    seconds: float  # for each cell
    traffic: float = TRAFFIC
    protected: set[str] = field(default_factory=set)  # they also work apart from the answers
    # These end on a numpy number that is not their points. To nbgrader that is no partial credit.
    all_or_nothing: set[str] = field(default_factory=set)
    lacks: dict[str, str] = field(default_factory=dict)  # a library that even the solutions miss
    refused: set[str] = field(default_factory=set)  # confinement makes even the solutions fail


def try_solutions(assignment: Assignment, notebook: Notebook, solutions: Execution) -> Baseline:
    limit = assignment.limits.cell_seconds
    program = Program([cell for cell, _ in notebook.cells], ())
    baseline = Baseline(PATIENCE * limit)
    tests = PlainTests(assignment, notebook, program, solutions, baseline)
    run = tests.run(StandIns(), Purpose.MARKS)
    for question in (question for question in notebook.questions if question.test):
        outcome = run.outcome(tests.position(question))
        baseline.lacks[question.name] = lacks.missing_module(outcome)
        if outcome.error and lacks.refusal(run.outcomes.values()):
            baseline.refused.add(question.name)
        match outcome.value:
            case {"is_numpy": True, "number": number} if number != question.points:
                baseline.all_or_nothing.add(question.name)
        if not outcome.error and apart.test_of(assignment, question).names:
            alone = tests.apart_as_written(question, StandIns(), tests.position(question))
            if not alone.error and tests.score(question, alone) == tests.score(question, outcome):
                baseline.protected.add(question.name)
    # It grows by doubling, so that a slightly slower run seldom gives another limit.
    baseline.seconds = limit * 2 ** math.ceil(math.log2(max(1, HEADROOM * run.longest / limit)))
    baseline.traffic = HEADROOM * TRAFFIC
    return baseline


class PlainTests:
    """Those of one notebook of one submission."""

    def __init__(
        self,
        assignment: Assignment,
        notebook: Notebook,
        program: Program,
        execution: Execution,
        baseline: Baseline,
    ) -> None:
        self.assignment, self.notebook = assignment, notebook
        self.execution, self.baseline = execution, baseline
        self.ours = originals(assignment, notebook)
        self.cells, repairs = restore(self.ours, program)
        if notebook.uses_kit:
            self.cells = without_demonstrations(self.ours, self.cells)
        program.repairs += [repair for repair in repairs if repair not in program.repairs]
        self.runs: dict[tuple[StandIns, Purpose], AsWritten] = {}
        self.definitions = Definitions(execution, baseline.seconds, [])
        self.tester: Process | None = None

    def mark(self, question: Question, failed: set[str]) -> Verdict:
        at = self.position(question)
        scores, variables = {}, {}
        for stand_ins in self._stand_ins(question, failed):
            variables[stand_ins] = self._variables_before(question, stand_ins)
            scores[stand_ins] = self.score(question, self.run(stand_ins, Purpose.MARKS).outcome(at))
            if scores[stand_ins] == question.points:
                break
        stand_ins = max(scores, key=scores.__getitem__)
        outcome = self.run(stand_ins, Purpose.MARKS).outcome(at)
        if outcome.error:
            return self._failure(question, outcome, stand_ins)
        verdict = Verdict(question.name, scores[stand_ins], question.points, "passed")
        if verdict.score < question.points:
            verdict.status, verdict.problem = "failed", "The test gave part of its points."
        if verdict.score and question.name in self.baseline.protected:
            confirmed = self._confirmed(question, stand_ins, variables[stand_ins], verdict.score)
            if confirmed < verdict.score:
                verdict.score, verdict.status, verdict.disputed = confirmed, "failed", DISPUTED
                verdict.problem = f"A person will look at this: {DISPUTED}."
        return verdict

    def position(self, question: Question) -> int:
        return next(n for n, cell in enumerate(self.cells) if cell.index == question.index)

    def score(self, question: Question, outcome: Outcome) -> float:
        if outcome.error:
            return 0.0
        gives_credit = not question.checked and question.name not in self.baseline.all_or_nothing
        match outcome.value:
            case {"number": float(number)} if gives_credit:
                return min(number, question.points) if number > 0 else 0.0
        return question.points

    def run(self, stand_ins: StandIns, purpose: Purpose) -> AsWritten:
        if (stand_ins, purpose) not in self.runs:
            is_whole = purpose is Purpose.MARKS
            steps = [self._step(each, each.cell if is_whole else each.shown) for each in self.cells]
            run = AsWritten(self.execution, self.baseline.seconds, [], steps, stand_ins)
            self.runs[stand_ins, purpose] = run
        run = self.runs[stand_ins, purpose]
        if purpose is not Purpose.MARKS:
            marked = self.runs[stand_ins, Purpose.MARKS].outcomes
            run.suspects = {index for index, outcome in marked.items() if outcome.fatal}
        return run

    def _step(self, each: Restored, cell: Cell) -> Step:
        step = replace(cell_step(cell), is_ours=each.is_ours)
        if each.index is not None and self.ours[each.index].is_answer:
            return replace(step, sets=tuple(sorted({*step.sets, *self.ours[each.index].sets})))
        return step

    def _stand_ins(self, question: Question, failed: set[str]) -> list[StandIns]:
        """With the reference for failed exercises that the test is not about, or else without."""
        names = set(apart.test_of(self.assignment, question).names)
        if question.checked:
            about = {question.name}
        else:  # a test of exercises alone is about them
            about = names.difference(self.assignment.exercises) or names
        replaced = frozenset(failed.intersection(self.assignment.exercises) - about)
        return [StandIns(replaced), StandIns()] if replaced else [StandIns()]

    @cached_property
    def shown(self) -> Program:
        """The restored notebook, without hidden tests."""
        return Program([each.shown for each in self.cells], ())

    def _has_hidden_tests(self, end: int) -> bool:
        return any(code_of(c.cell.source) != code_of(c.shown.source) for c in self.cells[:end])

    def _variables_before(self, question: Question, stand_ins: StandIns) -> Answerer | None:
        """Until the marked run has held a hidden test, its values need not be worked out again."""
        at = self.position(question)
        if question.name not in self.baseline.protected or self._has_hidden_tests(at):
            return None
        run = self.run(stand_ins, Purpose.MARKS)
        run.run_until(at)
        return apart.variables_of(run, apart.test_of(self.assignment, question))

    def _confirmed(
        self, question: Question, stand_ins: StandIns, variables: Answerer | None, score: float
    ) -> float:
        """The most that the test gives apart, up to `score`."""
        best = 0.0
        for outcome in self._runs_apart(question, stand_ins, variables):
            if (best := max(best, self.score(question, outcome))) >= score:
                break
        return best

    def _runs_apart(
        self, question: Question, stand_ins: StandIns, variables: Answerer | None
    ) -> Iterator[Outcome]:
        """The cheapest way to reach the answers comes first."""
        test, at = apart.test_of(self.assignment, question), self.position(question)
        if variables:
            yield self._apart(test, variables)
        now = sum(len(statements(each.shown.source)) for each in self.cells[:at])
        needed = [i for i in self.shown.resolve(test.names, now, stand_ins.names) if i < now]
        self.definitions.add(self.notebook.name, statement_steps(self.shown, needed), stand_ins)
        yield self._apart(test, apart.calls_to(self.definitions))
        # An honest answer may rest on any earlier cell, or on a name that the visible test sets.
        yield self.apart_as_written(question, stand_ins, at)
        yield self.apart_as_written(question, stand_ins, at + 1)

    def apart_as_written(self, question: Question, stand_ins: StandIns, end: int) -> Outcome:
        run = self.run(stand_ins, Purpose.CONFIRMING)
        run.run_until(end)
        if self.tester:
            self.tester.close()  # earlier tests may have left their mark on it
        return self._apart(apart.test_of(self.assignment, question), apart.calls_to(run))

    def _apart(self, test: apart.Test, answer: Answerer) -> Outcome:
        if not self.tester or self.tester.is_closed:
            self.tester = self.execution.sandbox.child()
            self.execution.children.append(self.tester)
        seconds = self.definitions.limit(is_suspect=False)
        return apart.run(test, self.tester, answer, seconds, self.baseline.traffic)

    def _failure(self, question: Question, outcome: Outcome, stand_ins: StandIns) -> Verdict:
        """All that is said about a failure comes from a child that never held a hidden test."""
        name, points, at = question.name, question.points, self.position(question)
        needs = self.baseline.lacks.get(name) or lacks.lacking(
            [outcome], self.shown, self.execution.files
        )
        if outcome.kind == NOT_STARTED and not needs:
            return not_started(name, points)
        doubt = lacks.REFUSED if name in self.baseline.refused else lacks.refusal([outcome])
        if self._has_hidden_tests(at + 1):
            outcome = self.run(stand_ins, Purpose.FEEDBACK).outcome(at)
        problem = f"The test {outcome.error}" if outcome.error else "A hidden test failed."
        if where := self.shown.locate(outcome.file, outcome.line):
            is_in_test = outcome.file == self.cells[at].cell.place
            problem += f"\nAt {where[where.index('`') :]}" if is_in_test else f"\n{where}"
        verdict = Verdict(name, 0.0, points, "failed", problem=problem, lacks=needs, doubt=doubt)
        verdict.flag = outcome.error if outcome.fatal else lacks.older_numpy([outcome])
        return verdict
