"""Read a class list: a plain CSV file, Canvas's gradebook or Moodle's grading worksheet."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from autograder.errors import UserError
from autograder.exports.moodle import Moodle
from autograder.intake import Identity, student_id
from autograder.marks.roster import Person, key
from autograder.sheet import NoHeader, Sheet, plain, whole

# In the order in which one of them is taken for the student's id.
_IDS = ("SIS Login ID", "login", "username", "student id", "id", "student", "SIS User ID")
_ADDRESSES = ("email", "email address", "e-mail")
_NAMES = ("full name", "name", "student name")
_FIRST, _LAST = ("first name", "firstname", "given name"), ("last name", "lastname", "surname")
_TITLES = (*_ADDRESSES, *_NAMES, *_LAST, *_IDS)
_GROUPS = ("group", "group name", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
_NO_GROUP = ("-", "none", "n/a", "default group")


def read(path: Path) -> list[Person]:
    try:
        sheet = Sheet.read(path, _TITLES).as_text()
    except NoHeader:
        raise _unnamed(path) from None
    people = _of_moodle(sheet) or _of_columns(sheet, path)
    if not people:
        raise UserError(f"{path} lists no student.")
    for student, count in Counter(person.student for person in people).items():
        if count > 1:
            raise UserError(f"{path} lists {student} {count} times. Give each student one row.")
    return people


def _unnamed(path: Path) -> UserError:
    return UserError(
        f"{path} has no column that names the students. Save it as CSV, with a title such as "
        "student, id, login, email or name, and perhaps group."
    )


def _of_moodle(sheet: Sheet) -> list[Person]:
    """Its titles may be translated, so it is known by its shape."""
    people: list[Person] = []
    with suppress(UserError):
        form = Moodle(sheet, None, [])
        for number, (index, *_) in form.by_id.items():
            row, name = sheet.rows[index], form.full_name_of(index)
            known = [row[column] for column in form.about if column not in form.groups]
            student = student_id(f"{name}_{number}")
            group = _group(sheet, row)
            people.append(Person(student, Identity(name, "moodle", number), _keys(known), group))
    return people


def _of_columns(sheet: Sheet, path: Path) -> list[Person]:
    if sheet.first_column(_TITLES) is None:
        raise _unnamed(path)
    is_canvas = any("points possible" in map(plain, row) for row in sheet.rows)
    people = []
    for row in sheet.rows:

        def cells(titles: tuple[str, ...], row: list[str] = row) -> list[str]:
            return [row[at] for at in map(sheet.column, titles) if at is not None and row[at]]

        number = whole("".join(cells(("id",)))) if is_canvas else ""
        if is_canvas and (not number or cells(("student",)) == ["Student, Test"]):
            continue
        names = [*cells(_NAMES), " ".join(cells(_FIRST) + cells(_LAST))]
        if is_canvas:
            names = cells(("student",)) + names
        known = [*cells(_IDS), *cells(_ADDRESSES), *filter(None, names)]
        if known:
            who = Identity(next(filter(None, names), ""), "canvas" if is_canvas else "", number)
            student = student_id(known[0].partition("@")[0])
            people.append(Person(student, who, _keys(known), _group(sheet, row)))
    return people


def _group(sheet: Sheet, row: list[str]) -> str:
    column = sheet.first_column(_GROUPS)
    if column is None or plain(row[column]) in _NO_GROUP:
        return ""
    return whole(row[column]) or row[column]


def _keys(known: list[str]) -> list[str]:
    """An address goes by its login too, a number without a spreadsheet's marks, and a name in
    either order."""
    ways = set()
    for text in known:
        first, _, last = text.replace(",", " ").rpartition(" ")
        ways |= {text, text.partition("@")[0], whole(text), last + first}
    return sorted(set(map(key, ways)) - {""})
