"""Bring a results folder up to date: grade every student whose result is out of date."""

from collections import defaultdict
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
from autograder.marks.attempts import Entry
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
    secrets = tuple(path.resolve() for path in [folder.path, *options.secrets])
    handouts = tuple(course.handouts)
    context = Context(course.root, assignment.name, cases, handouts, secrets, options.trust)
    attempts = [(student, entry) for student in todo for entry in folder.ledgers[student].current]
    results = _graded(assignment, folder, attempts, context, options)
    versions, scores = environment.versions(assignment), defaultdict[str, dict](dict)
    for entry, result in progress.bar(results, "Grading", len(attempts)):
        student = result.student
        if (rivals := len(folder.ledgers[student].current)) > 1:  # a person chooses, by the scores
            scores[student][entry.id] = result.score
            if len(scores[student]) < rivals:
                continue
            result = _blank(assignment, folder, student).without_mark("held", CONTESTED)
            result.rival_scores = dict(sorted(scores[student].items()))
        result.versions = result.versions or versions
        folder.put(result, shared)
    return todo


def _graded(
    assignment: Assignment,
    folder: ResultsFolder,
    attempts: list[tuple[str, Entry]],
    context: Context,
    options: Options,
) -> Iterator[tuple[Entry, Result]]:
    """Each result as it comes. An attempt is given with its student."""

    def arguments(attempt: tuple[str, Entry]) -> tuple[Context, Task]:
        student, entry = attempt
        ledger = folder.ledgers[student]
        return context, Task(student, ledger.load(entry), entry.id in ledger.record.best_of)

    needs_workers = bool(options.cluster) or (len(attempts) > 1 and options.jobs != 1)
    if not (attempts and needs_workers):
        try:
            for student, entry in attempts:
                yield entry, job.grade(*arguments((student, entry)))
        finally:
            job.release(context)
        return
    with _workers(len(attempts), context, options) as workers:
        for (student, entry), future in workers.finished(job.grade, attempts, arguments):
            if (error := future.exception()) and not isinstance(error, UserError):
                yield entry, job.failed(_blank(assignment, folder, student), error)
            else:
                yield entry, future.result()


def _workers(
    tasks: int, context: Context, options: Options
) -> AbstractContextManager[pool.Workers]:
    if options.cluster:
        from autograder.grading import cluster  # Dask is optional

        return cluster.workers(options.cluster, context, options.jobs)
    return pool.local_workers(tasks, options.jobs)


def _blank(assignment: Assignment, folder: ResultsFolder, student: str) -> Result:
    return Result.blank(assignment, student, folder.ledgers[student].identity)
