"""Show that a surviving mutant is wrong, by an input or a variable on which it differs."""

import inspect
import math
import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from autograder.audit import probe
from autograder.audit.trials import Edit, Run, Trials
from autograder.grading.runner import Runner
from autograder.sandbox import wire
from autograder.sandbox.requests import Step
from boostlab.calls import unpacked
from boostlab.statements import statements
from boostlab.values import pack

_NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
_LOAD = f"""
_probe = {{}}
exec({inspect.getsource(probe)!r}, _probe)
_probe["names"] = globals()
def _ask(name, *args):
    return _probe[name](*args)
"""


@dataclass(frozen=True)
class Result:
    request: list[Any]  # to the probe
    subject: str  # a call, or a variable
    text: str  # as in "gives 3"


@dataclass(frozen=True)
class Difference:
    subject: str
    solution: str
    mutant: str


@dataclass(frozen=True)
class Evidence:
    differences: list[Difference | None]  # for each mutant
    arguments: tuple[str, ...] | None = None  # code that draws each, if the tests call the function
    is_usable: bool = False  # the solution gave a result on all that they drew
    is_class: bool = False

    @property
    def inputs(self) -> str:
        return "..." if self.arguments is None else _lambda(self.arguments)


def gather(trials: Trials, index: int, function: str, mutants: list[Edit]) -> Evidence:
    """For the mutants of one function in cell `index`, or else of its other statements."""
    if not function:
        asked = [["variable", name] for name in _tested_variables(trials, index)]
        return Evidence(_differences(trials, index, _results(trials, index, asked), mutants))
    is_class = bool(re.search(rf"(?m)^class {function}\b", trials.notebook.code[index]))
    guesses = _guesses(trials, index, function)
    best, results = next(iter(guesses), None), list[Result]()
    for arguments in guesses:
        if is_class or "..." in _lambda(arguments) or len(results) == probe.DRAWS:
            break
        draws = [["result", function, _lambda(arguments), seed] for seed in range(probe.DRAWS)]
        if len(found := _results(trials, index, draws)) > len(results):
            best, results = arguments, found
    differences = _differences(trials, index, results, mutants)
    return Evidence(differences, best, len(results) == probe.DRAWS, is_class)


def _lambda(arguments: tuple[str, ...]) -> str:
    return f"lambda rng, n: ({', '.join(arguments)}{',' * (len(arguments) == 1)})"


def _tested_variables(trials: Trials, index: int) -> list[str]:
    """Another variable of the solution's may differ, as no student is asked for it."""
    found = statements(trials.notebook.cells[index][0].source)
    own = {name for s in found if s.kind != "import" for name in (s.sets | s.changes) - s.defines}
    tests = [question.test for question in trials.tests_below(index)[:1]]
    return sorted(own & {name for test in tests for s in statements(test) for name in s.reads})


def _guesses(trials: Trials, index: int, function: str) -> list[tuple[str, ...]]:
    """Ways to draw arguments like those that the cells below give, the boldest first."""

    def watch(run: Run) -> list[Any]:
        step = Step("", 1, f"{_LOAD}_ask('watch', {function!r})")
        run.runner.steps.insert(run.position(index) + 1, step)
        run.runner.run_until(len(run.runner.steps))
        return _ask(run.runner, [["arguments", *keep] for keep in product([False, True], repeat=2)])

    found = trials.run(None, watch)
    return list(dict.fromkeys(tuple(arguments) for arguments in found if arguments is not None))


def _results(trials: Trials, index: int, asked: list[Any]) -> list[Result]:
    """The solution's, where it gives the same twice. Students need not handle what it cannot."""
    first, again = (_answers(trials, index, None, asked) for _ in range(2))
    return [
        Result(request, *answer)
        for request, answer, repeated in zip(asked, first, again)
        if answer and answer == repeated and not _is_no_result(answer[1])
    ]


def _differences(
    trials: Trials, index: int, results: list[Result], mutants: list[Edit]
) -> list[Difference | None]:
    found = []
    for mutant in mutants:
        answers = _answers(trials, index, mutant, [result.request for result in results])
        differing = (
            Difference(result.subject, result.text, answer[1])
            for result, answer in zip(results, answers)
            if answer and not _is_same(result.text, answer[1])
        )
        found.append(next(differing, None))
    return found


def _is_no_result(text: str) -> bool:
    return text.startswith("raises") or text in ("gives nan", "is not defined")


def _answers(trials: Trials, index: int, edit: Edit | None, asked: list[Any]) -> list[Any]:
    """As things stand at the first test below the cell."""

    def ask(run: Run) -> list[Any]:
        if is_short:
            run.keep_only(tests[0])
        end = run.position(tests[0].index) if tests else len(run.runner.steps)
        run.runner.steps.insert(end, Step("", 1, _LOAD))
        run.runner.run_until(end + 1)
        return _ask(run.runner, asked)

    if not asked:
        return []
    tests = trials.tests_below(index)
    is_short = bool(tests) and trials.has_shortcut(tests[0])
    return trials.run(edit, ask)


def _ask(runner: Runner, asked: list[Any]) -> list[Any]:
    """Each is the name of a function in probe.py, and its arguments. A failure gives None."""
    inputs = wire.encode_text([pack(question) for question in asked])
    outcomes = unpacked(runner.call("_ask", inputs, len(asked), runner.limit()))
    return [None if outcome.error else outcome.value for outcome in outcomes]


def _is_same(one: str, other: str) -> bool:
    """Numbers may differ by rounding, and 2 is 2.0."""
    ours, theirs = _NUMBER.split(one), _NUMBER.split(other)
    words = [[part.replace(" ", "") for part in parts[::2]] for parts in (ours, theirs)]
    numbers = zip(map(float, ours[1::2]), map(float, theirs[1::2]))
    return words[0] == words[1] and all(math.isclose(a, b, abs_tol=1e-12) for a, b in numbers)
