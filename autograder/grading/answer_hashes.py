"""A hash of the answer to each question. A hand mark stands for as long as it is the same."""

import json

from autograder import files
from autograder.assignment import Assignment
from autograder.grading import apart, placing
from autograder.intake import Attempt
from autograder.marks.result import BLANK
from autograder.notebook.source import Notebook
from boostlab.cells import read_cells
from boostlab.program import Program


def of(assignment: Assignment, attempt: Attempt, graded: dict[str, str]) -> dict[str, str]:
    """By question. `graded` names the file for each notebook. No student's code is run."""
    found = {question.name: BLANK for question in assignment.questions}
    for notebook, name in graded.items():
        data = attempt.files[name]
        program = Program(read_cells(name, data), assignment.functions)
        found |= of_answers(assignment, assignment.notebooks[notebook], program, name, data)
    return found


def of_answers(
    assignment: Assignment, notebook: Notebook, program: Program, name: str, data: bytes
) -> dict[str, str]:
    """`program` is that of the file called `name`, whose content is `data`."""
    found = _written(assignment, notebook, name, data)
    for question in notebook.questions:
        if question.by_hand:
            continue
        names = [question.name] if question.checked else apart.test_of(assignment, question).names
        others = set(program.answers).difference(names)
        theirs = {program.answers[other] for other in others}
        needed = program.resolve(names, len(program.statements), others)
        if question.name in program.answers:
            needed = program.needed(question.name, others)
        sources = [program.statements[index].source for index in needed if index not in theirs]
        found[question.name] = files.digest([_lines(source) for source in sources])
    return found


def _written(assignment: Assignment, notebook: Notebook, name: str, data: bytes) -> dict[str, str]:
    questions = [question for question in notebook.questions if question.by_hand]
    if not questions:
        return {}
    released = assignment.given / notebook.path.name
    ours = json.loads(released.read_bytes())["cells"] if released.exists() else []
    theirs = placing.read(name, data)
    answers = placing.written_answers(ours, placing.place(ours, theirs, assignment.functions))
    found = {}
    for question in questions:
        cells = answers.get(question.grade_id, theirs)  # a lost answer may be anywhere
        # Running a notebook again changes its outputs, but not a picture pasted into prose.
        parts = [(_lines(w.cell.source), w.cell.kind != "code" and w.outputs) for w in cells]
        found[question.name] = files.digest(parts) if parts else BLANK
    return found


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]
