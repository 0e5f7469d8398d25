"""One assignment of a course: its folders, its solutions, and what its notebooks ask for."""

import ast
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import boostlab
from autograder import files
from autograder.errors import UserError
from autograder.intake import Handout
from autograder.settings import Settings
from boostlab.cells import Cell, Unreadable, read_cells
from boostlab.lab import OWN_MODULES
from boostlab.loading import rule_kinds
from boostlab.program import Program
from boostlab.statements import statements

PARTS = ("source", "solutions", "checks", "release")  # each has a folder for every assignment
_CHECK = re.compile(r"(?m)^check\((\w+)\)[ \t]*(?:#.*)?$")
_KIT_IMPORT = re.compile(r"(?m)^\s*(?:from|import) boostlab\b")
_OWN_IMPORT = re.compile(r"(?m)^from (?:\.|solutions\b)[\w.]* import (?:\([^)]*\)|.*)")


@dataclass(frozen=True)
class Question:
    """A cell that carries points."""

    name: str  # the exercise's function, or else the cell's grade_id
    grade_id: str
    points: float
    notebook: str
    index: int  # of its cell
    checked: bool = False  # it calls check(name)
    test: str = ""  # asserts that the instructor wrote
    by_hand: bool = False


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
        checked = _CHECK.findall(cell.source) if self.uses_kit else []
        rest = _CHECK.sub("", cell.source) if checked else cell.source
        if len(checked) > 1:
            raise UserError(f"In {self.path}, {cell.place} has several checks. Give each a cell.")
        test = rest if statements(rest) else ""
        name = checked[0] if checked else name
        return Question(name, grade_id, points, self.name, index, bool(checked), test)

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
        """The variables that the given cells set."""
        given = [
            statement
            for cell, about in self.cells
            if cell.kind == "code" and not about.get("solution")
            if about.get("grade_id") != "setup"
            if not about.get("grade")  # these names are released, and a test's may be hidden
            for statement in statements(cell.source)
        ]
        return sorted({name for s in given if s.kind in ("assign", "other") for name in s.sets})

    @property
    def answer_ids(self) -> list[str]:
        return [about.get("grade_id", "") for _, about in self.cells if about.get("solution")]

    @property
    def answer_names(self) -> set[str]:
        """What its answer cells define."""
        code = [cell for cell, about in self.cells if cell.kind == "code" and about.get("solution")]
        found = [statement for cell in code for statement in statements(cell.source)]
        return {name for s in found if s.kind != "import" for name in s.sets}


