"""Load a course's exercise files, with its solutions as their reference."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace
from typing import Any

from autograder.course import Course
from autograder.declare import Check, Mistake
from autograder.errors import UserError
from boostlab import calls
from boostlab.cases import Case
from boostlab.program import compiled
from boostlab.rules import Numbers
from boostlab.values import pack, unpack

_loaded = count()


@dataclass
class Exercise:
    name: str
    checks: list[Check]
    mistakes: list[Mistake]
    reference: dict[str, Any]  # the solutions' names
    outcomes: dict[str, calls.Outcome] = field(default_factory=dict)  # the reference's, by input

    @property
    def params(self) -> list[str]:
        return list(inspect.signature(self.reference[self.name]).parameters)

    def wrong(self, mistake: Mistake) -> Iterator[Callable]:
        for source in mistake.sources(self.name, self.params):
            namespace = dict(self.reference)
            try:
                exec(source, namespace)
            except SyntaxError as error:
                raise UserError(f"The mistake {mistake.id} of {self.name}: {error}") from None
            yield namespace[self.name]

    def outcome(self, function: Callable, args: list) -> calls.Outcome:
        return calls.run(function, [args], self.reference, calls.Clock(10))[0]

    def case(self, check: int, args: list) -> Case:
        """The case for these packed arguments. The reference itself must pass it."""
        rule = self.checks[check].rule
        if not (outcome := self.outcomes.get(key := repr(args))):
            outcome = self.outcomes[key] = self.outcome(self.reference[self.name], args)
        if not (problem := outcome.error):
            made = rule(*unpack(args)) if rule else Numbers(unpack(outcome.value))
            case = Case.of(check, args, outcome.value, made)
            if not (fault := made.fault(unpack(outcome.value))):
                return case
            problem = fault.problem
        raise UserError(
            f'The solution of {self.name} fails "{self.checks[check].statement}": {problem}\n'
            "Put it right in solutions/, or change the check to match."
        )

    def fault(self, function: Callable, case: Case) -> Any:
        return case.fault(calls.unpacked([self.outcome(function, case.args)])[0])


def load(course: Course, name: str) -> Exercise:
    reference: dict[str, Any] = {}
    exec("import numpy as np, matplotlib.pyplot as plt", reference)
    for index in range(len(course.solutions.statements)):
        exec(compiled(*course.solutions.step(index)), reference)
    # By path and under a fresh name, so that an installed copy never stands in for the course's.
    package = f"_exercises_{next(_loaded)}"
    spec = importlib.util.spec_from_file_location(package, course.exercise_folder / "__init__.py")
    assert spec
    sys.modules[package] = importlib.util.module_from_spec(spec)
    vars(sys.modules[package])["ref"] = SimpleNamespace(**reference)
    try:
        module = importlib.import_module(f"{package}.{name}")
        exercise = Exercise(name, module.CHECKS, getattr(module, "MISTAKES", []), reference)
    except Exception as error:
        raise UserError(f"{course.exercise_folder / name}.py cannot be loaded: {error!r}") from None
    ids = [mistake.id for mistake in exercise.mistakes]
    if twice := [id for id in ids if ids.count(id) > 1]:
        raise UserError(f"Two mistakes of {name} have the id {twice[0]}. Rename one.")
    return exercise


def packed(args: tuple) -> list:
    return [pack(arg) for arg in args]
