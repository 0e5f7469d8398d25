"""What the runs for one question showed. Checks and plain tests both come to this."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autograder.grading.runner import Runner
from boostlab.calls import Outcome
from boostlab.program import Program
from boostlab.verdict import Verdict


@dataclass(frozen=True)
class Observed:
    verdict: Verdict  # the mark and its explanation, as yet without a hold
    outcomes: Sequence[Outcome]  # of the run that counts
    program: Program  # in which their lines are found
    answers: Collection[str]  # the student's names that the question is about
    # The failed exercises that these answers use, and whether standing in for them raised an
    # error that the student's own code does not.
    failed_before: frozenset[str] = frozenset()
    stand_ins_raised: bool = False
    is_test: bool = False  # it is from a plain test, and not from a check
    is_disputed: bool = False  # the test passed, but not in isolation
    runners: Sequence[Runner] = ()  # their steps so far led up to these outcomes


def may_be_misfit(outcome: Outcome) -> bool:
    """Whether this is how code fails that asks a stand-in for what only the student's own has."""
    return outcome.kind in ("AttributeError", "TypeError")
