"""Hand marks and overrides as a person gives them: on the command line, or in a CSV file."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.comments import Comments
from autograder.marks.decisions import TOTAL, Answer
from autograder.marks.history import Decision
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
    "version": ("answer version",),
}
_NEEDED = ("student", "question", "points")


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
    version: str = ""  # of the answer that the marker saw, if they had a sheet of answers


@dataclass(frozen=True)
class Adjustment:
    standing: Standing
    question: Question
    sets_points: bool
    points: float | None
    comment: str | None
    items: tuple[str, ...] = ()  # rubric items, which then give the points

    @property
    def students(self) -> list[str]:
        """Partners have one mark, so it is entered for each of them."""
        return [self.standing.student, *self.standing.partners]

    def applied_to(self, decision: Decision, answer: Answer) -> Decision:
        """What it does not set stays as it was."""
        if self.comment is not None:
            decision = replace(decision, comment=self.comment)
        if not self.sets_points:
            return decision
        if self.points is None and not self.items:
            return Decision(comment=decision.comment)
        return replace(decision, points=self.points, items=self.items, given_on=answer)


def version(standing: Standing, question: Question) -> str:
    """Names one answer. It begins with a letter, so that no spreadsheet takes it for a number."""
    answer = Answer.of(standing.result, question.name, question.points)
    return f"v{files.digest(answer.own or answer.content, answer.points)[:8]}"


def read(path: Path) -> list[Given]:
    """A row with neither points nor a comment is passed over."""
    sheet = Sheet.read(path).as_text()
    columns = {field: sheet.column(*titles) for field, titles in _TITLES.items()}
    if lacking := [field for field in _NEEDED if columns[field] is None]:
        raise UserError(
            f"{path} has no column called {lacking[0]}. Its first row must name the columns "
            "student, question and points, and may name comment."
        )
    found = []
    for row, line in zip(sheet.rows, sheet.lines):
        cells = ("" if i is None else row[i] for i in columns.values())
        student, question, points, comment, seen = cells
        if points or comment:
            where = f"Row {line} of {path}: "
            found.append(Given(student, question, points, comment or None, where, seen))
    if not found:
        raise UserError(f"{path} holds no points and no comment.")
    return found


def resolve(given: list[Given], assignment: Assignment, students: Class) -> list[Adjustment]:
    """All of them, or an error that lists each one that cannot be entered."""
    found, problems = dict[tuple[str, str], Adjustment](), []
    everyone, places = {each.student: each for each in students.standings}, Comments(assignment)
    for each in given:
        try:
            standing = everyone.get(each.student) or find_student(each.student, students)
            adjustment = of(each, standing, places)
            name, group = adjustment.question.name, min(adjustment.students)
            earlier = found.setdefault((group, name), adjustment)
            if replace(earlier, standing=standing) != adjustment:
                whose = each.student if earlier.standing is standing else "their partner"
                raise UserError(f"an earlier row marks {name} of {whose} otherwise.")
        except UserError as error:
            problems.append(f"{each.where}{error}")
    if problems:
        raise UserError("\n".join([*list(dict.fromkeys(problems))[:20], "Nothing was entered."]))
    return list(found.values())


def of(given: Given, standing: Standing, places: Comments) -> Adjustment:
    question = find_question(given.question, places.assignment)
    if given.version and given.version.lower() != version(standing, question):
        raise UserError(
            f"the answer of {standing.student} to {question.name}, or its points, changed after "
            "this sheet was made. Take the row out, and mark that answer again."
        )
    if given.comment and not places.has_place(question):
        raise UserError(
            f"{question.name} follows no answer cell, so nbgrader has no place for a comment."
        )
    points = _points(given.points, question)
    return Adjustment(standing, question, bool(given.points), points, given.comment)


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


def all_questions(assignment: Assignment) -> Question:
    """A total is given as the mark of this one."""
    return Question(TOTAL, TOTAL, assignment.max_score, notebook="", index=0)


def find_question(name: str, assignment: Assignment) -> Question:
    questions, index = assignment.questions, Index()
    for position, question in enumerate(questions):
        index.add(position, [question.name, question.grade_id])
    found = [q for q in questions if name == q.name]
    found = found or [questions[position] for position in sorted(index.find(name))]
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{name} could be {' or '.join(q.name for q in found)}.")
    if name.lower() in ("all", TOTAL):
        return all_questions(assignment)
    names = [question.name for question in questions]
    raise UserError(f"{assignment.name} has no question {name}.{_nearest(name, names)}")


def _nearest(name: str, names: list[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name, names, 1))


def _points(text: str, question: Question) -> float | None:
    if text.lower() in ("", WITHDRAW):
        return None
    points = None if re.search(r"\d\s+\d|[.,].*[.,]", text) else number(text)
    if points is None or not 0 <= points <= question.points:
        what = "A total" if question.name == TOTAL else question.name
        raise UserError(
            f"{what} takes a number from 0 to {question.points:g}, or {WITHDRAW}, not {text}."
        )
    return points
