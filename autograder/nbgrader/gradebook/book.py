"""A course's gradebook and nbgrader folders, wherever its config puts them."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from nbgrader import api
from nbgrader.api import Gradebook, Student
from nbgrader.api import SubmittedAssignment as Submission
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import make_url
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Query, scoped_session
from traitlets.config import Config

from autograder import files
from autograder.errors import UserError
from autograder.intake import Identity
from autograder.intake.tree import NotRead, open_plain
from autograder.nbgrader import find_alembic, settings
from autograder.nbgrader.stock import config as configuration

_ODD = re.compile(r"""[,"'<>&*?\[\]/\\\n]|^[=+\-@.]""")
# By what SQLite, PostgreSQL and MySQL say.
_FULL = re.compile("is full|No space left", re.I)
_REMEDIES = {
    "no such (column|table)|no column|does not exist|Unknown column": (
        "If an older nbgrader made it, keep a copy and run: nbgrader db upgrade"
    ),
    "locked": "Another program is writing to it. Run the same command again.",
    "I/O error": "The disk may be full, or over your quota.",
    "not a database|malformed": "Put back a copy of it.",
}


class Book:
    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        self.directory, self.config, self.root = directory, config, Path(directory.root).resolve()
        with settings.using(self.root):
            late = AssignLatePenalties(config=config, log=settings.QUIET)
            late.init_plugin()
            url = make_url(directory.db_url)
        self.late_policy = late.plugin_inst
        self.templates: dict[str, dict] = {}  # by the version of each assignment that it has now
        self.file = None
        if url.get_backend_name() == "sqlite" and url.database:
            self.file = (self.root / url.database).resolve()
        self.url = url.set(database=str(self.file)) if self.file else url

    @classmethod
    def of(cls, root: Path) -> Self:
        return cls(*configuration.load(root))

    def __str__(self) -> str:
        return str(self.file or self.url)  # which hides a password

    @property
    def exists(self) -> bool:
        return self.file is None or self.file.exists()

    @cached_property
    def gradebook(self) -> Gradebook:
        """It is made if there is none."""
        find_alembic()
        return Gradebook(self.url, self.directory.course_id or "default_course")

    def make(self) -> None:
        self.db.commit()

    @property
    def db(self) -> scoped_session:
        return self.gradebook.db

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if "gradebook" in vars(self):
            self.gradebook.close()
        if isinstance(error, DatabaseError):
            raise self._unusable(str(error.orig)) from None

    def _unusable(self, cause: str) -> UserError:
        if _FULL.search(cause):
            return UserError.disk_full()
        remedy = next((remedy for sign, remedy in _REMEDIES.items() if re.search(sign, cause)), "")
        return UserError(f"The gradebook {self} cannot be used: {cause}. {remedy}".strip())

    def link(self, results: Path) -> str:
        """How the gradebook names a results folder."""
        return Path(os.path.relpath(results.resolve(), self.root)).as_posix()

    def folder(self, step: str, student: str, assignment: str) -> Path:
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def secrets(self) -> list[Path]:
        steps = ("submitted", "autograded", "feedback", "solution")
        names = [getattr(self.directory, f"{step}_directory") for step in steps]
        paths = [self.file, *((self.root / name).resolve() for name in names)]
        return [path for path in paths if path and path.exists()]

    def entries(self, assignment: str, students: Collection[str] | None, *columns: Any) -> Query:
        """Each student's notebooks, with these columns. One query for the class is far quicker."""
        query = self.db.query(Submission.student_id, api.Notebook.name, *columns)
        query = query.select_from(api.SubmittedNotebook).join(api.SubmittedNotebook.assignment)
        query = query.join(api.SubmittedNotebook.notebook).join(api.Notebook.assignment)
        query = query.filter(api.Assignment.name == assignment)
        return query if students is None else query.filter(Submission.student_id.in_(students))

    def knows(self, student: str) -> bool:
        return self.db.get(Student, student) is not None

    def submission(self, student: str, assignment: str, name: str = "") -> Submission:
        """It is added if need be, and so is the student. It may hold only an extension."""
        if not self.knows(student):
            first, _, last = safe_name(name.replace("'", "’")).rpartition(" ")
            self.db.add(Student(id=student, first_name=first or None, last_name=last or None))
        key = {
            "assignment_id": self.gradebook.find_assignment(assignment).id,
            "student_id": student,
        }
        self.db.add(
            found := self.db.query(Submission).filter_by(**key).first() or Submission(**key)
        )
        self.db.flush()
        return found

    def receipt(self, student: str, assignment: str, name: str) -> bytes:
        """One of the small files that nbgrader's exchange adds to a submission."""
        path = self.folder("submitted", student, assignment) / name
        with suppress(OSError, NotRead), open_plain(path) as file:
            return file.read(1000)
        return b""


def student_id(student: str, who: Identity) -> str:
    """A student's id in the gradebook: nbgrader's own, where the work came from its folders."""
    if who.lms == "nbgrader" and who.lms_id.strip(".") and "/" not in who.lms_id:
        return who.lms_id
    if (safe := safe_name(student)) != student:
        return f"{safe}-{files.digest(student)[:4]}"
    return student


def safe_name(name: str) -> str:
    """nbgrader puts ids and names into file patterns, web pages and CSV without any quoting."""
    return _ODD.sub("_", name)
