"""Put results into the gradebook and autograded/. What a person entered is never changed."""

import json
import shutil
from collections.abc import Callable, Collection
from functools import cached_property
from html import escape

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.api import BaseCell, SubmittedNotebook

from autograder import files, progress
from autograder.intake import Identity
from autograder.marks.final import Final, shared_out
from autograder.marks.folder import ResultsFolder
from autograder.marks.following import Followed
from autograder.marks.result import BLANK, Result
from autograder.marks.standings import Standing
from autograder.nbgrader.gradebook import autograded, cells, folders, given_files
from autograder.nbgrader.gradebook.book import student_id
from autograder.nbgrader.gradebook.decisions import Decided
from autograder.nbgrader.gradebook.stamps import Stamp
from autograder.notebook.source import Notebook

HANDED_IN = ("timestamp.txt", "submission_secret.txt")  # release_feedback needs both


class Recorder:
    def __init__(self, decided: Decided, folder: ResultsFolder) -> None:
        self.decided, self.folder, self.notes = decided, folder, list[str]()
        self.book, self.assignment, self.stamps = decided.book, decided.assignment, decided.stamps
        self.deadlines = decided.deadlines
        self.link = self.book.link(folder.path)
        self.links = {self.link}
        former = Followed.read(folder.path).link
        record = ResultsFolder.record_of(self.book.root / former)
        if former and not (record and record.assignment == self.assignment.name):  # it was renamed
            self.links.add(former)
        self.version = files.digest([each.content for each in self.assignment.notebooks.values()])

    @property
    def templates(self) -> dict[str, NotebookNode]:
        key = f"{self.assignment.name} {self.version}"
        if key not in self.book.templates:
            self.book.templates[key], notes = cells.prepare(self.book, self.assignment)
            self.notes += notes
        return self.book.templates[key]

    @cached_property
    def grade_ids(self) -> dict[str, str]:
        """By the id of the cell's row. Asking each grade for its name would take a query each."""
        return dict(self.book.db.query(BaseCell.id, BaseCell.name).all())

    def record(self, standings: list[Standing], add: Callable[[Standing], bool]) -> list[str]:
        """Write those whose marks come from this folder, and those to `add`. Returns notes."""
        for standing in progress.bar(standings, "Writing the gradebook"):
            student = student_id(standing.student, standing.identity)
            if self.stamps.get(student).results in self.links or add(standing):
                self._put(student, standing)
            elif standing.final.decided and not self.stamps.get(student).content:
                self._tie(student, standing)
        entered = Decided(self.book, self.assignment).entered()
        folders.follow(self.book, self.assignment.name, self.folder.path, entered)
        return self.notes

    def put(self, standings: list[Standing]) -> list[str]:
        """Write these students, whichever folder their marks came from before. Returns notes."""
        for standing in progress.bar(standings, "Writing the gradebook"):
            self._put(student_id(standing.student, standing.identity), standing)
        return self.notes

    def remove(self, students: Collection[str]) -> None:
        """They are no longer in this folder. Their rows stay if people have entered anything."""
        ids = [student_id(student, Identity()) for student in students]
        if not (ids := [id for id in ids if self.stamps.get(id).results in self.links]):
            return
        gradebook, name = self.book.gradebook, self.assignment.name
        marked = {each.student for each in self.decided.entered()}
        marked |= {subject.student for subject in self.decided.history.latest}
        marked |= {student for student in ids if self.stamps.get(student).set_aside}
        for student in ids:
            for step in ("autograded", "feedback"):
                shutil.rmtree(self.book.folder(step, student, name), ignore_errors=True)
            if student in marked or student not in self.decided.submissions:
                continue
            made_student = self.stamps.get(student).made_student
            self.stamps.remove(student)
            gradebook.remove_submission(name, student)
            if made_student and not gradebook.find_student(student).submissions:
                gradebook.remove_student(student)

    def _tie(self, student: str, standing: Standing) -> None:
        """Marks that were given under stock nbgrader belong to this work from now on."""
        if not any(mark.answer_changed for mark in standing.final.decided.values()):
            result, shown = standing.result, self.decided.shown_points
            points = {name: shown[name] for name in standing.final.points if name in shown}
            self.stamps.put(
                student, Stamp(content=result.content, answers=result.answers, points=points)
            )
            self.book.db.commit()

    def _put(self, student: str, standing: Standing) -> None:
        """Only what has changed is written."""
        result, old = standing.result, self.stamps.get(student)
        if result.status == "error" and old.basis:
            return  # our own fault wipes out no marks
        final, time = standing.final, self.deadlines.handed_in(student, result)
        basis = files.digest(self.version, result.basis, *final.reasons)
        shown = files.digest(final.score, final.scores, final.changes, time, final.decided)
        folder = self.book.folder("autograded", student, self.assignment.name)
        is_there = all((folder / n.path.name).exists() for n in self.assignment.notebooks.values())
        is_current = is_there and old.basis == basis and student in self.decided.submissions
        if is_current and (old.final, old.results) == (shown, self.link):
            return
        stamp = Stamp(self.link, basis, shown, result.content, result.answers)
        stamp.points = self.decided.points(result)
        stamp.earlier = self._marks_on_earlier_answers(student, result)
        stamp.penalties = self._penalties(student, standing)
        stamp.is_timed = bool(result.identity.time) or time != self.deadlines.other_time(student)
        stamp.set_aside = old.set_aside
        stamp.made_student = old.made_student or not self.book.knows(student)

        templates = self.templates
        submission = self.book.submission(student, self.assignment.name, standing.identity.name)
        submission.timestamp = time
        for name, each in self.assignment.notebooks.items():
            entry = cells.entry(self.book, submission, name)
            self._grades(entry, each, standing, stamp)
            due = stamp.penalties[name]
            entry.late_submission_penalty = self.deadlines.penalty(student, name, due)
            if stamp.content != old.content and (result.flags or result.status != "graded"):
                entry.flagged = True
        self.stamps.put(student, stamp)
        self.book.db.commit()
        if not is_current:
            self._write(student, standing, templates)
        # nbgrader would pass over a page that is there already, and hand it back as it is.
        shutil.rmtree(
            self.book.folder("feedback", student, self.assignment.name), ignore_errors=True
        )

    def _marks_on_earlier_answers(self, student: str, result: Result) -> dict:
        found = {}
        for cell, grade in self.decided.grades[student].items():
            if name := self.decided.names.get(cell):
                given_on = self.decided.given_on(student, result, name, grade)
                if not given_on.is_same(self.decided.answer(result, name)):
                    found[name] = (grade.manual_score, grade.extra_credit), given_on
        return found

    def _grades(
        self, entry: SubmittedNotebook, source: Notebook, standing: Standing, stamp: Stamp
    ) -> None:
        result, final = standing.result, standing.final
        names = {question.grade_id: question.name for question in source.questions}
        blank = {name for name, answer in result.answers.items() if answer == BLANK}
        automatic = {v.name: v.score for v in result.exercises if v.status != "by hand"}
        if final.total is not None:
            automatic = _share_of_total(final)
        for grade in entry.grades:
            name = names[self.grade_ids[grade.cell_id]]
            typed = grade.manual_score, grade.extra_credit
            grade.auto_score = automatic.get(name, 0.0 if name in blank else None)
            if name in final.marks and typed == (None, None):  # a partner's mark
                grade.auto_score = final.earned.get(name)
            is_waiting = grade.auto_score is None and grade.manual_score is None
            grade.needs_manual_grade = is_waiting or name in stamp.earlier
        for comment in entry.comments:
            grade_id = self.grade_ids[comment.cell_id]
            is_blank = names.get(grade_id) in blank
            partners = final.comments.get(source.prefix + grade_id)
            comment.auto_comment = "No response." if is_blank else None
            if partners and comment.manual_comment is None:
                comment.auto_comment = partners

    def _penalties(self, student: str, standing: Standing) -> dict[str, float | None]:
        """By notebook. A partner's extension may have made the whole less."""
        due = self.deadlines.penalties(student, standing.result, standing.final.earned)
        if not standing.partners or not (total := sum(filter(None, due.values()))):
            return due
        return {name: n and n * standing.final.penalty / total for name, n in due.items()}

    def _write(self, student: str, standing: Standing, templates: dict[str, NotebookNode]) -> None:
        result, reasons = standing.result, standing.final.reasons
        folder = self.book.folder("autograded", student, self.assignment.name)
        graded, ran = self.folder.graded_files(result), self.folder.outputs(result.student)
        for path in folder.glob("*.ipynb"):  # nbgrader fails on one that the assignment has lost
            if path.stem not in self.assignment.notebooks:
                path.unlink()
        for name, source in self.assignment.notebooks.items():
            built = autograded.of(
                self.assignment, source, templates[name], result, graded.get(name), ran
            )
            released = self.assignment.originals[name].files
            for relative, path in given_files.named_in(templates[name], released).items():
                files.write(folder / relative, path.read_bytes())
            if reasons:  # nbgrader's feedback has no other place for these
                lines = "<br>".join(escape(" ".join(reason.split())) for reason in reasons)
                built["cells"].insert(1, new_markdown_cell(f"<div>{lines}</div>", id="reasons"))
            files.write(folder / source.path.name, json.dumps(built) + "\n")
        for name in HANDED_IN:
            if receipt := self.book.receipt(student, self.assignment.name, name):
                files.write(folder / name, receipt)
        if (folder / "timestamp.txt").exists() and not self.deadlines.handed_in(student, result):
            self.notes.append(
                f"The timestamp.txt of {student} holds no time. Put it right: without it no "
                "lateness is known, and formgrader cannot list the submissions."
            )


def _share_of_total(final: Final) -> dict[str, float]:
    """nbgrader adds up the questions. Those with no hand mark get what is left of the total."""
    marks = {name: mark for name, mark in final.decided.items() if name in final.points}
    typed = sum((mark.points or 0) + mark.extra for mark in marks.values())
    marked = {name for name, mark in marks.items() if mark.points is not None}
    rest = {name: points for name, points in final.points.items() if name not in marked}
    return shared_out((final.total or 0) - typed, rest)
