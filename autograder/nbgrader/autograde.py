"""What `nbgrader autograde` and formgrader's button run in place of nbgrader's own steps."""

import glob
import os
import re
from contextlib import closing
from pathlib import Path

from nbgrader.converters import Autograde
from nbgrader.converters.base import NbGraderException
from sqlalchemy.exc import DatabaseError

from autograder import basis, job, reports, store
from autograder.course import ASSIGNMENT, SETTINGS, Course
from autograder.errors import UserError
from autograder.intake import Submission, Work, ids, records, tree
from autograder.intake.downloads import Attempt
from autograder.intake.names import printable
from autograder.intake.work import Listed
from autograder.nbgrader.book import Book
from autograder.nbgrader.record import HANDED_IN, Recorder
from autograder.result import Identity
from autograder.sandbox.client import CannotConfine
from autograder.shelf import Shelf

RESULTS = Path("results", "nbgrader")  # in the course


def start(app: Autograde) -> None:
    """The assignment may be given as a pattern, which takes in other assignments as well."""
    ours, others = _asked(app)
    if not ours:
        app.stock_start()
        return
    try:
        problems = _grade(app, ours)
    except CannotConfine as error:
        problems = [
            f"Cannot confine students' code here: {error.args[0]}. Run `boostlab grade` for the "
            "ways out, then `boostlab export nbgrader`."
        ]
    except (UserError, OSError) as error:
        problems = [str(error)]
    for problem in problems:
        app.log.error(problem)
    if others:
        stock = app.init_destination
        app.init_destination = lambda name, student: not _is_ours(name) and stock(name, student)
        app.stock_start()
    if problems:
        raise NbGraderException("\n".join(problems))


def _is_ours(assignment: str) -> bool:
    return os.path.normpath(assignment).lower() == ASSIGNMENT


def _asked(app: Autograde) -> tuple[dict[str, Path], bool]:
    """Each student's folder for our assignment, and whether others were asked for too."""
    directory, ours, others = app.coursedir, {}, False
    step = directory.submitted_directory
    shape = directory.format_path(step, "(?P<student>[^/]+)", "(?P<name>[^/]+)", escape=True)
    pattern = directory.format_path(step, directory.student_id, directory.assignment_id)
    pattern = pattern.replace(directory.root, glob.escape(directory.root), 1)
    for folder in sorted(glob.glob(pattern)):  # noqa: PTH207
        match = re.fullmatch(shape, os.path.normpath(folder))
        if match and _is_ours(match["name"]):
            ours[match["student"]] = Path(folder)
        elif not match and ASSIGNMENT in Path(folder).relative_to(directory.root).parts:
            raise NbGraderException(f"Cannot tell whose work {folder} is.")
        else:
            others = True
    return ours, others


def _grade(app: Autograde, folders: dict[str, Path]) -> list[str]:
    """Returns what makes the run a failure. Unreadable work does not."""
    root = Path(app.coursedir.root)
    if not (root / SETTINGS).is_file():
        raise UserError(f"{root} has no {SETTINGS}. Make it a course: boostlab init DIR")
    course, problems = Course(root), []
    safe = ids.assign([(student, folder.as_posix()) for student, folder in folders.items()])
    with Book(app.coursedir, app.config) as book, closing(_Run(app, course, book)) as run:
        for (student, folder), safe_id in zip(folders.items(), safe):
            if student in app.coursedir.student_id_exclude.split(","):
                continue
            try:
                problems += run.grade(student, _work(student, safe_id, folder))
            except (UserError, OSError, DatabaseError):
                raise
            except Exception as error:  # one student's work never stops the others'
                book.gradebook.db.rollback()
                problems.append(f"{student!a}: the grader failed: {error!r}")
        for line in run.recorder.finish():
            app.log.warning(printable(line))
    reports.write(run.shelf, [], [])
    return problems


class _Run:
    """All its students meet one warm sandbox."""

    def __init__(self, app: Autograde, course: Course, book: Book) -> None:
        self.app, self.book, self.shelf = app, book, Shelf(course.root / RESULTS)
        store.refresh(course, course.seed, cases := store.hidden_folder(course))
        self.basis = basis.shared(course, course.seed, cases, False)
        self.settings = job.Settings(course.root, cases, (self.shelf.folder, *book.secrets()))
        self.recorder = Recorder(book, course)

    def grade(self, student: str, work: Work) -> list[str]:
        if not (self.book.knows(student) or self.app.create_student):
            return [f"No student with the id {student} is in the gradebook."]
        now, old = self.basis | {"submission": work.digest()}, self.shelf.results.get(work.student)
        is_done = old and self.shelf.is_done(old, now) and self.recorder.is_done(student, now)
        if is_done and not self.app.force:
            self.app.log.info("%s: unchanged", student)
            return []
        graded = job.grade(self.settings, work)
        result, graded.result.basis = graded.result, now
        self.shelf.put(graded)
        self.recorder.put(student, result, graded.data)
        if result.status == "graded":
            self.app.log.info("%s: %g of %g", student, result.score, result.max_score)
        return [f"{student}: {result.message}"] * (result.status == "error")

    def close(self) -> None:
        job.release(self.settings)


def _work(student: str, safe_id: str, folder: Path) -> Work:
    """All that is in the folder is this student's, whatever the files are called."""
    found = tree.scan(folder, None)
    files = list(found.walk()) if isinstance(found, tree.Folder) else [found]
    time = next((records.timestamp(file) for file in files if file.name == "timestamp.txt"), "")
    attempt = Attempt(Identity("", "nbgrader", student, time=time))
    listed = [
        Listed(file.path.removeprefix(f"{found.path}/"), file, attempt)
        for file in files
        if file.name not in HANDED_IN
    ]
    return Submission(safe_id, attempt.identity, listed).load()
