"""Spread tasks over workers. A task whose worker dies is tried once more."""

import multiprocessing
import os
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from autograder import files
from autograder.errors import UserError

T = TypeVar("T")
MOST_JOBS = 8  # by default; each takes about 250 MB
QUEUED = 2  # tasks for each worker, so that only a few are in memory at a time


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS)


class Workers:
    """Processes here, or the machines of a cluster."""

    count: int

    def submit(self, function: Callable, *args: Any) -> Future:
        raise NotImplementedError

    def require_alive(self) -> None:
        """Raises UserError once they can do no more."""

    def finished(
        self, function: Callable, tasks: Iterable[T], arguments: Callable[[T], tuple]
    ) -> Iterator[tuple[T, Future]]:
        """Call `function` on the arguments of each task, and yield each as it finishes."""
        waiting, running, retried = deque(tasks), dict[Future, T](), list[T]()
        while waiting or running:
            while waiting and len(running) < QUEUED * self.count:
                task = waiting.popleft()
                running[self._start(function, arguments(task))] = task
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            if not done or any(future.cancelled() or future.exception() for future in done):
                self.require_alive()  # so that no task is blamed for the loss of them all
            for future in done:
                task = running.pop(future)
                if isinstance(future.exception(), ProcessExpired) and task not in retried:
                    retried.append(task)
                    waiting.append(task)
                else:
                    yield task, future

    def _start(self, function: Callable, args: tuple) -> Future:
        try:
            return self.submit(function, *args)
        except Exception:
            self.require_alive()  # its message says what to do
            raise


class _Processes(Workers):
    def __init__(self, pool: ProcessPool, count: int) -> None:
        self.pool, self.count = pool, count

    def submit(self, function: Callable, *args: Any) -> Future:
        return self.pool.schedule(function, args)

    def require_alive(self) -> None:
        if not self.pool.active:
            raise UserError(
                "The workers were killed, perhaps for want of memory. The same command goes on "
                "from here, and needs less with a lower --jobs."
            )


@contextmanager
def local_workers(tasks: int, jobs: int | None = None) -> Iterator[Workers]:
    """They never outlive this process, and neither do their temporary files."""
    count, folder = min(tasks, jobs or default_jobs()), Path(tempfile.mkdtemp(prefix="boostlab-"))
    folder.chmod(0o711)  # without Landlock, a child is another user
    context = multiprocessing.get_context("spawn")
    pool = ProcessPool(count, initializer=_start, initargs=[folder], context=context)
    # Each worker would import the program that is running, which takes seconds if it is nbgrader.
    program, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield _Processes(pool, count)
    finally:
        pool.stop()
        pool.join()
        sys.modules["__main__"] = program
        files.remove(folder)


def _start(folder: Path) -> None:
    tempfile.tempdir = str(folder)
    os.environ.update(MPLBACKEND="agg", OPENBLAS_NUM_THREADS="1")
    threading.Thread(target=_end_with_the_parent, args=[folder], daemon=True).start()


def _end_with_the_parent(folder: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        files.remove(folder)
        os._exit(1)
