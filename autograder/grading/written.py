"""A student's notebook as they wrote it, up to each check and without our demonstrations."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

from autograder.assignment import Assignment
from autograder.grading.runner import cell_step
from autograder.notebook.source import Notebook
from autograder.sandbox.requests import Step
from boostlab.cells import Cell, read_cells
from boostlab.program import Program
from boostlab.statements import statements

_CHECK = re.compile(r"check\(\s*(\w+)\s*\)")


def code_of(source: str) -> tuple[str, ...]:
    """Equal for cells that differ only in the comments and gaps between their statements."""
    return tuple(statement.source for statement in statements(source))


def is_demonstration(cell: Cell) -> bool:
    return any(source.startswith(("needs(", "@needs(")) for source in code_of(cell.source))


def _only_unpacks(code: tuple[str, ...]) -> bool:
    """The cell that holds the lab's files differs from release to release."""
    return code[1:] == ("_unpack()",)


def by_statement(cell: Cell) -> list[Cell]:
    return [
        replace(cell, source=s.source, kind="code", first_line=cell.first_line + s.line - 1)
        for s in statements(cell.source)
    ]


def runnable(program: Program, cell: Cell) -> list[Cell]:
    """Code amid prose, and a script that marks no cells, run one statement at a time."""
    is_whole_script = not cell.place and len(program.all_cells) == 1
    return by_statement(cell) if cell.kind != "code" or is_whole_script else [cell]


@lru_cache(maxsize=50)
def released_cells(assignment: Assignment, notebook: Notebook) -> list[Cell]:
    path = assignment.given / notebook.path.name
    return read_cells(path.name, path.read_bytes()) if path.exists() else []


@lru_cache(maxsize=50)
def _given(assignment: Assignment, notebook: Notebook) -> set[tuple[str, ...]]:
    answers = set(notebook.answer_ids)
    ours = [cell for cell in released_cells(assignment, notebook) if cell.grade_id not in answers]
    return {code_of(cell.source) for cell in ours if cell.kind == "code"}


class Written:
    def __init__(self, assignment: Assignment, notebook: Notebook, program: Program) -> None:
        self.notebook, self.program = notebook, program
        self.cells: list[Cell] = []
        self.checks: dict[str, int] = {}  # how many of the cells stand before each
        self._found_ours: set[str] = set()
        needed = program.resolve(program.answers, len(program.statements))
        wanted = {program.cells[index] for index in needed}
        given = _given(assignment, notebook)
        for cell in program.code_cells:
            code = code_of(cell.source)
            has_check = any(map(_CHECK.fullmatch, code))
            is_given = code in given or is_demonstration(cell) or _only_unpacks(code)
            is_kept = not is_given or (cell in wanted and code != code_of(notebook.setup))
            for part in by_statement(cell) if has_check else runnable(program, cell):
                if check := _CHECK.fullmatch(part.source):
                    self._note_check(check[1], cell)
                elif is_kept and code:
                    self.cells.append(part)

    def _note_check(self, name: str, cell: Cell) -> None:
        """Of several calls, that in our own cell counts, or else the last."""
        if name not in self._found_ours:
            self.checks[name] = len(self.cells)
        if any(q.name == name and q.grade_id == cell.grade_id for q in self.notebook.questions):
            self._found_ours.add(name)

    @cached_property
    def steps(self) -> list[Step]:
        setup = Step("the setup cell", 1, self.notebook.setup, is_ours=True)
        return [setup, *map(cell_step, self.cells)]

    def end(self, name: str) -> int:
        """How many steps run before the check of `name`. Without a check, all do."""
        return 1 + self.checks.get(name, len(self.cells))

    def before_check(self, name: str) -> Program:
        return Program(self.cells[: self.end(name) - 1], self.program.exercises)

    @cached_property
    def only_defines(self) -> bool:
        """Whether its cells do nothing but import, and define each function once."""
        found = [statement for cell in self.cells for statement in statements(cell.source)]
        defined = [name for s in found if s.kind == "def" for name in s.sets]
        imported = {name for s in found if s.kind == "import" for name in s.sets}
        if any(s.kind not in ("def", "import") or s.source.startswith("@") for s in found):
            return False  # a decorator may do anything
        is_each_once = len(set(defined)) == len(defined)
        return is_each_once and imported.isdisjoint([*defined, "*"])
