"""Carry a step's known mistakes into the exercises in which students write that step out again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.assignment import Assignment
from autograder.cases import portable
from autograder.declare import Mistake


@dataclass(frozen=True)
class Derivation:
    step: str
    mistake: Mistake
    parts: tuple[str, ...]  # the wrong step, and then the solutions that are to call it


def derive(
    assignment: Assignment, name: str, step: str, mistakes: list[Mistake]
) -> Iterator[Derivation]:
    head = _given_lines(assignment.solution(step))
    for callers in _ways_to_call(assignment, name, step):
        solutions = [assignment.solution(caller) for caller in callers]
        for mistake in mistakes:
            for source in portable.of_mistake(mistake, step, head):
                yield Derivation(step, mistake, (source, *solutions))


def _given_lines(solution: str) -> str:
    """What the stub holds already, such as a conversion that later exercises rely on."""
    given, *written = re.split(r"\n    ### BEGIN SOLUTION", solution)
    return given if written else portable.head_of(solution)


def _ways_to_call(assignment: Assignment, name: str, step: str) -> list[list[str]]:
    """The slip may be only where the exercise itself takes the step, or also in those between."""
    solutions = assignment.solutions

    def reaches(function: str, other: str) -> bool:
        return solutions.answers[other] in solutions.resolve({function}, len(solutions.statements))

    others = [each for each in solutions.answers if each not in (name, step)]
    between = [each for each in others if reaches(name, each) and reaches(each, step)]
    ways = [[name]] if step in solutions.reads([solutions.answers[name]]) else []
    return [*ways, [*between, name]] if between else ways
