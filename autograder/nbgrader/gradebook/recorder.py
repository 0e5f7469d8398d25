"""Put results into the gradebook and autograded/. What a person entered is never changed."""

import json
import shutil
from dataclasses import replace
from functools import cached_property

from nbformat import NotebookNode
from nbgrader.api import BaseCell, SubmittedNotebook

from autograder import files
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import BLANK, Result
from autograder.marks.standings import Standing
from autograder.nbgrader.gradebook import autograded, cells
from autograder.nbgrader.gradebook.book import student_id
from autograder.nbgrader.gradebook.decisions import Decided
from autograder.nbgrader.gradebook.stamps import Answer, Stamp, content_of
from autograder.notebook.source import Notebook

HANDED_IN = ("timestamp.txt", "submission_secret.txt")  # release_feedback needs both


class Recorder:
    def __init__(self, decided: Decided, folder: ResultsFolder) -> None:
        self.decided, self.folder, self.notes = decided, folder, list[str]()
        self.book, self.assignment, self.stamps = decided.book, decided.assignment, decided.stamps
        self.link = self.stamps.link(folder.path)
        self.version = files.digest([each.content for each in self.assignment.notebooks.values()])

    @cached_property
    def templates(self) -> dict[str, NotebookNode]:
        templates, notes = cells.prepare(self.book, self.assignment)
        self.notes += notes
        return templates

    @cached_property
    def grade_ids(self) -> dict[str, str]:
        """By the id of the cell's row. Asking each grade for its name would take a query each."""
        return dict(self.book.db.query(BaseCell.id, BaseCell.name).all())

    def follows(self, standing: Standing) -> bool:
        """Whether the gradebook has this student's marks from this results folder."""
        return self.stamps.get(student_id(standing.student, standing.identity)).results == self.link

    def put(self, standing: Standing) -> None:
        """Only what has changed is written."""
        student = student_id(standing.student, standing.identity)
        result = standing.result
        old = self.decided.stamp(student, result)
        if result.status == "error" and old.basis:
            return  # our own fault wipes out no marks
        basis, final = files.digest(self.version, result.basis), standing.final
        shown = files.digest(final.score, final.scores, final.changes)
        folder = self.book.folder("autograded", student, self.assignment.name)
        is_there = all((folder / n.path.name).exists() for n in self.assignment.notebooks.values())
        is_current = is_there and old.basis == basis and student in self.decided.submissions
        if is_current and (old.final, old.results) == (shown, self.link):
            return
        stamp = Stamp(self.link, basis, shown, content_of(result), result.answers)
        templates = self.templates
        submission = self.book.submission(student, self.assignment.name, standing.identity.name)
        submission.timestamp = self.decided.handed_in(student, result)
        penalties = self._penalties(student, standing)
        for name, each in self.assignment.notebooks.items():
            entry = cells.entry(self.book, submission, name)
            self._grades(entry, each, standing, old, stamp)
            entry.late_submission_penalty = self.decided.penalty(student, name, penalties[name])
            if stamp.content != old.content and (result.flags or result.status != "graded"):
                entry.flagged = True
        self.stamps.put(student, replace(stamp, penalties=penalties))
        self.book.db.commit()
        if not is_current:
            self._write(student, result, templates)
        # nbgrader would pass over a page that is there already, and hand it back as it is.
        shutil.rmtree(
            self.book.folder("feedback", student, self.assignment.name), ignore_errors=True
        )

    def _grades(
        self, entry: SubmittedNotebook, source: Notebook, standing: Standing, old: Stamp, new: Stamp
    ) -> None:
        result, final = standing.result, standing.final
        names = {question.grade_id: question.name for question in source.questions}
        blank = {name for name, answer in result.answers.items() if answer == BLANK}
        automatic = {v.name: v.score for v in result.exercises if v.status != "by hand"}
        for grade in entry.grades:
            name = names[self.grade_ids[grade.cell_id]]
            typed = grade.manual_score, grade.extra_credit
            grade.auto_score = automatic.get(name, 0.0 if name in blank else None)
            if name in final.marks and typed == (None, None):  # a partner's mark
                grade.auto_score = final.earned.get(name)
            given_on = old.given_on(name, typed, grade.needs_manual_grade)
            is_marked = grade.manual_score is not None or bool(grade.extra_credit)
            if is_marked and given_on and not given_on.is_same(Answer.of(result, name)):
                new.earlier[name] = typed, given_on
            is_waiting = grade.auto_score is None and grade.manual_score is None
            grade.needs_manual_grade = is_waiting or name in new.earlier
        for comment in entry.comments:
            grade_id = self.grade_ids[comment.cell_id]
            is_blank = names.get(grade_id) in blank
            partners = final.comments.get(source.prefix + grade_id)
            comment.auto_comment = "No response." if is_blank else None
            if partners and comment.manual_comment is None:
                comment.auto_comment = partners

    def _penalties(self, student: str, standing: Standing) -> dict[str, float | None]:
        """By notebook. A partner's extension may have made the whole less."""
        due = self.decided.due_penalties(student, standing.result, standing.final.earned)
        if not standing.partners or not (total := sum(filter(None, due.values()))):
            return due
        return {name: n and n * standing.final.penalty / total for name, n in due.items()}

    def _write(self, student: str, result: Result, templates: dict[str, NotebookNode]) -> None:
        folder = self.book.folder("autograded", student, self.assignment.name)
        graded = self.folder.graded_files(result)
        for name, source in self.assignment.notebooks.items():
            built = autograded.of(
                self.assignment, source, templates[name], result, graded.get(name)
            )
            files.write(folder / source.path.name, json.dumps(built) + "\n")
        for name in HANDED_IN:
            if receipt := self.book.receipt(student, self.assignment.name, name):
                files.write(folder / name, receipt)
        if (folder / "timestamp.txt").exists() and not self.decided.handed_in(student, result):
            self.notes.append(
                f"The timestamp.txt of {student} holds no time. Put it right: without it no "
                "lateness is known, and formgrader cannot list the submissions."
            )
