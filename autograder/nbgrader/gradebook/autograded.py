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
from autograder.notebook import outputs
from autograder.notebook.alignment import Alignment
from autograder.notebook.matching import is_unmarked_script
from autograder.notebook.source import Notebook
from boostlab import display
from boostlab.cells import Cell, read_cells
from boostlab.program import Program
from boostlab.verdict import Verdict

NOT_FOUND = "This cell was not found in the submission."
Outputs = dict[str, list[dict]]  # by the place of the student's cell


def of(
    assignment: Assignment,
    source: Notebook,
    template: NotebookNode,
    result: Result,
    graded: bytes | None,
) -> NotebookNode:
    """`graded` is the file that was graded for `source`, if there is one."""
    theirs = read_cells(result.files[source.name], graded) if graded else []
    program = Program(theirs, assignment.functions)
    alignment = Alignment(assignment.originals[source.name], program, {})
    saved = outputs.saved(graded) if graded else {}
    by_name = {verdict.name: verdict for verdict in result.exercises}
    verdicts = {question.index: by_name.get(question.name) for question in source.questions}
    answers = _answers(alignment)
    added = _added(alignment, answers)

    notes = result.repairs if result.status == "graded" else [f"No mark: {result.message}"]
    cells = [new_markdown_cell(f"<style>{display.STYLE}</style>\n\n{_notes(notes)}")]
    cells += [_own_cell(each, saved) for each in added[-1]]
    for index, cell in enumerate(map(NotebookNode, template.cells)):  # copies, to fill in
        verdict = verdicts.get(index)
        if verdict and verdict.status == "by hand" and verdict.notes:
            cells.append(new_markdown_cell(_notes(verdict.notes)))
        if utils.is_solution(cell):
            _fill(cell, answers.get(index), saved)
        elif cell.cell_type == "code" and verdict and verdict.status != "by hand":
            cell.outputs = [_findings(verdict)]
        elif cell.cell_type == "code" and not utils.is_grade(cell):
            same = [c for c in alignment.versions(index) if c.source.split() == cell.source.split()]
            cell.outputs = saved.get(same[-1].place, []) if same else []
        cells += [cell, *(_own_cell(each, saved) for each in added[index])]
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
    previous, shown = -1, set(answers.values())
    for match in alignment.matches:
        if match.index is not None:
            previous = match.index
        if match.cell not in shown and alignment.originals.is_changed(match.cell):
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


def _fill(cell: NotebookNode, answer: Cell | None, saved: Outputs) -> None:
    if cell.cell_type == "code":
        cell.source = answer.source if answer else f"# {NOT_FOUND}"
        cell.outputs = saved.get(answer.place, []) if answer else []
    else:
        cell.source = _prose(answer, saved) if answer else NOT_FOUND


def _own_cell(cell: Cell, saved: Outputs) -> NotebookNode:
    if cell.kind == "code":
        return new_code_cell(cell.source, outputs=from_dict(saved.get(cell.place, [])))
    return new_markdown_cell(_prose(cell, saved))


def _prose(cell: Cell, saved: Outputs) -> str:
    """One block of HTML, in which Markdown does nothing. Mathematics is still typeset."""
    pictures = [
        f'<br><img alt="A pasted picture" src="data:{kind};base64,{output["data"][kind]}">'
        for output in saved.get(cell.place, [])
        for kind in outputs.PICTURES
        if kind in output.get("data", {})
    ]
    return f'<div style="white-space: pre-wrap">{_inert(cell.source)}{"".join(pictures)}</div>'


def _inert(text: str) -> str:
    return "&#10;".join(escape(text, quote=False).splitlines())