class Assignment:
    def __init__(self, root: Path, name: str, settings: Settings) -> None:
        self.root, self.name = root, name
        self.settings, self.seed, self.limits = settings, settings.seed, settings.limits
        self.source, self.solution_folder, self.checks, self.release = (
            root / part / name for part in PARTS
        )
        self.hidden_cases = self.checks / "cases"
        self.public_cases = self.hidden_cases / "public"
        self.prepared_file = self.checks / "prepared.json"

    @classmethod
    def at(cls, root: Path, name: str) -> "Assignment":
        return cls(root, name, Settings.read(root))

    def copy_to(self, root: Path, name: str | None = None) -> None:
        for part in PARTS:
            files.copy_folder(self.root / part / self.name, root / part / (name or self.name))

    @contextmanager
    def at_hand(self) -> Iterator[None]:
        """Meanwhile, solutions and checks can read and import what a notebook can."""
        before = set(sys.modules)
        sys.path.append(str(self.source))
        boostlab.__path__.insert(1, str(self.source / OWN_MODULES))
        try:
            with chdir(self.source):
                yield
        finally:
            sys.path.remove(str(self.source))
            del boostlab.__path__[1]
            for name in sys.modules.keys() - before:  # another assignment's may have the same name
                file = getattr(sys.modules[name], "__file__", None) or ""
                if Path(file).is_relative_to(self.source):
                    del sys.modules[name]

    @cached_property
    def notebooks(self) -> dict[str, Notebook]:
        paths = files.matching(self.source, "[!.]*.ipynb")
        tests, found = self.prepared.get("autotests", {}), {}
        for path in paths:
            prefix = f"{path.stem}/" if len(paths) > 1 else ""
            found[path.stem] = Notebook(path, prefix, tests.get(path.stem, {}))
        return found

    @cached_property
    def prepared(self) -> dict:
        """See cases/prepared.py. If it is damaged, it is simply made again."""
        try:
            return dict(json.loads(self.prepared_file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def forget(self) -> None:
        """Read the files again when they are next needed."""
        for name, attribute in vars(Assignment).items():
            if isinstance(attribute, cached_property):
                vars(self).pop(name, None)

    def require_python(self) -> None:
        for notebook in self.notebooks.values():
            if not notebook.language.lower().startswith("python"):
                raise UserError(
                    f"{notebook.path} is in {notebook.language}, and boostlab can confine only "
                    "Python. To have nbgrader grade it unconfined, add this line at the top of "
                    f'boostlab.toml: leave_to_nbgrader = ["{self.name}"]'
                )

    @property
    def is_plain(self) -> bool:
        """Whether it is an nbgrader assignment as nbgrader knows them, with nothing of ours."""
        uses_kit = any(notebook.uses_kit for notebook in self.notebooks.values())
        return not (uses_kit or self.solution_folder.is_dir())

    @property
    def given(self) -> Path:
        """The files that students' code runs among. nbgrader takes these from today's source."""
        return self.checks / "given" if self.is_plain else self.release

    @cached_property
    def questions(self) -> list[Question]:
        found = [question for each in self.notebooks.values() for question in each.questions]
        for name, count in Counter(question.name for question in found).items():
            if count > 1:
                raise UserError(f"In {self.source}, give {name} exactly one cell with points.")
        return found

    @cached_property
    def exercises(self) -> list[str]:
        """The functions and classes that have a `check` cell."""
        names = [question.name for question in self.questions if question.checked]
        for name in names:
            if name not in self.solutions.answers:
                folder = self.solution_folder
                raise UserError(f"A notebook checks {name}, but {folder} does not define it.")
            if not (path := self.checks / f"{name}.py").is_file():
                raise UserError(f"A notebook checks {name}, but its checks, {path}, are missing.")
        return names

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @cached_property
    def solutions(self) -> Program:
        """The solution modules, read as one notebook. They are never imported by name."""
        cells, names = [], []
        for path in files.matching(self.solution_folder, "*.py"):
            text = files.read_python(path)
            body = ast.parse(text).body
            names += [n.name for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
            text = _OWN_IMPORT.sub(lambda found: "\n" * found[0].count("\n"), text)
            cells.append(Cell(text, place=path.relative_to(self.root).as_posix()))
        if twice := [name for name in names if names.count(name) > 1]:
            raise UserError(f"{self.solution_folder} defines {twice[0]} twice. Keep one.")
        return Program(cells, names)

    def solution(self, name: str) -> str:
        """The text of one function or class, up to the comment that may close it."""
        at = self.solutions.answers[name]
        _, first, source = self.solutions.step(at)
        lines = self.solutions.cells[at].source.split("\n")[first - 1 :]
        end = source.count("\n") + 1
        while end < len(lines) and lines[end][:1] in ("", " ", "\t"):
            end += 1
        return "\n".join(lines[:end]).rstrip()

    @cached_property
    def functions(self) -> list[str]:
        """The solutions that students write too, in the notebooks' order."""
        ids = [name for notebook in self.notebooks.values() for name in notebook.answer_ids]
        return [n for n in dict.fromkeys(ids + self.exercises) if n in self.solutions.answers]

    def before(self, name: str) -> list[str]:
        """Those of `functions` that come earlier."""
        return self.functions[: self.functions.index(name)]

    @cached_property
    def libraries(self) -> list[str]:
        """Names whose use in an answer is flagged."""
        path = self.checks / "libraries.txt"
        return path.read_text("utf-8-sig", "replace").split() if path.exists() else []

    @cached_property
    def rule_kinds(self) -> dict[str, type]:
        try:
            return rule_kinds(self.source / OWN_MODULES)
        except Exception as error:
            raise UserError.in_code(self.source / OWN_MODULES / "rules", error) from None

    @cached_property
    def supporting_files(self) -> dict[str, Path]:
        """All that lies beside the notebooks, by its path from there."""
        found = files.under(self.source).items()
        return {name: path for name, path in found if not name.endswith(".ipynb")}

    @property
    def handouts(self) -> list[Handout]:
        found = []
        for notebook in self.notebooks.values():
            checked = {question.name for question in notebook.questions if question.checked}
            ids = {*notebook.answer_ids, *(question.grade_id for question in notebook.questions)}
            names, beside = notebook.answer_names | checked, frozenset(self.supporting_files)
            found.append(
                Handout(self.name, notebook.name, frozenset(names), frozenset(ids), beside)
            )
        return found
