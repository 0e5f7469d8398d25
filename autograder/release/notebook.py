"""Fill a source notebook: answer cells from the solutions, and expected outputs from a run."""

import base64
import io
import json
import re
from collections.abc import Iterable
from html import escape

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError
from boostlab.statements import Statement, statements

NOTE = "boostlab"  # the key of our cell metadata
MAY_FAIL = "raises-exception"
_ANY_HEADING = re.compile(r"(?m)^#+ (.+)")
_HEADING = re.compile(r"(?m)^(#+ Exercise )(\d+)")


def text(cell: dict) -> str:
    return "".join(cell["source"])


def to_json(notebook: dict) -> str:
    """As Jupyter writes it."""
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def fill_answers(assignment: Assignment, stem: str, notebook: dict) -> None:
    """Each cell keeps a hash of what was put in it, which tells whether it was edited since."""
    edited = []
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        is_in_module = name in assignment.solution_modules.answers
        if is_in_module and cell["metadata"]["nbgrader"].get("solution"):
            now, wanted = text(cell).replace("\r\n", "\n").strip(), assignment.solution(name)
            filled = cell["metadata"].get(NOTE, {}).get("filled")
            if now not in ("", wanted) and files.digest(now) != filled:
                edited.append(name)
            cell["source"] = wanted.splitlines(keepends=True)
            cell["metadata"][NOTE] = {"filled": files.digest(wanted)}
    if edited:
        raise UserError(
            f"The answer cell of {', '.join(edited)} was edited in {stem}.ipynb, and is not "
            f"overwritten. Make the same edit in {assignment.solution_folder}, or empty the cell "
            "to have it filled."
        )


def number_exercises(notebooks: Iterable[dict]) -> None:
    """Count the headings that ask for it from 1, so that dropping an exercise leaves no gap."""
    cells = [cell for notebook in notebooks for cell in notebook["cells"]]
    numbered = [cell for cell in cells if cell["metadata"].get(NOTE, {}).get("numbered")]
    for number, cell in enumerate(numbered, 1):
        cell["source"] = _HEADING.sub(rf"\g<1>{number}", text(cell)).splitlines(keepends=True)


def let_run_all_go_on(notebook: dict) -> None:
    """Unwritten answers give errors, and Jupyter stops at one unless its cell has this tag."""
    is_answer = [c["metadata"].get("nbgrader", {}).get("solution") for c in notebook["cells"]]
    for index, cell in enumerate(notebook["cells"]):
        code = statements(text(cell)) if cell["cell_type"] == "code" else []
        if any(is_answer[: index + 1]) and any(_may_fail(each) for each in code):
            tags = cell["metadata"].setdefault("tags", [])
            tags += [] if MAY_FAIL in tags else [MAY_FAIL]


def _may_fail(statement: Statement) -> bool:
    return statement.kind != "def" or statement.source.startswith("@")


def titles(notebook: dict) -> list[str]:
    """For each cell, the last heading so far."""
    found, title = [], ""
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and (headings := _ANY_HEADING.findall(text(cell))):
            title = headings[-1].strip()
        found.append(title)
    return found


def answer_numbers(notebook: dict) -> dict[str, int]:
    """For each answer cell, the number of the "Exercise" heading just above it, or else 0."""
    numbers, number = {}, 0
    for cell in notebook["cells"]:
        about = cell["metadata"].get("nbgrader", {})
        if about.get("solution"):
            numbers[about.get("grade_id", "")], number = number, 0
        elif cell["cell_type"] == "markdown" and (heading := _HEADING.search(text(cell))):
            number = int(heading[2])
    return numbers


def _is_block(cell: dict) -> bool:
    return "expected" in cell["metadata"].get(NOTE, {})


def _stamp(assignment: Assignment, notebook: dict) -> str:
    """What the outputs rest on. They are kept meanwhile, as figures differ between machines."""
    code = [text(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return files.digest(code, [*map(files.content_digest, assignment.supporting_files.values())])


def has_expected(assignment: Assignment, notebook: dict) -> bool:
    """Whether every "Expected output" block is up to date."""
    blocks = list(filter(_is_block, notebook["cells"]))
    is_fresh = notebook["metadata"].get(NOTE) == _stamp(assignment, notebook)
    return not blocks or is_fresh and all(map(text, blocks))


def fill_expected(assignment: Assignment, notebook: dict, ran: list) -> None:
    """`ran` holds the same cells, with the outputs that the solutions give."""
    if has_expected(assignment, notebook):
        return
    outputs: list = []
    for cell, done in zip(notebook["cells"], ran):
        if not cell["metadata"].get("nbgrader", {}).get("grade"):  # hidden tests may print
            outputs = done.get("outputs", outputs)
        if _is_block(cell):
            cell["source"] = _block(outputs).splitlines(keepends=True)
    notebook["metadata"][NOTE] = _stamp(assignment, notebook)


def _block(outputs: list) -> str:
    parts = []
    for output in outputs:
        if output.get("name") == "stdout":
            # A blank line would end the HTML block, and $ would start mathematics.
            printed = escape(output["text"].strip("\n")).replace("$", "&#36;")
            parts.append("<pre>" + re.sub(r"\n(?=\s*\n)", "&#10;", printed) + "</pre>")
        elif picture := output.get("data", {}).get("image/png"):
            source = f"data:image/png;base64,{_smaller(picture)}"
            parts.append(f'<img alt="The figure that the solutions give" src="{source}">')
    return "\n".join(["<details><summary>Expected output</summary>", *parts, "</details>"])


def _smaller(png: str) -> str:
    from PIL import Image

    image, out = Image.open(io.BytesIO(base64.b64decode(png))), io.BytesIO()
    image.convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).save(out, "png", optimize=True)
    return base64.b64encode(out.getvalue()).decode()
