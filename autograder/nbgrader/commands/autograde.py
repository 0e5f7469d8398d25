"""What `nbgrader autograde` and formgrader's button run in place of nbgrader's own steps."""

import glob
import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.converters import Autograde
from traitlets import Bool, Integer, TraitError, Unicode
from traitlets.config import Configurable

from autograder import intake, publishing
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import Course
from autograder.errors import UserError
from autograder.grading import batch
from autograder.intake import Attempt, Handout, Identity
from autograder.intake.names import printable
from autograder.marks import receiving
from autograder.marks.folder import ResultsFolder
from autograder.marks.standings import Standing
from autograder.nbgrader.autograding import Autograding
from autograder.nbgrader.commands import steps
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.reports import terminal

RESULTS = Path("results", "nbgrader")  # in the course


class Boostlab(Configurable):
    """The choices of `boostlab grade`, as `--Boostlab.jobs=2` or in nbgrader_config.py."""

    trust = Bool(False).tag(config=True)
    jobs = Integer(None, min=1, allow_none=True).tag(config=True)
    cluster = Unicode(None, allow_none=True).tag(config=True)


@dataclass(frozen=True)
class Submitted:
    """All that is in the folder is this student's, whatever the files are called."""

    id: str
    folder: Path
    assignment: str
    handouts: list[Handout]
    part_of: str = ""

    @property
    def student(self) -> str:
        return intake.student_id(self.id)

    def load(self) -> list[Attempt]:
        who = Identity("", "nbgrader", self.id)
        return [intake.one_student(self.folder, self.assignment, self.handouts, who)]


def start(app: Autograde) -> None:
    """The assignment may be given as a pattern. Only those left to nbgrader run unconfined."""
    problems, pattern = [], app.coursedir.assignment_id
    with steps.reported(app):
        course = steps.course_of(app)
        assignments, others = steps.ours(course, pattern), steps.left_to_nbgrader(course, pattern)
        if not (assignments or others):
            course.assignment(pattern)  # says which there are
        for assignment in assignments:
            _require_the_course_s_settings(app, assignment)
            with Book(app.coursedir, app.config) as book:
                problems += _autograde(app, course, assignment, book)
    if others:
        steps.run_stock(app, others)
    with steps.reported(app):
        if problems:
            raise UserError("\n".join(problems))


def _require_the_course_s_settings(app: Autograde, assignment: Assignment) -> None:
    """A setting for one command would give marks that the next command takes back."""
    given = Autograding.of(app.config)
    given.require_honoured(assignment.name)
    if names := given.differences(assignment.autograding):
        raise UserError(
            f"Set {', '.join(names)} in nbgrader_config.py, and not for this command alone, so "
            "that every command gives the same marks."
        )


def _autograde(app: Autograde, course: Course, assignment: Assignment, book: Book) -> list[str]:
    """Returns what makes the run a failure. Unreadable work does not."""
    linked, problems = steps.followed_folders(course, book, assignment), []
    usual = next(iter(linked.values()), None) or _default_folder(course, assignment)
    by_folder: dict[Path, list[Submitted]] = defaultdict(
        list, {path: [] for path in linked.values()}
    )
    if (submitted := _submitted(app, assignment)) or linked:
        store.require_released(assignment)
    for id, place in submitted.items():
        if printable(id) != id:
            problems.append(f"The gradebook cannot store the id {id!a}. Rename its folder.")
        elif not (book.knows(id) or app.create_student):
            problems.append(f"No student with the id {id} is in the gradebook.")
        else:
            work = Submitted(id, place, assignment.name, course.handouts)
            by_folder[linked.get(id, usual)].append(work)
    if not submitted and not any(_is_asked(app, id) for id in linked):
        where = book.folder("submitted", app.coursedir.student_id, assignment.name)
        if app.coursedir.assignment_id == assignment.name:
            raise UserError(f"There is no work to grade in {where}, and none is stored.")
    for path, works in by_folder.items():
        with publishing.using(path, course, book, make_for=assignment.name) as publisher:
            problems += _grade(app, publisher, works)
    return problems


