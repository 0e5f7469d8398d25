"""Moodle's grading worksheet. Where its titles are translated, columns are found by their order."""

import html
import re
import unicodedata
from dataclasses import replace

from autograder.errors import UserError
from autograder.intake import Identity
from autograder.marks.standings import Standing
from autograder.sheet import SEPARATORS, Sheet, folded, maximum, number

_PARTICIPANT = re.compile(r"\D+?(\d+)")
_OURS = "Autograder:"  # starts the part of a comment that an export replaces


class Moodle:
    def __init__(self, sheet: Sheet, column: str | None, identities: list[Identity]) -> None:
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
        self.groups = self._columns_of_groups()
        self.about = {*range(self.grade), self.id, self.full_name or 0}
        self.by_group: dict[str, list[int]] = {}
        self.by_login: dict[str, set[int]] = {}
        for i in self.students:
            row = sheet.rows[i]
            for group in {_as_in_zip(row[c]) for c in self.groups} - {""}:
                self.by_group.setdefault(group, []).append(i)
            for key in (key for c in self.about for key in (row[c], row[c].partition("@")[0])):
                self.by_login.setdefault(folded(key), set()).add(i)

        # A download is numbered by participant or by group, and the two kinds of id overlap.
        self.is_by_participant = any(
            self._agrees(who.name, row)
            for who in identities
            if _as_in_zip(who.name) not in self.by_group
            for row in self.by_id.get(who.lms_id, [])
        )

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

    def _columns_of_groups(self) -> list[int]:
        """The group follows the status, and only the marker can come between it and the grade."""
        if self.sheet.column("Identifier") is not None:
            return self.sheet.columns(["Group"])
        return list(range(max(2, self.grade - 2), self.grade))

    def name(self, row: int) -> str:
        return f"{self.full_name_of(row)} ({self.sheet.rows[row][self.id]})"

    def full_name_of(self, row: int) -> str:
        return self.sheet.rows[row][self.full_name or 1]

    def rows_of(self, standing: Standing) -> list[int]:
        who = standing.identity
        if who.lms != "moodle":
            rows = list(self.by_login.get(folded(standing.student), ()))
            return self.by_group.get(_as_in_zip(standing.student), rows if len(rows) == 1 else [])
        if members := self.by_group.get(_as_in_zip(who.name)):
            return members
        return self.by_id.get(who.lms_id, []) if self.is_by_participant else []

    def _agrees(self, name: str, row: int) -> bool:
        cells = [self.sheet.rows[row][c] for c in self.about if c not in self.groups]
        return not _words(name) or bool(_words(name) & _words(" ".join(cells)))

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
        if _as_in_zip(standing.student) in self.by_group:  # the sheet lacks the group's id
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


def _as_in_zip(name: str) -> str:
    """A group's name without the characters that Moodle keeps out of file names."""
    name = re.sub(r"""[&<>"`|':\\/*?]""", "", html.unescape(name)).replace("_", " ")
    return " ".join(unicodedata.normalize("NFC", name).split())


def _words(name: str) -> set[str]:
    """Without their accented letters, which a spreadsheet may have garbled."""
    words = re.split(r"[\s_-]+", _as_in_zip(name).casefold())
    return {re.sub(r"[^a-z0-9]", "", word) or word for word in words} - {""}
