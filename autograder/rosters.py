"""Read a class list: a plain CSV file, Canvas's gradebook or Moodle's grading worksheet."""

from collections import Counter
from pathlib import Path

from autograder.errors import UserError
from autograder.exports.moodle import Moodle
from autograder.intake import Identity, id_key, student_id
from autograder.marks import groups
from autograder.marks.people import Person, key
from autograder.sheet import Sheet, folded, whole

# In the order in which one of them is taken for the student's id.
_IDS = ("SIS Login ID", "login", "username", "student id", "id", "student", "SIS User ID")
_ADDRESSES = ("email", "email address", "e-mail")
_NAMES = ("full name", "name", "student name")
_FIRST, _LAST = ("first name", "firstname", "given name"), ("last name", "lastname", "surname")
_TITLES = (*_ADDRESSES, *_NAMES, *_LAST, *_IDS)
_SUMS = ("total", "totals", "grand total")  # a spreadsheet's last row
_UNNAMED = (
    "has no column that names the students. Save it as CSV, with a title such as student, id, "
    "login, email or name, and perhaps group."
)


def read(path: Path) -> list[Person]:
    sheet = Sheet.read(path, _TITLES, _UNNAMED).as_text()
    people = _of_moodle(sheet) or _of_columns(sheet, path)
    if not people:
        raise UserError(f"{path} lists no student.")
    for student, count in Counter(id_key(person.student) for person in people).items():
        if count > 1:
            raise UserError(f"{path} lists {student} {count} times. Give each student one row.")
    if doubtful := groups.doubtful([person.group for person in people]):
        raise UserError(
            f"{path} puts several students in the group {doubtful[0]!r}, so they would share one "
            "mark. If they are partners, give the group a number, as in 'Team 99'. If they work "
            "alone, leave those cells empty."
        )
    return people


def _of_moodle(sheet: Sheet) -> list[Person]:
    """Its titles may be translated, so it is known by its shape."""
    try:
        return Moodle(sheet, None, []).people
    except UserError:
        return []


def _of_columns(sheet: Sheet, path: Path) -> list[Person]:
    if not sheet.columns(_TITLES):
        raise UserError(f"{path} {_UNNAMED}")
    is_canvas = any("points possible" in map(folded, row) for row in sheet.rows)
    numbers = sheet.columns(["id"]) if is_canvas else []
    full_names = sheet.columns(("student", *_NAMES) if is_canvas else _NAMES)
    name_parts = sheet.columns((*_FIRST, *_LAST))
    ids, group = sheet.columns((*_IDS, *_ADDRESSES)), sheet.column(*groups.TITLES)
    people = []
    for row in sheet.rows:
        number, names = whole("".join(_cells(row, numbers))), _cells(row, full_names)
        if is_canvas and (not number or "Student, Test" in names):
            continue
        if parts := _cells(row, name_parts):
            names.append(" ".join(parts))
        known = _cells(row, ids) + names
        is_sum = row is sheet.rows[-1] and folded(row[0]) in _SUMS
        if known and not is_sum:
            who = Identity(names[0] if names else "", "canvas" if is_canvas else "", number)
            student = student_id(known[0].partition("@")[0])
            people.append(Person.known_as(student, who, known, "" if group is None else row[group]))
    return people


def _cells(row: list[str], columns: list[int]) -> list[str]:
    """Those that name somebody, as a dash or a question mark does not."""
    return [row[column] for column in columns if key(row[column])]
