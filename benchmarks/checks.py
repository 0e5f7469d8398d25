"""Time `check` on each solution, as a notebook calls it. Prints the slowest and the total."""

import time
from contextlib import redirect_stdout
from typing import Any

import matplotlib

from autograder.course import BUILT_IN, Course
from boostlab.calls import Silence


def main() -> None:
    matplotlib.use("agg")
    course, namespace, times = Course(BUILT_IN), dict[str, Any](), []
    exec(course.setup, namespace)
    for name in course.functions:
        exec(course.solution(name), namespace)
        with redirect_stdout(Silence()):
            start = time.perf_counter()
            namespace["check"](namespace[name])
            times.append(time.perf_counter() - start)
    print(max(times), sum(times))


if __name__ == "__main__":
    main()
