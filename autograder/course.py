"""A course folder: its settings, its solutions, and what its notebook asks for."""

import ast
import json
import re
import shutil
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.errors import UserError
from boostlab.cells import Cell, Unreadable, read_cells
from boostlab.program import Program
from boostlab.statements import statements

ASSIGNMENT = "adaboost"
SETTINGS = "boostlab.toml"
PARTS = (SETTINGS, "nbgrader_config.py", "solutions", "source", "autograder/exercises", "cases")
_HERE = Path(__file__).resolve().parent
# An installed kit carries a whole course. In a checkout, the checkout is that course.
BUILT_IN = _HERE / "builtin" if (_HERE / "builtin").is_dir() else _HERE.parent
_CHECK = re.compile(r"(?m)^check\((\w+)\)[ \t]*(?:#.*)?$")
_OWN_IMPORT = re.compile(r"(?m)^from (?:\.|solutions\b)[\w.]* import (?:\([^)]*\)|.*)")


@dataclass(frozen=True)
class Limits:
    seconds: float = 3
    memory_mb: int = 1024
    disk_mb: int = 64


@dataclass(frozen=True)
class Question:
    """A cell that carries points."""

    name: str  # the exercise's function, or else the cell's grade_id
    grade_id: str
    points: float
    index: int  # of its cell
    checked: bool = False  # it calls check(name)
    test: str = ""  # asserts that the instructor wrote
    by_hand: bool = False


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root = root.resolve()
        self.source = root / "source" / ASSIGNMENT
        self.release = root / "release" / ASSIGNMENT
        self.notebook = self.source / f"{ASSIGNMENT}.ipynb"
        self.exercise_folder = root / "autograder" / "exercises"
        try:
            settings = tomllib.loads((root / SETTINGS).read_text("utf-8-sig"))
            self.seed, self.limits = int(settings.pop("seed")), Limits(**settings.pop("limits", {}))
            if settings or not all(limit > 0 for limit in vars(self.limits).values()):
                raise ValueError(
                    f"unknown {list(settings)}" if settings else "a limit is 0 or less"
                )
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{root / SETTINGS} is not valid: {error}. It takes a whole-number seed, and "
                "under [limits] the numbers seconds, memory_mb and disk_mb."
            ) from None

    @classmethod
    def here(cls) -> "Course | None":
        """The course that the working folder is in."""
        folders = [Path.cwd(), *Path.cwd().parents]
        return next((cls(folder) for folder in folders if (folder / SETTINGS).is_file()), None)

    def copy_to(self, folder: Path) -> None:
        """All that makes the course, without its release or any student's work."""
        litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
        folder.mkdir(parents=True, exist_ok=True)
        for part in PARTS:
            if (self.root / part).is_dir():
                shutil.copytree(
                    self.root / part, folder / part, ignore=litter, copy_function=shutil.copyfile
                )
            elif (self.root / part).exists():
                shutil.copyfile(self.root / part, folder / part)

    @cached_property
    def cells(self) -> list[tuple[Cell, dict]]:
        """Each cell of the source notebook, with its nbgrader metadata."""
        data = self.notebook.read_bytes()
        try:
            cells = read_cells(self.notebook.name, data)
        except Unreadable as error:
            raise UserError(f"The source notebook {error}.") from None
        metadata = [cell.get("metadata", {}) for cell in json.loads(data)["cells"]]
        return [(cell, about.get("nbgrader", {})) for cell, about in zip(cells, metadata)]

    @cached_property
    def questions(self) -> list[Question]:
        found = []
        for index, (cell, about) in enumerate(self.cells):
            if not (about.get("grade") or about.get("task")):
                continue
            grade_id, points = about.get("grade_id", ""), float(about.get("points", 0))
            if about.get("solution") or about.get("task"):
                found.append(Question(grade_id, grade_id, points, index, by_hand=True))
                continue
            checked, rest = _CHECK.findall(cell.source), _CHECK.sub("", cell.source)
            test = rest if statements(rest) else ""
            name = checked[0] if checked else grade_id
            if len(checked) > 1 or name in [question.name for question in found]:
                raise UserError(f"In {self.notebook}, give {name} exactly one cell with points.")
            found.append(Question(name, grade_id, points, index, bool(checked), test))
        return found

    @cached_property
    def exercises(self) -> list[str]:
        names = [question.name for question in self.questions if question.checked]
        for name in names:
            if name not in self.solutions.answers:
                raise UserError(f"The notebook checks {name}, but solutions/ does not define it.")
            if not (path := self.exercise_folder / f"{name}.py").is_file():
                raise UserError(f"The notebook checks {name}, but its checks, {path}, are missing.")
        return names

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @cached_property
    def setup(self) -> str:
        for cell, about in self.cells:
            if about.get("grade_id") == "setup":
                return cell.source
        raise UserError(f"{self.notebook} needs its first code cell, with the grade_id `setup`.")

    @cached_property
    def demonstrations(self) -> list[str]:
        """The variables that the given cells set."""
        given = [
            statement
            for cell, about in self.cells
            if cell.kind == "code" and not about.get("solution") and cell.source != self.setup
            if not about.get("grade")  # these names are released, and a test's may be hidden
            for statement in statements(cell.source)
        ]
        return sorted({name for s in given if s.kind in ("assign", "other") for name in s.sets})

    @cached_property
    def solutions(self) -> Program:
        """The course's own solutions, read as one notebook. They are never imported by name."""
        cells, names = [], []
        for path in sorted((self.root / "solutions").glob("*.py")):
            try:
                text = path.read_text("utf-8-sig")
                body = ast.parse(text, path).body
            except (SyntaxError, ValueError) as error:
                raise UserError(f"{path} cannot be read: {error}") from None
            names += [node.name for node in body if isinstance(node, ast.FunctionDef)]
            text = _OWN_IMPORT.sub(lambda found: "\n" * found[0].count("\n"), text)
            cells.append(Cell(text, place=f"solutions/{path.name}"))
        if twice := [name for name in names if names.count(name) > 1]:
            raise UserError(f"solutions/ defines {twice[0]} twice. Keep one.")
        return Program(cells, names)

    def solution(self, name: str) -> str:
        """The text of one function, up to the comment that may close it."""
        at = self.solutions.answers[name]
        _, first, source = self.solutions.step(at)
        lines = self.solutions.cells[at].source.split("\n")[first - 1 :]
        end = source.count("\n") + 1
        while end < len(lines) and lines[end][:1] in ("", " ", "\t"):
            end += 1
        return "\n".join(lines[:end]).rstrip()

    @cached_property
    def functions(self) -> list[str]:
        """The solutions that students write too, in the notebook's order."""
        ids = [about.get("grade_id") for _, about in self.cells if about.get("solution")]
        return [
            name for name in dict.fromkeys(ids + self.exercises) if name in self.solutions.answers
        ]

    @cached_property
    def libraries(self) -> list[str]:
        """Names whose use in an answer is flagged."""
        path = self.exercise_folder / "libraries.txt"
        return path.read_text("utf-8-sig").split() if path.exists() else []
