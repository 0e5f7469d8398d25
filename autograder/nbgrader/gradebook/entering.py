"""Enter marks, comments and extensions, as formgrader would store them."""

from datetime import UTC, datetime

from nbgrader.api import Comment, Grade, MissingEntry

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.adjustments import Adjustment
from autograder.nbgrader.gradebook.book import Book
from autograder.notebook.source import Question


def adjust(book: Book, assignment: Assignment, student: str, adjustment: Adjustment) -> None:
    """The student's work must be in the gradebook already. The caller commits."""
    question = adjustment.question
    where = question.notebook, assignment.name, student
    if adjustment.sets_points:
        grade: Grade = book.gradebook.find_grade(question.grade_id, *where)
        grade.manual_score = adjustment.points
        if adjustment.points is None:
            grade.extra_credit = None
        grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
    if adjustment.comment is not None:
        cell = _comment_cell(assignment, question)
        comment: Comment = book.gradebook.find_comment(cell, *where)
        text = adjustment.comment
        if not (question.by_hand or cell == question.name):
            text = _among(comment.manual_comment or "", f"{question.grade_id}: ", text)
        comment.manual_comment = text or None


def _comment_cell(assignment: Assignment, question: Question) -> str:
    """nbgrader keeps comments on answers, so a test's goes to the answer that it follows."""
    notebook = assignment.notebooks[question.notebook]
    if question.by_hand:
        return question.grade_id
    if question.name in notebook.answer_ids:
        return question.name
    above = [about for _, about in notebook.cells[: question.index] if about.get("solution")]
    if not above:
        raise UserError(
            f"{question.name} follows no answer cell, so nbgrader has no place for a comment."
        )
    return above[-1]["grade_id"]


def _among(comments: str, label: str, text: str) -> str:
    """Several tests may share one answer's comment. Each has a line there."""
    lines = [line for line in comments.splitlines() if not line.startswith(label)]
    if text:
        lines.append(label + " ".join(text.splitlines()))
    return "\n".join(lines)


def extend(book: Book, assignment: Assignment, student: str, until: datetime) -> None:
    until = until.astimezone(UTC).replace(tzinfo=None)
    try:
        due = book.gradebook.find_assignment(assignment.name).duedate
    except MissingEntry:
        due = None
    if not due:
        raise UserError(
            f"{assignment.name} has no due date to extend. Set one: nbgrader db assignment add "
            f'{assignment.name} --duedate "2027-03-02 10:00:00 UTC"'
        )
    if until < due:
        raise UserError(f"{until} UTC is before the due date, {due} UTC.")
    book.submission(student, assignment.name).extension = (until - due) or None
    book.db.commit()
