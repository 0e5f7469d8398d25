"""Read the cells of a notebook, or of a script exported from one."""

import hashlib
import io
import json
import re
import tokenize
from dataclasses import dataclass, field
from typing import Any

MAX_TEXT = 1_000_000  # characters of code in one file
MAX_LINES = 30_000
MAX_CELLS = 5_000
# Parsed JSON can take twenty times the memory of its text, so the text is measured first.
MAX_JSON_BYTES = 60_000_000
MAX_JSON_VALUES = 2_000_000

_LARGE = 2_000_000  # bytes of notebook, past which its outputs are cut out before parsing
_OUTPUTS = re.compile(rb'"outputs": \[(?=\r?\n)')
# A released notebook carries the lab's files in one line, which is no part of the student's work.
_PACKED_FILES = re.compile(rb'(PACKED_FILES = \\?")[A-Za-z0-9+/=]+')
_CONFLICT = b"\n<<<<<<< "
_CELL_MARKER = re.compile(r"^(?=# (?:%%(?!\w)|In\[))", re.MULTILINE)
_COLAB_MAGIC = re.compile(r"^# Commented out IPython magic.*\n# %%.*\n(?:#.*\n?)*", re.MULTILINE)
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip or Office file",
    b"<<<<<<<": "full of git conflict markers",
    b"<": "a web page",
}


class Unreadable(Exception):
    """The file holds nothing that can be graded. The message says why."""


@dataclass(frozen=True)
class Cell:
    source: str
    kind: str = "code"
    place: str = ""  # "cell 12"; empty in a script
    first_line: int = 1
    grade_id: str = ""  # nbgrader's name for the cell, where the file still has it
    id: str = ""  # Jupyter's
    attachments: str = ""  # a hash of the pictures that are pasted into it
    nbgrader: dict = field(default_factory=dict, compare=False, repr=False)  # its metadata
    tags: tuple[str, ...] = field(default=(), compare=False, repr=False)


def read_cells(name: str, data: bytes) -> list[Cell]:
    """The cells of the file called `name`, whose content is `data`."""
    start = data[:10_000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise Unreadable(f"{name} is empty")
    for magic, what in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise Unreadable(f"{name} is {what}, not a notebook; hand in the .ipynb file itself")
    data = _PACKED_FILES.sub(rb"\1", data)
    is_script = name.lower().endswith(".py") and not start.startswith(b"{")
    cells = _script(name, data) if is_script else _notebook(name, data)
    code = [cell.source for cell in cells if cell.kind == "code"]
    _limit(name, sum(map(len, code)), MAX_TEXT, "characters of code")
    _limit(name, "\n".join(code).count("\n"), MAX_LINES, "lines of code")
    return cells


def count_values(data: bytes) -> int:
    """No fewer than the JSON values that reading this notebook would build."""
    parsed = _without_outputs(data)
    return parsed.count(b",") + parsed.count(b"[") + parsed.count(b"{")


def _limit(name: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise Unreadable(f"{name} is past the limit of {most:,} {what}")


def _without_outputs(data: bytes) -> bytes:
    """Editors indent their JSON, so a list of outputs ends at the next bracket that is in line."""
    if len(data) < _LARGE:
        return data
    kept: list[bytes] = []
    position = 0
    while len(kept) < MAX_CELLS and (opening := _OUTPUTS.search(data, position)):
        line_start = data.rfind(b"\n", position, opening.start())
        indent = data[line_start + 1 : opening.start()]
        if not indent.isspace():
            break
        closing = data.find(b"\n" + indent + b"]", opening.end())
        if closing < 0:
            break
        kept.append(data[position : opening.end()])
        position = closing
    return b"".join([*kept, data[position:]])


def _notebook(name: str, data: bytes) -> list[Cell]:
    notebook = _json(name, _without_outputs(data))
    try:
        if "worksheets" in notebook and "cells" not in notebook:  # format 3
            cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
        else:
            cells = notebook["cells"]
        _limit(name, len(cells), MAX_CELLS, "cells")
        return [_cell(cell, number) for number, cell in enumerate(cells, 1)]
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise Unreadable(f"{name} is JSON, but not a notebook") from None


def _json(name: str, data: bytes) -> dict:
    _limit(name, len(data), MAX_JSON_BYTES, "bytes, not counting saved outputs")
    if len(data) > MAX_JSON_VALUES:  # a shorter text cannot have as many
        _limit(name, count_values(data), MAX_JSON_VALUES, "JSON values")
    try:
        # A stray byte in a comment is no reason to refuse a file.
        return json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
    except (ValueError, RecursionError) as error:
        if _CONFLICT in data:
            line = data.count(b"\n", 0, data.index(_CONFLICT)) + 2
            cause = f"has git conflict markers (<<<<<<<) from line {line}; finish the merge"
        else:
            cause = f"is cut short, damaged or not a notebook: {error}"
    raise Unreadable(f"{name} {cause}")


def _cell(cell: dict, number: int) -> Cell:
    source = cell.get("source") or cell.get("input") or ""  # format 3 has code under "input"
    text = source if isinstance(source, str) else "".join(source)
    text = text.encode(errors="replace").decode()  # JSON allows lone surrogates
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    kind = str(cell.get("cell_type", "code"))
    metadata = _field(cell, "metadata", dict)
    about = _field(metadata, "nbgrader", dict)
    return Cell(
        text,
        kind,
        f"cell {number}",
        grade_id=_field(about, "grade_id", str),
        id=_field(cell, "id", str),
        attachments=_hash(_field(cell, "attachments", dict)),
        nbgrader=about,
        tags=tuple(tag for tag in _field(metadata, "tags", list) if isinstance(tag, str)),
    )


def _field(parent: dict, key: str, kind: type) -> Any:
    """A value of the wrong kind counts as empty."""
    value = parent.get(key)
    return value if isinstance(value, kind) else kind()


def _hash(attachments: dict) -> str:
    if not attachments:
        return ""
    return hashlib.sha256(json.dumps(attachments, sort_keys=True).encode()).hexdigest()


def _script(name: str, data: bytes) -> list[Cell]:
    _limit(name, len(data), 4 * MAX_TEXT, "bytes of code")
    if b"\0" in data:
        raise Unreadable(f"{name} is a binary file or UTF-16, not Python; save it as UTF-8")
    # Colab comments out the whole of a cell that starts with %%time and the like.
    text = _COLAB_MAGIC.sub(lambda cell: "# %%\n" + _uncommented(cell[0]), _decoded(name, data))
    sources = _CELL_MARKER.split(text)
    _limit(name, len(sources), MAX_CELLS, "cells")
    cells, line = [], 1
    for source in sources:
        cells.append(Cell(source, first_line=line))
        line += source.count("\n")
    return cells


def _decoded(name: str, data: bytes) -> str:
    """As Python reads a script, except that a stray byte does not refuse it."""
    head = io.BytesIO(data[:1_000].decode(errors="replace").encode())
    try:
        encoding, _ = tokenize.detect_encoding(head.readline)
        text = "".join(io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace"))
    except (SyntaxError, LookupError, ValueError) as error:
        raise Unreadable(f"{name} has a coding line that cannot be used: {error}") from None
    return text.encode(errors="replace").decode()


def _uncommented(cell: str) -> str:
    return re.sub(r"(?m)^# ?", "", cell.partition("\n")[2])
