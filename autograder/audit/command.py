"""`boostlab audit`: choose what to audit, and say what was found."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.audit import run, table
from autograder.course import Course
from autograder.errors import UserError


@dataclass(frozen=True)
class Request:
    assignment: str | None
    seeds: int
    quick: bool
    exercise: str | None
    changes: int
    jobs: int | None


def audit(course: Course, request: Request, say: Callable[[list[str]], None]) -> bool:
    """Whether all that is required is met."""
    name, exercise, all_exact = request.assignment, request.exercise, True
    chosen = [course.assignment(name)] if name else course.assignments.values()
    if not (checked := [each for each in chosen if each.exercises]):
        raise UserError("There is nothing to audit, as no notebook has a check() cell.")
    if exercise and not (checked := [each for each in checked if exercise in each.exercises]):
        raise UserError(f"No check() cell is for an exercise called {exercise}.")
    for each in checked:
        seeds = 1 if request.quick else request.seeds
        findings = run.audit(each, seeds, not request.quick, exercise, request.jobs)
        lines, is_exact = table.report(findings, each.exercises)
        say([f"{each.name}:", *lines, ""] if len(checked) > 1 else lines)
        all_exact &= is_exact
    return all_exact
