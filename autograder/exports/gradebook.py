"""Write results into nbgrader's gradebook and autograded/, for formgrader."""

from pathlib import Path

from autograder.course import Course
from autograder.errors import UserError
from autograder.intake.names import printable
from autograder.nbgrader.book import Book, student_ids
from autograder.nbgrader.record import Recorder
from autograder.result import Result, read_results, student_folder


def export(course: Course, results: Path) -> list[str]:
    """Returns the lines to print."""
    graded = read_results(results)
    ids, problems = student_ids(graded), {r.student: _problem(course, results, r) for r in graded}
    marked = [problems[result.student] for result in graded if result.status == "graded"]
    if marked and all(marked):
        raise UserError(f"The work in {results} {marked[0]}. Run `boostlab grade` again.")
    with Book.of(course.root) as book:
        recorder = Recorder(book, course)
        for result in (result for result in graded if not problems[result.student]):
            file = _graded_file(results, result)
            recorder.put(ids[result.student], result, file.read_bytes() if file else b"")
        notes = recorder.finish()
        waiting = sum(e.needs_manual_grade for e in map(book.entry, ids.values()) if e)
    left_out = [f"{student} is left out: it {why}." for student, why in problems.items() if why]
    renamed = [
        f"{ours} is {theirs} in the gradebook." for ours, theirs in ids.items() if ours != theirs
    ]
    lines = [
        f"{len(graded) - len(left_out)} students are in the gradebook, "
        f"and {waiting} of them wait for a hand mark.",
        *notes,
        *left_out,
        *renamed,
    ]
    if any(result.status != "graded" for result in graded):
        lines.append("`nbgrader export` writes 0 for work with no mark. Ours leave it out.")
    return [
        *map(printable, lines),
        "Next: jupyter lab, then Nbgrader > Formgrader > Manual Grading",
    ]


def _graded_file(results: Path, result: Result) -> Path | None:
    return next(student_folder(results, result.student).glob("submission.*"), None)


def _problem(course: Course, results: Path, result: Result) -> str:
    if result.status != "graded":
        return ""
    points = {verdict.name: verdict.max_score for verdict in result.exercises}
    if points != {question.name: question.points for question in course.questions}:
        return "was graded before the questions or points changed"
    return "" if _graded_file(results, result) else "lacks the file that was graded"
