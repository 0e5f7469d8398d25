"""Find the answers in a student's cells, and the statements that each of them needs.

Answers are found by what they define, so it does not matter what became of cells, their order
or their metadata. Demonstrations and experiments set nothing that an answer uses: they never run.
This is a quick reading. Where it falls short, the grader runs the notebook as written.
"""

import __future__

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from types import CodeType

from .cells import MAX_TEXT, Cell, Unreadable
from .statements import Statement, needs_annotations, statements

MAX_NEEDED = 5_000  # statements that one answer rests on; a real one needs a few dozen
_INDENTED = re.compile(r"(?:#.*\n|\n)*[ \t]+\S")
Step = tuple[str, int, str]  # a statement's place, line and source


class Program:
    def __init__(self, cells: list[Cell], exercises: Collection[str]) -> None:
        self.exercises = exercises
        self.repairs: list[str] = []
        self.statements: list[Statement] = []
        self.cells: list[Cell] = []  # the cell of each statement
        self.all_cells = cells = self._joined(cells)
        self._index([cell for cell in cells if cell.kind == "code"])
        if lost := self._answers_in_text(cells):
            self._index([cell for cell in cells if cell.kind == "code" or cell in lost])
        self.cell_repairs = list(self.repairs)  # these apply however the cells are run
        self.answers = {name: at for name in exercises if (at := self._answer(name)) is not None}

    def _joined(self, cells: list[Cell]) -> list[Cell]:
        """Put back together a cell that was split in the middle of an answer."""
        whole, budget = list[Cell](), MAX_TEXT
        for cell in cells:
            name = self._split_answer(whole[-1], cell) if whole and budget > 0 else ""
            if name:
                both = whole[-1].source.removesuffix("\n") + "\n" + cell.source
                budget -= len(both)
                if not (self._defines_answer(cell) or any(s.error for s in statements(both))):
                    whole[-1] = replace(whole[-1], source=both)
                    self.repairs.append(f"{name} is split over two cells; they were joined")
                    continue
            whole.append(cell)
        return whole

    def _split_answer(self, head: Cell, tail: Cell) -> str:
        """The answer on which `head` ends, if it seems to go on in `tail`."""
        if not (head.kind == tail.kind == "code" and statements(head.source)):
            return ""
        last = statements(head.source)[-1]
        goes_on = last.error or _INDENTED.match(tail.source)
        return min(last.defines.intersection(self.exercises), default="") if goes_on else ""

    def _defines_answer(self, cell: Cell) -> bool:
        return any(each.defines.intersection(self.exercises) for each in statements(cell.source))

    def _index(self, cells: list[Cell]) -> None:
        self.code_cells = cells  # with the text cells that were read as code
        found = [(statement, cell) for cell in cells for statement in statements(cell.source)]
        self.statements, self.cells = [s for s, _ in found], [cell for _, cell in found]
        self.setters: dict[str, list[int]] = defaultdict(list)
        for index, statement in enumerate(self.statements):
            for name in statement.sets:
                self.setters[name].append(index)
        self._histories = self._histories_of_names()

    def _histories_of_names(self) -> dict[str, list[int]]:
        """The statements that set each name, or change it if it is a variable and no library.

        A broken statement counts only for a name that no other sets.
        """
        whole = {name for s in self.statements if s.kind != "broken" for name in s.sets}
        histories, variables = defaultdict(list), set()
        for index, statement in enumerate(self.statements):
            if statement.kind == "assign":
                variables |= statement.sets
            sets = statement.sets - whole if statement.kind == "broken" else statement.sets
            for name in sets | (statement.changes & variables):
                histories[name].append(index)
        return histories

    def _written(self, name: str) -> list[int]:
        found = [(i, self.statements[i]) for i in self.setters.get(name, [])]
        return [i for i, s in found if name in s.defines and not s.is_stub]

    def _answers_in_text(self, cells: list[Cell]) -> set[Cell]:
        """Text cells that hold an answer which no code cell has."""
        lost, budget = set(), MAX_TEXT // 10
        heads = [f"{word} {name}" for word in ("def", "class") for name in self.exercises]
        for cell in cells:
            if cell.kind == "code" or not any(head in cell.source for head in heads):
                continue
            if (budget := budget - len(cell.source)) < 0:
                break
            for statement in statements(cell.source):
                for name in statement.defines.intersection(self.exercises):
                    if not (statement.is_stub or self._written(name)):
                        lost.add(cell)
                        self.repairs.append(
                            f"{name} is in a {cell.kind[:20]} cell ({cell.place}); "
                            "it was read as code"
                        )
        return lost

    def _answer(self, name: str) -> int | None:
        """The last real definition; failing that a broken one, an alias, or the stub."""
        setters, written = self.setters.get(name, []), self._written(name)
        whole = [i for i in written if self.statements[i].kind != "broken"]
        aliases = [i for i in setters if name not in self.statements[i].defines]
        aliases = [i for i in aliases if name not in self.statements[i].reads]
        if not (found := whole or written or aliases or setters):
            return None
        at = found[-1]
        if (count := sum(name in self.statements[i].defines for i in setters)) > 1:
            self.repairs.append(
                f"{name} is defined {count} times; the last real definition was used "
                f"({self.where(at)})"
            )
        if whole and (error := self.syntax_error_beside(at)):
            self.repairs.append(f"{error}; the rest of that cell was used for {name}")
        return at

    def is_written(self, name: str) -> bool:
        """Whether the cells have more for this exercise than its stub."""
        return name in self.answers and not self.statements[self.answers[name]].is_stub

    def syntax_error_beside(self, at: int) -> str:
        broken = [s for s in statements(self.cells[at].source) if s.kind == "broken"]
        if not broken or self.cells[at].kind != "code" or self.statements[at] in broken:
            return ""
        where = self._where(self.cells[at], broken[0])
        return f"the statement at {where} has a syntax error ({broken[0].error})"

    def needed(self, name: str, given: Collection[str] = ()) -> list[int]:
        """The statements to run for `name`, where the functions in `given` come from elsewhere."""
        return self.resolve([name], len(self.statements), given)

    def resolve(self, names: Iterable[str], now: int, given: Collection[str] = ()) -> list[int]:
        """The statements that give these names the values they have before statement `now`."""
        return self._follow([(name, now) for name in names], now, given)

    def with_support(self, indices: Collection[int], given: Collection[str] = ()) -> list[int]:
        """These statements, and those that give them the values that they read."""
        wanted = [(name, index) for index in indices for name in self.statements[index].reads]
        return sorted({*indices, *self._follow(wanted, max(indices, default=0), given)})

    def _follow(self, wanted: list[tuple[str, int]], now: int, given: Collection[str]) -> list[int]:
        """Each name is wanted as it is before some statement. Functions are called at `now`."""
        chosen, seen = set(self.setters.get("*", [])), set()
        while wanted:
            if len(chosen) > MAX_NEEDED:
                raise Unreadable(f"an answer rests on more than {MAX_NEEDED:,} other statements")
            name, before = wanted.pop()
            if (index := self._last_source(name, before)) is None or (name, index) in seen:
                continue
            seen.add((name, index))
            statement = self.statements[index]
            is_first = name in self.answers or index == self._histories[name][0]
            if not (is_first or self._replaces(statement, name)):
                wanted.append((name, index))
            if index not in chosen:
                chosen.add(index)
                wanted += [(each, index) for each in statement.header]
                if not (statement.kind == "def" and statement.sets.intersection(given)):
                    when = now if statement.defines else index
                    wanted += [(each, when) for each in statement.reads]
        return sorted(chosen)

    def _last_source(self, name: str, before: int) -> int | None:
        """Cells may be out of order, so a name that is not set by then is taken from the end."""
        if name in self.answers:
            return self.answers[name]
        if history := self._histories.get(name):
            return history[bisect_left(history, before) - 1]
        return None

    @staticmethod
    def _replaces(statement: Statement, name: str) -> bool:
        """Whether all that was done to `name` before this statement is forgotten."""
        is_new_value = statement.kind == "assign" and name not in statement.reads
        return name in statement.sets and (statement.kind == "def" or is_new_value)

    def reads(self, indices: Iterable[int]) -> set[str]:
        return {name for index in indices for name in self.statements[index].reads}

    def step(self, index: int) -> Step:
        cell, statement = self.cells[index], self.statements[index]
        return cell.place, cell.first_line + statement.line - 1, statement.source

    def where(self, index: int) -> str:
        return self._where(self.cells[index], self.statements[index])

    @staticmethod
    def _where(cell: Cell, statement: Statement) -> str:
        return f"{cell.place}, line {cell.first_line + statement.line - 1}".lstrip(", ")

    def find(self, place: str, line: int) -> int | None:
        """The statement that holds this line."""
        for index in reversed(range(len(self.statements))):
            in_place, first, source = self.step(index)
            if in_place == place and first <= line <= first + source.count("\n"):
                return index
        return None

    def locate(self, place: str, line: int) -> str:
        if (index := self.find(place, line)) is None:
            return ""
        _, first, source = self.step(index)
        text = source.split("\n")[line - first].strip()[:200]
        where = f"{place}, line {line}" if place else f"line {line}"
        return f"At {where}: `{text}`"


@lru_cache(maxsize=200)
def compiled(place: str, line: int, source: str) -> CodeType:
    flags = 0 if needs_annotations(source) else __future__.annotations.compiler_flag
    return compile("\n" * (line - 1) + source, place, "exec", flags, dont_inherit=True)
