"""A student's notebook with the instructor's cells put back, ready to run from top to bottom."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from autograder.assignment import Assignment
from autograder.grading.written import code_of, is_demonstration, released_cells, runnable
from autograder.notebook.source import Notebook
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements


@dataclass(frozen=True)
class Original:
    """One cell of the instructor's notebook."""

    cell: Cell  # with its solution, or its hidden tests
    released: str  # its text as students got it
    is_answer: bool
    is_fixed: bool  # a test or a read-only cell: ours runs, whatever became of theirs
    is_test: bool

    @property
    def sets(self) -> set[str]:
        found = statements(self.cell.source)
        return {name for s in found if s.kind != "import" for name in s.sets}


@dataclass(frozen=True)
class Restored:
    """One cell to run."""

    cell: Cell
    shown: Cell  # the same, without hidden tests
    index: int | None  # of the instructor's cell that it is, or that it answers
    is_ours: bool


@lru_cache(maxsize=50)
def originals(assignment: Assignment, notebook: Notebook) -> list[Original]:
    """What is hidden is told from the release, so it does not matter how a course marks it."""
    released = {cell.grade_id: cell.source for cell in released_cells(assignment, notebook)}
    tests = {q.index: q.test for q in notebook.questions if not (q.checked or q.by_hand)}
    found = []
    for index, (cell, about) in enumerate(notebook.cells):
        grade_id, is_code = about.get("grade_id", ""), cell.kind == "code"
        is_answer = is_code and bool(about.get("solution"))
        is_test = is_code and not is_answer and bool(about.get("grade"))
        is_fixed = is_test or (is_code and not is_answer and bool(about.get("locked") and grade_id))
        text = released.get(grade_id, "") if grade_id else cell.source
        place = f"the given cell {grade_id}" if grade_id else cell.place
        cell = replace(cell, source=tests.get(index, cell.source), place=place, grade_id=grade_id)
        found.append(Original(cell, text, is_answer, is_fixed, is_test))
    return found


def restore(ours: list[Original], program: Program) -> tuple[list[Restored], list[str]]:
    """The cells to run, and the repairs that were made."""
    answers = [s for each in ours if each.is_answer for s in statements(each.cell.source)]
    mended = Program(program.all_cells, {name for s in answers for name in s.defines})
    repairs = mended.mends
    placed = _without_spare_stubs(ours, _placed(ours, mended))
    if not _is_in_order(ours, [home for _, home in placed if home is not None]):
        repairs.append("given cells were missing, repeated or out of order; they were put back")
        placed = _in_our_order(ours, placed)
    cells = []
    for cell, home in placed:
        if home is not None and ours[home].is_fixed:
            whole = ours[home].cell
            cells.append(Restored(whole, replace(whole, source=ours[home].released), home, True))
        elif cell.kind == "code":
            cells.append(Restored(cell, cell, home, False))
    return cells, repairs


Placed = list[tuple[Cell, int | None]]  # each of the student's cells, and the one that it began as


def _placed(ours: list[Original], program: Program) -> Placed:
    homes, code = _Homes(ours, program.all_cells), set(program.code_cells)
    placed: Placed = []
    for whole in program.all_cells:
        home = homes.by_id.get(whole.grade_id)
        is_code = whole in code if home is None else ours[home].is_answer
        for cell in runnable(program, whole) if is_code else [whole]:
            placed.append((cell, homes.of_next(cell)))
    return placed


class _Homes:
    """A cell is known by its grade_id, else by its text, else by the names that it sets."""

    def __init__(self, ours: list[Original], theirs: list[Cell]) -> None:
        self.by_id = {each.cell.grade_id: i for i, each in enumerate(ours) if each.cell.grade_id}
        claimed = {self.by_id.get(cell.grade_id) for cell in theirs}
        self.by_text: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self.answers: dict[int, set[str]] = {}
        for index, each in enumerate(ours):
            if index not in claimed and each.is_answer:
                self.answers[index] = each.sets
            elif index not in claimed and (text := _text(replace(each.cell, source=each.released))):
                self.by_text[text].append(index)
        self.reached = 0  # of equal cells, the first from here on is meant

    def of_next(self, cell: Cell) -> int | None:
        home = self.by_id.get(cell.grade_id)
        if home is None:
            home = self._nearest(self.by_text.get(_text(cell), []))
        if home is None and cell.kind == "code":
            home = self._answered_by(cell)
        if home is not None:
            self.reached = home if home in self.answers else home + 1
        return home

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

    def _nearest(self, homes: list[int]) -> int | None:
        ahead = [home for home in homes if home >= self.reached]
        return ahead[0] if ahead else max(homes, default=None)


def _text(cell: Cell) -> tuple[str, ...]:
    return code_of(cell.source) if cell.kind == "code" else tuple(cell.source.split())


def _without_spare_stubs(ours: list[Original], placed: Placed) -> Placed:
    """An untouched copy of an answer cell must not undo the one that is filled in."""

    def is_stub(cell: Cell, home: int | None) -> bool:
        if home is None or not ours[home].is_answer:
            return False
        return code_of(cell.source) == code_of(ours[home].released)

    filled = {home for cell, home in placed if not is_stub(cell, home)}
    return [(cell, home) for cell, home in placed if not (is_stub(cell, home) and home in filled)]


def _is_in_order(ours: list[Original], homes: list[int]) -> bool:
    """Whether each of our fixed cells is there once, and no answer has sunk below a later test."""
    fixed = [index for index, each in enumerate(ours) if each.is_fixed]
    if [home for home in homes if ours[home].is_fixed] != fixed:
        return False
    last_test = -1
    for home in homes:
        if ours[home].is_answer and home < last_test:
            return False
        if ours[home].is_test:
            last_test = home
    return True


def _in_our_order(ours: list[Original], placed: Placed) -> Placed:
    """A cell of the student's own stays behind the one that it followed."""
    behind: dict[int, Placed] = defaultdict(list)
    at = -1
    for cell, home in placed:
        at = at if home is None else home
        if home is None or not ours[home].is_fixed:
            behind[at].append((cell, home))
    ordered = behind[-1]
    for index, each in enumerate(ours):
        if each.is_fixed:
            ordered.append((each.cell, index))
        ordered += behind[index]
    return ordered


def without_demonstrations(ours: list[Original], cells: list[Restored]) -> list[Restored]:
    """A cell that starts from `needs` only shows an answer at work, unless a later one uses it."""
    kept, read = [], set[str]()
    for each in reversed(cells):
        found = statements(each.cell.source)
        sets = {name for statement in found for name in statement.sets | statement.changes}
        is_test = each.index is not None and ours[each.index].is_test
        if is_test or read & sets or not is_demonstration(each.cell):
            kept.append(each)
            read.update(*(statement.reads for statement in found))
    return kept[::-1]
