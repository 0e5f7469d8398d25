"""Read a student's cells as plain data, and find where each belongs in the assignment."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader import utils

from boostlab.cells import Cell, read_cells
from boostlab.program import Program

MAX_TEXT = 20_000  # characters in one output
MAX_OUTPUTS = 50  # in one cell
MAX_PICTURES = 10_000_000  # characters in one notebook
PICTURES = ("image/png", "image/jpeg")


@dataclass(eq=False)
class Written:
    cell: Cell
    grade_id: str = ""
    id: str = ""
    is_given: bool = False  # its metadata says that it is text which we wrote
    outputs: list[NotebookNode] = field(default_factory=list)  # or attachments, as outputs


@dataclass
class Layout:
    """By the index of the assignment's cell."""

    same: dict[int, Written] = field(default_factory=dict)  # the student's version of it
    after: dict[int, list[Written]] = field(default_factory=dict)  # their own cells; -1 for first


def read(name: str, data: bytes) -> list[Written]:
    """Of outputs, only text and bitmaps are kept: formgrader would run a page or a script."""
    found, room = [Written(cell) for cell in read_cells(name, data)], MAX_PICTURES
    try:
        text = data.decode(json.detect_encoding(data), errors="replace")
        raw = json.loads(text, strict=False)["cells"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return found  # a script
    for written, cell in zip(found, raw):
        about = _get(_get(cell, "metadata", dict), "nbgrader", dict)
        written.grade_id, written.id = _get(about, "grade_id", str), _get(cell, "id", str)
        written.is_given = written.cell.kind != "code" and about.get("locked") is True
        pasted = [{"data": data} for data in _get(cell, "attachments", dict).values()]
        for output in (_get(cell, "outputs", list) + pasted)[:MAX_OUTPUTS]:
            if picture := _picture(_get(output, "data", dict), room):
                room -= len(*picture.values())
                written.outputs.append(new_output("display_data", picture))
            elif text := _text(output):
                written.outputs.append(new_output("stream", name="stdout", text=text))
    return found


def _get(parent: Any, key: str, kind: type) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _joined(parent: Any, key: str) -> str:
    lines = [line for line in _get(parent, key, list) if isinstance(line, str)]
    text = _get(parent, key, str) or "".join(lines)
    return text.encode(errors="replace").decode()


def _picture(data: dict, room: int) -> dict[str, str]:
    for kind in PICTURES:
        with suppress(ValueError):
            if 0 < len(text := _joined(data, kind)) <= room:
                return {kind: base64.b64encode(base64.b64decode(text)).decode()}
    return {}


def _text(output: Any) -> str:
    error = _joined(output, "ename") and f"{_joined(output, 'ename')}: {_joined(output, 'evalue')}"
    text = _joined(output, "text") or _joined(_get(output, "data", dict), "text/plain") or error
    return text[:MAX_TEXT] + "\n[the rest is left out]" * (len(text) > MAX_TEXT)


def is_same(written: Written, cell: NotebookNode) -> bool:
    return written.cell.source.split() == cell.source.split()


def lay_out(ours: list[NotebookNode], theirs: list[Written], functions: list[str]) -> Layout:
    """Nothing that the student wrote is left out, but for changes to the assignment's prose."""
    layout, homes = Layout(), _homes(ours, theirs)
    for written, index in homes.items():  # of several copies, the last that is filled in
        held = layout.same.get(index)
        is_answer = utils.is_solution(ours[index])
        if not held or is_same(written, ours[index]) != is_answer:
            layout.same[index] = written
    program = Program([written.cell for written in theirs], functions)
    by_cell = {written.cell: written for written in theirs}
    graded = {name: by_cell[program.cells[at]] for name, at in program.answers.items()}
    for index, cell in enumerate(ours):
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if utils.is_solution(cell) and name in graded:
            written = graded[name]
            if list(graded.values()).count(written) > 1:
                source = program.statements[program.answers[name]].source
                written = Written(replace(written.cell, source=source))
            layout.same[index] = written

    placed, at = {written: index for index, written in layout.same.items()}, -1
    for written in theirs:
        at = placed.get(written, homes.get(written, at))
        if written in placed:
            is_prose = ours[at].cell_type != "code" and not utils.is_task(ours[at])
            if utils.is_solution(ours[at]) or is_prose and utils.is_locked(ours[at]):
                continue
        elif written not in homes and written.is_given:
            continue  # prose that the assignment no longer has
        elif written not in homes and (gap := _gap(ours, at, layout, written)) is not None:
            at, layout.same[gap] = gap, written
            continue
        is_copy = written in homes and is_same(written, ours[homes[written]])
        if not is_copy and (written.cell.source.strip() or written.outputs):
            layout.after.setdefault(at, []).append(written)
    return layout


def _gap(ours: list[NotebookNode], at: int, layout: Layout, written: Written) -> int | None:
    """An answer that has lost its metadata and its id is known by its place."""
    for index in range(at + 1, len(ours)):
        if index in layout.same:
            break
        if utils.is_solution(ours[index]) and written.cell.kind == ours[index].cell_type:
            return index
    return None


def _homes(ours: list[NotebookNode], theirs: list[Written]) -> dict[Written, int]:
    """The cell that each of theirs began as: by grade_id, by id, or by a text that is unique."""
    names = {cell.metadata.get("nbgrader", {}).get("grade_id"): i for i, cell in enumerate(ours)}
    ids = {cell.get("id"): index for index, cell in enumerate(ours)}
    texts = [cell.source.strip() for cell in ours]
    unique = {text: index for index, text in enumerate(texts) if text and texts.count(text) == 1}
    names.pop("", None)
    found = {
        w: names.get(w.grade_id, ids.get(w.id, unique.get(w.cell.source.strip()))) for w in theirs
    }
    return {written: index for written, index in found.items() if index is not None}
