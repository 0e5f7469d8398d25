"""`boostlab grade`: receive the work, grade what is out of date, and publish the marks."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import progress, publishing, rosters
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import BUILT_IN, Course
from autograder.errors import UserError
from autograder.grading import batch
from autograder.intake import Intake, Scan
from autograder.marks import choosing, receiving
from autograder.marks.folder import FolderRecord, ResultsFolder, no_results
from autograder.reports.terminal import Summary
from autograder.similarity import evidence, works


@dataclass(frozen=True)
class GradeRequest:
    paths: list[Path]  # none, to grade the stored attempts alone
    out: Path
    assignment: str | None = None
    layout: str | None = None
    roster: Path | None = None
    against: Path | None = None
    seed: int | None = None
    options: batch.Options = field(default_factory=batch.Options)


def grade(course: Course | None, request: GradeRequest) -> Summary:
    """Without a course, it is that of the results, or else the built-in one."""
    out = request.out
    stored = [path for path in request.paths if choosing.is_stored(path, out)]
    paths = [path for path in request.paths if path not in stored]
    if out.resolve() in [path.resolve() for path in paths]:
        raise UserError(
            f"--out {out} is also being graded. Give the results a folder of their own."
        )
    people = rosters.read(request.roster) if request.roster else None
    record = ResultsFolder.record_of(out)
    course = publishing.course_of(out, course) or Course(BUILT_IN)
    with progress.timer("Finding the work"):
        scan = Scan(paths, course.handouts, skip=out)
        assignment = _assignment(course, request, scan if paths else None, record)
    store.require_released(assignment)
    found = _find(scan, assignment.name, paths, request.layout) if paths else Intake([], [])

    with (
        publishing.book_of(course) as book,
        publishing.using(out, course, book, make_for=assignment.name) as publisher,
    ):
        folder = publisher.folder
        publishing.record_course(folder, course)
        if request.seed is not None:
            folder.record.seed = None if request.seed == assignment.seed else request.seed
        if paths:
            folder.record.ignored = found.ignored
        if people:
            folder.record.roster = people
            choosing.withdraw_adopted(folder)
        if request.against:
            evidence.compare_with(folder, works.earlier(course, assignment, request.against))
        folder.save()

        received = receiving.receive(folder, found.submissions, request.layout == "folders")
        students = set(received.students)
        for path in stored:
            students.update(choosing.choose(folder, path, request.layout, course.handouts))
        options = replace(request.options, secrets=(*paths, *publisher.secrets))
        graded = batch.update(course, folder, options)
        everyone = publisher.publish()
    students = students or set(folder.results)
    unchanged, notes = len(students.difference(graded)), received.notes + publisher.notes
    return Summary(
        everyone, students, unchanged, publisher.moved, received.resubmitted, found.ignored, notes
    )


def _assignment(
    course: Course, request: GradeRequest, scan: Scan | None, record: FolderRecord | None
) -> Assignment:
    recorded = (record and record.assignment) or None
    if scan:
        return course.answered_by(scan, request.assignment, recorded)
    if not any(request.out.glob("students/*")):
        raise no_results(request.out)
    return course.assignment(request.assignment or recorded)


@progress.timer("Finding the work")
def _find(scan: Scan, name: str, paths: list[Path], layout: str | None) -> Intake:
    where = ", ".join(map(str, paths))
    if others := scan.answered_instead(name):
        raise UserError(f"What is in {where} is work for {' and '.join(others)}, not for {name}.")
    found = scan.students(name, layout)
    if not found.submissions:
        passed_over = "".join(f"\n  {file}: {why}" for file, why in found.ignored[:10])
        raise UserError(f"No work on {name} was found in {where}.{passed_over}")
    return found
