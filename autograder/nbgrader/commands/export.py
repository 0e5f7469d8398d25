"""The plugin for `nbgrader export`."""

import csv
import io
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from autograder import files
from autograder.marks.standings import Standing
from autograder.nbgrader.commands import steps
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.gradebook.stamps import Stamps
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
            ours = {assignment.name: assignment for assignment in steps.ours(course, "*")}
            for stored in book.gradebook.assignments:
                if not self.assignment or stored.name in map(str, self.assignment):
                    assignment = ours.get(stored.name)
                    standings = steps.settle(app, course, book, assignment) if assignment else {}
                    writer.writerows(self._rows(book, stored, standings))
            files.write(Path(self.to or "grades.csv"), text.getvalue())
        self.log.info("Exported grades to %s", self.to or "grades.csv")

    def _rows(
        self, book: Book, assignment: api.Assignment, standings: dict[str, Standing]
    ) -> list[list]:
        rows, submissions = [], {each.student_id: each for each in assignment.submissions}
        stamped = Stamps(book, assignment.name).known
        for student in book.gradebook.students:
            if self.student and student.id not in map(str, self.student):
                continue
            standing, submission = standings.get(student.id), submissions.get(student.id)
            raw, penalty = 0.0, 0.0
            if submission:
                raw, penalty = submission.score, submission.late_submission_penalty
            if standing and standing.final.holds:
                steps.warn(self, [f"Left out: {steps.held_line(student.id, standing)}"])
                continue
            is_ungraded = not (submission and submission.notebooks)
            has_work = book.folder("submitted", student.id, assignment.name).exists()
            if not standing and (student.id in stamped or (has_work and is_ungraded)):
                steps.warn(self, [f"Left out: {student.id} has work, but no result. Grade it."])
                continue
            score = standing.final.score if standing else max(0.0, raw - penalty)
            who = [student.id, student.last_name, student.first_name, student.email]
            times = [assignment.duedate, submission.timestamp if submission else None]
            texts = [defused(str(cell or "")) for cell in [assignment.name, *times, *who]]
            rows.append([*texts, raw, penalty, score, assignment.max_score])
        return rows
