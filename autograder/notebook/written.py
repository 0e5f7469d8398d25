"""A student's notebook as they wrote it, up to each check and without our demonstrations."""

import re
from functools import cached_property

from autograder.notebook.matching import Match, by_statement, runnable
from autograder.notebook.originals import Originals, code_of, is_demonstration
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements

_CHECK = re.compile(r"check\(\s*(\w+)\s*\)")


class Written:
    def __init__(self, originals: Originals, matches: list[Match], program: Program) -> None:
        self.originals, self.program = originals, program
        needed = program.resolve(program.answers, len(program.statements))
        self.needed = {program.statements[index].source for index in needed}
        self.cells: list[Cell] = []
        our_checks = {(q.name, q.index) for q in originals.notebook.questions}
        in_our_cell, anywhere = dict[str, int](), dict[str, int]()
        for match in (each for each in matches if each.is_code):
            has_check = any(map(_CHECK.fullmatch, code_of(match.cell.source)))
            is_run = self._is_run(match.cell)
            for part in by_statement(match.cell) if has_check else runnable(match.cell):
                if check := _CHECK.fullmatch(part.source):
                    found = in_our_cell if (check[1], match.index) in our_checks else anywhere
                    found[check[1]] = len(self.cells)
                elif is_run:
                    self.cells.append(part)
        # Of several calls, that in our own cell counts, or else the last.
        self.checks = anywhere | in_our_cell

    def _is_run(self, cell: Cell) -> bool:
        """A given cell runs only if an answer needs it. Our setup has run already."""
        code = code_of(cell.source)
        if not code or code == code_of(self.originals.notebook.setup):
            return False
        unpacks_the_lab = code[1:] == ("_unpack()",)  # it differs from release to release
        is_given = code in self.originals.given_code or unpacks_the_lab or is_demonstration(cell)
        return not is_given or not self.needed.isdisjoint(code)

    def end(self, name: str) -> int:
        """How many cells stand before the check of `name`. Without a check, all do."""
        return self.checks.get(name, len(self.cells))

    def before_check(self, name: str) -> Program:
        return Program(self.cells[: self.end(name)], self.program.exercises)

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
