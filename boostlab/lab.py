"""The assignment that this package serves: its notebooks, points and public cases."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .cases import Cases
from .loading import rule_kinds

OWN_MODULES = "lab"  # the folder beside the notebooks that holds the subject's code
_RELEASED = Path(__file__).parent / "public"
previewed: list[object] = []  # the answers that `check` has tried for their author


class Other(NamedTuple):
    """A question that `check` does not cover."""

    title: str
    points: float
    by_hand: bool


@dataclass
class Notebook:
    points: dict[str, float]  # by exercise, in the notebook's order
    others: list[Other]
    demonstrations: list[str]  # the variables that the given cells set
    setup: str
    # Every function that students write, checked or not, with its heading's number, or else 0.
    answers: dict[str, int] = field(default_factory=dict)


@dataclass
class Lab:
    notebooks: dict[str, Notebook]  # by file name
    seconds: float
    libraries: list[str] = field(default_factory=list)  # that the source notebooks import

    @property
    def points(self) -> dict[str, float]:
        return {name: n for each in self.notebooks.values() for name, n in each.points.items()}

    @property
    def answers(self) -> list[str]:
        each = [[*notebook.answers, *notebook.points] for notebook in self.notebooks.values()]
        return list(dict.fromkeys(name for names in each for name in names))

    def title(self, name: str) -> str:
        """As in "exercise 7"."""
        number = max(each.answers.get(name, 0) for each in self.notebooks.values())
        return f"exercise {number}" if number else name

    @property
    def demonstrations(self) -> set[str]:
        return {name for each in self.notebooks.values() for name in each.demonstrations}

    def notebook_with(self, names: set[str]) -> Notebook:
        """A kernel does not know its notebook's name, so go by the answers that it has."""

        def fit(notebook: Notebook) -> tuple[int, int]:
            answers = {*notebook.answers, *notebook.points}
            return len(answers & names), -len(answers - names)

        return max(self.notebooks.values(), key=fit)


def home() -> Path:
    """The notebooks' folder. An installed kit serves the one that the instructor works in."""
    return _RELEASED.parents[1] if is_released() else Path.cwd()


def is_released() -> bool:
    """Whether this package came with a release, as a student's does."""
    return _RELEASED.is_dir()


def is_draft() -> bool:
    """Whether an author is at work on a notebook that has no cases, or maybe stale ones."""
    is_in_course = any((above / "boostlab.toml").is_file() for above in home().parents)
    return bool(previewed) or is_in_course and not _public_folders()


def _public_folders() -> list[Path]:
    in_course = [above / "checks" / home().name / "cases" / "public" for above in home().parents]
    return [folder for folder in [_RELEASED, *in_course] if folder.is_dir()]


def _public_folder() -> Path:
    for folder in _public_folders():
        return folder
    raise FileNotFoundError(
        "The public cases are missing. Students: keep the notebook beside the boostlab folder "
        "that came with it. Instructors: run `boostlab release` first."
    )


@cache
def lab() -> Lab:
    stored = json.loads((_public_folder() / "lab.json").read_bytes())
    notebooks = {name: _notebook(fields) for name, fields in stored["notebooks"].items()}
    return Lab(notebooks, stored["seconds"], stored.get("libraries", []))


def _notebook(stored: dict) -> Notebook:
    others = [Other(*each) for each in stored.get("others", [])]
    answers = stored.get("answers", {})
    return Notebook(stored["points"], others, stored["demonstrations"], stored["setup"], answers)


@cache
def public_cases(name: str) -> Cases:
    return Cases.read(_public_folder() / f"{name}.json", _kinds())


@cache
def _kinds() -> dict[str, type]:
    return rule_kinds(home() / OWN_MODULES)
