"""Load an exercise's checks and known mistakes, with the assignment's solutions as reference."""

import importlib
import inspect
import re
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

from hypothesis.errors import UnsatisfiedAssumption

from autograder.assignment import Assignment
from autograder.cases import derived, portable, rounding
from autograder.cases.inline import Inline
from autograder.declare import Check, Mistake
from autograder.errors import UserError
from autograder.notebook.checks import names_in
from boostlab import calls, examples, loading
from boostlab.authoring import flaws
from boostlab.cases import Case, call_input
from boostlab.clock import Clock
from boostlab.diagnosis import UNSTEADY, same
from boostlab.program import compiled
from boostlab.rules import AsReference, Fault, Rule
from boostlab.rules.base import numbers
from boostlab.values import Driver, Refused, pack, unpack
from boostlab.values.forms import MAX_ITEMS, count_items, unpack_result
from boostlab.values.markers import Drawn

GIVEN = "import numpy as np, matplotlib.pyplot as plt"
MOST_ITEMS = MAX_ITEMS // 20  # in one whole result, as those of all the cases share a limit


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
        self.reference = self._solutions(lambda source: compiled("<string>", 1, source))
        self.disturbed = self._solutions(rounding.compiled)
        self.outcomes: dict[str, calls.Outcome] = {}  # the reference's, by input
        self.runs: dict[tuple, _Run] = {}  # of other answers
        # The files beside the notebooks are in this package too, as in `from .lab.rules import`.
        package = loading.package(assignment.checks, assignment.source)
        vars(package)["ref"] = SimpleNamespace(**self.reference)
        self.package = package.__name__
        self.is_inline = name in assignment.inline
        self.passed_over = ""  # why the last input was, where the default rule did it
        try:
            module = self._module(name)
            self.checks: list[Check] = self._inline(module) if self.is_inline else [*module.CHECKS]
            self.drivers = [self._driver(check) for check in self.checks]
            self.mistakes: list[Mistake] = list(getattr(module, "MISTAKES", []))
            called = [] if name in assignment.solution_modules.answers else assignment.steps(name)
            functions = [step for step in called if inspect.isfunction(self.reference[step])]
            self.steps: list[str] = list(getattr(module, "STEPS", functions))
            ids = [mistake.id for mistake in self.mistakes]
        except UserError:
            raise
        except Exception as error:
            raise UserError.in_code(self.path, error) from None
        self.default_rule: Any = getattr(module, "RULE", None)
        if not module:
            self.path = assignment.notebooks[assignment.inline[name].notebook].path
        if not self.checks:
            raise UserError(f"CHECKS in {self.path} is empty. It needs the ordinary case.")
        if twice := [id for id in ids if ids.count(id) > 1]:
            raise UserError(f"Two mistakes in {self.path} have the id {twice[0]}. Rename one.")
        if lost := [m.id for m in self.mistakes if m.fails and m.fails not in self.checks]:
            raise UserError(f"In {self.path}, `fails` of {lost[0]} must be one of its CHECKS.")

    def _module(self, name: str) -> Any:
        """An exercise's file, if it has one."""
        has_file = (self.assignment.checks / f"{name}.py").is_file()
        return importlib.import_module(f"{self.package}.{name}") if has_file else None

    def _inline(self, module: Any) -> list[Check]:
        if hasattr(module, "CHECKS"):
            raise UserError(
                f"{self.name} has both CHECKS in {self.path} and `inputs` in its cell. Keep one: "
                f"for the file's, write just check({self.name})."
            )
        return [Inline(self.assignment, self.assignment.inline[self.name]).check(self.reference)]

    def _driver(self, check: Check) -> Driver | None:
        """One from a file comes with those of the notebooks' imports that it uses."""
        if not callable(check.driver):
            return check.driver
        source = portable.definition(check.driver)
        if not source.startswith("def "):
            raise TypeError(f'the driver of "{check.statement}" must be a plain `def` or a lambda')
        used, notebooks = names_in(source) - {"np"}, self.assignment.notebooks.values()
        found = [s for each in notebooks for s in each.program.statements if s.kind == "import"]
        imports = dict.fromkeys(each.source for each in found if each.sets & used)
        return Driver("\n".join([*imports, source]))

    def _solutions(self, prepare: Callable) -> dict[str, Any]:
        namespace: dict[str, Any] = {"__name__": "__main__", rounding.NAME: self.rounding}
        namespace |= calls.NOTEBOOK_NAMES
        exec(GIVEN, namespace)
        solutions = self.assignment.solutions
        for index, statement in enumerate(solutions.statements):
            try:
                with redirect_stdout(calls.Silence()):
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
        head, found = portable.head_of(self.assignment.solution(self.name)), []
        for mistake in self.mistakes:
            try:
                sources = portable.of_mistake(mistake, self.name, head)
            except (TypeError, OSError) as error:
                problem = f"In {self.path}, the mistake {mistake.id} cannot be used: {error}"
                raise UserError(problem) from None
            found += [self._form(mistake, source) for source in sources]
        return found

    @cached_property
    def derived_forms(self) -> list[Form]:
        """The solution, with each known mistake of each of its STEPS in place of that step."""
        found = [each for step in self.steps for each in self._derivations(step)]
        return [self._form(each.mistake, *each.parts, step=each.step) for each in found]

    def _derivations(self, step: str) -> list[derived.Derivation]:
        if not inspect.isfunction(self.reference.get(step)):
            raise UserError(f"STEPS in {self.path} has {step!r}, which is no solution's function.")
        try:
            mistakes = getattr(self._module(step), "MISTAKES", [])
        except Exception as error:
            raise UserError.in_code(self.assignment.checks / f"{step}.py", error) from None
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
            of = self.name if self.is_inline else f'"{self.checks[check].statement}"'
            problem = f"In {self.path}, an input of {of} {flaws.unstorable(refusal)}"
            raise UserError(problem) from None

    @cached_property
    def written_inputs(self) -> list[tuple[int, list]]:
        """Packed once, as that uses up an iterator."""
        checks = enumerate(self.checks)
        return [(at, self.packed(at, args)) for at, check in checks for args in check.also]

    def case(self, check: int, args: list) -> Case:
        """The case for these packed arguments. The reference itself must pass it."""
        try:
            rule = self._rule(check, args)
            expected = self._expected(check, args, rule.sees_whole)
            case = Case.of(check, args, expected, rule, self.drivers[check])
        except (UnsatisfiedAssumption, UserError):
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
        case.kind = self._released(case.kind)
        if failure := case.rule.fault(unpack_result(expected)):
            raise self._fails(check, args, failure.problem)
        return case

    def _rule(self, check: int, args: list) -> Rule:
        if make := self.checks[check].rule:
            self._expected(check, args, is_whole=False)  # its failure is the one to report
            return make(*unpack(args))
        if self.default_rule:
            is_whole = getattr(self.default_rule, "sees_whole", False)
            return self.default_rule(unpack_result(self._expected(check, args, is_whole)))
        result = unpack_result(packed := self._expected(check, args, is_whole=True))
        if not self.is_inline and _is_numbers(result):
            expected = unpack_result(self._expected(check, args, is_whole=False))
            return self.assignment.rule_kinds["Numbers"](expected)
        if flaw := flaws.unreadable(result):
            raise self._flawed(flaw, args)
        if count_items(packed) > MOST_ITEMS:
            self._pass_over(f"Its results hold over {MOST_ITEMS:,} items. Draw smaller inputs.")
        if flaws.is_undefined(result) and not self._means_undefined:
            self._pass_over("Its solution gives NaN or infinity. Draw inputs that suit it.")
        return AsReference(result)

    @cached_property
    def _means_undefined(self) -> bool:
        return bool(re.search(r"(?i)\b(?:nan|inf)\b", self.assignment.solution(self.name)))

    def _pass_over(self, reason: str) -> None:
        self.passed_over = reason
        raise UnsatisfiedAssumption

    def _expected(self, check: int, args: list, is_whole: bool) -> Any:
        """The reference's result, packed."""
        given = call_input(args, self.drivers[check], is_whole)
        if not (outcome := self.outcomes.get(key := repr(given))):
            outcome = self.outcomes[key] = self._outcome(self.reference[self.name], given)
        if outcome.error:
            raise self._fails(check, args, outcome.error)
        return outcome.value

    def _fails(self, check: int, args: list, problem: str) -> UserError:
        if self.is_inline:
            return self._flawed(f"{problem}. Put it right, or draw only inputs that suit it.", args)
        is_in_module = self.name in self.assignment.solution_modules.answers
        home = self.assignment.solution_folder if is_in_module else "its cell"
        return UserError(
            f'The solution of {self.name} fails "{self.checks[check].statement}": {problem}\n'
            f"Put it right in {home}, or change {self.path} to match."
        )

    def _flawed(self, flaw: str, args: list | None = None) -> UserError:
        shown = "" if args is None else f"\nThe arguments are {examples.written(args)}."
        return UserError(f"In {self.path}, the solution of {self.name} {flaw}{shown}")

    def require_variety(self, cases: list[Case]) -> None:
        """With one check and no rule, nothing else keeps a constant from full marks."""
        results = [unpack_result(case.expected) for case in cases]
        if self.is_inline and not self.default_rule and (flaw := flaws.constant(results)):
            raise self._flawed(flaw)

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
        if case.kind is AsReference and self.fault(self.disturbed[self.name], case):
            raise self._flawed(flaws.RANDOM, case.args)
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


def _is_numbers(result: Any) -> bool:
    try:
        numbers(result.value if isinstance(result, Drawn) else result)
    except Fault:
        return False
    return True
