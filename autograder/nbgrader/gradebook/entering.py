"""Enter marks, comments and extensions, as formgrader would store them."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.api import Comment, Grade, MissingEntry

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.adjustments import Adjustment
from autograder.marks.folder import ResultsFolder
from autograder.marks.following import Entered
from autograder.marks.standings import Class
from autograder.nbgrader.gradebook import cells
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.decisions import Decided
from autograder.nbgrader.gradebook.recorder import Recorder
from autograder.nbgrader.gradebook.stamps import Stamps
from autograder.notebook.source import Question

_AS_STORED: dict[str, Callable] = {
    "duedate": datetime.fromisoformat,
    "extension": lambda seconds: timedelta(seconds=seconds),
}


def adjust(
    book: Book,
    assignment: Assignment,
    folder: ResultsFolder,
    students: Class,
    adjustments: list[Adjustment],
) -> list[str]:
    """All of them or none. The work goes in first, so that each mark rests on today's answer."""
    concerned = {student for each in adjustments for student in each.students}
    standings = [each for each in students.standings if each.student in concerned]
    notes = Recorder(Decided(book, assignment), folder).put(standings)
    ids = {each.student: student_id(each.student, each.identity) for each in standings}
    for adjustment in adjustments:
        for student in adjustment.students:
            _enter(book, assignment, ids[student], adjustment)
    book.db.commit()
    return notes


def _enter(book: Book, assignment: Assignment, student: str, adjustment: Adjustment) -> None:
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


def restore(book: Book, assignment: Assignment, lost: list[Entered], results: Path) -> list[str]:
    """Each mark comes back on the answer that it was given on. Returns the lines to print."""
    _, notes = cells.prepare(book, assignment)
    stamps, gone = Stamps(book, assignment.name), []
    for each in lost:
        try:
            row = _row(book, assignment, each)
        except MissingEntry:
            gone.append(each)
            continue
        setattr(row, each.column, _AS_STORED.get(each.column, lambda value: value)(each.value))
        if each.notebook:
            stamp = stamps.get(each.student)
            stamp.results = stamp.results or book.link(results)
            stamp.basis = "restored"  # which is no result's, so the student is written again
            if each.given_on:
                stamp.earlier[each.question] = (row.manual_score, row.extra_credit), each.given_on
                row.needs_manual_grade = True
            stamps.put(each.student, stamp)
    book.db.commit()
    notes += [f"Not entered again, as its question is gone: {each}" for each in gone]
    return [f"Entered again: {len(lost) - len(gone):,} decisions.", *notes]


def _row(book: Book, assignment: Assignment, entered: Entered) -> Any:
    """The one that has the column, which is added if need be."""
    if not entered.student:
        return book.gradebook.find_assignment(assignment.name)
    submission = book.submission(entered.student, assignment.name)
    if not entered.notebook:
        return submission
    entry = cells.entry(book, submission, entered.notebook)
    if not entered.cell:
        return entry
    where = entered.cell, entered.notebook, assignment.name, entered.student
    if entered.column == "manual_comment":
        return book.gradebook.find_comment(*where)
    return book.gradebook.find_grade(*where)
