"""Turn `check(f, inputs=draw, driver=use)` into the Check that a file would declare."""

import ast
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from hypothesis import strategies as st

from autograder.assignment import Assignment
from autograder.cases import portable
from autograder.declare import Check
from autograder.errors import UserError
from autograder.notebook.checks import names_in
from autograder.notebook.source import Question
from boostlab.authoring import draws
from boostlab.calls import Silence
from boostlab.program import compiled
from boostlab.values import Driver

STATEMENT = "Gives the same results as the solution"
CASES = 16


class Inline:
    def __init__(self, assignment: Assignment, question: Question) -> None:
        assert question.call
        self.assignment, self.question, self.call = assignment, question, question.call
        self.notebook = assignment.notebooks[question.notebook]
        self.where = f"In {self.notebook.path}, the check of {question.name}"

    def check(self, solutions: dict[str, Any]) -> Check:
        draw = self._draw(dict(solutions))

        def arguments(size_and_seed: tuple[int, int]) -> tuple:
            size, seed = size_and_seed
            try:
                return draws.arguments(draw, seed, size)
            except Exception as error:
                problem = f"cannot draw an input with n = {size}: {type(error).__name__}: {error}"
                raise UserError(f"{self.where} {problem}") from None

        sizes, seeds = st.integers(1, draws.LARGEST), st.integers(0, 2**63 - 1)
        inputs = st.tuples(sizes, seeds).map(arguments)
        return Check(STATEMENT, 1, inputs, cases=CASES, driver=self._driver())

    def _draw(self, namespace: dict[str, Any]) -> Callable:
        solved = self.assignment.solutions.answers
        needed = self.notebook.support(self.question, names_in(self.call.inputs), solved)
        try:
            with redirect_stdout(Silence()):
                for index in needed:
                    exec(compiled(*self.notebook.program.step(index)), namespace)
                draw = eval(self.call.inputs, namespace)
        except Exception as error:
            raise UserError(f"{self.where} cannot use its `inputs`: {error!r}") from None
        if not callable(draw):
            raise UserError(f"{self.where} needs a function as `inputs`, as in lambda rng, n: ...")
        return draw

    def _driver(self) -> Driver | None:
        """Students receive it, with all that it needs, so none of that may be an answer."""
        if not self.call.driver:
            return None
        program, answers = self.notebook.program, self.notebook.answer_cells
        needed = self.notebook.support(self.question, names_in(self.call.driver), ())
        for index in needed:
            statement = program.statements[index]
            if program.cells[index] in answers and statement.kind != "import":
                raise UserError(
                    f"{self.where} has a driver that uses {min(statement.sets | statement.changes)}"
                    ", which students write. A driver is given the answer as its first argument. "
                    "Work out anything else in `inputs`, which may call the solutions."
                )
        sources = [program.statements[index].source for index in needed]
        match ast.parse(self.call.driver, mode="eval").body:
            case ast.Lambda() as node:
                return Driver("\n".join([*sources, portable.as_def(node, "use")]))
            case ast.Name(name) if sources and sources[-1].startswith(f"def {name}("):
                return Driver("\n".join(sources))
        call = f"def use_it(answer, *args):\n    return ({self.call.driver})(answer, *args)"
        return Driver("\n".join([*sources, call]))
