"""A hash of the answer to each question, as it is stored in a result."""

import posixpath

from autograder.assignment import Assignment
from autograder.intake import Attempt, with_original_names
from autograder.marks.result import BLANK
from autograder.notebook.alignment import Alignment
from autograder.notebook.answers import Answers, Fingerprint
from boostlab.cells import Cell, read_cells
from boostlab.program import Program


def of(assignment: Assignment, attempt: Attempt, graded: dict[str, str]) -> dict[str, str]:
    """By question. `graded` names the file for each notebook. No student's code is run."""
    found = {question.name: BLANK for question in assignment.questions}
    for notebook, name in graded.items():
        cells = read_cells(name, attempt.files[name])
        found |= hashes(Answers(align(assignment, notebook, attempt, name, cells)).by_question())
    return found


def align(
    assignment: Assignment, notebook: str, attempt: Attempt, name: str, cells: list[Cell]
) -> Alignment:
    """`cells` are those of the attempt's file called `name`."""
    folder = posixpath.dirname(f"/{name}")
    others = {other: data for other, data in with_original_names(attempt).items() if other != name}
    handed_in = {posixpath.relpath(f"/{other}", folder): data for other, data in others.items()}
    program = Program(cells, assignment.functions)
    return Alignment(assignment.originals[notebook], program, handed_in, attempt.refused)


def hashes(answers: dict[str, Fingerprint]) -> dict[str, str]:
    return {name: BLANK if answer.is_blank else answer.digest for name, answer in answers.items()}
