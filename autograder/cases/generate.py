"""Draw an exercise's cases with hypothesis, and find the smallest input that shows a fault."""

import tempfile
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase
from hypothesis.errors import HypothesisException, UnsatisfiedAssumption

from autograder.cases.catalogue import Exercise, Form
from autograder.cases.store import Input
from autograder.declare import SCALE, Check
from autograder.errors import UserError
from boostlab.cases import Case

POOL = 4  # inputs drawn for each one kept
INLINE_POOL = 2  # those from a random generator are seldom too plain
SEARCH = (30, 400)  # inputs tried on a mistake in each check: first a few, then many
SHRINK = 600  # further inputs tried to make it smaller
LOOK_AGAIN = 150
TINY = 16  # numbers in an input


class _Enough(BaseException):
    """Ends a search. Hypothesis lets it through."""


def _explore(
    exercise: Exercise, check: int, visit: Callable[[Case], None], seed: int, tries: int, scale: str
) -> None:
    """Show cases to `visit`. If it raises AssertionError, hypothesis shrinks that case."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=tries,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(exercise.checks[check].inputs)
    def test(args: tuple) -> None:
        try:
            case = exercise.case(check, exercise.packed(check, args))
        except UserError as error:
            raise _Enough(error) from None
        visit(case)

    token = SCALE.set(scale)
    with tempfile.TemporaryDirectory() as home:  # or hypothesis leaves a folder behind
        hypothesis.configuration.set_hypothesis_home_dir(Path(home))
        try:
            with suppress(AssertionError, HypothesisException):
                test()
        except _Enough as end:
            if end.args:
                raise end.args[0] from None
        except UserError:
            raise
        except Exception as error:  # in a strategy
            raise UserError.in_code(exercise.path, error) from None
        finally:
            SCALE.reset(token)
            hypothesis.configuration.set_hypothesis_home_dir(None)


def smallest(
    exercise: Exercise,
    check: int,
    fails: Callable[[Case], object],
    tries: int = SEARCH[1],
    scale: str = "usual",
    seconds: float = np.inf,
) -> Case | None:
    return next(iter(_failing(exercise, check, fails, tries, scale, seconds)), None)


def _failing(
    exercise: Exercise,
    check: int,
    fails: Callable[[Case], object],
    tries: int,
    scale: str = "usual",
    seconds: float = np.inf,
) -> list[Case]:
    """The failing cases that were met on the way to a smallest one, from that one upwards."""
    found: list[Case] = []
    deadline, left, under = time.monotonic() + seconds, SHRINK, np.inf

    def visit(case: Case) -> None:
        nonlocal left
        if found:
            left -= 1
        if left < 0 or time.monotonic() > deadline:
            raise _Enough
        if case.size < under and fails(case):
            found.append(case)
            raise AssertionError

    # Shrinking gets stuck where few inputs are suitable, so look again for a smaller start.
    for _ in range(3):
        left = SHRINK
        _explore(exercise, check, visit, 0, LOOK_AGAIN if found else tries, scale)
        least = min((case.size for case in found), default=under)
        if least == under or least < TINY:
            break
        under = least
    found.reverse()  # of equal ones, the last is the simplest
    return sorted(found, key=lambda case: case.size)


def valid_cases(exercise: Exercise, inputs: Iterable[Input]) -> list[Case]:
    """A case for each input that is still fair, once."""
    found = {}
    for check, args in inputs:
        with suppress(UnsatisfiedAssumption):
            found[check, repr(args)] = exercise.case(check, args)
    return list(found.values())


def smallest_inputs(exercise: Exercise, known: list[Input]) -> list[Input]:
    """The simplest input of each check, and a small one that exposes each mistake."""
    found = list(filter(exercise.is_steady, valid_cases(exercise, known)))
    for check in range(len(exercise.checks)):
        if not any(case.check == check for case in found):
            found += filter(None, [_smallest_steady(exercise, check, bool, SEARCH[1])])
    written = _written(exercise)  # what they expose may be too rare for any search to find
    for form in exercise.forms:
        if not any(exercise.trial(form.function, case).fails for case in found + written):
            found += filter(None, [_exposing(exercise, form)])
    return [(case.check, case.args) for case in found]


def _written(exercise: Exercise) -> list[Case]:
    return list(filter(exercise.is_steady, valid_cases(exercise, exercise.written_inputs)))


def _exposing(exercise: Exercise, form: Form) -> Case | None:
    def fails(case: Case) -> object:
        return exercise.fault(form.function, case)

    for tries, check in product(SEARCH, range(len(exercise.checks))):
        if case := _smallest_steady(exercise, check, fails, tries):
            return case
    return None


def _smallest_steady(
    exercise: Exercise, check: int, fails: Callable[[Case], object], tries: int
) -> Case | None:
    """Steadiness is slow to test, so the search does without, unless it meets no steady case."""
    met = _failing(exercise, check, fails, tries)
    case = next(filter(exercise.is_steady, met), None)
    if met and not case:
        return smallest(exercise, check, lambda c: fails(c) and exercise.is_steady(c), tries)
    return case


def _drawn(exercise: Exercise, check: int, count: int, seed: int, scale: str) -> list[Case]:
    """`count` cases, spread from plain to rich. Hypothesis's first and simplest are left out."""
    pool: dict[str, Case] = {}

    def visit(case: Case) -> None:
        pool[repr(case.args)] = case

    tries = (INLINE_POOL if exercise.is_inline else POOL) * count + 4
    for extra in range(5):  # few inputs may be suitable
        if count and len(pool) < tries // 2:
            _explore(exercise, check, visit, seed + extra, tries, scale)
    if count and not pool:
        statement = exercise.checks[check].statement
        why = exercise.passed_over or "Is its solution right?"
        raise UserError(f'No input suits "{statement}" of {exercise.name}. {why}')
    texts = sorted(pool, key=lambda text: len(zlib.compress(text.encode())), reverse=True)
    ranked, chosen = [pool[text] for text in texts], list[Case]()
    share = 0.75 if len(ranked) > count else 1  # of few inputs, none can be spared
    places = np.linspace(0, share * (len(ranked) - 1), count).round().astype(int)
    for place in dict.fromkeys(places):
        others = (case for case in ranked[place:] if case not in chosen)
        chosen += islice(filter(exercise.is_steady, others), 1)
    return chosen


