"""A course's gradebook and nbgrader folders, wherever its config puts them."""

import json
import logging
import re
import sys
from collections import Counter
from contextlib import chdir, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from nbgrader.api import Gradebook, MissingEntry, Student, SubmittedNotebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc
from sqlalchemy import make_url
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config

from autograder import files
from autograder.course import ASSIGNMENT
from autograder.errors import UserError
from autograder.intake.tree import Refused, open_plain
from autograder.nbgrader import find_alembic
from autograder.result import Result

QUIET = logging.Logger(__name__, logging.ERROR)
_ODD = re.compile(r"""[,"'<>&*?\[\]/\\\n]|^[=+\-@.]""")


@dataclass
class Stamp:
    """What we last wrote for a student. The gradebook has no column for it."""

    work: str = ""  # the result's hash of the submission
    file: str = ""  # a hash of the graded file
    basis: str = ""  # a hash of all that the marks and the notebook rest on
    penalty: float | None = None


class Book:
    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        self.directory, self.config = directory, config
        self.late = AssignLatePenalties(config=config, log=QUIET)
        self.late.init_plugin()
        url = make_url(directory.db_url)
        self.file = None
        if url.get_backend_name() == "sqlite" and url.database:
            self.file = Path(directory.root, url.database).resolve()
        self.url = url.set(database=str(self.file)) if self.file else url

    @classmethod
    def of(cls, root: Path, default: Path | None = None) -> Self:
        """As an nbgrader command that is run in `root` finds it."""
        root, app = root.resolve(), NbGrader(log=QUIET, raise_config_file_errors=True)
        sys.path.append(str(root))  # for a late-submission plugin of the course's own
        try:
            with chdir(root):
                app.load_config_file(suppress_errors=False)
                if default:
                    app.config.CourseDirectory.setdefault("db_url", f"sqlite:///{default}")
                app.config.CourseDirectory.setdefault("root", str(root))
                return cls(CourseDirectory(config=app.config), app.config)
        except Exception as error:
            raise UserError(f"{root / 'nbgrader_config.py'} cannot be used: {error!r}") from None
        finally:
            sys.path.remove(str(root))

    def __enter__(self) -> Self:
        find_alembic()
        try:
            self.gradebook = Gradebook(self.url, self.directory.course_id or "default_course")
        except DatabaseError as error:
            raise self._unusable(error) from None
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.gradebook.close()
        if isinstance(error, DatabaseError):
            raise self._unusable(error) from None

    def _unusable(self, error: DatabaseError) -> UserError:
        return UserError(
            f"The gradebook {self.file or self.url} cannot be used: {error.orig}. If an older "
            "nbgrader made it, keep a copy and run: nbgrader db upgrade"
        )

    def folder(self, step: str, student: str) -> Path:
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, ASSIGNMENT))

    def secrets(self) -> list[Path]:
        steps = ("submitted", "autograded", "feedback", "solution")
        names = [getattr(self.directory, f"{step}_directory") for step in steps]
        paths = [self.file, *(Path(self.directory.root, name).resolve() for name in names)]
        return [path for path in paths if path and path.exists()]

    def knows(self, student: str) -> bool:
        return self.gradebook.db.get(Student, student) is not None

    def entry(self, student: str) -> SubmittedNotebook | None:
        try:
            return self.gradebook.find_submission_notebook(ASSIGNMENT, ASSIGNMENT, student)
        except MissingEntry:
            return None

    def stamp(self, student: str) -> Stamp:
        try:
            return Stamp(**json.loads(self._stamp_file(student).read_bytes()))
        except (OSError, ValueError, TypeError):
            return Stamp()

    def set_stamp(self, student: str, stamp: Stamp) -> None:
        files.write(self._stamp_file(student), json.dumps(vars(stamp)))

    def _stamp_file(self, student: str) -> Path:
        return self.folder("autograded", student) / "boostlab.json"

    def receipt(self, student: str, name: str) -> bytes:
        """One of the small files that nbgrader's exchange adds to a submission."""
        with (
            suppress(OSError, Refused),
            open_plain(self.folder("submitted", student) / name) as file,
        ):
            return file.read(1000)
        return b""

    def handed_in(self, student: str, result: Result) -> datetime | None:
        """In UTC. nbgrader's own reader also knows the names of time zones."""
        try:
            stamp = self.receipt(student, "timestamp.txt").decode("utf-8-sig").strip()
            return parse_utc(result.identity.time or stamp)
        except (ValueError, OverflowError):
            return None

    def due_penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        """What the course's late-submission plugin takes off this score."""
        if seconds_late <= 0:
            return None
        penalty = self.late.plugin_inst.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else max(0.0, min(penalty, score))

    def penalty(self, entry: SubmittedNotebook, due: float | None) -> float | None:
        """A penalty that someone typed into the gradebook stands in place of the one due."""
        stored, stamp = entry.late_submission_penalty, self.stamp(entry.student.id)
        has_policy = getattr(self.late.plugin_inst, "penalty_method", "") != "none"
        has_policy |= "plugin_class" in self.config.AssignLatePenalties
        is_typed = stored != stamp.penalty if stamp.basis else not has_policy
        return stored if is_typed and stored is not None else due


def student_ids(results: list[Result]) -> dict[str, str]:
    """Each student's id in the gradebook: nbgrader's own, where the work came from its folders."""
    theirs = {r.student: r.identity.lms_id for r in results if r.identity.lms == "nbgrader"}
    count, found = Counter(theirs.values()), {}
    for student in (result.student for result in results):
        own = theirs.get(student, "")
        if count[own] == 1 and own.strip(".") and "/" not in own:
            found[student] = own
        elif (safe := plain(student)) != student:
            found[student] = f"{safe}-{files.digest(student)[:4]}"
        else:
            found[student] = student
    return found


def plain(name: str) -> str:
    """nbgrader puts ids and names into file patterns, web pages and CSV without any quoting."""
    return _ODD.sub("_", name)
