"""Read the cells of a notebook, or of a script exported from one."""

import json
import re
from dataclasses import dataclass

MAX_TEXT = 1_000_000  # characters of code in one file
MAX_LINES = 30_000
MAX_CELLS = 5_000

_CELL_MARKER = re.compile(r"^(?=# (?:%%(?!\w)|In\[))", re.MULTILINE)
_COLAB_MAGIC = re.compile(r"^# Commented out IPython magic.*\n# %%.*\n(?:#.*\n?)*", re.MULTILINE)
_OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page"}


class Unreadable(Exception):
    """The file holds nothing that can be graded. The message says why."""


@dataclass(frozen=True)
class Cell:
    source: str
    kind: str = "code"
    place: str = ""  # "cell 12"; empty in a script
    first_line: int = 1


def read_cells(name: str, data: bytes) -> list[Cell]:
    """The cells of the file called `name`, whose content is `data`."""
    start = data.removeprefix(b"\xef\xbb\xbf").lstrip()[:8]
    if not start:
        raise Unreadable(f"{name} is empty")
    for magic, what in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise Unreadable(f"{name} is {what}, not a notebook; hand in the .ipynb file itself")
    is_script = name.lower().endswith(".py") and not start.startswith(b"{")
    cells = _script(name, data) if is_script else _notebook(name, data)
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    for count, most, what in [
        (len(code), MAX_TEXT, "characters of code"),
        (code.count("\n"), MAX_LINES, "lines of code"),
        (len(cells), MAX_CELLS, "cells"),
    ]:
        if count > most:
            raise Unreadable(f"{name} is past the limit of {most:,} {what}")
    return cells


def _text(data: bytes) -> str:
    """A stray byte in a comment is no reason to refuse a file."""
    return data.decode(json.detect_encoding(data), errors="replace")


def _newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _notebook(name: str, data: bytes) -> list[Cell]:
    try:
        notebook = json.loads(_text(data), strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{name} is cut short, damaged or not a notebook: {error}") from None
    try:
        return [
            Cell(_source(cell), str(cell.get("cell_type", "code")), f"cell {number}")
            for number, cell in enumerate(notebook["cells"], 1)
        ]
    except (KeyError, TypeError, AttributeError):
        raise Unreadable(f"{name} is JSON, but not a notebook of format 4") from None


def _source(cell: dict) -> str:
    text = "".join(cell.get("source") or "")
    return _newlines(text.encode(errors="replace").decode())  # JSON allows lone surrogates


def _script(name: str, data: bytes) -> list[Cell]:
    text = _newlines(_text(data))
    if "\0" in text:
        raise Unreadable(f"{name} is a binary file, not Python")
    # Colab comments out the whole of a cell that starts with %%time and the like.
    text = _COLAB_MAGIC.sub(lambda cell: "# %%\n" + _uncommented(cell[0]), text)
    cells, line = [], 1
    for source in _CELL_MARKER.split(text):
        cells.append(Cell(source, first_line=line))
        line += source.count("\n")
    return cells


def _uncommented(cell: str) -> str:
    return re.sub(r"(?m)^# ?", "", cell.partition("\n")[2])
