"""An assignment's solutions: in its folder of modules, or else in its notebooks' answer cells.

The modules are read, and never imported by name.
"""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from autograder import files
from autograder.errors import UserError
from autograder.notebook.source import Notebook
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements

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


def with_notebooks(modules: Program, notebooks: Iterable[Notebook]) -> Program:
    """After the modules, each other checked answer, and the statements that it rests on."""
    cells, names = list(modules.all_cells), list(modules.answers)
    for notebook in notebooks:
        program, needed = notebook.program, set[int]()
        own = [q for q in notebook.questions if q.checked and q.name not in modules.answers]
        for question in own:
            needed.update(notebook.support(question, {question.name}, modules.answers))
        defined = {name for index in needed for name in program.statements[index].sets}
        names += sorted(defined & {*(question.name for question in own), *_tested(notebook)})
        for index in sorted(needed):
            place, line, source = program.step(index)
            source = _text_at(program, index) if program.statements[index].defines else source
            cells.append(Cell(source, place=f"{notebook.path.name}, {place}", first_line=line))
    return Program(cells, names)


def _tested(notebook: Notebook) -> set[str]:
    """The functions that earn their points in plain tests, and so must not be charged again."""
    tests = [statement for each in notebook.questions for statement in statements(each.test)]
    written = {name for names in notebook.answer_functions.values() for name in names}
    return written & {name for statement in tests for name in statement.reads}


def text_of(solutions: Program, name: str) -> str:
    """One function or class, up to the comment that may close it."""
    return _text_at(solutions, solutions.answers[name])


def _text_at(program: Program, index: int) -> str:
    statement = program.statements[index]
    lines = program.cells[index].source.split("\n")[statement.line - 1 :]
    end = statement.source.count("\n") + 1
    while end < len(lines) and lines[end][:1] in ("", " ", "\t"):
        end += 1
    return "\n".join(lines[:end]).rstrip()
