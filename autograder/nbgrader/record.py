"""Put results into the gradebook and autograded/. What a person entered is never changed."""

import hashlib
import json
from dataclasses import replace

from nbgrader.api import SubmittedNotebook

from autograder import files
from autograder.course import ASSIGNMENT, Course
from autograder.nbgrader import answers, cells, notebook
from autograder.nbgrader.book import Book, Stamp, plain
from autograder.result import Result

HANDED_IN = ("timestamp.txt", "submission_secret.txt")  # release_feedback needs both


class Recorder:
    def __init__(self, book: Book, course: Course) -> None:
        self.book, self.course = book, course
        self.template, self.notes = cells.prepare(book, course)
        self.version = files.digest([(c.source, c.metadata) for c in self.template.cells])

    def is_done(self, student: str, basis: dict[str, str]) -> bool:
        is_there = (self.book.folder("autograded", student) / self.course.notebook.name).exists()
        is_there &= self.book.entry(student) is not None
        return is_there and self.book.stamp(student).basis == files.digest(self.version, basis)

    def put(self, student: str, result: Result, data: bytes) -> None:
        """`data` is the file that was graded."""
        book = self.book
        if result.status != "graded":
            self.notes.append(f"{student} has no mark ({result.status}): {result.message}")
        if result.status == "error" and book.entry(student):
            return  # our own fault wipes out no marks
        entry, old = self._entry(student, result), book.stamp(student)
        written = answers.read(result.file, data) if data and result.status != "error" else []
        layout = answers.lay_out(self.template.cells, written, self.course.functions)
        blank = notebook.unanswered(self.template, layout)
        ids = {question.name: question.grade_id for question in self.course.questions}
        verdicts = {ids[v.name]: v for v in result.exercises if v.status != "by hand"}
        scores = dict.fromkeys(blank, 0.0) | {name: v.score for name, v in verdicts.items()}

        file = hashlib.sha256(data).hexdigest()
        is_new = file != old.file
        for grade in entry.grades:
            grade.auto_score = scores.get(grade.name)
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif is_new and old.file:  # the mark stands, but it was given for other work
                grade.needs_manual_grade = True
        for comment in entry.comments:
            comment.auto_comment = "No response." if comment.name in blank else None
        if is_new and (result.flags or result.status != "graded"):
            entry.flagged = True
        if time := book.handed_in(student, result):
            entry.assignment.timestamp = time
        elif book.receipt(student, "timestamp.txt"):
            self.notes.append(
                f"The timestamp.txt of {student} holds no time. Put it right: without it no "
                "lateness is known, and formgrader cannot list the submissions."
            )
        book.gradebook.db.commit()

        notes = result.repairs if result.status == "graded" else [f"No mark: {result.message}"]
        built = notebook.build(self.template, layout, verdicts, notes)
        self._write(student, json.dumps(built, indent=1) + "\n")
        basis = files.digest(self.version, result.basis)
        self._penalise(entry, Stamp(result.basis.get("submission", ""), file, basis))

    def finish(self) -> list[str]:
        """Apply today's due date, extensions and hand marks to everyone's late penalty."""
        for entry in self.book.gradebook.notebook_submissions(ASSIGNMENT, ASSIGNMENT):
            if (stamp := self.book.stamp(entry.student.id)).basis:
                self._penalise(entry, stamp)
        return self.notes

    def _entry(self, student: str, result: Result) -> SubmittedNotebook:
        if not self.book.knows(student):
            first, _, last = plain(result.identity.name.replace("'", "’")).rpartition(" ")
            self.book.gradebook.add_student(
                student, first_name=first or None, last_name=last or None
            )
        return self.book.entry(student) or cells.add_entry(self.book, student)

    def _write(self, student: str, text: str) -> None:
        folder = self.book.folder("autograded", student)
        files.write(folder / self.course.notebook.name, text)
        for name in HANDED_IN:
            if receipt := self.book.receipt(student, name):
                files.write(folder / name, receipt)

    def _penalise(self, entry: SubmittedNotebook, stamp: Stamp) -> None:
        book, student, late = self.book, entry.student.id, entry.assignment.total_seconds_late
        due = book.due_penalty(student, entry.score, late)
        entry.late_submission_penalty = book.penalty(entry, due)
        book.gradebook.db.commit()
        book.set_stamp(student, replace(stamp, penalty=due))
