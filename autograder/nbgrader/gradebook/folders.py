"""The results folders that follow this gradebook.

Each time that a folder takes note of what people decided, the gradebook gains a row with a random
name. A folder whose last name is not here has followed another gradebook, or a newer one.
"""

import secrets
from pathlib import Path

from sqlalchemy import Column, MetaData, String, Table, Text

from autograder.marks.folder import ResultsFolder
from autograder.marks.following import Entered, Followed
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.gradebook.stamps import Stamps

_TABLE = Table(
    "boostlab_revision",
    MetaData(),
    Column("name", String(32), primary_key=True),
    Column("assignment", String(128)),
    Column("results", Text),
)


def _revisions(book: Book, assignment: str) -> dict[str, str]:
    """The folder that made each, by its path from the course."""
    _TABLE.create(book.gradebook.engine, checkfirst=True)
    rows = book.db.execute(_TABLE.select().where(_TABLE.c.assignment == assignment))
    return {row.name: row.results for row in rows}


def is_followed(book: Book, assignment: str, followed: Followed) -> bool:
    return followed.revision in _revisions(book, assignment)


def follow(book: Book, assignment: str, results: Path, entered: list[Entered]) -> None:
    """The gradebook is written first, so a kill leaves the folder on a revision that it has."""
    old, new = Followed.read(results), Followed(secrets.token_hex(16), book.link(results), entered)
    if is_followed(book, assignment, old) and old.is_like(new):
        return
    row = {"name": new.revision, "assignment": assignment, "results": new.link}
    book.db.execute(_TABLE.insert().values(**row))
    book.db.commit()
    new.write(results)


def known(book: Book, assignment: str) -> list[Path]:
    """All that hold results of this assignment: in the course, or else seen by the gradebook."""
    links: list[str] = []
    if book.exists:
        links += _revisions(book, assignment).values()
        links += [stamp.results for stamp in Stamps(book, assignment).known.values()]
    paths = [*ResultsFolder.inside(book.root), *(book.root / link for link in dict.fromkeys(links))]
    records = {path.resolve(): ResultsFolder.record_of(path) for path in paths}
    return [path for path, record in records.items() if record and record.assignment == assignment]


def of_students(book: Book, assignment: str) -> dict[str, Path]:
    """The folder that each student's marks come from, by the gradebook's id."""
    paths = known(book, assignment)
    by_link = {Followed.read(path).link: path for path in paths}  # it may have been renamed since
    by_link |= {book.link(path): path for path in paths}
    stamps = Stamps(book, assignment).known.items()
    return {
        id: by_link[each.results] for id, each in stamps if each.results and each.results in by_link
    }