def _wanted(check: Check, had: list[list], left: list[list]) -> tuple[int, int]:
    """How many usual and large cases to draw, where it `had` some and `left` are still valid."""
    if not had:
        return check.cases, check.large
    largest = max(had, key=lambda args: len(repr(args)))
    return min(check.cases, len(had) - len(left)), 0 if largest in left else check.large


def draw(
    exercise: Exercise, seed: str, smallest_known: list[Input], kept: list[Input]
) -> list[Case]:
    """The `kept` inputs that are still valid, and new ones in place of the others."""
    number = zlib.crc32(f"{seed} {exercise.name}".encode())
    found = list(filter(exercise.is_steady, valid_cases(exercise, kept)))
    written = _written(exercise)
    for index, check in enumerate(exercise.checks):
        had = [args for at, args in kept if at == index]
        left = [case.args for case in found if case.check == index]
        usual, large = _wanted(check, had, left)
        found += valid_cases(exercise, [(at, args) for at, args in smallest_known if at == index])
        found += [case for case in written if case.check == index]
        found += _drawn(exercise, index, usual, number + len(had), "usual")
        found += _drawn(exercise, index, large, number + len(had), "large")
        if not any(case.check == index for case in found):
            raise UserError(
                f'In {exercise.path}, rounding decides every case of "{check.statement}" for the '
                "solution or a known mistake. Give it inputs that lie further from the boundary."
            )
    distinct = {(case.check, repr(case.args)): case for case in found}
    return sorted(distinct.values(), key=lambda case: case.check)
