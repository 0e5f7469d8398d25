"""The history of what people decided, in a table of our own in the gradebook.

nbgrader has no place for a marker, a time, a rubric or a total, so these are read from here.
"""

from collections.abc import Collection

from sqlalchemy import Column, Integer, MetaData, String, Table, Text

from autograder.marks.history import EVERYONE, Change, History
from autograder.nbgrader.gradebook.book import Book

_TABLE = Table(
    "boostlab_change",
    MetaData(),
    Column("number", Integer, primary_key=True),
    Column("assignment", String(128)),
    Column("student", String(128), index=True),
    Column("content", Text),
)


def read(book: Book, assignment: str, students: Collection[str] | None = None) -> History:
    """With `students`, only what concerns them or the whole class."""
    _TABLE.create(book.gradebook.engine, checkfirst=True)
    query = _TABLE.select().where(_TABLE.c.assignment == assignment).order_by(_TABLE.c.number)
    if students is not None:
        query = query.where(_TABLE.c.student.in_(["", EVERYONE, *students]))
    return History([Change.of_text(row.content) for row in book.db.execute(query)])


def add(book: Book, assignment: str, change: Change) -> None:
    """It is committed together with the marks that it describes."""
    row = {"assignment": assignment, "student": change.subject.student, "content": change.to_text()}
    book.db.execute(_TABLE.insert(), row)
