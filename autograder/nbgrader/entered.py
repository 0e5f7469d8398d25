"""Read what people have entered in the gradebook, for the exports."""

from pathlib import Path

from autograder.course import ASSIGNMENT, SETTINGS, Course
from autograder.exports.marks import Entered
from autograder.nbgrader.book import Book, student_ids
from autograder.result import Result


def read(results: list[Result], gradebook: Path) -> dict[str, Entered]:
    """Automatic marks come from the results alone, so the gradebook may be older than they are."""
    root, names = gradebook.resolve().parent, {}
    if (root / SETTINGS).is_file():
        names = {question.grade_id: question.name for question in Course(root).questions}
    ids, book = student_ids(results), Book.of(root, gradebook.resolve())
    if book.file and not book.file.exists():
        return {}
    with book:
        return {r.student: _entered(book, ids[r.student], r, names) for r in results}


def _entered(book: Book, student: str, result: Result, names: dict[str, str]) -> Entered:
    found, entry = Entered(), book.entry(student)
    due = next((a.duedate for a in book.gradebook.assignments if a.name == ASSIGNMENT), None)
    time, typed = book.handed_in(student, result), None
    if entry:
        due, time = due and entry.assignment.duedate, time or entry.assignment.timestamp
        typed = book.penalty(entry, None)
        is_current = book.stamp(student).work == result.basis.get("submission", "")
        for grade in entry.grades:
            name = names.get(grade.name, grade.name.removeprefix("check_"))
            found.points[name] = grade.cell.max_score
            if grade.manual_score is not None:
                found.marks[name] = grade.manual_score
            elif grade.auto_score == 0 and is_current:
                found.blank.add(name)
            if grade.extra_credit:
                found.extra[name] = grade.extra_credit
        found.comments = {c.name: c.manual_comment for c in entry.comments if c.manual_comment}
    late = (time - due).total_seconds() if time and due else 0
    score = sum(found.scores(result).values()) + sum(found.extra.values())
    found.penalty = (book.due_penalty(student, score, late) or 0) if typed is None else typed
    return found
