"""Hand marks and overrides as a person gives them: on the command line, or in a CSV file."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.people import Index
from autograder.marks.standings import Class, Standing
from autograder.notebook.source import Question
from autograder.sheet import Sheet, number, whole

WITHDRAW = "auto"  # in place of points: go back to the automatic mark
_TITLES = {
    "student": ("student", "student id", "id", "login", "name"),
    "question": ("question", "exercise", "grade id"),
    "points": ("points", "score", "mark", "grade"),
    "comment": ("comment", "comments", "feedback"),
}


class Unknown(UserError):
    """No student goes by that name."""


@dataclass(frozen=True)
class Given:
    """As it was typed."""

    student: str
    question: str
    points: str
    comment: str | None = None
    where: str = ""  # for messages


@dataclass(frozen=True)
class Adjustment:
    standing: Standing
    question: Question
    sets_points: bool
    points: float | None
    comment: str | None

    @property
    def students(self) -> list[str]:
        """Partners have one mark, so it is entered for each of them."""
        return [self.standing.student, *self.standing.partners]


def read(path: Path) -> list[Given]:
    """A row with neither points nor a comment is passed over."""
    sheet = Sheet.read(path).as_text()
    columns = {field: sheet.column(*titles) for field, titles in _TITLES.items()}
    if lacking := [field for field, at in columns.items() if at is None and field != "comment"]:
        raise UserError(
            f"{path} has no column called {lacking[0]}. Its first row must name the columns "
            "student, question and points, and may name comment."
        )
    found = []
    for row, line in zip(sheet.rows, sheet.lines):
        student, question, points, comment = ("" if i is None else row[i] for i in columns.values())
        if points or comment:
            found.append(
                Given(student, question, points, comment or None, f"Row {line} of {path}: ")
            )
    if not found:
        raise UserError(f"{path} holds no points and no comment.")
    return found


def resolve(given: list[Given], assignment: Assignment, students: Class) -> list[Adjustment]:
    """All of them, or an error that lists each one that cannot be entered."""
    found, problems = dict[tuple[str, str], Adjustment](), []
    for each in given:
        try:
            standing = find_student(each.student, students)
            question = _question(each.question, assignment)
            points = _points(each.points, question)
            adjustment = Adjustment(standing, question, bool(each.points), points, each.comment)
            if found.setdefault((standing.student, question.name), adjustment) != adjustment:
                raise UserError(
                    f"an earlier row marks {question.name} of {each.student} otherwise."
                )
        except UserError as error:
            problems.append(f"{each.where}{error}")
    if problems:
        raise UserError("\n".join([*problems[:20], "Nothing was entered."]))
    return list(found.values())


def find_student(name: str, students: Class) -> Standing:
    """By id, or else by the LMS's number or a name that only one student has."""
    everyone = {standing.student: standing for standing in students.standings}
    name = name.removeprefix("'") if name not in everyone else name  # grades.csv guards formulas
    if name in everyone:
        return everyone[name]
    ids, others = Index(), Index()
    for position, each in enumerate(students.standings):
        ids.add(position, [each.student])
        others.add(position, [each.student, each.identity.lms_id, each.identity.name], each.keys)
    positions = ids.find(name) or others.find(name) or others.find(whole(name))
    found = [students.standings[position] for position in sorted(positions)]
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{name} could be {' or '.join(each.student for each in found)}.")
    raise Unknown(f"{students.folder} has no student {name}.{_nearest(name, list(everyone))}")


def _question(name: str, assignment: Assignment) -> Question:
    questions, index = assignment.questions, Index()
    for position, question in enumerate(questions):
        index.add(position, [question.name, question.grade_id])
    found = [q for q in questions if name == q.name]
    found = found or [questions[position] for position in sorted(index.find(name))]
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{name} could be {' or '.join(q.name for q in found)}.")
    names = [question.name for question in questions]
    raise UserError(f"{assignment.name} has no question {name}.{_nearest(name, names)}")


def _nearest(name: str, names: list[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, names, 1))


def _points(text: str, question: Question) -> float | None:
    if text.lower() in ("", WITHDRAW):
        return None
    points = None if re.search(r"\d\s+\d|[.,].*[.,]", text) else number(text)
    if points is None or not 0 <= points <= question.points:
        raise UserError(
            f"{question.name} takes a number from 0 to {question.points:g}, or {WITHDRAW}, "
            f"not {text}."
        )
    return points
