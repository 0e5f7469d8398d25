"""Write results into nbgrader's gradebook and autograded/, for formgrader."""

from pathlib import Path

from autograder import publishing
from autograder.intake.names import printable
from autograder.marks.final import Cause
from autograder.nbgrader.gradebook.book import student_id
from autograder.reports import terminal


def export(results: Path, assignment: str | None = None) -> list[str]:
    """Returns the lines to print."""
    with publishing.opened(results, assignment, needs_gradebook=True) as publisher:
        assert publisher.book
        publisher.book.make()
        students = publisher.publish(add=publishing.everyone)
    standings = students.standings
    waiting = sum(any(h.cause is Cause.BY_HAND for h in each.final.holds) for each in standings)
    lines = [
        f"{len(standings)} students are in the gradebook, "
        f"and {waiting} of them wait for a hand mark."
    ]
    for each in standings:
        if (theirs := student_id(each.student, each.identity)) != each.student:
            lines.append(printable(f"{each.student} is {theirs} in the gradebook."))
    lines += terminal.published(students, publisher.notes)
    return [*lines, "", "Next: jupyter lab, then Nbgrader > Formgrader > Manual Grading"]
