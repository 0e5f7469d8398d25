"""Enter what people decide, as formgrader would store it, and note each change in the history."""

import secrets
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from nbgrader.api import Comment, Grade, MissingEntry

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.adjustments import Adjustment
from autograder.marks.decisions import TOTAL, Answer, Item
from autograder.marks.folder import ResultsFolder
from autograder.marks.history import EVERYONE, Change, Decision, Subject, now, own_name
from autograder.marks.remedies import set_due_date
from autograder.marks.standings import Standing
from autograder.nbgrader.gradebook import changes
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.decisions import Decided, as_tested
from autograder.nbgrader.gradebook.recorder import Recorder
from autograder.notebook.source import Question


class Step:
    """The changes that one person makes at once. All of them are entered, or none."""

    def __init__(
        self,
        book: Book,
        assignment: Assignment,
        marker: str,
        students: Collection[str] | None = None,
        undoes: str = "",
    ) -> None:
        self.book, self.marker, self.undoes = book, marker or own_name(), undoes
        self.decided = Decided(book, assignment, students)
        self.id, self.time = secrets.token_hex(4), now()
        self.changes: list[Change] = []
        self.notes: list[str] = []

    def decide(self, subject: Subject, decision: Decision) -> None:
        self.put(subject, replace(decision, marker=self.marker, time=self.time))

    def put(self, subject: Subject, after: Decision) -> None:
        decided, history = self.decided, self.decided.history
        before, after = decided.decision(subject), history.up_to_date(subject.question, after)
        if before.is_same(after):
            return
        holders = {each: decided.decision(each) for each in history.holders(subject)}
        # A mark that was since changed in formgrader no longer follows the rubric.
        holders = {s: d for s, d in holders.items() if d.points == history.decision(s).points}
        change = Change(self.id, self.marker, self.time, subject, before, after, self.undoes)
        changes.add(self.book, decided.assignment.name, change)
        history.add(change)
        self.changes.append(change)
        self._store(subject, before, after)
        for holder, old in holders.items():
            new = history.decision(holder)
            given_on = old.given_on or new.given_on
            self._store(holder, old, replace(old, points=new.points, given_on=given_on))

    def _store(self, subject: Subject, before: Decision, after: Decision) -> None:
        if not (question := self.decided.question_of(subject)):
            return
        gradebook, places = self.book.gradebook, self.decided.places
        where = question.notebook, self.decided.assignment.name, subject.student
        grade: Grade = gradebook.find_grade(question.grade_id, *where)
        grade.manual_score, grade.extra_credit = after.points, after.extra or None
        is_earlier = self._note_answer(subject, grade, after.given_on)
        is_waiting = grade.manual_score is None and grade.auto_score is None
        grade.needs_manual_grade = is_earlier or is_waiting
        if before.comment or after.comment:
            comment: Comment = gradebook.find_comment(places.cells[question.name], *where)
            text = places.replaced(question, comment.manual_comment or "", after.comment)
            comment.manual_comment = text or None

    def _note_answer(self, subject: Subject, grade: Grade, given_on: Answer | None) -> bool:
        """Returns whether the mark is for an earlier answer, as one that is put back may be."""
        stamp = self.decided.stamps.get(subject.student)
        typed = grade.manual_score, grade.extra_credit
        was_earlier = stamp.earlier.pop(subject.question, None)
        today = stamp.given_on(subject.question, typed, needs_review=False)
        if given_on and today and typed != (None, None) and not given_on.is_same(today):
            stamp.earlier[subject.question] = typed, given_on
        if was_earlier or subject.question in stamp.earlier:
            self.decided.stamps.put(subject.student, stamp)
        return subject.question in stamp.earlier

    def commit(self) -> "Step":
        self.book.db.commit()
        return self


def adjust(
    book: Book,
    assignment: Assignment,
    folder: ResultsFolder,
    standings: list[Standing],
    adjustments: list[Adjustment],
    marker: str,
    is_for_everyone: bool = False,
) -> Step:
    """The work goes in first, so that each mark rests on today's answer."""
    concerned = {student for each in adjustments for student in each.students}
    by_name = {each.student: each for each in standings if each.student in concerned}
    ids = {name: student_id(name, each.identity) for name, each in by_name.items()}
    recorder = Recorder(Decided(book, assignment, [*ids.values()]), folder)
    notes = recorder.put([*by_name.values()])
    step = Step(book, assignment, marker, [*ids.values()])
    step.notes += notes
    for adjustment in adjustments:
        for student in adjustment.students:
            subject = Subject(adjustment.question.name, ids[student])
            answer = step.decided.answer(by_name[student].result, subject.question)
            step.decide(subject, adjustment.applied_to(step.decided.decision(subject), answer))
    if is_for_everyone:
        adjustment = adjustments[0]
        subject = Subject(adjustment.question.name, EVERYONE)
        any_answer = Answer("", "", adjustment.question.points)
        step.decide(subject, adjustment.applied_to(step.decided.decision(subject), any_answer))
    return step.commit()


def set_item(
    book: Book, assignment: Assignment, question: str, item: Item, marker: str, is_new: bool
) -> Step:
    """Add or change a rubric item, and so the marks of all who have it. With no words, it goes."""
    step = Step(book, assignment, marker, students=[] if is_new else None)
    decision = Decision(item.points, comment=item.words) if item.words else Decision()
    step.decide(Subject(question, item=item.id), decision)
    return step.commit()


def accept(book: Book, assignment: Assignment, tests: list[Question], marker: str) -> Step:
    """Let these tests' automatic marks count, though the solutions fail them."""
    step = Step(book, assignment, marker, students=[])
    for test in tests:
        step.decide(Subject(test.name), Decision(is_accepted=True, given_on=as_tested(test)))
    return step.commit()


def undo(book: Book, assignment: Assignment, undone: str, marker: str) -> Step:
    """Put back what a step replaced. What somebody has changed since then stays."""
    step = Step(book, assignment, marker, undoes=undone)
    history = step.decided.history
    if not (made := [change for change in history.changes if change.step == undone]):
        raise UserError(f"{assignment.name} has no step {undone}. `boostlab history` lists them.")
    for change in made:
        subject, latest = change.subject, step.decided.decision(change.subject)
        if subject.question not in (*step.decided.questions, TOTAL):
            step.notes.append(f"Not undone, as the question is gone: {subject}")
        elif not change.before and history.holders(subject):
            step.notes.append(f"Not undone, as marks rest on this item now: {latest}")
        elif latest.is_same(history.up_to_date(subject.question, change.after)):
            step.put(subject, change.before)
        else:
            step.notes.append(f"Not undone, as it is now {latest}, {latest.signature}: {subject}")
    if not step.changes:
        raise UserError("\n".join([*step.notes[:20], "Nothing was undone."]))
    return step.commit()


def extend(book: Book, assignment: Assignment, student: str, until: datetime) -> None:
    until = until.astimezone(UTC).replace(tzinfo=None)
    try:
        due = book.gradebook.find_assignment(assignment.name).duedate
    except MissingEntry:
        due = None
    if not due:
        name = assignment.name
        raise UserError(f"{name} has no due date to extend. {set_due_date(name)}")
    if until < due:
        raise UserError(f"{until} UTC is before the due date, {due} UTC.")
    book.submission(student, assignment.name).extension = (until - due) or None
    book.db.commit()
