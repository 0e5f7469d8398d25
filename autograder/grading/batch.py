"""Bring a results folder up to date: grade every student whose result does not stand."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder import environment, processes
from autograder.assignment import Assignment
from autograder.cases import refresh, store
from autograder.course import Course
from autograder.grading.job import Settings, Work
from autograder.grading.workers import Workers
from autograder.marks import basis
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result, Status


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    trust: bool = False
    cluster: str | None = None
    secrets: tuple[Path, ...] = ()  # what else students' code must be unable to read


def cases_of(assignment: Assignment, folder: ResultsFolder) -> Path:
    """The released hidden cases, or those of the folder's own seed."""
    if folder.record.seed is None:
        return assignment.hidden_cases
    return folder.path.resolve() / "cases" / str(folder.record.seed)


def update(
    course: Course, folder: ResultsFolder, options: Options, again: Collection[str] = ()
) -> list[str]:
    """Returns the students who were graded. Those in `again` are, whatever has changed."""
    assignment = course.assignment(folder.record.assignment)
    store.require_released(assignment)
    cases = cases_of(assignment, folder)
    if folder.record.seed is not None:
        refresh.into(assignment, folder.record.seed, cases)
    shared = basis.of(assignment, folder.record.seed, cases) | basis.of_grader(options.trust)
    todo = [student for student in folder.ledgers if student in again]
    todo += [student for student in folder.outdated(shared) if student not in again]

    def ungraded(student: str, status: Status, message: str) -> Result:
        result = Result(student, status, None, assignment.max_score, message)
        result.assignment, result.identity = assignment.name, folder.ledgers[student].identity
        return result

    def load(student: str) -> Work:
        ledger = folder.ledgers[student]
        return Work(student, ledger.load(ledger.current[0]), ledger.take_best)

    def failed(student: str, why: str) -> Result:
        return ungraded(student, "error", f"the grader failed: {why}")

    contested = [student for student in todo if len(folder.ledgers[student].current) > 1]
    for student in contested:
        message = (
            "this id came twice in one run, and nothing says which is later. If they are "
            "different students, rename their files, or give their folders with --layout folders"
        )
        folder.put(ungraded(student, "held", message), shared)
    secrets = tuple(path.resolve() for path in [folder.path, *options.secrets])
    handouts = tuple(course.handouts)
    settings = Settings(course.root, assignment.name, cases, handouts, secrets, options.trust)
    clear = [student for student in todo if student not in contested]
    results = Workers(settings, load, failed, options.jobs, options.cluster).grade(clear)
    versions = environment.versions(assignment)
    for result in processes.progress(results, len(clear), "Grading"):
        result.versions = result.versions or versions
        folder.put(result, shared)
    folder.end_run()
    return todo
