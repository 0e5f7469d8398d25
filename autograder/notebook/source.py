"""An instructor's source notebook, and the questions that it asks."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.errors import UserError
from autograder.notebook.checks import CheckCall, calls_in
from boostlab.cells import Cell, Unreadable, read_cells
from boostlab.program import Program
from boostlab.statements import statements

_KIT_IMPORT = re.compile(r"(?m)^\s*(?:from|import) boostlab\b")


@dataclass(frozen=True)
class Question:
    """A cell that carries points."""

    name: str  # the exercise's function, or else the cell's grade_id
    grade_id: str
    points: float
    notebook: str
    index: int  # of its cell
    call: CheckCall | None = field(default=None, compare=False)
    test: str = ""  # asserts that the instructor wrote
    by_hand: bool = False

    @property
    def checked(self) -> bool:
        return self.call is not None

    @property
    def is_inline(self) -> bool:
        """Whether its cell says how inputs are drawn."""
        return bool(self.call and self.call.inputs)


class Notebook:
    """A source notebook. `prefix` goes before its grade_ids, to tell them from another's."""

    def __init__(self, path: Path, prefix: str, autotests: dict[str, str]) -> None:
        self.path, self.name, self.prefix = path, path.stem, prefix
        self.autotests = autotests  # by a cell's number: its source, with AUTOTEST written out

    @cached_property
    def content(self) -> dict:
        try:
            read_cells(self.path.name, data := self.path.read_bytes())
            content = json.loads(data)
            for cell in content["cells"]:
                dict(cell["metadata"].get("nbgrader", {}))
        except Unreadable as error:
            raise UserError(f"In {self.path.parent}, {error}.") from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{self.path} is not a valid notebook: {error!r}") from None
        return content

    @cached_property
    def cells(self) -> list[tuple[Cell, dict]]:
        """Each cell, with its nbgrader metadata, and its tests as they are run."""
        metadata = [cell["metadata"].get("nbgrader", {}) for cell in self.content["cells"]]
        cells = read_cells(self.path.name, self.path.read_bytes())
        for index, cell in enumerate(cells):
            if "AUTOTEST" in cell.source:
                cells[index] = replace(cell, source=self.autotests.get(str(index), cell.source))
        return list(zip(cells, metadata))

    @property
    def code(self) -> list[str]:
        """Each cell's source as it was written. Prose counts as empty."""
        cells = self.content["cells"]
        return ["".join(c["source"]) if c["cell_type"] == "code" else "" for c in cells]

    @cached_property
    def uses_kit(self) -> bool:
        """In any other notebook, `check` is a name like the rest."""
        return any(_KIT_IMPORT.search(source) for source in self.code)

    @property
    def language(self) -> str:
        about = self.content.get("metadata", {})
        kernel, info = about.get("kernelspec", {}), about.get("language_info", {})
        by_name = "R" if kernel.get("name") == "ir" else "python"
        return str(kernel.get("language") or info.get("name") or by_name)

    @cached_property
    def questions(self) -> list[Question]:
        return [
            self._question(index, cell, about)
            for index, (cell, about) in enumerate(self.cells)
            if about.get("grade") or about.get("task")
        ]

    def _question(self, index: int, cell: Cell, about: dict) -> Question:
        grade_id, points = about.get("grade_id", ""), self._points(cell, about)
        name = self.prefix + grade_id
        if about.get("solution") or about.get("task"):
            return Question(name, grade_id, points, self.name, index, by_hand=True)
        calls = calls_in(cell.source) if self.uses_kit else []
        if len(calls) > 1:
            raise UserError(f"In {self.path}, {cell.place} has several checks. Give each a cell.")
        if not calls:
            test = cell.source if statements(cell.source) else ""
            return Question(name, grade_id, points, self.name, index, test=test)
        rest = calls[0].cut_from(cell.source)
        prepares = ("import", "def", "assign") if calls[0].inputs else ()
        test = rest if any(each.kind not in prepares for each in statements(rest)) else ""
        return Question(calls[0].name, grade_id, points, self.name, index, calls[0], test)

    @cached_property
    def program(self) -> Program:
        return Program([cell for cell, _ in self.cells if cell.kind == "code"], ())

    def support(self, question: Question, names: set[str], given: Collection[str]) -> list[int]:
        """The statements of `program` that give these names the values that they have at a check.

        The functions in `given` come from elsewhere.
        """
        program, cell = self.program, self.cells[question.index][0]
        assert question.call
        now = program.find(cell.place, question.call.statement.line) or 0
        needed = program.resolve(names, now, given)
        return [index for index in needed if program.statements[index].defines.isdisjoint(given)]

    def _points(self, cell: Cell, about: dict) -> float:
        try:
            if 0 <= (points := float(about.get("points", 0))) < float("inf"):
                return points
        except (TypeError, ValueError):
            pass
        raise UserError(f"In {self.path}, the points of {cell.place} are not a number from 0 up.")

    @cached_property
    def setup(self) -> str:
        """The cell that is run before any answer, if there is one."""
        code = [(cell, about) for cell, about in self.cells if cell.kind == "code"]
        sources = [cell.source for cell, about in code if about.get("grade_id") == "setup"]
        return "\n".join(statement.source for source in sources for statement in statements(source))

    @cached_property
    def demonstrations(self) -> list[str]:
        """The variables that the given cells set, but for those that the solutions read."""
        given = [
            statement
            for cell, about in self.cells
            if cell.kind == "code" and not about.get("solution")
            if about.get("grade_id") != "setup"
            if not about.get("grade")  # these names are released, and a test's may be hidden
            for statement in statements(cell.source)
        ]
        variables = {name for s in given if s.kind in ("assign", "other") for name in s.sets}
        program, answers = self.program, self.answer_cells
        written = [index for index, cell in enumerate(program.cells) if cell in answers]
        return sorted(variables - program.reads(program.with_support(written)))

    @property
    def answer_ids(self) -> list[str]:
        return [about.get("grade_id", "") for _, about in self.cells if about.get("solution")]

    @property
    def answer_cells(self) -> list[Cell]:
        """Those that hold code."""
        return [cell for cell, about in self.cells if cell.kind == "code" and about.get("solution")]

    @property
    def answer_functions(self) -> dict[str, list[str]]:
        """By the id of each answer cell, the functions and classes that it defines."""
        return {
            cell.grade_id: [name for s in statements(cell.source) for name in sorted(s.defines)]
            for cell in self.answer_cells
        }

    @property
    def answer_names(self) -> set[str]:
        """What its answer cells define."""
        found = [statement for cell in self.answer_cells for statement in statements(cell.source)]
        return {name for s in found if s.kind != "import" for name in s.sets}
