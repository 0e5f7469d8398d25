"""The autograded notebook: the assignment's own cells, with the student's answers in them.

So formgrader accepts it, whatever became of the student's cells and their metadata.
"""

from html import escape

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader import utils

from autograder.assignment import Assignment
from autograder.grading import placing
from autograder.grading.placing import PICTURES, Placement, TheirCell, is_same
from autograder.marks.result import Result
from autograder.notebook.source import Notebook
from boostlab import display
from boostlab.verdict import Verdict

NOT_FOUND = "This cell was not found in the submission."


def of(
    assignment: Assignment,
    source: Notebook,
    template: NotebookNode,
    result: Result,
    graded: bytes | None,
) -> NotebookNode:
    """`graded` is the file that was graded for `source`, if there is one."""
    written = [] if graded is None else placing.read(result.files[source.name], graded)
    placement = placing.place(template.cells, written, assignment.functions)
    verdicts = {v.name: v for v in result.exercises if v.status != "by hand"}
    by_id = {q.grade_id: verdicts[q.name] for q in source.questions if q.name in verdicts}
    notes = result.repairs if result.status == "graded" else [f"No mark: {result.message}"]
    return _build(template, placement, by_id, notes)


def _build(
    template: NotebookNode, placement: Placement, verdicts: dict[str, Verdict], notes: list[str]
) -> NotebookNode:
    """`verdicts` are by grade_id, and `notes` go at the top."""
    top = "".join(f'<div class="bl"><b>Autograder:</b> {_inert(note)}</div>' for note in notes)
    cells = [new_markdown_cell(f"<style>{display.STYLE}</style>\n\n{top}")]
    cells += map(_extra, placement.after.get(-1, []))
    for index, cell in enumerate(map(NotebookNode, template.cells)):  # copies, to fill in
        written = placement.same.get(index)
        verdict = verdicts.get(cell.metadata.get("nbgrader", {}).get("grade_id"))
        if utils.is_solution(cell):
            _fill(cell, written)
        elif cell.cell_type == "code" and verdict:
            cell.outputs = [_findings(verdict)]
        elif cell.cell_type == "code" and written and is_same(written, cell):
            cell.outputs = [] if utils.is_grade(cell) else written.outputs
        cells += [cell, *map(_extra, placement.after.get(index, []))]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return NotebookNode(template, cells=cells, nbformat_minor=5)


def _findings(verdict: Verdict) -> dict:
    """Without points: nbgrader shows those above the cell, and a person may change them."""
    html = display.findings(verdict) or "Every check passed."
    text = display.explanation(verdict) or "Every check passed."
    html = f'<div class="bl tex2jax_ignore mathjax_ignore">{html}</div>'
    data = {"text/html": html, "text/plain": text}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _fill(cell: NotebookNode, written: TheirCell | None) -> None:
    if cell.cell_type == "code":
        cell.source = written.cell.source if written else f"# {NOT_FOUND}"
        cell.outputs = written.outputs if written else []
    else:
        cell.source = _prose(written) if written else NOT_FOUND


def _extra(written: TheirCell) -> NotebookNode:
    if written.cell.kind == "code":
        return new_code_cell(written.cell.source, outputs=from_dict(written.outputs))
    return new_markdown_cell(_prose(written))


def _prose(written: TheirCell) -> str:
    """One block of HTML, in which Markdown does nothing. Mathematics is still typeset."""
    pictures = [
        f'<br><img alt="A pasted picture" src="data:{kind};base64,{output["data"][kind]}">'
        for output in written.outputs
        for kind in PICTURES
        if kind in output.get("data", {})
    ]
    text = _inert(written.cell.source)
    return f'<div style="white-space: pre-wrap">{text}{"".join(pictures)}</div>'


def _inert(text: str) -> str:
    return "&#10;".join(escape(text, quote=False).splitlines())