def _grade(app: Autograde, publisher: publishing.Publisher, works: list[Submitted]) -> list[str]:
    folder, course = publisher.folder, publisher.course
    assert course
    publishing.record_course(folder, course)
    folder.save()
    for work in works:
        if app.force or _is_new(publisher, work):
            app.notebooks = sorted(map(str, work.folder.glob("*.ipynb")))
            app.run_pre_convert_hook()
    received = receiving.receive(folder, works)

    def is_asked(student: str, who: Identity) -> bool:
        return student in received.students or _is_asked(app, student_id(student, who))

    asked = [each.student for each in folder.with_work if is_asked(each.student, each.identity)]
    options = replace(_options(app), secrets=publisher.secrets)
    graded = batch.update(course, folder, options, again=asked if app.force else [])
    everyone = publisher.publish(add=lambda standing: standing.student in received.students)
    standings = [standing for standing in everyone.standings if standing.student in asked]
    for standing in standings:
        _log(app, standing, standing.student in graded)
        if standing.student in graded:
            _finish(app, publisher, student_id(standing.student, standing.identity))
    steps.warn(app, terminal.shared_holds(everyone))
    steps.warn(app, [f"Handed in again: {student}" for student in received.resubmitted])
    steps.warn(app, [*(f"Moved: {move}" for move in publisher.moved), *received.notes])
    steps.warn(app, publisher.notes)
    return [f"{s.student}: {s.result.message}" for s in standings if s.result.status == "error"]


def _options(app: Autograde) -> batch.Options:
    try:
        chosen = Boostlab(parent=app)
    except (TraitError, ValueError) as error:
        raise UserError(f"An option for boostlab cannot be used: {error}") from None
    return batch.Options(chosen.jobs, chosen.trust, chosen.cluster)


def _is_new(publisher: publishing.Publisher, work: Submitted) -> bool:
    """As nbgrader tells, which runs no hook for work that it would pass over."""
    assert publisher.book
    done = publisher.book.folder("autograded", work.id, work.assignment) / "timestamp.txt"
    stamp = publisher.book.receipt(work.id, work.assignment, done.name)
    return not done.parent.exists() or (done.exists() and done.read_bytes() != stamp)


def _finish(app: Autograde, publisher: publishing.Publisher, student: str) -> None:
    assert publisher.book
    name = publisher.assignment.name
    app.notebooks = sorted(
        map(str, publisher.book.folder("submitted", student, name).glob("*.ipynb"))
    )
    app.set_permissions(name, student)
    app.run_post_convert_hook()


def _log(app: Autograde, standing: Standing, was_graded: bool) -> None:
    if not was_graded:
        app.log.info("%s: unchanged", standing.student)
    elif standing.so_far is not None:
        app.log.info("%s: %g of %g", standing.student, standing.so_far, standing.final.max_score)
    if standing.so_far is None and not standing.final.holds[0].cause.is_shared:
        steps.warn(app, [steps.held_line(standing.student, standing)])


def _default_folder(course: Course, assignment: Assignment) -> Path:
    """The first assignment to be graded has the plain name."""
    plain, own = course.root / RESULTS, course.root / f"{RESULTS}-{assignment.name}"
    record = ResultsFolder.record_of(plain)
    is_taken = record is not None and record.assignment != assignment.name
    return own if is_taken or own.exists() else plain


def _is_asked(app: Autograde, student: str) -> bool:
    directory = app.coursedir
    is_excluded = student in directory.student_id_exclude.split(",")
    return fnmatchcase(student, directory.student_id) and not is_excluded


def _submitted(app: Autograde, assignment: Assignment) -> dict[str, Path]:
    """The folder of each student who was asked for."""
    directory, found = app.coursedir, {}
    step = directory.submitted_directory
    shape = directory.format_path(step, "(?P<student>[^/]+)", "[^/]+", escape=True)
    pattern = directory.format_path(step, directory.student_id, glob.escape(assignment.name))
    pattern = pattern.replace(directory.root, glob.escape(directory.root), 1)
    for folder in sorted(glob.glob(pattern)):  # noqa: PTH207
        if not (match := re.fullmatch(shape, os.path.normpath(folder))):
            raise UserError(f"Cannot tell whose work {folder} is.")
        if match["student"] not in directory.student_id_exclude.split(","):
            found[match["student"]] = Path(folder)
    return found
