"""Time `check` on each solution, as a notebook calls it. Prints the slowest and the total."""

import time
from contextlib import chdir, redirect_stdout
from typing import Any

import matplotlib

from autograder import importing
from autograder.course import BUILT_IN, Course
from boostlab.calls import Silence


def main() -> None:
    matplotlib.use("agg")
    lab, namespace, times = Course(BUILT_IN).assignment(), dict[str, Any](), []
    with importing.working_in(lab.source):
        exec(lab.notebooks[lab.name].setup, namespace)
    for name in lab.functions:
        exec(lab.solution(name), namespace)
        with chdir(lab.source), redirect_stdout(Silence()):
            start = time.perf_counter()
            namespace["check"](namespace[name])
            times.append(time.perf_counter() - start)
    print(max(times), sum(times))


if __name__ == "__main__":
    main()
