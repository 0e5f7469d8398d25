"""Hand attempts to this process, a pool or a cluster, and survive a worker's death."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from autograder import processes
from autograder.errors import UserError
from autograder.grading import job
from autograder.grading.job import Settings, Work
from autograder.marks.result import Result


@dataclass
class Workers:
    settings: Settings
    load: Callable[[str], Work]  # from a student's id
    failed: Callable[[str, str], Result]  # from an id and a cause
    jobs: int | None
    cluster: str | None

    def grade(self, students: list[str]) -> Iterator[Result]:
        """Each result as it comes."""
        if self.cluster or (len(students) > 1 and self.jobs != 1):
            yield from self._spread(iter(students), len(students))
            return
        try:
            for student in students:
                yield job.grade(self.settings, self.load(student))
        finally:
            job.release(self.settings)

    @contextmanager
    def _executor(self, tasks: int) -> Iterator[tuple[Executor, Callable]]:
        """With a function that raises UserError once it can do no more."""
        if self.cluster:
            from autograder.grading import cluster

            with cluster.executor(self.cluster, self.settings) as watched:
                yield watched
        else:
            with processes.pool(tasks, self.jobs) as pool:
                yield pool, lambda: None

    def _spread(self, todo: Iterator[str], count: int) -> Iterator[Result]:
        """Only a few attempts are in memory at a time. If a worker dies, those that were
        under way are tried again one by one, so that only the cause is an error."""
        window = 4 * (self.jobs or (64 if self.cluster else processes.default_jobs()))
        left = count
        while left:
            running: dict[Future, str] = {}
            lost: list[str] = []
            with self._executor(left) as (executor, watch):
                while left and not (lost and not running):
                    for student in islice(todo, 0 if lost else window - len(running)):
                        running[self._submit(executor, watch, student)] = student
                    done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
                    if not done or any(each.cancelled() or each.exception() for each in done):
                        watch()  # so that a lost cluster is not blamed on anyone's work
                    for future in done:
                        student, left = running.pop(future), left - 1
                        if isinstance(future.exception(), BrokenExecutor):
                            lost.append(student)
                        elif (error := future.exception()) and not isinstance(error, UserError):
                            yield self.failed(student, repr(error))
                        else:
                            yield future.result()
            for student in lost:
                if count > 1:
                    yield from self._spread(iter([student]), 1)
                else:
                    yield self.failed(student, "its process was killed")

    def _submit(self, executor: Executor, watch: Callable, student: str) -> Future:
        try:
            return executor.submit(job.grade, self.settings, self.load(student))
        except BrokenExecutor as error:
            broken: Future = Future()
            broken.set_exception(error)
            return broken
        except Exception:
            watch()
            raise
