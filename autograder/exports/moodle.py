"""Moodle's grading worksheet. Where its titles are translated, columns are found by their order."""

import html
import re
from dataclasses import replace

from autograder.errors import UserError
from autograder.intake import Identity, student_id
from autograder.marks import groups
from autograder.marks.people import Person, key
from autograder.marks.standings import Standing
from autograder.sheet import SEPARATORS, Sheet, folded, maximum, number

_PARTICIPANT = re.compile(r"\D+?(\d+)")
_WHO = ("Full name", "Email address", "Username", "ID number")
_OURS = "Autograder:"  # starts the part of a comment that an export replaces


class Moodle:
    def __init__(self, sheet: Sheet, column: str | None, uploaders: list[str]) -> None:
        """`uploaders` are the names under which work was handed in."""
        self.sheet = sheet
        self.id = sheet.column("Identifier") or 0
        self.by_id: dict[str, list[int]] = {}
        self.students = []
        for i, row in enumerate(sheet.rows):
            if match := _PARTICIPANT.fullmatch(row[self.id]):
                self.by_id.setdefault(match[1], []).append(i)
                self.students.append(i)
        if not self.students:
            raise UserError(
                f"{sheet.name} is not a Moodle grading worksheet with students in it. "
                "Get it with Download grading worksheet, and keep its columns in their order."
            )
        self.grade = self._grade_column(column)
        self.title = sheet.header[self.grade]
        beside = min(self.grade + 1, len(sheet.header) - 1)
        limits = self._cells(sheet.column("Maximum grade") or beside)
        values = {maximum(cell, f"The maximum grade in {sheet.name}") for cell in limits}
        if len(values) > 1:
            raise UserError(f"The rows of {sheet.name} differ in their maximum. Download it again.")
        self.maximum = values.pop()
        self.comments = self._comments_column()

        self.full_name = sheet.column("Full name")
        self.group = self._group_column(set(map(key, uploaders)))
        self.people = [self._person(number, rows[0]) for number, rows in self.by_id.items()]

    def _person(self, number: str, row: int) -> Person:
        cells, name = self.sheet.rows[row], self.full_name_of(row)
        about = {*range(self.grade), self.id, *self.sheet.columns(_WHO)}
        known = [cells[c] for c in about - {self.group, self.sheet.column("Status")}]
        who = Identity(name, "moodle", number)
        group = "" if self.group is None else cells[self.group]
        return Person.known_as(student_id(f"{name}_{number}"), who, known, group)

    def _cells(self, column: int) -> set[str]:
        return {self.sheet.rows[i][column] for i in self.students}

    def _grade_column(self, wanted: str | None) -> int:
        header = self.sheet.header
        if (column := self.sheet.column(wanted or "Grade")) is not None:
            if self._holds_grades(column) or not wanted:
                return column
        elif not wanted:
            found = [
                i for i in range(len(header) - 1) if self._holds_grades(i) and self._is_limit(i + 1)
            ]
            if len(found) == 1:
                return found[0]
        raise UserError(
            f"Say with --column which column of {self.sheet.name} holds the grade, in points:"
            + "".join(f"\n  {title}" for title in header)
        )

    def _holds_grades(self, column: int) -> bool:
        return all(cell in ("", "-") or number(cell) is not None for cell in self._cells(column))

    def _is_limit(self, column: int) -> bool:
        values = set(map(number, self._cells(column)))
        return len(values) == 1 and all(values)

    def _comments_column(self) -> int | None:
        """It follows "Last modified (grade)", whose brackets survive translation."""
        header = self.sheet.header
        if self.sheet.column("Identifier") is not None:
            return self.sheet.column("Feedback comments")
        dates = [i for i, title in enumerate(header) if title.endswith((")", "\uff09"))]
        if len(dates) >= 2 and self.grade < dates[-1] < len(header) - 1:
            return dates[-1] + 1
        return None

    def _group_column(self, uploaders: set[str]) -> int | None:
        """The group follows the status, and only the marker can come between it and the grade."""
        titled = self.sheet.column(*groups.TITLES)
        if titled is not None or self.sheet.column("Identifier") is not None:
            return titled
        columns = range(self.grade - 1, max(1, self.grade - 3), -1)
        return next((c for c in columns if uploaders & set(map(key, self._cells(c)))), None)

    def name(self, row: int) -> str:
        return f"{self.full_name_of(row)} ({self.sheet.rows[row][self.id]})"

    def full_name_of(self, row: int) -> str:
        return self.sheet.rows[row][self.full_name or 1]

    def obstacle(self, row: int) -> str:
        column = self.sheet.column("Grade can be changed")
        is_locked = column is not None and folded(self.sheet.rows[row][column]) == "no"
        return "has a grade that is locked" if is_locked else ""

    def filled(self, marks: dict[int, tuple[float, str]]) -> bytes:
        """Other students are left out, so that nothing of theirs can change."""
        rows = []
        for i, (score, comment) in sorted(marks.items()):
            row = self.sheet.rows[i].copy()
            row[self.grade] = f"{score:.2f}"  # a dot works in every language
            if comment and self.comments is not None:
                theirs = row[self.comments].partition(_OURS)[0].strip()
                ours = html.escape(comment, quote=False).encode("ascii", "xmlcharrefreplace")
                row[self.comments] = f"{theirs} {_OURS} {ours.decode()}".strip()
            rows.append(row)
        sheet = replace(self.sheet, rows=rows, separator=self._separator())
        return sheet.to_text().encode(errors="surrogateescape")

    def _separator(self) -> str:
        return self.sheet.separator if self.sheet.separator in ";\t" else ","

    def returned(self, standing: Standing, row: int, page: bytes) -> tuple[str, bytes] | None:
        """A name and content for the feedback."""
        name = self._feedback_name(standing, row)
        return (name, page) if name else None

    def _feedback_name(self, standing: Standing, row: int) -> str:
        who = standing.identity
        if who.lms == "moodle" and who.entry:
            return f"{who.entry}/feedback.html" if who.lms_id else ""
        group = "" if self.group is None else self.sheet.rows[row][self.group]
        if group and key(group) == key(standing.student):  # the sheet lacks the group's id
            return ""
        participant = _PARTICIPANT.sub(r"\1", self.sheet.rows[row][self.id])
        return f"Participant_{participant}_assignsubmission_file_/feedback.html"

    def advice(self, marks: dict[int, tuple[float, str]], has_zip: bool) -> list[str]:
        said = []
        if zeros := [self.name(row) for row, (score, _) in sorted(marks.items()) if not score]:
            said.append(f"Some versions of Moodle skip a grade of 0. Check these ({len(zeros)}):")
            said += [f"  {name}" for name in zeros]
        separator = SEPARATORS[self._separator()]
        said.append(
            f"First upload the sheet, with Upload grading worksheet (separator: {separator})."
        )
        if has_zip:
            said.append(
                "Then upload the zip, with Upload multiple feedback files. "
                "After the zip, Moodle would skip the sheet's rows as stale."
            )
        return said
