"""Pools of worker processes that never outlive their parent."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
MOST_JOBS = 8  # by default; each takes about 250 MB


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS)


@contextmanager
def pool(tasks: int, jobs: int | None = None) -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("spawn")
    workers = ProcessPoolExecutor(min(tasks, jobs or default_jobs()), context, _start)
    try:
        yield workers
    except BaseException:
        for process in list(workers._processes.values()):
            process.kill()
        raise
    finally:
        workers.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    os.environ.update(MPLBACKEND="agg", OPENBLAS_NUM_THREADS="1")
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def progress(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    """A progress bar, where there is a terminal to show it."""
    from tqdm import tqdm

    return tqdm(items, doing, total, leave=False, disable=None)
