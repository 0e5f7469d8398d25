"""Read what people have decided about one assignment: marks, comments and deadlines."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.utils import parse_utc

from autograder.assignment import Assignment
from autograder.intake import Identity
from autograder.marks.final import Decisions, Mark
from autograder.marks.result import Result
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.stamps import Answer, Stamp, Stamps


class Decided:
    """Automatic marks come from the results alone, so the gradebook may be older than they are."""

    def __init__(self, book: Book, assignment: Assignment) -> None:
        self.book, self.assignment = book, assignment
        self.stamps = Stamps(book, assignment.name)
        self.names = {(q.notebook, q.grade_id): q.name for q in assignment.questions}
        stored = book.db.query(api.Assignment).filter_by(name=assignment.name).first()
        self.due = stored.duedate if stored else None
        self.submissions = {
            each.student_id: each for each in (stored.submissions if stored else [])
        }
        typed = api.Grade.manual_score.is_not(None) | (api.Grade.extra_credit != 0)
        self.grades = self._rows(api.Grade, typed)
        self.comments = self._rows(api.Comment, api.Comment.manual_comment != "")
        penalty = api.SubmittedNotebook.late_submission_penalty
        rows = self._entries(penalty).filter(penalty.is_not(None))
        self.penalties = {(student, notebook): points for student, notebook, points in rows}

    def _entries(self, *columns: Any) -> Any:
        """A query for each student's notebooks. One query for the class is far quicker."""
        query = self.book.db.query(api.SubmittedAssignment.student_id, api.Notebook.name, *columns)
        query = query.select_from(api.SubmittedNotebook).join(api.SubmittedNotebook.assignment)
        query = query.join(api.SubmittedNotebook.notebook).join(api.Notebook.assignment)
        return query.filter(api.Assignment.name == self.assignment.name)

    def _rows(self, kind: Any, condition: Any) -> dict[str, dict[tuple[str, str], Any]]:
        """By student, then by notebook and grade_id."""
        query = self._entries(api.BaseCell.name, kind)
        query = query.join(kind, kind.notebook_id == api.SubmittedNotebook.id)
        found: dict[str, dict] = defaultdict(dict)
        for student, notebook, cell, row in query.join(kind.cell).filter(condition):
            found[student][notebook, cell] = row
        return found

    def decisions(self, student: str, who: Identity, result: Result) -> Decisions:
        id, found = student_id(student, who), Decisions()
        for cell, grade in self.grades[id].items():
            if name := self.names.get(cell):
                typed = grade.manual_score, grade.extra_credit
                given_on = self.stamp(id, result).given_on(name, typed, grade.needs_manual_grade)
                stands = given_on is None or given_on.is_same(Answer.of(result, name))
                found.marks[name] = Mark(grade.manual_score, grade.extra_credit or 0, stands)
        for (notebook, grade_id), comment in sorted(self.comments[id].items()):
            if notebook in self.assignment.notebooks:
                name = self.assignment.notebooks[notebook].prefix + grade_id
                found.comments[name] = comment.manual_comment

        def penalty(scores: dict[str, float]) -> float:
            due = self.due_penalties(id, result, scores)
            return sum(self.penalty(id, notebook, points) or 0 for notebook, points in due.items())

        found.penalty = penalty
        return found

    def stamp(self, student: str, result: Result) -> Stamp:
        """Where nbgrader itself graded the work that is shown, only its time tells what it was."""
        stamp, submission = self.stamps.get(student), self.submissions.get(student)
        shown = submission.timestamp if submission and not stamp.basis else None
        if shown and shown != self.handed_in(student, result):
            return Stamp(content=str(shown))
        return stamp

    def handed_in(self, student: str, result: Result) -> datetime | None:
        """In UTC. nbgrader's own reader also knows the names of time zones."""
        time = result.identity.time
        with suppress(ValueError, OverflowError):
            if not time and result.identity.lms == "nbgrader":
                receipt = self.book.receipt(
                    result.identity.lms_id, self.assignment.name, "timestamp.txt"
                )
                time = receipt.decode("utf-8-sig").strip()
            if time:
                return parse_utc(time)
        return self.submissions[student].timestamp if student in self.submissions else None

    def due_penalties(
        self, student: str, result: Result, scores: dict[str, float]
    ) -> dict[str, float | None]:
        """What the course's late-submission plugin takes off each notebook."""
        found: dict[str, float | None] = dict.fromkeys(self.assignment.notebooks)
        if not self.due or not (time := self.handed_in(student, result)):
            return found
        due = self.submissions[student].duedate if student in self.submissions else self.due
        if (late := (time - due).total_seconds()) <= 0:
            return found
        for name, notebook in self.assignment.notebooks.items():
            score = sum(scores.get(question.name, 0) for question in notebook.questions)
            penalty = self.book.late_policy.late_submission_penalty(student, score, late)
            found[name] = None if penalty is None else max(0.0, min(penalty, score))
        return found

    def penalty(self, student: str, notebook: str, due: float | None) -> float | None:
        """A penalty that someone typed into the gradebook stands in place of the one due."""
        stored, stamp = self.penalties.get((student, notebook)), self.stamps.get(student)
        has_policy = getattr(self.book.late_policy, "penalty_method", "") != "none"
        has_policy |= "plugin_class" in self.book.config.AssignLatePenalties
        is_typed = stored != stamp.penalties.get(notebook) if stamp.basis else not has_policy
        return stored if is_typed and stored is not None else due
