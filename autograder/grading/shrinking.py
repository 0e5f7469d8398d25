"""Look for a smaller failing input than the stored ones, once all marks are made."""

import copy
from contextlib import suppress

from autograder.grading.exercises import Exercises, MarkedRun
from boostlab.cases import Case
from boostlab.verdict import Verdict

BY_HAND = 100  # numbers in an input that can still be worked by hand
SECONDS = 1.5


def shrink(run: MarkedRun, exercises: Exercises) -> None:
    """Whatever goes wrong here, the stored example is kept."""
    stored, outcome, _ = run.marking.smallest
    if run.verdict.mistake or stored.size <= BY_HAND or outcome.fatal:
        return
    with suppress(Exception):
        explained = _with_smaller(run, stored, exercises)
        run.verdict.problem, run.verdict.example = explained.problem, explained.example


def _with_smaller(run: MarkedRun, stored: Case, exercises: Exercises) -> Verdict:
    from autograder.cases import catalogue, generate  # hypothesis is slow to import

    outcomes = {}

    def fails(case: Case) -> bool:
        (outcomes[case],) = exercises.run(run.plan, [case])
        return bool(case.fault(outcomes[case])) and not outcomes[case].fatal

    exercise = catalogue.Exercise(exercises.assignment, run.plan.name)
    scale = "any" if stored.size > 4 * BY_HAND else "usual"
    case = generate.smallest(exercise, stored.check, fails, scale=scale, seconds=SECONDS)
    verdict = copy.copy(run.verdict)
    if case and case.size < stored.size and (fault := case.fault(outcomes[case])):
        run.marking.explain(verdict, case, outcomes[case], fault, exercises.program.locate)
    return verdict
