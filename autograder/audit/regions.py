"""The answer cells of an assignment's notebooks, and the changes to their solution regions."""

import ast
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from autograder.assignment import Assignment
from autograder.audit.mutants import Mutant, mutants
from autograder.nbgrader import settings
from boostlab.cells import Cell
from boostlab.statements import Statement, statements

_DISPLAYS = ("print(", "display(", "plt.", "ax.", "fig.")


@dataclass(frozen=True)
class Change:
    """A mutant of one statement of a cell."""

    mutant: Mutant
    start: int  # the statement's offset in the cell
    line: int  # of the change, within the cell
    function: str  # the function or class that the statement defines, if it does
    is_display: bool  # it is in a statement that prints or draws

    def made_in(self, source: str) -> str:
        end = self.start + len(self.mutant.original)
        return source[: self.start] + self.mutant.code + source[end:]


@dataclass(frozen=True, eq=False)
class AnswerCell:
    notebook: str
    index: int
    cell: Cell
    by_hand: bool
    changes: list[Change]


def answer_cells(
    assignment: Assignment, leave: Collection[str], only: str | None = None
) -> list[AnswerCell]:
    """Those that hold code, but for the functions in `leave`. `only` is a name or a grade_id."""
    config = settings.read(assignment.root).ClearSolutions
    begin = config.get("begin_solution_delimeter", "BEGIN SOLUTION")
    end = config.get("end_solution_delimeter", "END SOLUTION")
    found = []
    for notebook in assignment.notebooks.values():
        for index, (cell, about) in enumerate(notebook.cells):
            if not (cell.kind == "code" and about.get("solution")):
                continue
            chosen = statements(cell.source)
            if only not in (None, cell.grade_id):
                chosen = [each for each in chosen if only in each.sets | each.changes]
            lines = _solution_lines(cell.source, begin, end)
            ours = [each for each in chosen if not each.defines.intersection(leave)]
            changes = [change for each in ours for change in _changes(cell.source, each, lines)]
            is_left = any(each.defines.intersection(leave) for each in chosen)
            if changes or (chosen and not is_left):
                by_hand = bool(about.get("grade"))
                found.append(AnswerCell(notebook.name, index, cell, by_hand, changes))
    return found


def _solution_lines(source: str, begin: str, end: str) -> set[int]:
    """In a cell that marks no region, nbgrader takes all of it for the solution."""
    found, is_inside = set(), begin not in source
    for number, line in enumerate(source.split("\n"), 1):
        is_inside = begin in line or (is_inside and end not in line)
        if is_inside:
            found.add(number)
    return found


def _changes(source: str, statement: Statement, lines: set[int]) -> Iterator[Change]:
    above = statement.line - 1
    start = source.find(statement.source, sum(len(s) + 1 for s in source.split("\n")[:above]))
    if statement.kind == "broken" or start < 0:  # IPython has rewritten a magic in it
        return
    name = min(statement.defines, default="") if statement.kind == "def" else ""
    displays = _display_lines(statement)
    for mutant in mutants(statement.source):
        if lines.issuperset(above + line for line in mutant.lines):
            line = mutant.lines.start
            yield Change(mutant, start, above + line, name, line in displays)


def _display_lines(statement: Statement) -> set[int]:
    calls = [node for node in statement.nodes() if isinstance(node, ast.Expr)]
    shown = [node for node in calls if ast.unparse(node).startswith(_DISPLAYS)]
    return {line for node in shown for line in range(node.lineno, (node.end_lineno or 0) + 1)}


def in_turn(answers: list[AnswerCell], most_each: int | None) -> list[tuple[AnswerCell, Change]]:
    """One change from each cell, then a second, so that any first few are a fair sample."""
    turns = []
    for answer in answers:
        shuffled = random.Random(0).sample(answer.changes, len(answer.changes))
        shuffled.sort(key=lambda change: change.is_display)
        turns.append([(answer, change) for change in shuffled[:most_each]])
    return list(filter(None, chain.from_iterable(zip_longest(*turns))))
