"""Mark the answers that have a `check` cell: try each way on the cases, and keep the best."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from autograder.assignment import Assignment
from autograder.grading import lacks, remarks, ways
from autograder.grading.observed import Observed, may_be_misfit
from autograder.grading.runner import (
    NO_STAND_INS,
    Execution,
    Runner,
    Setting,
    StandIns,
    cell_step,
    statement_steps,
)
from autograder.grading.ways import WAYS, Replaced, Steps, Way, When
from autograder.notebook.alignment import Alignment
from autograder.notebook.source import Question
from autograder.sandbox import requests, wire
from boostlab.calls import OUT_OF_MEMORY, Outcome
from boostlab.cases import Case, Cases
from boostlab.clock import OUT_OF_TIME
from boostlab.marking import RAISE_LEFT, Marking, not_started
from boostlab.program import Program
from boostlab.verdict import Verdict


@dataclass(frozen=True)
class Plan:
    """What one way comes to for one answer."""

    name: str
    as_written: bool
    stand_ins: StandIns
    program: Program = field(compare=False)  # in which its names are looked up

    @cached_property
    def statements(self) -> list[int]:
        return self.program.needed(self.name, () if self.stand_ins.mimic else self.stand_ins.names)


@dataclass
class MarkedRun:
    plan: Plan
    marking: Marking
    verdict: Verdict
    has_called_stand_ins: bool


class Exercises:
    """Those of one notebook of one submission. `inputs` are each one's cases, as JSON."""

    def __init__(
        self,
        assignment: Assignment,
        alignment: Alignment,
        execution: Execution,
        inputs: Mapping[str, str],
    ) -> None:
        self.assignment, self.alignment, self.program = assignment, alignment, alignment.program
        self.execution, self.inputs = execution, inputs
        self.definitions = Runner(self._setting(requests.Reset(alignment.notebook.name)))
        self.runners = [self.definitions]  # that have been needed
        self.slow: set[tuple[bool, str]] = set()  # code that hit a limit, as written or not
        self.failures: list[MarkedRun] = []

    @cached_property
    def as_written(self) -> Runner:
        setup = requests.Step("the setup cell", 1, self.alignment.notebook.setup, is_ours=True)
        steps = [setup, *map(cell_step, self.alignment.written.cells)]
        self.runners.append(Runner(self._setting(requests.OpenShell()), steps))
        return self.runners[-1]

    def _setting(self, start: requests.Reset | requests.OpenShell) -> Setting:
        seconds = self.execution.sandbox.limits.seconds
        return Setting(self.execution, start, seconds, skips_waiting=True)

    def mark(self, question: Question, cases: Cases, failed: set[str]) -> Observed:
        name, best = question.name, self._best(question, cases, failed)
        outcomes = best.marking.outcomes if best else []
        observed = partial(Observed, runners=tuple(self.runners))
        if not best or self._is_not_started(best):
            problem = (
                "" if name in self.program.answers else f"No definition of `{name}` was found."
            )
            verdict = not_started(name, question.points, problem)
            return observed(verdict, outcomes, self.program, [name])
        verdict, plan = best.verdict, best.plan
        if verdict.status == "not started":  # yet the answer is more than its stub
            verdict.status, verdict.hint = "failed", RAISE_LEFT
            best.marking.explain(verdict, *best.marking.smallest, self.program.locate)
        if best.has_called_stand_ins:
            remarks.on_stand_ins(verdict, self.assignment, plan.stand_ins.names, failed)
        remarks.on_stopped(verdict, plan.program, plan.statements, self.definitions.stopped)
        remarks.on_code(verdict, self.assignment, self.alignment, plan.program, cases.params)
        if best.marking.passed:
            return observed(verdict, outcomes, self.program, [name])
        self.failures.append(best)
        used = self._stand_ins(Replaced.FAILED, plan.program, name, failed)
        raised = bool(used) and self._stand_ins_raise(best, used)
        return observed(verdict, outcomes, self.program, [name], used, raised)

    def passes_with(self, cases: Cases, stand_ins: frozenset[str]) -> bool:
        plan = Plan(cases.name, False, StandIns(stand_ins), self.program)
        return self._run_all(plan, cases, 0).marking.passed

    def _best(self, question: Question, cases: Cases, failed: set[str]) -> MarkedRun | None:
        """None if no way applies, as for a stub in a notebook that does nothing else."""
        best, tried, is_shared = None, set[Plan](), self.definitions.is_running
        for way in WAYS:
            if not self._applies(way.when, question.name, best, is_shared):
                continue
            if way.steps is Steps.NEW_CHILD:
                self.definitions.close()
                tried.clear()
            plan = self._plan(way, question.name, failed)
            if plan not in tried and (not best or self._differs(plan, best.marking)):
                run = self._run_all(plan, cases, question.points)
                best = max(best, run, key=_merit) if best else run
            tried.add(plan)
            if best and best.marking.passed:
                break
        return best

    def _applies(self, when: When, name: str, best: MarkedRun | None, is_shared: bool) -> bool:
        match when:
            case When.DEFINED:
                stars = [self.program.statements[i] for i in self.program.setters.get("*", [])]
                return self.program.is_written(name) or any(s.kind == "import" for s in stars)
            case When.UNEXPLAINED:
                return is_shared and best is not None and not best.marking.is_explained
            case When.CELLS_DO_MORE:
                # A name that is missing may be one that the answer looks up without naming it.
                kinds = {outcome.kind for outcome in best.marking.outcomes} if best else set()
                if kinds & {"NameError", "KeyError"} or self.alignment.files.modules:
                    return True
                return not self.alignment.written.only_defines

    def _plan(self, way: Way, name: str, failed: set[str]) -> Plan:
        as_written = way.steps is Steps.AS_WRITTEN
        program = self.alignment.written.before_check(name) if as_written else self.program
        names = self._stand_ins(way.replaced, program, name, failed)
        mimic = bool(names) and way.replaced is Replaced.MIMICKED
        return Plan(name, as_written, StandIns(names, mimic), program)

    def _stand_ins(
        self, replaced: Replaced, program: Program, name: str, failed: set[str]
    ) -> frozenset[str]:
        earlier = self.assignment.before(name)
        return ways.stand_ins(replaced, program, self.alignment.files, name, earlier, failed)

    def _differs(self, plan: Plan, marking: Marking) -> bool:
        probe = marking.decisive_cases()
        faults = dict(zip(marking.cases.cases, marking.faults))
        for case, outcome in zip(probe, self.run(plan, probe)):
            fault, known = case.fault(outcome), faults.get(case)
            if not fault or (known and fault.problem != known.problem):
                return True
        return False

    def _is_not_started(self, run: MarkedRun) -> bool:
        """An answer that no cell defines may yet come from `%run`, `exec` or `import *`."""
        name, outcomes = run.plan.name, run.marking.outcomes
        is_missing = all(f"name {name!r} is not defined" in each.error for each in outcomes)
        is_stub = run.verdict.status == "not started"
        return not self.program.is_written(name) and (is_stub or is_missing)

    def _stand_ins_raise(self, best: MarkedRun, names: frozenset[str]) -> bool:
        """Whether a failing case ends in an error with these stand-ins, and in none without."""
        if best.marking.is_explained:
            return False
        plan, cases = best.plan, best.marking.decisive_cases()[:1]
        with_them, without = (
            Plan(plan.name, plan.as_written, stand_ins, plan.program)
            for stand_ins in (StandIns(names), NO_STAND_INS)
        )
        return may_be_misfit(*self.run(with_them, cases)) and not self.run(without, cases)[0].error

    def _run_all(self, plan: Plan, cases: Cases, points: float) -> MarkedRun:
        runner = self.as_written if plan.as_written else self.definitions
        calls_before = runner.stand_in_calls
        marking = Marking(cases, self._call(plan, self.inputs[plan.name], len(cases.inputs)))
        verdict = marking.verdict(points, self.program.locate)
        return MarkedRun(plan, marking, verdict, runner.stand_in_calls > calls_before)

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
            self.as_written.run_until(1 + self.alignment.written.end(plan.name))  # with the setup
            self.as_written.put_in(plan.stand_ins)
            return self.as_written
        self.definitions.start_over(statement_steps(plan.program, plan.statements), plan.stand_ins)
        self.definitions.run_until(len(plan.statements))
        return self.definitions


def _merit(run: MarkedRun) -> tuple:
    """The best mark, and then the run that best shows the student's own mistake."""
    marking, program = run.marking, run.plan.program
    others = {at for name, at in program.answers.items() if name != run.plan.name}
    errors = [outcome for outcome in marking.outcomes if outcome.error]
    places = {(outcome.file, outcome.line) for outcome in errors}
    return (
        marking.passed,
        marking.share,
        bool(marking.diagnosis and marking.diagnosis.keeps),  # a known mistake is named
        len(errors) < len(marking.outcomes),  # it gives results
        not any(program.find(*place) in others for place in places),
        run.verdict.status != "not started",
        not any(map(lacks.missing_module, errors)),  # a cell may write the module
    )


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
