"""Load an exercise's checks and known mistakes, with the assignment's solutions as reference."""

import importlib
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

from hypothesis.errors import UnsatisfiedAssumption

from autograder.assignment import Assignment
from autograder.cases import derived, rounding
from autograder.declare import Check, Mistake
from autograder.errors import UserError
from boostlab import calls, loading
from boostlab.cases import Case
from boostlab.clock import Clock
from boostlab.diagnosis import UNSTEADY, same
from boostlab.rules import Fault
from boostlab.values import Driver, Refused, pack, unpack
from boostlab.values.forms import unpack_result

GIVEN = "import numpy as np, matplotlib.pyplot as plt"


@dataclass(eq=False)
class Form:
    """One way of making a known mistake."""

    mistake: Mistake
    source: str
    function: Callable
    step: str = ""  # the earlier exercise whose mistake it is, if it is derived


@dataclass(frozen=True)
class Trial:
    """What an answer does on a case, however the processor rounds."""

    fails: bool | None  # None where rounding decides
    evidence: Any

    @property
    def is_evidence(self) -> bool:
        return bool(self.fails) and self.evidence is not UNSTEADY


class _Run(NamedTuple):
    outcome: calls.Outcome
    is_inexact: bool  # some step of it may be rounded otherwise


class Exercise:
    def __init__(self, assignment: Assignment, name: str) -> None:
        self.assignment, self.name, self.path = assignment, name, assignment.checks / f"{name}.py"
        self.rounding = rounding.Rounding()
        self.reference = self._solutions(lambda source: source)
        self.disturbed = self._solutions(rounding.compiled)
        self.outcomes: dict[str, calls.Outcome] = {}  # the reference's, by input
        self.runs: dict[tuple, _Run] = {}  # of other answers
        # The files beside the notebooks are in this package too, as in `from .lab.rules import`.
        package = loading.package(assignment.checks, assignment.source)
        vars(package)["ref"] = SimpleNamespace(**self.reference)
        self.package = package.__name__
        try:
            module = importlib.import_module(f"{self.package}.{name}")
            self.checks: list[Check] = list(module.CHECKS)
            self.drivers = [_driver(check) for check in self.checks]
            self.mistakes: list[Mistake] = list(getattr(module, "MISTAKES", []))
            self.steps: list[str] = list(getattr(module, "STEPS", []))
            ids = [mistake.id for mistake in self.mistakes]
        except Exception as error:
            raise UserError.in_code(self.path, error) from None
        self.default_rule = getattr(module, "RULE", assignment.rule_kinds["Numbers"])
        if not self.checks:
            raise UserError(f"CHECKS in {self.path} is empty. It needs the ordinary case.")
        if twice := [id for id in ids if ids.count(id) > 1]:
            raise UserError(f"Two mistakes in {self.path} have the id {twice[0]}. Rename one.")
        if lost := [m.id for m in self.mistakes if m.fails and m.fails not in self.checks]:
            raise UserError(f"In {self.path}, `fails` of {lost[0]} must be one of its CHECKS.")

    def _solutions(self, prepare: Callable) -> dict[str, Any]:
        namespace: dict[str, Any] = {"__name__": "__main__", rounding.NAME: self.rounding}
        exec(GIVEN, namespace)
        solutions = self.assignment.solutions
        for index, statement in enumerate(solutions.statements):
            try:
                exec(prepare(statement.source), namespace)
            except Exception as error:
                raise UserError(f"{solutions.where(index)} fails: {error!r}") from None
        return namespace

    @property
    def params(self) -> list[str]:
        solution = self.reference[self.name]
        return [] if inspect.isclass(solution) else list(inspect.signature(solution).parameters)

    @cached_property
    def forms(self) -> list[Form]:
        """A wrong body replaces a function's own. Wrong methods follow a class's own."""
        head = f"def {self.name}({', '.join(self.params)}):"
        if inspect.isclass(self.reference[self.name]):
            head = self.assignment.solution(self.name)
        return [self._form(m, source) for m in self.mistakes for source in m.sources(head)]

    @cached_property
    def derived_forms(self) -> list[Form]:
        """The solution, with each known mistake of each of its STEPS in place of that step."""
        found = [each for step in self.steps for each in self._derivations(step)]
        return [self._form(each.mistake, *each.parts, step=each.step) for each in found]

    def _derivations(self, step: str) -> list[derived.Derivation]:
        if not inspect.isfunction(self.reference.get(step)):
            raise UserError(f"STEPS in {self.path} has {step!r}, which is no solution's function.")
        if not (path := self.assignment.checks / f"{step}.py").is_file():
            return []  # that exercise was dropped
        try:
            mistakes = getattr(importlib.import_module(f"{self.package}.{step}"), "MISTAKES", [])
        except Exception as error:
            raise UserError.in_code(path, error) from None
        return list(derived.derive(self.assignment, self.name, step, mistakes))

    def _form(self, mistake: Mistake, *parts: str, step: str = "") -> Form:
        namespace = dict(self.disturbed)
        try:
            for part in parts:
                exec(rounding.compiled(part), namespace)
        except Exception as error:
            raise UserError(f"In {self.path}, the mistake {mistake.id} fails: {error!r}") from None
        return Form(mistake, "\n".join(parts), namespace[self.name], step)

    def packed(self, check: int, args: tuple) -> list:
        try:
            return pack(list(args))
        except Refused as refusal:
            raise UserError(
                f'In {self.path}, an input of "{self.checks[check].statement}" holds '
                f"{refusal.what}, which cannot be stored. Pass the data that it is made from, and "
                "make it in a driver."
            ) from None

    @cached_property
    def written_inputs(self) -> list[tuple[int, list]]:
        """Packed once, as that uses up an iterator."""
        checks = enumerate(self.checks)
        return [(at, self.packed(at, args)) for at, check in checks for args in check.also]

    def case(self, check: int, args: list) -> Case:
        """The case for these packed arguments. The reference itself must pass it."""
        driver = self.drivers[check]
        given = [pack(driver), *args] if driver else args
        if not (outcome := self.outcomes.get(key := repr(given))):
            outcome = self.outcomes[key] = self._outcome(self.reference[self.name], given)
        if not (problem := outcome.error):
            case = self._case(check, args, outcome)
            case.kind = self._released(case.kind)
            if not (fault := case.rule.fault(unpack_result(outcome.value))):
                return case
            problem = fault.problem
        raise UserError(
            f'The solution of {self.name} fails "{self.checks[check].statement}": {problem}\n'
            f"Put it right in {self.assignment.solution_folder}, or change {self.path} to match."
        )

    def _case(self, check: int, args: list, outcome: calls.Outcome) -> Case:
        make = self.checks[check].rule
        try:
            rule = make(*unpack(args)) if make else self.default_rule(unpack_result(outcome.value))
            return Case.of(check, args, outcome.value, rule, self.drivers[check])
        except UnsatisfiedAssumption:
            raise
        except Refused as refusal:
            raise UserError(
                f"A rule in {self.path} holds {refusal.what}, which cannot be compared with a "
                "result. Use a driver that returns numbers, text, arrays, lists or dicts."
            ) from None
        except Fault as fault:
            raise UserError(f"{fault.problem} Give its check in {self.path} a rule.") from None
        except Exception as error:
            raise UserError.in_code(self.path, error) from None

    def _released(self, kind: type) -> type:
        """The rule that `check` and the grader will find under this one's name."""
        if kind.__name__ not in self.assignment.rule_kinds:
            raise UserError(
                f"{self.path} uses the rule {kind.__name__}, which students would not receive. "
                f"Define or import it in {self.assignment.source / 'lab' / 'rules'}."
            )
        return self.assignment.rule_kinds[kind.__name__]

    def _outcome(self, function: Callable, given: list) -> calls.Outcome:
        return calls.run(function, [given], self.reference, Clock(10))[0]

    def _run(self, function: Callable, case: Case, direction: int) -> _Run:
        """Checks may share an input, so each is run once."""
        key = function, case.key, direction
        if key not in self.runs:
            self.rounding.start(direction)
            (outcome,) = calls.unpacked([self._outcome(function, case.input)])
            self.runs[key] = _Run(outcome, self.rounding.count > 0)
        return self.runs[key]

    def fault(self, function: Callable, case: Case) -> Fault | None:
        return case.fault(self._run(function, case, 0).outcome)

    def crashes(self, function: Callable, case: Case) -> bool:
        return bool(self._run(function, case, rounding.FAR_UP).outcome.error)

    def trial(self, function: Callable, case: Case, directions: tuple = (0, +1, -1)) -> Trial:
        if not self._run(function, case, directions[0]).is_inexact:
            directions = directions[:1]
        faults = [case.fault(self._run(function, case, way).outcome) for way in directions]
        if any(faults) and not all(faults):
            return Trial(None, UNSTEADY)
        first, *others = [fault and fault.evidence for fault in faults]
        return Trial(all(faults), first if all(same(e, first) for e in others) else UNSTEADY)

    def is_steady(self, case: Case) -> bool:
        """Whether the solution and each known mistake get one verdict on every processor."""
        for function in self._by_unsteadiness:
            if self.trial(function, case).fails is None:
                self._by_unsteadiness.remove(function)
                self._by_unsteadiness.insert(0, function)
                return False
        return True

    @cached_property
    def _by_unsteadiness(self) -> list[Callable]:
        """A search tries many like cases, and what was unsteady on one is likely so on the next."""
        return [self.disturbed[self.name], *(form.function for form in self.forms)]


def _driver(check: Check) -> Driver | None:
    if not check.driver:
        return None
    source = textwrap.dedent(inspect.getsource(check.driver))
    if not source.startswith("def "):
        raise TypeError(f'the driver of "{check.statement}" must be a plain `def`')
    return Driver(source)
