"""The code that is compared: the class's, earlier students', and the assignment's own."""

from contextlib import suppress
from pathlib import Path

from autograder import intake, progress
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.marks.result import Result
from autograder.similarity.pairs import Work
from boostlab.cells import Cell, Unreadable, read_cells

REFERENCE = "the reference"
MAX_CODE = 60_000  # characters of one work that are compared


def own_cells(cells: list[Cell], handout: Work) -> list[str]:
    given, found, room = set(handout.cells), [], MAX_CODE
    for source in (cell.source for cell in cells if cell.kind == "code"):
        if source not in given and source.strip() and room > 0:
            found.append(source[:room])
            room -= len(source)
    return found


def handout(assignment: Assignment) -> Work:
    paths = sorted(assignment.given.glob("*.ipynb"))
    cells = [cell for path in paths for cell in read_cells(path.name, path.read_bytes())]
    return Work("the handout", [cell.source for cell in cells if cell.kind == "code"])


def reference(assignment: Assignment) -> Work:
    cells = [
        c for n in assignment.notebooks.values() for c, about in n.cells if about.get("solution")
    ]
    return Work(REFERENCE, [cell.source for cell in cells if cell.kind == "code"])


def unnamed_failures(result: Result) -> list[str]:
    """Those of checks. One slip in the obvious code fails many plain tests alike."""
    failed = [
        v for v in result.exercises if v.status == "failed" and not (v.mistake or v.for_staff)
    ]
    return [f"{verdict.name} {verdict.behaviour}" for verdict in failed if verdict.behaviour]


@progress.timer("Reading the earlier work")
def earlier(course: Course, assignment: Assignment, path: Path) -> list[Work]:
    """From a results folder, or from anything that `grade` takes. None of it is run."""
    given, found = handout(assignment), {}
    for file in sorted(path.glob("students/*/submission.*")):
        with suppress(Unreadable):
            found[file.parent.name] = read_cells(file.name, file.read_bytes())
    scan = intake.Scan([] if found else [path], course.handouts)
    submissions = scan.students(assignment.name).submissions
    for submission in submissions:
        with suppress(Unreadable):
            choice = intake.choose(submission.load()[-1], assignment.name, course.handouts, True)
            found[submission.student] = [
                c for copies in choice.copies.values() for c in copies[0].cells
            ]
    if not found:
        raise UserError(f"--against {path} holds no work on {assignment.name}.")
    place = path.resolve().name
    return [
        Work(f"{place}/{id}", own_cells(cells, given), is_earlier=True)
        for id, cells in found.items()
    ]
