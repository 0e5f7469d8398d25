"""What formgrader shows of each student, and so which answer a hand mark was given on.

nbgrader has no column for that, so it is kept in a table of our own in the same gradebook.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from sqlalchemy import Column, MetaData, String, Table, Text

from autograder.marks.result import Result
from autograder.nbgrader.gradebook.book import Book

_TABLE = Table(
    "boostlab_stamp",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("stamp", Text),
)
Typed = tuple[float | None, float | None]  # a hand mark, and extra credit


@dataclass(frozen=True)
class Answer:
    content: str  # a hash of the whole work
    own: str  # a hash of the answer to one question, where it is known

    @classmethod
    def of(cls, result: Result, question: str) -> "Answer":
        return cls(content_of(result), result.answers.get(question, ""))

    def is_same(self, other: "Answer") -> bool:
        return self.content == other.content or (bool(self.own) and self.own == other.own)


def content_of(result: Result) -> str:
    return result.content if result.status == "graded" else result.basis.get("submission", "")


@dataclass
class Stamp:
    results: str = ""  # the folder that this student's marks come from, by its path from the course
    basis: str = ""  # a hash of all that the autograded notebooks rest on
    final: str = ""  # a hash of the final mark, as nbgrader's feedback would show it
    content: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    earlier: dict[str, tuple[Typed, Answer]] = field(default_factory=dict)  # marks on past answers
    penalties: dict[str, float | None] = field(default_factory=dict)  # those due, by notebook

    def given_on(self, question: str, typed: Typed, needs_review: bool) -> Answer | None:
        """Saving a mark in formgrader ends its review, even if the number stays the same."""
        if question in self.earlier and needs_review:
            typed_then, answer_then = self.earlier[question]
            if typed_then == typed:
                return answer_then
        return Answer(self.content, self.answers.get(question, "")) if self.content else None


class Stamps:
    """Those of one assignment, by the gradebook's student id."""

    def __init__(self, book: Book, assignment: str) -> None:
        self.book, self.assignment = book, assignment
        _TABLE.create(book.gradebook.engine, checkfirst=True)
        rows = book.db.execute(_TABLE.select().where(_TABLE.c.assignment == assignment))
        self.known = {row.student: msgspec.convert(json.loads(row.stamp), Stamp) for row in rows}

    def get(self, student: str) -> Stamp:
        return self.known.get(student, Stamp())

    def put(self, student: str, stamp: Stamp) -> None:
        """It is committed together with the marks that it describes."""
        key = {"assignment": self.assignment, "student": student}
        self.book.db.execute(_TABLE.delete().filter_by(**key))
        self.book.db.execute(_TABLE.insert().values(**key, stamp=json.dumps(stamp, default=vars)))
        self.known[student] = stamp

    def link(self, results: Path) -> str:
        return Path(os.path.relpath(results.resolve(), self.book.root)).as_posix()

    def folders(self) -> dict[str, Path]:
        """The results folder of each student whose folder is still there."""
        paths = {student: self.book.root / s.results for student, s in self.known.items()}
        return {student: path for student, path in paths.items() if (path / "students").is_dir()}
