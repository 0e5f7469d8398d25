"""Grade a simulated class into demo/. Run it as `python -m tools.demo`."""

import os
import shutil
import sys
from pathlib import Path

from autograder.commands import grade
from autograder.course import BUILT_IN, Course
from autograder.errors import UserError
from autograder.grading.batch import Options
from autograder.reports import terminal
from autograder.sandbox.launchers.launcher import CannotConfine
from tools import essay
from tools.simulate import simulate

STUDENTS, SEED = 42, 4
COPIER = "max.quinn"


def demo(folder: Path) -> list[str]:
    """Replace the course, the class and the results in `folder`, and say what came of it."""
    root, work, out = folder / "course", folder / "submissions", folder / "results"
    for old in (root, work, out):
        shutil.rmtree(old, ignore_errors=True)
    Course(BUILT_IN).copy_to(root)
    course = Course(root)
    essay.add_to(lab := course.assignment("adaboost"))
    simulate(lab, work, STUDENTS, SEED, damaged=True, copier=COPIER)
    said = [f"A simulated class of {STUDENTS} is in {work}. Its lab has a written question added."]
    try:
        summary = grade.grade(course, grade.GradeRequest([work], out))
    except CannotConfine as error:
        said.append(f"Its code is our own, so it ran unconfined: {error.cause}.")
        summary = grade.grade(course, grade.GradeRequest([work], out, options=Options(trust=True)))
    feedback = f"Each student's feedback is in {out / 'students'}, and linked from the report."
    return [*said, *terminal.lines(summary), feedback]


if __name__ == "__main__":
    os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        print("\n".join(demo(Path(os.path.relpath(BUILT_IN / "demo")))))
    except UserError as error:
        sys.exit(f"Error: {error}")
