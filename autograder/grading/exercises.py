"""Mark the answers that have a `check` cell, on the stored cases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from autograder.assignment import Assignment
from autograder.grading import lacks, listing, ways
from autograder.grading.runner import (
    AsWritten,
    Definitions,
    Execution,
    Runner,
    StandIns,
    statement_steps,
)
from autograder.grading.written import Written
from autograder.notebook.source import Notebook, Question
from autograder.sandbox import requests, wire
from autograder.sandbox.workspace import PACKAGES
from boostlab.calls import OUT_OF_MEMORY, Outcome
from boostlab.cases import Case, Cases
from boostlab.clock import OUT_OF_TIME
from boostlab.marking import RAISE_LEFT, Marking, blame_variables, not_started
from boostlab.program import Program
from boostlab.verdict import Verdict


@dataclass(frozen=True)
class Plan:
    """What one way comes to for one answer. Ways that come to the same are tried once."""

    name: str
    as_written: bool
    stand_ins: StandIns
    program: Program = field(compare=False)  # in which its names are looked up

    @cached_property
    def statements(self) -> list[int]:
        return self.program.needed(self.name, () if self.stand_ins.mimic else self.stand_ins.names)


@dataclass
class Run:
    plan: Plan
    marking: Marking
    verdict: Verdict


class Exercises:
    """Those of one notebook of one submission."""

    def __init__(
        self,
        assignment: Assignment,
        notebook: Notebook,
        program: Program,
        execution: Execution,
        inputs: dict[str, str],
    ) -> None:
        self.inputs = inputs  # of each exercise's cases, as JSON
        self.assignment, self.notebook = assignment, notebook
        self.program, self.execution = program, execution
        self.seconds = execution.sandbox.limits.seconds
        self.definitions = Definitions(execution, self.seconds, [requests.Hurry()])
        self.slow: set[tuple[bool, str]] = set()  # code that hit a limit, as written or not
        self.failures: list[Run] = []

    @cached_property
    def written(self) -> Written:
        return Written(self.assignment, self.notebook, self.program)

    @cached_property
    def as_written(self) -> AsWritten:
        return AsWritten(self.execution, self.seconds, [requests.Hurry()], self.written.steps)

    @cached_property
    def is_simple(self) -> bool:
        """Whether running the notebook as written does no more than loading its definitions."""
        own = [name for name in self.execution.files if name.partition("/")[0] not in PACKAGES]
        has_modules = any(name.endswith(".py") for name in own)
        return self.written.only_defines and not has_modules

    def mark(self, question: Question, cases: Cases, failed: set[str]) -> Verdict:
        at = self.program.answers.get(question.name)
        if at is None or self.program.statements[at].is_stub:
            return self._unwritten(question, cases)
        best = self._best(question, cases, failed)
        if best.verdict.status == "not started":  # yet the answer is more than its stub
            best.verdict.status, best.verdict.hint = "failed", RAISE_LEFT
            best.marking.explain(best.verdict, *best.marking.smallest, self.program.locate)
        self._annotate(best, failed)
        if best.verdict.status == "failed":
            self.failures.append(best)
        return best.verdict

    def passes_with(self, cases: Cases, stand_ins: frozenset[str]) -> bool:
        plan = Plan(cases.name, False, StandIns(stand_ins), self.program)
        return self._marking(plan, cases).passed

    def _unwritten(self, question: Question, cases: Cases) -> Verdict:
        """An answer may also come from `%run`, or from a module's `import *`."""
        name, points, outcomes = question.name, question.points, []
        if not self.is_simple:
            run = self._run_all(Plan(name, True, StandIns(), self.program), question, cases)
            outcomes = run.marking.outcomes
            if not all(outcome.error for outcome in outcomes):
                return run.verdict
        if name in self.program.answers:
            return not_started(name, points)
        verdict = not_started(name, points, f"No definition of `{name}` was found.")
        verdict.lacks = lacks.lacking(outcomes, self.program, self.execution.files)
        return verdict

    def _best(self, question: Question, cases: Cases, failed: set[str]) -> Run:
        is_fresh = not self.definitions.is_running
        first = self._run_all(self._plan(ways.WAYS[0], question.name, failed), question, cases)
        if first.marking.passed:
            return first
        plans = list(dict.fromkeys(self._plans(first, failed)))
        best = self._better(first, [plan for plan in plans if plan != first.plan], question)
        if is_fresh or best.marking.passed or best.marking.is_explained:
            return best
        self.definitions.close()  # other answers may have left their mark on the child
        return self._better(best, [plan for plan in plans if not plan.as_written], question)

    def _better(self, best: Run, plans: list[Plan], question: Question) -> Run:
        for plan in plans:
            if not best.marking.passed and self._differs(plan, best.marking):
                best = max(best, self._run_all(plan, question, best.marking.cases), key=self._merit)
        return best

    def _plans(self, first: Run, failed: set[str]) -> Iterator[Plan]:
        # A name that is missing may be one that the answer looks up without naming it.
        lost_name = any(each.kind in ("NameError", "KeyError") for each in first.marking.outcomes)
        for way in ways.WAYS:
            plan = self._plan(way, first.plan.name, failed)
            if plan.as_written and self.is_simple and not lost_name:
                plan = Plan(plan.name, False, plan.stand_ins, self.program)
            yield plan

    def _plan(self, way: ways.Way, name: str, failed: set[str]) -> Plan:
        program = self.written.before_check(name) if way.as_written else self.program
        names = ways.stand_ins(way.replaced, program, name, self.assignment.before(name), failed)
        return Plan(name, way.as_written, StandIns(names, way.mimic and bool(names)), program)

    def _differs(self, plan: Plan, marking: Marking) -> bool:
        """A way that fails the decisive cases just as the best one does is not run in full."""
        probe = marking.decisive_cases()
        faults = dict(zip(marking.cases.cases, marking.faults))
        for case, outcome in zip(probe, self.run(plan, probe)):
            fault, known = case.fault(outcome), faults.get(case)
            if not fault or (known and fault.problem != known.problem):
                return True
        return False

    def _merit(self, run: Run) -> tuple:
        """The best mark, and then the run that best shows the student's own mistake."""
        others = {at for name, at in run.plan.program.answers.items() if name != run.plan.name}
        errors = [outcome for outcome in run.marking.outcomes if outcome.error]
        places = {(outcome.file, outcome.line) for outcome in errors}
        is_elsewhere = any(run.plan.program.find(*place) in others for place in places)
        is_named = bool(run.marking.diagnosis and run.marking.diagnosis.keeps)
        gave_values = len(errors) < len(run.marking.outcomes)
        return run.marking.passed, run.marking.share, is_named, gave_values, not is_elsewhere

    def _run_all(self, plan: Plan, question: Question, cases: Cases) -> Run:
        marking = self._marking(plan, cases)
        return Run(plan, marking, marking.verdict(question.points, self.program.locate))

    def _marking(self, plan: Plan, cases: Cases) -> Marking:
        return Marking(cases, self._call(plan, self.inputs[plan.name], len(cases.inputs)))

    def run(self, plan: Plan, cases: list[Case]) -> list[Outcome]:
        return self._call(plan, wire.encode_text([case.input for case in cases]), len(cases))

    def _call(self, plan: Plan, inputs: str, count: int) -> list[Outcome]:
        runner = self._loaded(plan)
        code = {(plan.as_written, plan.program.statements[i].source) for i in plan.statements}
        outcomes = runner.call(plan.name, inputs, count, runner.limit(bool(code & self.slow)))
        if outcomes[-1].fatal and outcomes[-1].error in (OUT_OF_TIME, OUT_OF_MEMORY):
            self.slow |= {(plan.as_written, source) for source in _culprits(plan, outcomes[-1])}
        return outcomes

    def _loaded(self, plan: Plan) -> Runner:
        if plan.as_written:
            self.as_written.run_until(self.written.end(plan.name))
            self.as_written.use(plan.stand_ins)
            return self.as_written
        steps = statement_steps(plan.program, plan.statements)
        self.definitions.load(self.notebook.name, steps, plan.stand_ins)
        return self.definitions

    def _annotate(self, run: Run, failed: set[str]) -> None:
        verdict, plan, name = run.verdict, run.plan, run.plan.name
        program = plan.program
        own = program.needed(name, given=set(program.exercises) - {name})
        others = {at for other, at in program.answers.items() if other != name}
        sources = [program.statements[index].source for index in own if index not in others]
        verdict.code = listing.shown(sources, _docstring(self.assignment, name))
        bare = re.sub(r"#.*", "", "\n".join(sources))
        if library := next((word for word in self.assignment.libraries if word in bare), None):
            verdict.flag = f"uses {library}"
        replaced = plan.stand_ins.names
        if replaced & failed:  # the others are replaced only as they use these
            replaced &= failed
        if replaced:
            names = ", ".join(f"`{name}`" for name in self.assignment.functions if name in replaced)
            verdict.notes.append(
                f"Marked with the reference as a stand-in for your {names}, "
                "so that nothing is charged twice."
            )
        for index, step in zip(plan.statements, statement_steps(program, plan.statements)):
            if cause := self.definitions.stopped.get(step):
                verdict.notes.append(f"The statement at {program.where(index)} {cause}")
        if verdict.status != "passed":
            self._excuse(run)
        loaded = [program.statements[index] for index in own]
        functions = {name for s in loaded if s.kind in ("def", "import") for name in s.sets}
        variables = program.reads(set(own) - others) - functions
        blame_variables(verdict, variables, self.notebook.demonstrations, run.marking.cases.params)

    def _excuse(self, run: Run) -> None:
        """Say what, other than a mistake in the answer itself, may have made it fail."""
        verdict, outcomes, program = run.verdict, run.marking.outcomes, self.program
        if error := program.syntax_error_beside(program.answers[verdict.name]):
            verdict.notes.append(f"In this cell, {error}.")
        last = program.statements[program.setters[verdict.name][-1]]
        verdict.lacks = lacks.lacking(outcomes, program, self.execution.files)
        if last.kind == "broken" and not verdict.lacks:  # an older definition was marked
            verdict.lacks = lacks.newer_python(last.source)
        verdict.doubt = lacks.refusal(outcomes)
        verdict.flag = verdict.flag or lacks.older_numpy(outcomes)


def _culprits(plan: Plan, outcome: Outcome) -> set[str]:
    """The answer, and a helper that it was in. An earlier answer may only have been called
    by the endless loop, so it keeps its time."""
    program, found = plan.program, set()
    if plan.name in program.answers:
        found.add(program.answers[plan.name])
    at = program.find(outcome.file, outcome.line)
    if at is not None and at not in program.answers.values():
        found.add(at)
    return {program.statements[index].source for index in found}


@lru_cache(maxsize=200)
def _docstring(assignment: Assignment, name: str) -> str | None:
    return listing.docstring(assignment.solution(name))
