"""Find the instructor's cell that each of a student's began as.

A cell is known by its grade_id, else by its text, else by the names that it sets, else by its
Jupyter id. An answer that has none of these is known by its place.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.notebook.originals import Original, code_of
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements


@dataclass(frozen=True)
class Match:
    cell: Cell  # the student's
    index: int | None  # of the instructor's cell, or None for one that is left over
    is_code: bool  # also a text cell that holds an answer's definition


def match(ours: list[Original], program: Program) -> list[Match]:
    """In the student's order. A script that marks no cells has one for each statement."""
    cells, code = program.all_cells, set(program.code_cells)
    if is_unmarked_script(cells):
        cells = by_statement(cells[0])
    matcher, matches = _Matcher(ours, cells), []
    for cell in cells:
        is_code = cell.kind == "code" or cell in code
        matches.append(Match(cell, matcher.next_index(cell, is_code), is_code))
    return _with_answers_by_place(ours, matches)


def is_unmarked_script(cells: list[Cell]) -> bool:
    return len(cells) == 1 and not cells[0].place


def by_statement(cell: Cell) -> list[Cell]:
    return [
        replace(cell, source=s.source, kind="code", first_line=cell.first_line + s.line - 1)
        for s in statements(cell.source)
    ]


def runnable(cell: Cell) -> list[Cell]:
    """Code amid prose runs one statement at a time."""
    return [cell] if cell.kind == "code" else by_statement(cell)


class _Matcher:
    def __init__(self, ours: list[Original], theirs: list[Cell]) -> None:
        named = {each.cell.grade_id: index for index, each in enumerate(ours)}
        self.by_grade_id = {name: index for name, index in named.items() if name}
        claimed = {self.by_grade_id.get(cell.grade_id) for cell in theirs}
        free = {index: each for index, each in enumerate(ours) if index not in claimed}
        self.by_text: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, each in free.items():
            if text := _text(each.released):
                self.by_text[text].append(index)
        self.answers = {index: each.sets for index, each in free.items() if each.is_code_answer}
        # Some tools number the ids afresh, and a cell that is taken for a fixed one is not run.
        self.by_id = {
            (each.cell.id, each.cell.kind): index
            for index, each in free.items()
            if each.cell.id and not each.is_fixed
        }
        self.reached = 0  # of equal cells, the first from here on is meant

    def next_index(self, cell: Cell, is_code: bool) -> int | None:
        index = self.by_grade_id.get(cell.grade_id)
        if index is None:
            index = self._nearest(self.by_text.get(_text(cell), []))
        if index is None and is_code and (answered := self._answered_by(cell)) is not None:
            self.reached = answered  # the answer may go on in the next cell
            return answered
        if index is None:
            index = self.by_id.get((cell.id, cell.kind))
        if index is not None:
            self.reached = index + 1
        return index

    def _answered_by(self, cell: Cell) -> int | None:
        """A function is an answer wherever it stands. A variable further down may be reused."""
        found = statements(cell.source)
        sets, defines = {n for s in found for n in s.sets}, {n for s in found for n in s.defines}
        return self._nearest(
            [
                index
                for index, names in self.answers.items()
                if names & defines or (names & sets and index >= self.reached)
            ]
        )

    def _nearest(self, indices: list[int]) -> int | None:
        ahead = [index for index in indices if index >= self.reached]
        return ahead[0] if ahead else max(indices, default=None)


def _text(cell: Cell) -> tuple[str, ...]:
    return code_of(cell.source) if cell.kind == "code" else tuple(cell.source.split())


def _with_answers_by_place(ours: list[Original], matches: list[Match]) -> list[Match]:
    """A cell that is left over fills a missing answer of its kind, between the same neighbours."""
    taken = {each.index for each in matches}
    placed, previous = [], -1
    for each in matches:
        if each.index is None and each.cell.source.strip():
            for index in range(previous + 1, len(ours)):
                if index in taken:
                    break
                if ours[index].is_answer and ours[index].cell.kind == each.cell.kind:
                    each = replace(each, index=index)
                    taken.add(index)
                    break
        if each.index is not None:
            previous = each.index
        placed.append(each)
    return placed
