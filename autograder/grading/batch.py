"""Bring a results folder up to date: grade every student whose result is out of date."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from autograder import environment, pool, progress
from autograder.assignment import Assignment
from autograder.cases import refresh
from autograder.course import Course
from autograder.errors import UserError
from autograder.grading import job
from autograder.grading.job import Context, Task
from autograder.marks import basis
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result

CONTESTED = (
    "this id came twice in one run, and nothing says which is later. If they are "
    "different students, rename their files, or give their folders with --layout folders"
)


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
    """Returns the students who were graded. Those in `again` are, whatever has changed.

    The caller has made sure that the assignment is released.
    """
    assignment = course.assignment(folder.record.assignment)
    cases = cases_of(assignment, folder)
    if folder.record.seed is not None:
        refresh.into(assignment, folder.record.seed, cases)
    shared = basis.of(assignment, folder.record.seed, cases) | basis.of_grader(options.trust)
    todo = [ledger.student for ledger in folder.with_work if ledger.student in again]
    todo += [student for student in folder.outdated(shared) if student not in again]
    contested = [student for student in todo if len(folder.ledgers[student].current) > 1]
    for student in contested:
        folder.put(_blank(assignment, folder, student).without_mark("held", CONTESTED), shared)
    secrets = tuple(path.resolve() for path in [folder.path, *options.secrets])
    handouts = tuple(course.handouts)
    context = Context(course.root, assignment.name, cases, handouts, secrets, options.trust)
    clear = [student for student in todo if student not in contested]
    results = _graded(assignment, folder, clear, context, options)
    versions = environment.versions(assignment)
    for result in progress.bar(results, "Grading", len(clear)):
        result.versions = result.versions or versions
        folder.put(result, shared)
    return todo


def _graded(
    assignment: Assignment,
    folder: ResultsFolder,
    students: list[str],
    context: Context,
    options: Options,
) -> Iterator[Result]:
    """Each result as it comes."""

    def arguments(student: str) -> tuple[Context, Task]:
        ledger = folder.ledgers[student]
        return context, Task(student, ledger.load(ledger.current[0]), ledger.take_best)

    needs_workers = bool(options.cluster) or (len(students) > 1 and options.jobs != 1)
    if not (students and needs_workers):
        try:
            yield from (job.grade(*arguments(student)) for student in students)
        finally:
            job.release(context)
        return
    with _workers(len(students), context, options) as workers:
        for student, future in workers.finished(job.grade, students, arguments):
            if (error := future.exception()) and not isinstance(error, UserError):
                yield job.failed(_blank(assignment, folder, student), error)
            else:
                yield future.result()


def _workers(
    tasks: int, context: Context, options: Options
) -> AbstractContextManager[pool.Workers]:
    if options.cluster:
        from autograder.grading import cluster  # Dask is optional

        return cluster.workers(options.cluster, context, options.jobs)
    return pool.local_workers(tasks, options.jobs)


def _blank(assignment: Assignment, folder: ResultsFolder, student: str) -> Result:
    return Result.blank(assignment, student, folder.ledgers[student].identity)
