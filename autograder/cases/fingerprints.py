"""Hashes of what an exercise's cases rest on."""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder import files
from autograder.assignment import Assignment
from autograder.notebook.checks import names_in
from boostlab.cells import Cell
from boostlab.program import Program

# The version of the general rules. Add to it when an edit to `boostlab/rules` or to the reading of
# figures changes what stored cases mean: every course must then be released again.
_RULES = "9caa48707c0bbd2b fe3fa67d2d6036da d486b2a0386944e1 0c20d1514a330768 87e54ca9b1f65f6f"


@dataclass(frozen=True)
class Fingerprints:
    """Works them out for one assignment, reading what its exercises share only once."""

    assignment: Assignment
    shared: str

    @classmethod
    def of(cls, assignment: Assignment) -> "Fingerprints":
        beside = assignment.supporting_files.items()
        paths = [path for name, path in beside if not name.startswith(".")]
        return cls(assignment, files.digest([*map(files.content_digest, paths), *_RULES.split()]))

    def everything(self, name: str, seed: int | str, solutions: str = "") -> str:
        """While this is the same, the stored cases are fresh. `solutions` may be a former hash."""
        texts = [*self._texts(name), *self._steps(name)]
        return files.digest(seed, texts, solutions or self.solutions(name), self.shared)

    def solutions(self, name: str) -> str:
        """The code of the solutions that the exercise or its checks use."""
        solutions = self.assignment.solutions
        used = set(re.findall(r"\w+", "".join(self._texts(name)))).intersection(solutions.answers)
        needed = solutions.resolve({name, *used}, len(solutions.statements))
        return files.digest(sorted(meaning(solutions.statements[i].source) for i in needed))

    def strategies(self, name: str) -> str:
        """The code that CHECKS needs. While this and the seed are the same, inputs are kept."""
        return files.digest(_needed(self.assignment.checks, name, {"CHECKS"}) + self._inline(name))

    def _texts(self, name: str) -> list[str]:
        """An exercise's file, the shared ones, and its check in the notebook."""
        folder = self.assignment.checks
        paths = [*files.matching(folder, f"{name}.py"), *files.matching(folder, "_*.py")]
        return [path.read_text("utf-8-sig", "replace") for path in paths] + self._inline(name)

    def _inline(self, name: str) -> list[str]:
        """The arguments of a check in the notebook, and the code that they need."""
        question = self.assignment.inline.get(name)
        if not (question and question.call):
            return []
        notebook = self.assignment.notebooks[question.notebook]
        values, solved = [question.call.inputs, question.call.driver], self.assignment.functions
        needed = notebook.support(question, set().union(*map(names_in, values)), solved)
        sources = [notebook.program.statements[index].source for index in needed]
        return [meaning(source) for source in [*values, *sources]]

    def _steps(self, name: str) -> list[str]:
        """The files of the exercises that this one quotes, as in STEPS, or else calls."""
        folder = self.assignment.checks
        quoted = set(re.findall(r"""["'](\w+)["']""", self._texts(name)[0]))
        if name not in self.assignment.solution_modules.answers:
            quoted.update(self.assignment.steps(name))
        paths = [path for path in files.matching(folder, "*.py") if path.stem in quoted]
        return [path.read_text("utf-8-sig", "replace") for path in paths]


def _needed(folder: Path, module: str, names: set[str] | None) -> list[str]:
    """The statements that these names, or all, rest on, through the shared files too."""
    if not (path := folder / f"{module}.py").is_file():
        return []
    program = Program([Cell(files.read_python(path))], ())
    end = len(program.statements)
    indices = range(end) if names is None else program.resolve(names, end)
    used, found = program.reads(indices) | (names or set()), []
    for source in (program.statements[index].source for index in indices):
        match ast.parse(source).body[0]:
            case ast.ImportFrom(module=None, level=1, names=aliases):
                for alias in (a for a in aliases if (a.asname or a.name) in used):
                    found += _needed(folder, alias.name, None)
            case ast.ImportFrom(module=str(shared), level=1, names=aliases):
                taken = {alias.name for alias in aliases if (alias.asname or alias.name) in used}
                found += _needed(folder, shared, taken or None)
            case ast.Import() | ast.ImportFrom():
                continue
            case _:
                found.append(meaning(source))
    return found


@cache
def meaning(source: str) -> str:
    """Code without its comments, layout and docstrings, or the wording and share of a Check."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef() | ast.ClassDef() if ast.get_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
            case ast.Call(func=ast.Name("Check")):
                node.args = node.args[2:]
                node.keywords = [k for k in node.keywords if k.arg not in ("statement", "share")]
    return repr(_shape(tree))


def _shape(node: object) -> object:
    """A syntax tree as lists. Unlike `ast.dump`, it leaves out the fields that new Pythons add."""
    if isinstance(node, list):
        return [_shape(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _shape(part) for name, part in ast.iter_fields(node) if part not in (None, [])}
    return type(node).__name__, fields
