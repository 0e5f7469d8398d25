"""The autograded notebook: the assignment's own cells, with the student's answers in them.

So formgrader accepts it, whatever became of the student's cells and their metadata.
"""

from collections import defaultdict
from dataclasses import replace
from html import escape

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader import utils

from autograder.assignment import Assignment
from autograder.marks.result import Result
from autograder.nbgrader.gradebook import given_files
from autograder.notebook import outputs
from autograder.notebook.alignment import Alignment
from autograder.notebook.matching import is_unmarked_script
from autograder.notebook.outputs import Outputs
from autograder.notebook.source import Notebook
from boostlab import display
from boostlab.cells import Cell, read_cells
from boostlab.program import Program
from boostlab.verdict import Verdict

NOT_FOUND = "This cell was not found in the submission."


def of(
    assignment: Assignment,
    source: Notebook,
    template: NotebookNode,
    result: Result,
    graded: bytes | None,
    ran: dict[str, Outputs],
) -> NotebookNode:
    """`graded` is the file that was graded for `source`, if there is one. `ran` is by question."""
    theirs = read_cells(result.files[source.name], graded) if graded else []
    program = Program(theirs, assignment.functions)
    alignment = Alignment(assignment.originals[source.name], program, {})
    runs = [ran.get(question.name, {}) for question in source.questions]
    shown = outputs.shown(graded, runs) if graded else {}
    by_name = {verdict.name: verdict for verdict in result.exercises}
    verdicts = {question.index: by_name.get(question.name) for question in source.questions}
    answers = _answers(alignment)
    added = _added(alignment, answers)

    notes = result.repairs if result.status == "graded" else [f"No mark: {result.message}"]
    cells = [new_markdown_cell(f"<style>{display.STYLE}</style>\n\n{_notes(notes)}")]
    cells += [_own_cell(each, shown) for each in added[-1]]
    for index, cell in enumerate(map(NotebookNode, template.cells)):  # copies, to fill in
        verdict = verdicts.get(index)
        if verdict and verdict.status == "by hand" and verdict.notes:
            cells.append(new_markdown_cell(_notes(verdict.notes)))
        if utils.is_solution(cell):
            _fill(cell, answers.get(index), shown)
        elif cell.cell_type == "code" and verdict and verdict.status != "by hand":
            cell.outputs = [_findings(verdict)]
        elif cell.cell_type == "code" and not utils.is_grade(cell):
            same = [c for c in alignment.versions(index) if c.source.split() == cell.source.split()]
            saved = shown.get(same[-1].place, []) if same else []
            original = alignment.originals.cells[index]
            cell.outputs = shown.get(original.cell.place, saved) if original.is_fixed else saved
        elif cell.cell_type == "markdown":
            cell.source = given_files.with_pictures(cell.source, alignment.originals.files)
        cells += [cell, *(_own_cell(each, shown) for each in added[index])]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return NotebookNode(template, cells=cells, nbformat_minor=5)


def _answers(alignment: Alignment) -> dict[int, Cell]:
    """What each answer cell shows. For an exercise, that is the definition that was graded."""
    program, found = alignment.program, {}
    for index, original in enumerate(alignment.originals.cells):
        at = program.answers.get(original.cell.grade_id)
        if original.is_answer and at is not None:
            found[index] = program.cells[at]
            if found[index] not in alignment.versions(index):
                found[index] = replace(found[index], source=program.statements[at].source)
        elif original.is_answer and (cell := alignment.answer_cell(index)):
            found[index] = cell
    return found


def _added(alignment: Alignment, answers: dict[int, Cell]) -> dict[int, list[Cell]]:
    """All else that the student wrote, by our cell that it follows. What comes first is at -1."""
    added: dict[int, list[Cell]] = defaultdict(list)
    if is_unmarked_script(cells := alignment.program.all_cells):  # whole, with its comments
        added[len(alignment.originals.cells) - 1] = cells
        return added
    previous, placed = -1, set(answers.values())
    for match in alignment.matches:
        if match.index is not None:
            previous = match.index
        if match.cell not in placed and alignment.originals.is_changed(match.cell):
            added[previous].append(match.cell)
    return added


def _notes(notes: list[str]) -> str:
    return "".join(f'<div class="bl"><b>Autograder:</b> {_inert(note)}</div>' for note in notes)


def _findings(verdict: Verdict) -> dict:
    """Without points: nbgrader shows those above the cell, and a person may change them."""
    html = display.findings(verdict) or "Every check passed."
    text = display.explanation(verdict) or "Every check passed."
    html = f'<div class="bl tex2jax_ignore mathjax_ignore">{html}</div>'
    data = {"text/html": html, "text/plain": text}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _fill(cell: NotebookNode, answer: Cell | None, shown: Outputs) -> None:
    if cell.cell_type == "code":
        cell.source = answer.source if answer else f"# {NOT_FOUND}"
        cell.outputs = shown.get(answer.place, []) if answer else []
    else:
        cell.source = _prose(answer, shown) if answer else NOT_FOUND


def _own_cell(cell: Cell, shown: Outputs) -> NotebookNode:
    if cell.kind == "code":
        return new_code_cell(cell.source, outputs=from_dict(shown.get(cell.place, [])))
    return new_markdown_cell(_prose(cell, shown))


def _prose(cell: Cell, shown: Outputs) -> str:
    """One block of HTML, in which Markdown does nothing. Mathematics is still typeset."""
    pictures = [
        f'<br><img alt="A pasted picture" src="data:{kind};base64,{output["data"][kind]}">'
        for output in shown.get(cell.place, [])
        for kind in outputs.PICTURES
        if kind in output.get("data", {})
    ]
    return f'<div style="white-space: pre-wrap">{_inert(cell.source)}{"".join(pictures)}</div>'


def _inert(text: str) -> str:
    return "&#10;".join(escape(text, quote=False).splitlines())
