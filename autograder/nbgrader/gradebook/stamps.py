"""What formgrader shows of each student, and so which answer a hand mark was given on.

nbgrader has no column for that, so it is kept in a table of our own in the same gradebook.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import Column, MetaData, String, Table, Text

from autograder.marks.decisions import Answer
from autograder.marks.following import Entered
from autograder.nbgrader.gradebook.book import Book

_TABLE = Table(
    "boostlab_stamp",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("stamp", Text),
)
Typed = tuple[float | None, float | None]  # a hand mark, and extra credit


@dataclass
class Stamp:
    results: str = ""  # the folder that this student's marks come from, by its path from the course
    basis: str = ""  # a hash of all that the autograded notebooks rest on
    final: str = ""  # a hash of the final mark, as nbgrader's feedback would show it
    content: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    earlier: dict[str, tuple[Typed, Answer]] = field(default_factory=dict)  # marks on past answers
    penalties: dict[str, float | None] = field(default_factory=dict)  # those due, by notebook
    points: dict[str, float] = field(default_factory=dict)  # that each question carried
    is_timed: bool = False  # the submission's timestamp is one that we wrote
    made_student: bool = False  # the gradebook did not know this student before
    set_aside: list[Entered] = field(default_factory=list)  # on cells that are gone

    def given_on(self, question: str, typed: Typed, needs_review: bool) -> Answer | None:
        """Saving a mark in formgrader ends its review, even if the number stays the same."""
        if question not in self.earlier:
            question = self._name_then(question)
        if question in self.earlier and needs_review:
            typed_then, answer_then = self.earlier[question]
            if typed_then == typed:
                return answer_then
        if not self.content:
            return None
        return Answer(self.content, self.answers.get(question, ""), self.points.get(question))

    def _name_then(self, question: str) -> str:
        """A question's name begins with its notebook's only while there are several notebooks."""
        names = [question, question.partition("/")[2]]
        names += [name for name in self.points if name.partition("/")[2] == question]
        return next((name for name in names if name in self.points), question)


class Stamps:
    """Those of one assignment, by the gradebook's student id."""

    def __init__(
        self, book: Book, assignment: str, students: Collection[str] | None = None
    ) -> None:
        self.book, self.assignment = book, assignment
        _TABLE.create(book.gradebook.engine, checkfirst=True)
        query = _TABLE.select().where(_TABLE.c.assignment == assignment)
        if students is not None:
            query = query.where(_TABLE.c.student.in_(students))
        rows = book.db.execute(query)
        self.known = {row.student: msgspec.convert(json.loads(row.stamp), Stamp) for row in rows}

    def get(self, student: str) -> Stamp:
        return self.known.get(student, Stamp())

    def put(self, student: str, stamp: Stamp) -> None:
        """It is committed together with the marks that it describes."""
        self.remove(student)
        key = {"assignment": self.assignment, "student": student}
        self.book.db.execute(_TABLE.insert().values(**key, stamp=json.dumps(stamp, default=vars)))
        self.known[student] = stamp

    def remove(self, student: str) -> None:
        self.book.db.execute(_TABLE.delete().filter_by(assignment=self.assignment, student=student))
        self.known.pop(student, None)
