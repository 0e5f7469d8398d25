"""Read what people have decided about one assignment: marks, comments and deadlines."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.utils import parse_utc

from autograder.assignment import Assignment
from autograder.intake import Identity
from autograder.marks.decisions import Answer, Decisions, Mark
from autograder.marks.following import Entered
from autograder.marks.result import Result
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.stamps import Stamps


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
        notebooks = stored.notebooks if stored else []
        cells = [(n.name, cell) for n in notebooks for cell in [*n.grade_cells, *n.task_cells]]
        self.shown_points = {self.names.get((n, cell.name)): cell.max_score for n, cell in cells}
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
                found.marks[name] = self._mark(id, result, name, grade)
        for (notebook, grade_id), comment in sorted(self.comments[id].items()):
            if notebook in self.assignment.notebooks:
                name = self.assignment.notebooks[notebook].prefix + grade_id
                found.comments[name] = comment.manual_comment

        def penalty(scores: dict[str, float]) -> float:
            due = self.due_penalties(id, result, scores)
            return sum(self.penalty(id, notebook, points) or 0 for notebook, points in due.items())

        found.penalty = penalty
        return found

    def _mark(self, student: str, result: Result, question: str, grade: api.Grade) -> Mark:
        then, now = self.given_on(student, result, question, grade), self.answer(result, question)
        former_points = None if then.has_same_points(now) else then.points
        return Mark(
            grade.manual_score, grade.extra_credit or 0, not then.is_same_work(now), former_points
        )

    def points(self, result: Result) -> dict[str, float]:
        """Of the assignment that graded this work, or else of today's."""
        questions = {question.name: question.points for question in self.assignment.questions}
        return questions | {verdict.name: verdict.max_score for verdict in result.exercises}

    def answer(self, result: Result, question: str) -> Answer:
        points = self.points(result)[question]
        return Answer(result.content, result.answers.get(question, ""), points)

    def given_on(self, student: str, result: Result, question: str, grade: api.Grade) -> Answer:
        if stamped := self._stamped(student, question, grade):
            return stamped
        # nbgrader itself graded the work that was marked, so only its time tells what it was.
        time = self.submissions[student].timestamp
        is_this_work = time in (None, self.handed_in(student, result))
        content = result.content if is_this_work else str(time)
        return Answer(content, "", self.shown_points.get(question))

    def _stamped(self, student: str, question: str, grade: api.Grade) -> Answer | None:
        typed = grade.manual_score, grade.extra_credit
        return self.stamps.get(student).given_on(question, typed, grade.needs_manual_grade)

    def entered(self) -> list[Entered]:
        """All that people have entered for this assignment, whichever folder has the student."""
        found = [Entered("duedate", self.due.isoformat(" "))] if self.due else []
        for student, submission in sorted(self.submissions.items()):
            if submission.extension:
                found.append(Entered("extension", submission.extension.total_seconds(), student))
            for cell, grade in sorted(self.grades[student].items()):
                name = self.names.get(cell, cell[1])
                about = student, *cell, name, self._stamped(student, name, grade)
                if grade.manual_score is not None:
                    found.append(Entered("manual_score", grade.manual_score, *about))
                if grade.extra_credit:
                    found.append(Entered("extra_credit", grade.extra_credit, *about))
            for cell, comment in sorted(self.comments[student].items()):
                found.append(
                    Entered("manual_comment", comment.manual_comment, student, *cell, cell[1])
                )
        for student, notebook in sorted(self.penalties):
            if (points := self.penalty(student, notebook, due=None)) is not None:
                found.append(Entered("late_submission_penalty", points, student, notebook))
        return found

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
        return self.other_time(student)

    def other_time(self, student: str) -> datetime | None:
        """One that nbgrader or a person put into the gradebook. Ours is of some other attempt."""
        if student not in self.submissions or self.stamps.get(student).is_timed:
            return None
        return self.submissions[student].timestamp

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
