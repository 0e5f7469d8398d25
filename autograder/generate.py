"""Draw an exercise's cases with hypothesis, and find the smallest input that shows a fault."""

import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase
from hypothesis.errors import HypothesisException, UnsatisfiedAssumption

from autograder.catalogue import Exercise, packed
from autograder.declare import SCALE
from autograder.errors import UserError
from boostlab.cases import Case, Cases
from boostlab.values import pack

POOL = 4  # inputs drawn for each one kept
SEARCH = (30, 400)  # inputs tried on a mistake in each check: a glance, then a hard look
SHRINK = 600  # further inputs tried to make it smaller
LOOK_AGAIN = 150
TINY = 16  # numbers in an input
Smallest = dict[str, tuple[int, list] | None]  # by mistake or check: a check, and its arguments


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
            case = exercise.case(check, packed(args))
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
    found: list[Case] = []
    deadline, left, under = time.monotonic() + seconds, SHRINK, np.inf

    def visit(case: Case) -> None:
        nonlocal left
        left -= bool(found)
        if left < 0 or time.monotonic() > deadline:
            raise _Enough
        if case.size < under and fails(case):
            found.append(case)
            raise AssertionError

    # Shrinking gets stuck where few inputs are suitable, so look again for a smaller start.
    for _ in range(3):
        left = SHRINK
        _explore(exercise, check, visit, 0, LOOK_AGAIN if found else tries, scale)
        if not found or (least := min(case.size for case in found)) in (under, *range(TINY)):
            break
        under = least
    return min(reversed(found), key=lambda case: case.size, default=None)


def smallest_inputs(exercise: Exercise, known: Smallest, key: Callable[[str], str]) -> Smallest:
    """The simplest input of each check, and the smallest that exposes each mistake.

    They do not depend on the seed, so those in `known` are kept. `key` hashes what they do rest on.
    """
    checks, found = range(len(exercise.checks)), Smallest()

    def search(name: str, fails: Callable[[Case], object], among: Sequence[int]) -> None:
        with suppress(UnsatisfiedAssumption):
            if (stored := known.get(name)) and fails(exercise.case(*stored)):
                found[name] = stored
                return
        found[name] = None
        for tries, check in product(SEARCH, among):
            simplest = found.get(key(str(check)))
            case = exercise.case(*simplest) if simplest else None
            if not (case and fails(case)):
                case = smallest(exercise, check, fails, tries)
            if case:
                found[name] = check, case.args
                return

    for check in checks:
        search(key(str(check)), bool, [check])
    for mistake in exercise.mistakes:
        for body, wrong in zip(mistake.bodies, exercise.wrong(mistake)):
            search(key(body), partial(exercise.fault, wrong), checks)
    return found


def _drawn(exercise: Exercise, check: int, count: int, seed: int, scale: str) -> list[Case]:
    """`count` cases, spread from plain to rich. Hypothesis's first and simplest are left out."""
    pool: dict[str, Case] = {}

    def visit(case: Case) -> None:
        pool[repr(case.args)] = case

    for extra in range(5):  # few inputs may be suitable
        if count and len(pool) < POOL * count // 2 + 2:
            _explore(exercise, check, visit, seed + extra, POOL * count + 4, scale)
    if count and not pool:
        statement = exercise.checks[check].statement
        raise UserError(f'No input suits "{statement}" of {exercise.name}. Is its solution right?')
    ranked = sorted(pool, key=lambda text: len(zlib.compress(text.encode())), reverse=True)
    places = np.linspace(0, 0.75 * (len(ranked) - 1), count).round().astype(int)
    return [pool[ranked[place]] for place in dict.fromkeys(places)]


def draw(exercise: Exercise, seed: str, smallest_known: Smallest) -> Cases:
    number = zlib.crc32(f"{seed} {exercise.name}".encode())
    found: list[Case] = []
    for index, check in enumerate(exercise.checks):
        written = [args for at, args in filter(None, smallest_known.values()) if at == index]
        for args in [*written, *map(packed, check.also)]:
            with suppress(UnsatisfiedAssumption):
                found.append(exercise.case(index, args))
        found += _drawn(exercise, index, check.cases, number, "usual")
        found += _drawn(exercise, index, check.large, number, "large")
    cases = list({(case.check, repr(case.args)): case for case in found}.values())
    mistakes = {}
    for mistake in exercise.mistakes:
        forms = [[exercise.fault(f, case) for case in cases] for f in exercise.wrong(mistake)]
        evidence = [[pack(f and f.evidence) for f in faults] for faults in forms if any(faults)]
        if evidence:
            mistakes[mistake.id] = {"hint": mistake.hint, "evidence": evidence}
    checks = [(check.statement, check.share) for check in exercise.checks]
    return Cases(exercise.name, exercise.params, checks, cases, mistakes)
