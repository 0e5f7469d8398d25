"""Grade a batch: find the work, skip what is done, hand out the rest, and keep the results."""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder import basis, intake, job, processes, reports, store
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake import Submission
from autograder.job import Graded, Settings
from autograder.reports import feedback
from autograder.result import Result
from autograder.shelf import Shelf


@dataclass
class Summary:
    results: list[Result] = field(default_factory=list)  # of this batch
    unchanged: int = 0
    moved: list[str] = field(default_factory=list)  # whose mark changed, and why
    ignored: list[tuple[str, str]] = field(default_factory=list)


def grade(
    course: Course,
    paths: Sequence[Path],
    out: Path,
    jobs: int | None = None,
    seed: int | None = None,
    trust: bool = False,
    cluster: str | None = None,
) -> Summary:
    if out.resolve() in [path.resolve() for path in paths]:
        raise UserError(
            f"--out {out} is also being graded. Give the results a folder of their own."
        )
    found = intake.find(paths, skip=out)
    if not found.submissions:
        passed_over = "".join(f"\n  {file}: {why}" for file, why in found.ignored[:10])
        raise UserError(
            f"No notebook or script was found in {', '.join(map(str, paths))}.{passed_over}"
        )
    shelf = Shelf(out)
    folder = store.hidden_folder(course) if seed is None else out.resolve() / "cases" / str(seed)
    seed = course.seed if seed is None else seed
    store.refresh(course, seed, folder)
    shared = basis.shared(course, seed, folder, trust)

    summary, todo = Summary(ignored=found.ignored), []
    for submission in found.submissions:
        old = shelf.results.get(submission.student)
        if old and shelf.is_done(old, shared | {"submission": submission.load().digest()}):
            summary.results.append(old)
        else:
            todo.append(submission)
    summary.unchanged = len(summary.results)

    settings = Settings(course.root, folder, tuple(p.resolve() for p in [*paths, out]), trust)
    done = _Workers(settings, course, jobs, cluster).grade(todo)
    for graded, digest in processes.progress(done, len(todo), "Grading"):
        graded.result.basis = shared | {"submission": digest}
        if (old := shelf.put(graded)) and (move := basis.movement(old, graded.result)):
            summary.moved.append(move)
        summary.results.append(graded.result)
    summary.results.sort(key=lambda result: result.student)
    summary.moved.sort()
    reports.write(shelf, found.ignored, summary.moved)
    return summary


@dataclass
class _Workers:
    settings: Settings
    course: Course
    jobs: int | None
    cluster: str | None

    def grade(self, todo: list[Submission]) -> Iterator[tuple[Graded, str]]:
        """Each result as it comes, with the hash of the work that it is for."""
        if self.cluster or len(todo) > 1:
            yield from self._spread(iter(todo), len(todo))
            return
        try:
            for work in map(Submission.load, todo):
                yield job.grade(self.settings, work), work.digest()
        finally:
            job.release()

    def _executor(self, tasks: int) -> AbstractContextManager[Executor]:
        if self.cluster:
            from autograder import cluster

            return cluster.executor(self.cluster, self.settings)
        return processes.pool(tasks, self.jobs)

    def _spread(self, todo: Iterator[Submission], count: int) -> Iterator[tuple[Graded, str]]:
        """Only a few submissions are in memory at a time. If a worker dies, those that were
        under way are tried again one by one, so that only the cause is an error."""
        window = 4 * (self.jobs or (64 if self.cluster else processes.default_jobs()))
        left = count
        while left:
            running: dict[Future, tuple[Submission, str]] = {}
            lost: list[Submission] = []
            with self._executor(left) as executor:
                while left and not (lost and not running):
                    for submission in islice(todo, 0 if lost else window - len(running)):
                        work = submission.load()
                        running[_submit(executor, self.settings, work)] = submission, work.digest()
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        (submission, digest), left = running.pop(future), left - 1
                        if isinstance(future.exception(), BrokenExecutor):
                            lost.append(submission)
                        elif (error := future.exception()) and not isinstance(error, UserError):
                            yield self._failed(submission, repr(error)), digest
                        else:
                            yield future.result(), digest
            for submission in lost:
                if count > 1:
                    yield from self._spread(iter([submission]), 1)
                else:
                    yield self._failed(submission, "its process was killed"), ""

    def _failed(self, submission: Submission, why: str) -> Graded:
        result = Result(submission.student, "error", None, self.course.max_score)
        result.message, result.identity = f"the grader failed: {why}", submission.identity
        return Graded(result, feedback.page(result))


def _submit(executor: Executor, settings: Settings, work: intake.Work) -> Future:
    try:
        return executor.submit(job.grade, settings, work)
    except BrokenExecutor as error:
        broken: Future = Future()
        broken.set_exception(error)
        return broken
