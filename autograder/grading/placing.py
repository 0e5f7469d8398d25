"""Read a student's cells as plain data, and find where each belongs in the assignment."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from boostlab.cells import Cell, read_cells
from boostlab.program import Program

MAX_TEXT = 20_000  # characters in one output
MAX_OUTPUTS = 50  # in one cell
MAX_PICTURES = 10_000_000  # characters in one notebook
PICTURES = ("image/png", "image/jpeg")


@dataclass(eq=False)
class TheirCell:
    cell: Cell
    grade_id: str = ""
    id: str = ""
    is_given: bool = False  # its metadata says that it is text which we wrote
    outputs: list[dict] = field(default_factory=list)  # or attachments, as outputs


@dataclass
class Placement:
    """By the index of the assignment's cell."""

    same: dict[int, TheirCell] = field(default_factory=dict)  # the student's version of it
    after: dict[int, list[TheirCell]] = field(default_factory=dict)  # their own cells; -1 for first


def read(name: str, data: bytes) -> list[TheirCell]:
    """Of outputs, only text and bitmaps are kept: formgrader would run a page or a script."""
    found, room = [TheirCell(cell) for cell in read_cells(name, data)], MAX_PICTURES
    try:
        text = data.decode(json.detect_encoding(data), errors="replace")
        raw = json.loads(text, strict=False)["cells"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return found  # a script
    for written, cell in zip(found, raw):
        flags = _get(_get(cell, "metadata", dict), "nbgrader", dict)
        written.grade_id, written.id = _get(flags, "grade_id", str), _get(cell, "id", str)
        written.is_given = written.cell.kind != "code" and flags.get("locked") is True
        pasted = [{"data": data} for data in _get(cell, "attachments", dict).values()]
        for output in (_get(cell, "outputs", list) + pasted)[:MAX_OUTPUTS]:
            if picture := _picture(_get(output, "data", dict), room):
                room -= len(*picture.values())
                written.outputs.append(
                    {"output_type": "display_data", "data": picture, "metadata": {}}
                )
            elif text := _text(output):
                written.outputs.append({"output_type": "stream", "name": "stdout", "text": text})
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
    text = _joined(output, "text") or _joined(_get(output, "data", dict), "text/plain")
    if not text and (error := _joined(output, "ename")):
        text = f"{error}: {_joined(output, 'evalue')}"
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}\n[the rest is left out]"


def about(cell: dict) -> dict:
    """The nbgrader metadata of one of the assignment's cells."""
    return cell["metadata"].get("nbgrader", {})


def is_same(written: TheirCell, cell: dict) -> bool:
    theirs, ours = written.cell.source, "".join(cell["source"])
    return theirs == ours or theirs.split() == ours.split()


def place(ours: list[dict], theirs: list[TheirCell], functions: list[str]) -> Placement:
    """Nothing that the student wrote is left out, but for changes to the assignment's prose."""
    homes = _homes(ours, theirs)
    placement = Placement(_versions(ours, homes) | _graded_answers(ours, theirs, functions))
    placed, at = {written: index for index, written in placement.same.items()}, -1
    for written in theirs:
        at = placed.get(written, homes.get(written, at))
        if written in placed:
            if _is_shown_in_place(ours[at]):
                continue
        elif written not in homes:
            if written.is_given:
                continue  # prose that the assignment no longer has
            if (gap := _gap(ours, at, placement, written)) is not None:
                at, placement.same[gap] = gap, written
                continue
        is_copy = written in homes and is_same(written, ours[homes[written]])
        if not is_copy and (written.cell.source.strip() or written.outputs):
            placement.after.setdefault(at, []).append(written)
    return placement


def _versions(ours: list[dict], homes: dict[TheirCell, int]) -> dict[int, TheirCell]:
    """Of several copies: the last answer that is filled in, and the last other cell that is not."""
    found: dict[int, TheirCell] = {}
    for written, index in homes.items():
        is_untouched = is_same(written, ours[index])
        is_as_meant = not is_untouched if about(ours[index]).get("solution") else is_untouched
        if index not in found or is_as_meant:
            found[index] = written
    return found


def _graded_answers(
    ours: list[dict], theirs: list[TheirCell], functions: list[str]
) -> dict[int, TheirCell]:
    """The cell that defines each function, wherever it stands. One that defines several is cut."""
    program, found = Program([written.cell for written in theirs], functions), {}
    by_cell = {written.cell: written for written in theirs}
    graded = {name: by_cell[program.cells[at]] for name, at in program.answers.items()}
    for index, cell in enumerate(ours):
        name = about(cell).get("grade_id")
        if about(cell).get("solution") and name in graded:
            found[index] = graded[name]
            if list(graded.values()).count(graded[name]) > 1:
                source = program.statements[program.answers[name]].source
                found[index] = TheirCell(replace(graded[name].cell, source=source))
    return found


def _is_shown_in_place(cell: dict) -> bool:
    """For any other cell, ours is shown, and the student's changed version after it."""
    is_prose = cell["cell_type"] != "code" and not about(cell).get("task")
    return bool(about(cell).get("solution") or (is_prose and about(cell).get("locked")))


def written_answers(ours: list[dict], placement: Placement) -> dict[str, list[TheirCell]]:
    """By grade_id, what a person would read to mark each cell. It is empty for an untouched one.

    A cell of the student's own beside an answer may be part of it. A task may concern any cell.
    """
    own = {
        index: written for index, written in placement.same.items() if _is_new(written, ours[index])
    }
    everything = [*own.values(), *(w for added in placement.after.values() for w in added)]
    found = {}
    for index, cell in enumerate(ours):
        if about(cell).get("task") and everything:
            found[about(cell)["grade_id"]] = everything
        elif about(cell).get("solution") and index in placement.same:
            before, after = placement.after.get(index - 1, []), placement.after.get(index, [])
            found[about(cell)["grade_id"]] = [*before, *filter(None, [own.get(index)]), *after]
    return found


def _is_new(written: TheirCell, cell: dict) -> bool:
    return bool(written.cell.source.strip()) and not is_same(written, cell)


def _gap(ours: list[dict], at: int, placement: Placement, written: TheirCell) -> int | None:
    """An answer that has lost its metadata and its id is known by its place."""
    for index in range(at + 1, len(ours)):
        if index in placement.same:
            break
        if about(ours[index]).get("solution") and written.cell.kind == ours[index]["cell_type"]:
            return index
    return None


def _homes(ours: list[dict], theirs: list[TheirCell]) -> dict[TheirCell, int]:
    """The cell that each of theirs began as: by grade_id, by id, or by a text that is unique."""
    names = {about(cell).get("grade_id"): i for i, cell in enumerate(ours)}
    ids = {cell.get("id"): index for index, cell in enumerate(ours)}
    texts = ["".join(cell["source"]).strip() for cell in ours]
    unique = {text: index for index, text in enumerate(texts) if text and texts.count(text) == 1}
    names.pop("", None)
    found = {}
    for written in theirs:
        if written.grade_id in names:
            found[written] = names[written.grade_id]
        elif written.id in ids:
            found[written] = ids[written.id]
        elif (text := written.cell.source.strip()) in unique:
            found[written] = unique[text]
    return found
