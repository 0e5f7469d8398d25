"""The modules in an assignment's folder of solutions. They are read, and never imported by name."""

import ast
import re
from pathlib import Path

from autograder import files
from autograder.errors import UserError
from boostlab.cells import Cell
from boostlab.program import Program

_OWN_IMPORT = re.compile(r"(?m)^from (?:\.|solutions\b)[\w.]* import (?:\([^)]*\)|.*)")


def read(folder: Path, root: Path) -> Program:
    """As one notebook, with a cell for each module."""
    cells, names = [], []
    for path in files.matching(folder, "*.py"):
        text = files.read_python(path)
        body = ast.parse(text).body
        names += [n.name for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
        text = _OWN_IMPORT.sub(lambda found: "\n" * found[0].count("\n"), text)
        cells.append(Cell(text, place=path.relative_to(root).as_posix()))
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{folder} defines {twice[0]} twice. Keep one.")
    return Program(cells, names)


def text_of(solutions: Program, name: str) -> str:
    """One function or class, up to the comment that may close it."""
    at = solutions.answers[name]
    _, first, source = solutions.step(at)
    lines = solutions.cells[at].source.split("\n")[first - 1 :]
    end = source.count("\n") + 1
    while end < len(lines) and lines[end][:1] in ("", " ", "\t"):
        end += 1
    return "\n".join(lines[:end]).rstrip()
