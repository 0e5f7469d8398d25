"""One assignment of a course: its folders, its solutions, and what its notebooks ask for."""

import json
from collections import Counter
from functools import cached_property
from pathlib import Path

from autograder import files, solutions
from autograder.errors import UserError
from autograder.intake import Handout
from autograder.nbgrader.autograding import CARRIED, Autograding
from autograder.notebook.originals import FileRules, Originals
from autograder.notebook.source import Notebook, Question
from autograder.settings import Settings
from boostlab.lab import OWN_MODULES
from boostlab.loading import rule_kinds
from boostlab.program import Program

PARTS = ("source", "solutions", "checks", "release")  # each has a folder for every assignment
_NBGRADERS = ("source", "release")  # its settings may give these other names


class Assignment:
    def __init__(
        self, root: Path, name: str, settings: Settings, autograding: Autograding | None = None
    ) -> None:
        self.root, self.name = root, name
        self.settings, self.seed, self.limits = settings, settings.seed, settings.limits
        self.autograding = autograding or Autograding.read(root)
        self.folders = {part: root / part / name for part in PARTS}
        self.folders |= {step: root / self.autograding.folder(step, name) for step in _NBGRADERS}
        self.source, self.solution_folder, self.checks, self.release = self.folders.values()
        self.hidden_cases = self.checks / "cases"
        self.public_cases = self.hidden_cases / "public"
        self.prepared_file = self.checks / "prepared.json"

    @classmethod
    def at(cls, root: Path, name: str) -> "Assignment":
        return cls(root, name, Settings.read(root))

    def copy_to(self, root: Path, name: str | None = None) -> None:
        """Into another course, under the names that its folders have."""
        target = Assignment(root, name or self.name, self.settings)
        for part, folder in self.folders.items():
            files.copy_folder(folder, target.folders[part])

    def staged(self, root: Path) -> "Assignment":
        """A copy to work on in an empty folder, which is graded as this one is."""
        files.write(root / CARRIED, self.autograding.carried())
        self.copy_to(root)
        return Assignment(root, self.name, self.settings)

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
    def originals(self) -> dict[str, Originals]:
        """For each notebook, what students' cells are aligned with."""
        kept = self.autograding.exclude_overwriting(self.name)
        rules = FileRules(kept, self.autograding.is_ignored, [self.release])
        skip_tag = self.autograding.skip_tag
        return {
            name: Originals(each, self.given, skip_tag, rules)
            for name, each in self.notebooks.items()
        }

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
                raise UserError(
                    f"A notebook checks {name}, but {self.solution_folder} does not define it, "
                    "nor does an answer cell."
                )
            if name not in self.inline and not (path := self.checks / f"{name}.py").is_file():
                raise UserError(
                    f"A notebook checks {name}, but its checks, {path}, are missing. Write them, "
                    f"or say how to draw its arguments: check({name}, inputs=lambda rng, n: ...)"
                )
        return names

    @cached_property
    def inline(self) -> dict[str, Question]:
        """The exercises whose `check` cell says how their inputs are drawn."""
        return {question.name: question for question in self.questions if question.is_inline}

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @cached_property
    def solution_modules(self) -> Program:
        return solutions.read(self.solution_folder, self.root)

    @cached_property
    def solutions(self) -> Program:
        return solutions.with_notebooks(self.solution_modules, self.notebooks.values())

    def solution(self, name: str) -> str:
        return solutions.text_of(self.solutions, name)

    @cached_property
    def functions(self) -> list[str]:
        """The solutions that students write too, in the notebooks' order."""
        each = [self.functions_by_cell(notebook) for notebook in self.notebooks.values()]
        written = [name for by_cell in each for names in by_cell.values() for name in names]
        return list(dict.fromkeys(written + self.exercises))

    def functions_by_cell(self, notebook: Notebook) -> dict[str, list[str]]:
        """A solution in a module goes into the answer cell whose id is its name."""
        in_modules = self.solution_modules.answers
        in_cells = self.solutions.answers.keys() - in_modules.keys()
        return {
            id: [id] if id in in_modules else [name for name in defined if name in in_cells]
            for id, defined in notebook.answer_functions.items()
        }

    def steps(self, name: str) -> list[str]:
        """The other exercises that a solution calls, itself or through others."""
        called = self.solutions.reads(self.solutions.needed(name))
        return [other for other in self.exercises if other in called and other != name]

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
        found, supporting = [], frozenset(self.supporting_files)
        paths = [path for path in self.supporting_files.values() if path.suffix == ".py"]
        scripts = frozenset(map(files.content_digest, paths))
        for notebook in self.notebooks.values():
            checked = {question.name for question in notebook.questions if question.checked}
            names = frozenset(notebook.answer_names | checked)
            ids = frozenset([*notebook.answer_ids, *(each.grade_id for each in notebook.questions)])
            found.append(Handout(self.name, notebook.name, names, ids, supporting, scripts))
        return found
