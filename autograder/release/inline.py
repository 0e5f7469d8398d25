"""Make sure that each `check(f, inputs=...)` is taken as its author means it."""

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.notebook.checks import calls_in, count_declarations, names_in
from autograder.notebook.source import Notebook, Question
from boostlab.cells import read_cells
from boostlab.program import Program


def require_questions(assignment: Assignment) -> None:
    for notebook in filter(lambda each: each.uses_kit, assignment.notebooks.values()):
        inline = {question.index for question in notebook.questions if question.is_inline}
        for index, (cell, _) in enumerate(notebook.cells):
            if cell.kind == "code" and count_declarations(cell.source) > (index in inline):
                raise UserError(
                    f"In {notebook.path}, the check in {cell.place} would earn no points. Write "
                    'it as check(NAME, inputs=...), not indented, in an "Autograder tests" cell.'
                )


def require_released_code(stage: Assignment) -> None:
    """What a check needs must not lie among the hidden tests."""
    for question in stage.inline.values():
        notebook = stage.notebooks[question.notebook]
        cells = read_cells(notebook.path.name, (stage.release / notebook.path.name).read_bytes())
        if hidden := _hidden(notebook, question, Program(cells, ())):
            raise UserError(
                f"In {notebook.path.name}, the check of {question.name} needs {min(hidden)}, which "
                "is not released. Move it out of the hidden tests: the grader's cases are hidden "
                "all the same."
            )


def _hidden(notebook: Notebook, question: Question, released: Program) -> set[str]:
    """Students get all of a driver's code. `inputs` is never called for them, but is named."""
    assert question.call
    shown = {statement.source for statement in released.statements}
    needed = notebook.support(question, names_in(question.call.driver), ())
    found = [notebook.program.statements[index] for index in needed]
    hidden = {
        name for s in found if s.source not in shown and s.kind != "import" for name in s.sets
    }
    is_shown = any(call.name == question.name for source in shown for call in calls_in(source))
    if is_shown and not question.call.inputs.startswith("lambda"):
        named = names_in(question.call.inputs).intersection(notebook.program.setters)
        hidden |= named.difference(released.setters)
    return hidden
