"""Time a command as a new process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from autograder.course import BUILT_IN, Course

# As in an activated environment, which stock nbgrader needs.
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def show(
    what: str, value: float, unit: str = "s", most: float = 0, beside: float = 0, times: float = 0
) -> None:
    """The target is either `most`, or being `times` as fast as the time `beside`."""
    verdict = ""
    if times:
        verdict = f"{beside / value:.1f}x, {_meets(beside / value >= times)} {times:g}x"
    elif most:
        verdict = f"{_meets(value <= most)} {most:.4g}"
    print(f"{what:52}{value:9.2f} {unit:4}{verdict}", flush=True)


def _meets(does: bool) -> str:
    return "meets" if does else "MISSES"


@contextmanager
def course_copy() -> Iterator[Course]:
    with tempfile.TemporaryDirectory() as folder:
        Course(BUILT_IN).copy_to(Path(folder))
        seconds("boostlab release", Path(folder))
        yield Course(Path(folder))


def _start(command: str, folder: Path) -> subprocess.Popen:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        command.split(), cwd=folder, env=ENVIRONMENT, stdout=quiet, stderr=quiet
    )


def _finish(process: subprocess.Popen) -> None:
    if process.wait():
        raise RuntimeError(f"{process.args!r} failed")


def seconds(command: str, folder: Path, runs: int = 1) -> float:
    """The median wall time. `{}` in the command stands for the number of the run."""
    times = []
    for run in range(runs):
        start = time.perf_counter()
        _finish(_start(command.format(run), folder))
        times.append(time.perf_counter() - start)
    return sorted(times)[runs // 2]


def seconds_and_memory(command: str, folder: Path) -> tuple[float, float, float]:
    """With two peaks over all its processes, in MB, on Linux.

    RSS counts a page once for each fork that shares it, and PSS counts it once.
    """
    start, rss, pss, process = time.perf_counter(), 0, 0, _start(command, folder)
    while process.poll() is None:
        with suppress(psutil.Error, subprocess.TimeoutExpired):
            top = psutil.Process(process.pid)
            used = [each.memory_full_info() for each in [top, *top.children(recursive=True)]]
            rss = max(rss, sum(each.rss for each in used))
            pss = max(pss, sum(each.pss for each in used))
            process.wait(0.5)
    _finish(process)
    return time.perf_counter() - start, rss / 2**20, pss / 2**20
