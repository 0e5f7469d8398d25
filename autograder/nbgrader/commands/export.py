"""The plugin for `nbgrader export`."""

import csv
import io
import shlex
from collections import defaultdict
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from autograder import files, publishing
from autograder.course import Course
from autograder.marks.remedies import short
from autograder.marks.standings import Standing
from autograder.nbgrader.commands import steps
from autograder.nbgrader.gradebook import folders
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.stamps import Stamps
from autograder.reports.pages import counted
from autograder.sheet import defused

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class WithoutHeld(ExportPlugin):
    """nbgrader's own columns, with the final marks, and no row for a student who is held."""

    def export(self, gradebook: api.Gradebook) -> None:
        app, text = self.parent, io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(COLUMNS)
        with steps.reported(app, SystemExit), Book(app.coursedir, app.config) as book:
            course = steps.course_of(app)
            standings: dict[str, dict[str, Standing]] = defaultdict(dict)
            elsewhere: dict[str, set[str]] = defaultdict(set)
            for assignment in steps.ours(course, "*"):
                if self._is_asked(name := assignment.name):
                    standings[name] = steps.settle(app, course, book, assignment)
                    elsewhere[name] = self._not_exported(course, book, name, standings[name])
            for stored in book.gradebook.assignments:
                if self._is_asked(name := stored.name):
                    writer.writerows(self._rows(book, stored, standings[name], elsewhere[name]))
            files.write(Path(self.to or "grades.csv"), text.getvalue())
        self.log.info("Exported grades to %s", self.to or "grades.csv")

    def _is_asked(self, assignment: str) -> bool:
        return not self.assignment or assignment in map(str, self.assignment)

    def _not_exported(
        self, course: Course, book: Book, assignment: str, exported: dict[str, Standing]
    ) -> set[str]:
        """Those who have a result that the gradebook lacks. It may be a trial, so it stays out."""
        found = set[str]()
        paths, followed = folders.known(book, assignment), folders.of_students(book, assignment)
        if len(paths) == 1 and followed:
            return found
        for path in paths:
            with publishing.using(path, course, book) as publisher:
                standings = publisher.standings().standings
            work = {student_id(s.student, s.identity): s.result.content for s in standings}
            command = shlex.join(["boostlab", "export", "nbgrader", "--results", short(path)])
            others = [
                id for id in work if id in exported and exported[id].result.content != work[id]
            ]
            if others:
                count = counted(len(others), "student")
                line = (
                    f"{short(path)} has other work for {count} in {assignment}, such as {others[0]}"
                )
                steps.warn(self, [f"{line}. To export that folder's marks instead: {command}"])
            if students := set(work).difference(exported):
                count = counted(len(students), "student")
                line = (
                    f"Left out: {short(path)} has {count} in {assignment} that the gradebook lacks"
                )
                steps.warn(self, [f"{line}. To add them: {command}"])
                found |= students
        return found

    def _rows(
        self,
        book: Book,
        assignment: api.Assignment,
        standings: dict[str, Standing],
        elsewhere: set[str],
    ) -> list[list]:
        rows, submissions = [], {each.student_id: each for each in assignment.submissions}
        ours = {id for id, stamp in Stamps(book, assignment.name).known.items() if stamp.basis}
        for student in book.gradebook.students:
            if self.student and student.id not in map(str, self.student):
                continue
            standing, submission = standings.get(student.id), submissions.get(student.id)
            raw, penalty = 0.0, 0.0
            if standing:
                penalty = float(standing.final.penalty)
                raw = round((standing.final.score or 0) + penalty, 2)
            elif submission:
                raw, penalty = submission.score, submission.late_submission_penalty
            if standing and standing.final.holds:
                steps.warn(self, [f"Left out: {steps.held_line(student.id, standing)}"])
                continue
            is_ungraded = not (submission and submission.notebooks)
            if student.id in elsewhere and is_ungraded:
                continue
            has_work = book.folder("submitted", student.id, assignment.name).exists()
            if not standing and (student.id in ours or (has_work and is_ungraded)):
                steps.warn(self, [f"Left out: {student.id} has no result. Grade any work."])
                continue
            score = standing.final.score if standing else max(0.0, raw - penalty)
            who = [student.id, student.last_name, student.first_name, student.email]
            times = [assignment.duedate, submission.timestamp if submission else None]
            texts = [defused(str(cell or "")) for cell in [assignment.name, *times, *who]]
            rows.append([*texts, raw, penalty, score, assignment.max_score])
        return rows
