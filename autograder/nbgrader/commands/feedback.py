"""nbgrader's feedback shows the final mark, or is not made at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

from nbformat import NotebookNode
from nbgrader.exchange import ExchangeError

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.final import Final, shared_out
from autograder.nbgrader.commands import steps
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.gradebook.recorder import HANDED_IN


def generate(app: Any) -> None:
    held, finals = set(), dict[tuple[str, str], tuple[Assignment, Final]]()
    with steps.reported(app), Book(app.coursedir, app.config) as book:
        course = steps.course_of(app)
        for assignment in steps.ours(course, app.coursedir.assignment_id):
            for student, standing in _asked(app, steps.settle(app, course, book, assignment)):
                finals[assignment.name, student] = assignment, standing.final
                if standing.final.holds:
                    steps.warn(app, [f"No feedback: {steps.held_line(student, standing)}"])
                    held.add((assignment.name, student))
                    folder = book.folder("feedback", student, assignment.name)
                    shutil.rmtree(folder, ignore_errors=True)
    stock = app.init_destination
    app.init_destination = lambda name, student: (
        (name, student) not in held and stock(name, student)
    )
    app.preprocessors = [*app.preprocessors, FinalMarks(finals)]
    app.stock_start()


class FinalMarks:
    """nbgrader adds up its own rows, which know nothing of a total or of a partner's marks."""

    enabled = True

    def __init__(self, finals: dict[tuple[str, str], tuple[Assignment, Final]]) -> None:
        self.finals = finals  # by assignment and student

    def __call__(self, notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        about = resources["nbgrader"]
        assignment, final = self.finals.get((about["assignment"], about["student"]), (None, None))
        if not (assignment and final and about["notebook"] in assignment.notebooks):
            return notebook, resources
        earned = {
            name: {q.grade_id: final.earned.get(q.name, 0) for q in source.questions}
            for name, source in assignment.notebooks.items()
        }
        sums = {name: sum(scores.values()) for name, scores in earned.items()}
        name, scores = about["notebook"], earned[about["notebook"]]
        for cell in notebook.cells:
            if (own := cell.metadata.get("nbgrader", {})).get("grade_id") in scores:
                own["score"] = scores[own["grade_id"]]
        about["late_penalty"] = shared_out(final.penalty, sums)[name]
        about["score"] = shared_out(final.score or 0, sums)[name]
        return notebook, resources


def release(app: Any) -> None:
    """The exchange returns a page only for work that came through it."""
    left_out, ready = dict[str, str](), 0
    with steps.reported(app, ExchangeError), Book(app.coursedir, app.config) as book:
        course = steps.course_of(app)
        for assignment in steps.ours(course, app.coursedir.assignment_id):
            for student, standing in _asked(app, steps.settle(app, course, book, assignment)):
                folder = book.folder("feedback", student, assignment.name)
                if standing.final.holds:
                    left_out[student] = steps.held_line(student, standing)
                elif not all(book.receipt(student, assignment.name, name) for name in HANDED_IN):
                    left_out[student] = (
                        f"{student} did not hand in through nbgrader's exchange, so it cannot "
                        "return their feedback. Use the LMS, or send their feedback.html"
                    )
                elif not any(folder.glob("*.html")):
                    left_out[student] = (
                        f"{student} has no page with today's mark. Run: nbgrader generate_feedback"
                    )
                else:
                    ready += 1
        steps.warn(app, [f"Not released: {why}" for why in left_out.values()])
        if left_out and not ready:
            raise UserError("No feedback can be released.")
    with _excluding(app.coursedir, list(left_out)):
        app.stock_start()


def _asked(app: Any, standings: dict[str, Any]) -> list[tuple[str, Any]]:
    pattern = app.coursedir.student_id or "*"
    return [(student, each) for student, each in standings.items() if fnmatchcase(student, pattern)]


@contextmanager
def _excluding(directory: Any, students: list[str]) -> Iterator[None]:
    """Only meanwhile, as formgrader keeps one directory for all its requests."""
    before = directory.student_id_exclude
    directory.student_id_exclude = ",".join(filter(None, [before, *students]))
    try:
        yield
    finally:
        directory.student_id_exclude = before
