"""Grade one student's work, for the tools that keep the result themselves."""

from contextlib import closing
from pathlib import Path

from autograder import intake
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import Course
from autograder.grading.job import Grader, Settings, Work
from autograder.intake import names
from autograder.marks.result import Result


def grade(course: Course, assignment: Assignment, path: Path, trust: bool = False) -> Result:
    """Whatever the files under `path` are called, they are one student's."""
    store.require_released(assignment)
    name, cases, handouts = assignment.name, assignment.hidden_cases, tuple(course.handouts)
    work = Work(
        intake.student_id(path.resolve().stem), intake.one_student(path, name, handouts), True
    )
    settings = Settings(course.root, name, cases, handouts, (path.resolve(),), trust)
    with closing(Grader(settings)) as grader:
        return grader.grade(work)


def plain(text: str) -> str:
    """Students' words, without what a terminal or a strict parser would act on."""
    return "\n".join(map(names.printable, text.split("\n")))
