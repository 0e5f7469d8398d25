"""Grade one student's work, for the tools that keep the result themselves."""

from contextlib import closing
from pathlib import Path

from autograder import intake, progress
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import Course
from autograder.grading.job import Context, Grader, Task
from autograder.marks.decisions import Decisions
from autograder.marks.final import Cause, Hold, final_mark
from autograder.marks.result import Result


def grade(course: Course, assignment: Assignment, path: Path, trust: bool = False) -> Result:
    """Whatever the files under `path` are called, they are one student's."""
    store.require_released(assignment)
    name, cases, handouts = assignment.name, assignment.hidden_cases, tuple(course.handouts)
    task = Task(
        intake.student_id(path.resolve().stem), intake.one_student(path, name, handouts), True
    )
    context = Context(course.root, name, cases, handouts, (path.resolve(),), trust)
    with closing(Grader(context)) as grader, progress.timer("Grading"):
        return grader.grade(task)


def holds(result: Result, accepted: frozenset[str]) -> dict[str, Hold]:
    """Those on automatic marks, by question."""
    found = final_mark(result, Decisions(accepted=accepted), {}, []).holds
    return {each.question: each for each in found if each.question and each.cause != Cause.BY_HAND}
