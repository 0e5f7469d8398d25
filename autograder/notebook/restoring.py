"""A student's notebook with the instructor's cells put back, ready to run from top to bottom."""

from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.notebook.matching import Match, runnable
from autograder.notebook.originals import Original, Originals, code_of, is_demonstration
from boostlab.cells import Cell
from boostlab.statements import statements

PUT_BACK = "given cells were missing, repeated or out of order; they were put back"


@dataclass(frozen=True)
class RestoredCell:
    cell: Cell
    shown: Cell  # the same, without hidden tests
    index: int | None  # of the instructor's cell that it is, or that it answers
    is_ours: bool


class Restored:
    def __init__(self, originals: Originals, matches: list[Match]) -> None:
        self.ours = ours = originals.cells
        self.as_run = originals.as_run
        matches = _without_spare_stubs(ours, matches)
        self.repairs = []
        if not _is_in_order(ours, [each.index for each in matches if each.index is not None]):
            self.repairs.append(PUT_BACK)
            matches = _in_our_order(ours, matches)
        self.cells = [cell for each in matches for cell in self._to_run(each)]
        if originals.notebook.uses_kit:
            self.cells = self._without_demonstrations()

    def position(self, index: int) -> int:
        """That of one of our fixed cells."""
        return next(n for n, each in enumerate(self.cells) if each.index == index)

    def has_hidden_tests(self, end: int) -> bool:
        return any(code_of(c.cell.source) != code_of(c.shown.source) for c in self.cells[:end])

    def _to_run(self, match: Match) -> list[RestoredCell]:
        original = None if match.index is None else self.ours[match.index]
        if original and original.is_fixed:
            whole, shown = self.as_run(original.cell), self.as_run(original.released)
            return [RestoredCell(whole, shown, match.index, is_ours=True)]
        if match.is_code or (original and original.is_code_answer):
            tags = match.cell.tags + (original.cell.tags if original else ())  # a script has none
            cell = self.as_run(replace(match.cell, tags=tags))
            return [RestoredCell(c, c, match.index, is_ours=False) for c in runnable(cell)]
        return []

    def _without_demonstrations(self) -> list[RestoredCell]:
        """One is kept if a later cell uses it."""
        kept, read = [], set[str]()
        for each in reversed(self.cells):
            found = statements(each.cell.source)
            sets = {name for statement in found for name in statement.sets | statement.changes}
            is_test = each.index is not None and self.ours[each.index].is_test
            if is_test or read & sets or not is_demonstration(each.cell):
                kept.append(each)
                read.update(*(statement.reads for statement in found))
        return kept[::-1]


def _without_spare_stubs(ours: list[Original], matches: list[Match]) -> list[Match]:
    """An untouched copy of an answer cell must not undo the one that is filled in."""

    def is_stub(match: Match) -> bool:
        if match.index is None or not ours[match.index].is_code_answer:
            return False
        return code_of(match.cell.source) == code_of(ours[match.index].released.source)

    filled = {each.index for each in matches if not is_stub(each)}
    return [each for each in matches if not (is_stub(each) and each.index in filled)]


def _is_in_order(ours: list[Original], indices: list[int]) -> bool:
    """Whether each of our fixed cells is there once, and no answer has sunk below a later test."""
    fixed = [index for index, each in enumerate(ours) if each.is_fixed]
    if [index for index in indices if ours[index].is_fixed] != fixed:
        return False
    last_test = -1
    for index in indices:
        if ours[index].is_code_answer and index < last_test:
            return False
        if ours[index].is_test:
            last_test = index
    return True


def _in_our_order(ours: list[Original], matches: list[Match]) -> list[Match]:
    """A cell of the student's own stays behind the one that it followed."""
    behind: dict[int, list[Match]] = defaultdict(list)
    previous = -1
    for each in matches:
        if each.index is not None:
            previous = each.index
        if each.index is None or not ours[each.index].is_fixed:
            behind[previous].append(each)
    ordered = behind[-1]
    for index, original in enumerate(ours):
        if original.is_fixed:
            ordered.append(Match(original.cell, index, is_code=True))
        ordered += behind[index]
    return ordered
