"""Read what people have decided about one assignment: marks, comments and deadlines."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from nbgrader import api
from sqlalchemy import Row

from autograder import files
from autograder.assignment import Assignment
from autograder.intake import Identity
from autograder.marks.comments import Comments
from autograder.marks.decisions import TOTAL, Answer, Decisions, Mark
from autograder.marks.following import CHANGE, Entered
from autograder.marks.history import EVERYONE, Decision, Subject
from autograder.marks.result import Result
from autograder.nbgrader.gradebook import changes
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.deadlines import Deadlines
from autograder.nbgrader.gradebook.stamps import Stamps
from autograder.notebook.source import Question


class Decided:
    """Automatic marks come from the results alone, so the gradebook may be older than they are."""

    def __init__(
        self, book: Book, assignment: Assignment, students: Collection[str] | None = None
    ) -> None:
        """With the ids of some `students`, it knows only those, and is far quicker to read."""
        self.book, self.assignment, self._students = book, assignment, students
        self.stamps = Stamps(book, assignment.name, students)
        self.history = changes.read(book, assignment.name, students)
        self.deadlines = Deadlines(book, assignment, self.stamps, students)
        self.submissions = self.deadlines.submissions
        self.questions = {question.name: question for question in assignment.questions}
        self.names = {(q.notebook, q.grade_id): q.name for q in assignment.questions}
        self.places = Comments(assignment)
        stored = book.db.query(api.Assignment).filter_by(name=assignment.name).first()
        notebooks = stored.notebooks if stored else []
        cells = [(n.name, cell) for n in notebooks for cell in [*n.grade_cells, *n.task_cells]]
        self.shown_points = {self.names.get((n, cell.name)): cell.max_score for n, cell in cells}
        grade, comment = api.Grade, api.Comment
        typed = grade.manual_score.is_not(None) | (grade.extra_credit != 0)
        columns = grade.manual_score, grade.extra_credit, grade.needs_manual_grade
        self.grades = self._rows(grade, typed, *columns)
        self.comments = self._rows(comment, comment.manual_comment != "", comment.manual_comment)
        self.accepted = frozenset(filter(self._is_accepted, self.questions))

    def _rows(
        self, kind: Any, condition: Any, *columns: Any
    ) -> dict[str, dict[tuple[str, str], Row]]:
        """By student, then by notebook and grade_id."""
        query = self.book.entries(self.assignment.name, self._students, api.BaseCell.name, *columns)
        query = query.join(kind, kind.notebook_id == api.SubmittedNotebook.id)
        found: dict[str, dict] = defaultdict(dict)
        for row in query.join(kind.cell).filter(condition):
            student, notebook, cell = row[:3]
            found[student][notebook, cell] = row
        return found

    def _is_accepted(self, name: str) -> bool:
        decision = self.history.decision(Subject(name))
        return decision.is_accepted and decision.given_on == as_tested(self.questions[name])

    def question_of(self, subject: Subject) -> Question | None:
        """If it is a mark that nbgrader has a row for."""
        return (
            self.questions.get(subject.question) if subject.student not in ("", EVERYONE) else None
        )

    def decision(self, subject: Subject) -> Decision:
        """What stands now: the student's own mark, or else one that was given to everyone."""
        own, shared = self._stored(subject), self.history.for_everyone(subject)
        if not shared or own.points is not None or own.extra:
            return own
        stamp = self.stamps.get(subject.student)
        points = shared.given_on.points if shared.given_on else None
        given_on = Answer(stamp.content, stamp.answers.get(subject.question, ""), points)
        return replace(shared, comment=own.comment or shared.comment, given_on=given_on)

    def _stored(self, subject: Subject) -> Decision:
        """Where nbgrader's rows differ from the history, formgrader was used."""
        last, student = self.history.decision(subject), subject.student
        if not (question := self.question_of(subject)):
            return last
        now = Decision()
        if grade := self.grades[student].get((question.notebook, question.grade_id)):
            items = last.items if grade.manual_score == last.points else ()
            given_on = self._stamped(student, question.name, grade)
            now = Decision(grade.manual_score, grade.extra_credit or 0, items, given_on=given_on)
        cell = self.places.cells[question.name]
        if cell and (row := self.comments[student].get((question.notebook, cell))):
            now = replace(now, comment=self.places.part(question, row.manual_comment))
        return replace(now, marker=last.marker, time=last.time) if now == last else now

    def decisions(self, student: str, who: Identity, result: Result) -> Decisions:
        id = student_id(student, who)
        lateness = partial(self.deadlines.lateness, id, result)
        found = Decisions(lateness=lateness, accepted=self.accepted)
        for cell, grade in self.grades[id].items():
            if name := self.names.get(cell):
                given_on = self.given_on(id, result, name, grade)
                found.marks[name] = self._mark(Subject(name, id), result, given_on)
        for (notebook, grade_id), comment in sorted(self.comments[id].items()):
            if notebook in self.assignment.notebooks:
                name = self.assignment.notebooks[notebook].prefix + grade_id
                found.comments[name] = comment.manual_comment
        total = self._stored(Subject(TOTAL, id))
        if total.given_on:
            found.marks[TOTAL] = self._mark(Subject(TOTAL, id), result, total.given_on)
        if total.comment:
            found.comments[TOTAL] = total.comment
        for name in [*self.questions, TOTAL]:
            if name not in found.marks and self.history.for_everyone(Subject(name, id)):
                self._add_shared(found, Subject(name, id), result)
        return found

    def _add_shared(self, found: Decisions, subject: Subject, result: Result) -> None:
        """A mark for everyone was given on no answer, so it rests on the points alone."""
        name, shared = subject.question, self.decision(subject)
        if shared.points is not None and shared.given_on:
            given_on = replace(self.answer(result, name), points=shared.given_on.points)
            mark = self._mark(subject, result, given_on)
            found.marks[name] = replace(mark, is_for_everyone=True)
        if shared.comment:
            self.places.put(name, found.comments, shared.comment)

    def _mark(self, subject: Subject, result: Result, then: Answer) -> Mark:
        decision, now = self.decision(subject), self.answer(result, subject.question)
        return Mark(
            decision.points,
            decision.extra,
            answer_changed=not then.is_same_work(now),
            former_points=None if then.has_same_points(now) else then.points,
            items=self.history.items(subject.question, decision),
            marker=decision.marker,
            time=decision.time,
        )

    def points(self, result: Result) -> dict[str, float]:
        """Of the assignment that graded this work, or else of today's."""
        questions = {question.name: question.points for question in self.assignment.questions}
        return questions | {verdict.name: verdict.max_score for verdict in result.exercises}

    def answer(self, result: Result, question: str) -> Answer:
        points = result.max_score if question == TOTAL else self.points(result)[question]
        return Answer.of(result, question, points)

    def given_on(self, student: str, result: Result, question: str, grade: Row) -> Answer:
        if stamped := self._stamped(student, question, grade):
            return stamped
        # nbgrader itself graded the work that was marked, so only its time tells what it was.
        time = self.submissions[student].timestamp
        is_this_work = time in (None, self.deadlines.handed_in(student, result))
        content = result.content if is_this_work else str(time)
        return Answer(content, "", self.shown_points.get(question))

    def _stamped(self, student: str, question: str, grade: Row) -> Answer | None:
        typed = grade.manual_score, grade.extra_credit
        return self.stamps.get(student).given_on(question, typed, grade.needs_manual_grade)

    def entered(self) -> list[Entered]:
        """All that people have entered for this assignment, whichever folder has the student."""
        due = self.deadlines.due
        found = [Entered("duedate", due.isoformat(" "))] if due else []
        for student, submission in sorted(self.submissions.items()):
            if submission.extension:
                found.append(Entered("extension", submission.extension.total_seconds(), student))
        found += self.on_cells()
        for student, notebook in sorted(self.deadlines.stored):
            if (points := self.deadlines.penalty(student, notebook, due=None)) is not None:
                found.append(Entered("late_submission_penalty", points, student, notebook))
        return found + [Entered(CHANGE, change.to_text()) for change in self.history.changes]

    def on_cells(self) -> list[Entered]:
        """The marks, extra credit and comments."""
        found = []
        for student in sorted(self.submissions):
            for cell, grade in sorted(self.grades[student].items()):
                name = self.names.get(cell, "/".join(cell))
                about = student, *cell, name, self._stamped(student, name, grade)
                if grade.manual_score is not None:
                    found.append(Entered("manual_score", grade.manual_score, *about))
                if grade.extra_credit:
                    found.append(Entered("extra_credit", grade.extra_credit, *about))
            for cell, comment in sorted(self.comments[student].items()):
                found.append(
                    Entered("manual_comment", comment.manual_comment, student, *cell, cell[1])
                )
        return found


def as_tested(question: Question) -> Answer:
    """What the acceptance of a test rests on."""
    digest = files.digest(question.test)
    return Answer(digest, digest, question.points)
