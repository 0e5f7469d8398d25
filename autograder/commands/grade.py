"""`boostlab grade`: receive the work, grade what does not stand, and publish the marks."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import intake, progress, publishing, rosters
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import BUILT_IN, Course
from autograder.errors import UserError
from autograder.grading import batch
from autograder.intake import Intake
from autograder.marks import receiving
from autograder.marks.folder import Record, ResultsFolder, no_results
from autograder.reports.terminal import Summary
from autograder.similarity import evidence, works


@dataclass(frozen=True)
class Request:
    paths: list[Path]  # none, to grade the stored attempts alone
    out: Path
    assignment: str | None = None
    layout: str | None = None
    roster: Path | None = None
    against: Path | None = None
    seed: int | None = None
    options: batch.Options = field(default_factory=batch.Options)


def grade(course: Course | None, request: Request) -> Summary:
    """Without a course, it is that of the results, or else the built-in one."""
    out = request.out
    stored = [path for path in request.paths if receiving.is_stored(path, out)]
    paths = [path for path in request.paths if path not in stored]
    if out.resolve() in [path.resolve() for path in paths]:
        raise UserError(
            f"--out {out} is also being graded. Give the results a folder of their own."
        )
    people = rosters.read(request.roster) if request.roster else None
    record = ResultsFolder.record_of(out)
    course = course or (record and publishing.recorded_course(out, record)) or Course(BUILT_IN)
    assignment = _assignment(course, request, paths, record)
    store.require_released(assignment)
    found = _find(course, assignment.name, paths, request) if paths else Intake([], [])

    with ResultsFolder.open(out, assignment.name) as folder, publishing.book_of(course) as book:
        publisher = publishing.Publisher(folder, course, book)
        publishing.record_course(folder, course)
        if paths or request.seed is not None:
            folder.record.seed = request.seed
        if paths:
            folder.record.ignored = found.ignored
        if people:
            folder.record.roster = people
        if request.against:
            evidence.compare_with(folder, works.earlier(course, assignment, request.against))
        folder.save()

        source, runs = [str(path) for path in paths], folder.record.runs
        received = receiving.receive(folder, found.submissions, source, request.layout == "folders")
        chosen = [student for path in stored for student in receiving.choose(folder, path)]
        options = replace(request.options, secrets=(*paths, *publisher.secrets))
        graded = batch.update(course, folder, options)
        everyone = publisher.publish()
        moved = folder.moves(runs)
    students = {*received, *chosen} or set(folder.results)
    resubmitted = sorted(student for student, again in received.items() if again)
    unchanged = len(students.difference(graded))
    return Summary(
        everyone, students, unchanged, moved, resubmitted, found.ignored, publisher.notes
    )


def _assignment(
    course: Course, request: Request, paths: list[Path], record: Record | None
) -> Assignment:
    recorded = record.assignment if record else None
    if paths:
        return course.answered_by(paths, request.assignment, recorded, skip=request.out)
    if not any(request.out.glob("students/*")):
        raise no_results(request.out)
    return course.assignment(request.assignment or recorded)


@progress.timer("Finding the work")
def _find(course: Course, name: str, paths: list[Path], request: Request) -> Intake:
    where = ", ".join(map(str, paths))
    if others := intake.answered_instead(paths, name, course.handouts, skip=request.out):
        raise UserError(f"What is in {where} is work for {' and '.join(others)}, not for {name}.")
    found = intake.find(paths, name, course.handouts, request.layout, skip=request.out)
    if not found.submissions:
        passed_over = "".join(f"\n  {file}: {why}" for file, why in found.ignored[:10])
        raise UserError(f"No work on {name} was found in {where}.{passed_over}")
    return found
