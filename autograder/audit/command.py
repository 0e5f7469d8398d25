"""`boostlab audit`: choose what to audit, and say what was found."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder import pool
from autograder.assignment import Assignment
from autograder.audit import listing, regions, run, table
from autograder.audit.answers import in_files
from autograder.audit.survivors import Search
from autograder.cases import store
from autograder.course import Course
from autograder.errors import UserError

QUICK = 3  # changes to each answer cell


@dataclass(frozen=True)
class Request:
    assignment: str | None
    seeds: int
    quick: bool
    exercise: str | None
    changes: int
    jobs: int | None


def audit(course: Course, request: Request, say: Callable[[list[str]], None]) -> bool:
    """Whether all that is required is met. One assignment's error does not stop the others."""
    if not Course.here() and any(Path().glob("source/*/*.ipynb")):
        raise UserError("To audit this nbgrader course, first run: boostlab init .")
    name, problems, results = request.assignment, [], []
    chosen = [course.assignment(name)] if name else list(course.assignments.values())
    for assignment in chosen:
        try:
            lines, is_met = _audit(assignment, request)
        except UserError as error:
            problems.append(f"{assignment.name} is not audited. {error}" if chosen[1:] else error)
            continue
        if lines:
            say([f"{assignment.name}:", *lines, ""] if chosen[1:] else lines)
            results.append(is_met)
    if problems:
        raise UserError("\n\n".join(map(str, problems)))
    if not results and request.exercise:
        raise UserError(
            f"No check() cell is for an exercise called {request.exercise}, and no answer cell "
            "has that name or defines it."
        )
    if not results:
        raise UserError("There is nothing to audit, as no notebook has an answer cell with code.")
    return all(results)


def _audit(assignment: Assignment, request: Request) -> tuple[list[str], bool]:
    """Exercises with files of their own get the table, and other answers the list of changes."""
    assignment.require_python()
    lines, is_met = list[str](), True
    if run.has_answers(assignment, request.exercise):
        seeds = 1 if request.quick else request.seeds
        findings = run.audit(assignment, seeds, not request.quick, request.exercise, request.jobs)
        lines, is_met = table.report(findings, assignment.exercises)
    if answers := regions.answer_cells(assignment, in_files(assignment), request.exercise):
        store.require_released(assignment)
        with pool.local_workers(request.changes, request.jobs) as workers:
            most_each = QUICK if request.quick else None
            found = Search(assignment, workers).find(answers, request.changes, most_each)
        lines += [""] * bool(lines) + listing.report(found, assignment)
        is_met &= not found.failures
    return lines, is_met
