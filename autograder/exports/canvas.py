"""Canvas's gradebook export."""

import re
from dataclasses import replace

from autograder.errors import UserError
from autograder.exports.returned import like_upload
from autograder.intake import Identity
from autograder.marks import groups
from autograder.marks.people import Person, key
from autograder.marks.standings import Standing
from autograder.sheet import Sheet, folded, maximum, number, whole

_NAMES = ["Student", "LastName", "FirstName"]
_IDS = ["ID", "SIS User ID", "SIS Login ID", "Integration ID"]
_WHO = [*_NAMES, *_IDS, "Root Account", "Section"]  # in the order that the importer needs
_TITLE_AND_ID = re.compile(r"(.*?)\s*\((\d+)\)", re.S)
_TOTAL = re.compile(r"(current|final|override) (score|points|grade)", re.I)
_LEFT_ALONE = {"EX": "is excused", "N/A": "is not assigned this work, or it is still anonymous"}


class Canvas:
    def __init__(self, sheet: Sheet, column: str | None, assignment: str) -> None:
        self.sheet = sheet
        titled = [i for i, title in enumerate(sheet.header) if _TITLE_AND_ID.fullmatch(title)]
        self.who = self.sheet.columns(_WHO)
        if sheet.column("Section") is None:  # translated: the same columns, before the first mark
            self.who = list(range(min(titled, default=0)))
        titled_id = sheet.column("ID")
        self.id = 1 if titled_id is None else titled_id
        self.students = [i for i, row in enumerate(sheet.rows) if whole(row[self.id])]
        if not self.students or self.id not in self.who:
            raise UserError(
                f"{sheet.name} is not a Canvas gradebook with students in it. "
                "Download it with Grades > Export."
            )
        self.points = self._points_row()
        self.grade = self._assignment(column, assignment)
        self.title = sheet.header[self.grade]
        self.maximum = maximum(self.points[self.grade], f"Points Possible for {self.title}")

        self.by_id: dict[str, list[int]] = {}
        for i in self.students:
            self.by_id.setdefault(whole(sheet.rows[i][self.id]), []).append(i)
        # A group's file bears one member's id. Only a custom column can name the others.
        self.group = sheet.column(*groups.TITLES)
        self.names = sheet.columns(_NAMES) or [0]
        self.ids = sheet.columns(_IDS) if sheet.column("Section") is not None else self.who
        self.people = [self._person(number, rows[0]) for number, rows in self.by_id.items()]

    def _person(self, number: str, row: int) -> Person:
        cells, name = self.sheet.rows[row], self._full_name_of(row)
        known = [name, *(cells[column] for column in self.ids)]
        group = "" if self.group is None else cells[self.group]
        return Person.known_as(number, Identity(name, "canvas", number), known, group)

    def _points_row(self) -> list[str]:
        rows = [row for row in self.sheet.rows if not whole(row[self.id])]
        named = [row for row in rows if "points possible" in map(folded, row)]
        above = self.sheet.rows[: self.students[0]]
        for row in named or [row for row in above if row[0] and any(map(number, row))]:
            return row
        raise UserError(f"{self.sheet.name} has lost its Points Possible row. Download it again.")

    def _assignment(self, wanted: str | None, assignment: str) -> int:
        header = self.sheet.header
        choices = [
            i
            for i, title in enumerate(header)
            if i not in self.who
            and not _TOTAL.search(title)
            and (_TITLE_AND_ID.fullmatch(title) or number(self.points[i]) is not None)
        ]
        if wanted:
            found = [i for i in choices if folded(wanted) in _ways_to_name(header[i])]
        elif len(choices) == 1:
            found = choices
        else:
            found = [i for i in choices if _is_titled(header[i], assignment)]
        if len(found) == 1:
            return found[0]
        if not choices:
            raise UserError(f"{self.sheet.name} has no assignment. Publish it, and export again.")
        raise UserError(
            f"Say with --column which assignment in {self.sheet.name} is to be filled in:"
            + "".join(f"\n  {header[i]}" for i in choices)
        )

    def name(self, row: int) -> str:
        return f"{self._full_name_of(row)} ({self.sheet.rows[row][self.id]})"

    def _full_name_of(self, row: int) -> str:
        return ", ".join(self.sheet.rows[row][column] for column in self.names)

    def obstacle(self, row: int) -> str:
        return _LEFT_ALONE.get(self.sheet.rows[row][self.grade].upper(), "")

    def filled(self, marks: dict[int, tuple[float, str]]) -> bytes:
        """Canvas takes every cell as a change, so other students and columns are left out."""
        mark = "," if re.search(r",\d+\Z", self.points[self.grade]) else "."
        rows = [[f"    {self.points[self.who[0]]}", *[""] * (len(self.who) - 1)]]
        rows[0].append(f"{self.maximum:.2f}".replace(".", mark))
        for i, (score, _) in sorted(marks.items()):
            cells = self.sheet.rows[i]
            rows.append([whole(cells[c]) if c == self.id else cells[c] for c in self.who])
            rows[-1].append(f"{score:.2f}".replace(".", mark))
        spelled = {folded(title): title for title in _WHO}
        header = [spelled.get(folded(t), t) for t in (self.sheet.header[c] for c in self.who)]
        separator = ";" if self.sheet.separator == ";" else ","
        sheet = replace(self.sheet, header=[*header, self.title], rows=rows, separator=separator)
        return sheet.to_text().encode(errors="replace")

    def returned(self, standing: Standing, row: int, page: bytes) -> tuple[str, bytes] | None:
        """A name and content for the feedback. It needs the ids of the user and of their upload."""
        who = standing.identity
        if who.lms != "canvas" or not who.entry or who.entry.endswith(f"_{who.lms_id}"):
            return None
        suffix, content = like_upload(standing, page)
        return f"{who.entry}_feedback{suffix}", content

    def advice(self, marks: dict[int, tuple[float, str]], has_zip: bool) -> list[str]:
        and_zip = ", and the zip with Re-Upload Submissions" if has_zip else ""
        return [f"Upload the sheet with Grades > Import{and_zip}."]


def _ways_to_name(header: str) -> list[str]:
    match = _TITLE_AND_ID.fullmatch(header)
    return [folded(way) for way in (header, *(match.groups() if match else ()))]


def _is_titled(header: str, assignment: str) -> bool:
    """Whether the title has the assignment's name in it. "Lab 10" does not have lab1."""
    title = match[1] if (match := _TITLE_AND_ID.fullmatch(header)) else header
    return bool(re.search(rf"{re.escape(key(assignment))}(?!(?<=\d)\d)", key(title)))
