"""Stored cases, and whether they are still fresh. Nothing here draws any."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder import files
from autograder.assignment import Assignment
from autograder.cases import prepared
from autograder.cases.fingerprints import Fingerprints
from autograder.errors import UserError
from boostlab.cases import FORMAT, Cases

PUBLIC = "public"  # the seed of the cases that students receive
Input = tuple[int, list]  # the index of a check, and packed arguments


@dataclass(frozen=True)
class Target:
    """A set of cases: its seed, where it is stored now, and where the fresh one goes."""

    seed: int | str
    old: Path
    new: Path


@dataclass
class Stored:
    """A cases file as plain data, which can be read whatever has become of its rules."""

    content: dict[str, Any] = field(default_factory=dict)
    problem: str = ""  # why there is no content

    @classmethod
    def read(cls, folder: Path, name: str) -> "Stored":
        path = folder / f"{name}.json"
        return _parsed(path) if path.exists() else cls(problem="is missing")

    @property
    def made_from(self) -> dict[str, Any]:
        return self.content.get("made_from", {})

    def inputs(self) -> list[Input]:
        return [(case["check"], case["args"]) for case in self.content.get("cases", [])]

    def smallest(self) -> list[Input]:
        """The inputs that a search found. They do not depend on the seed."""
        found = self.made_from.get("smallest", {}).values()
        return [(check, args) for check, args in filter(None, found)]

    def has_cut_results(self) -> bool:
        """Whole results would differ from them, unless they are compared as numbers."""
        cases = self.content["cases"] if self.content["format"] < 3 else []
        return any(_is_cut(case["expected"]) for case in cases if case["spec"]["kind"] != "Numbers")


def _is_cut(data: Any) -> bool:
    """Before format 3, text, dicts and nesting were cut, and large integers became floats."""
    match data:
        case str():
            return len(data) == 200
        case float():
            return 2**63 <= abs(data) < math.inf
        case {"dict": pairs}:
            return len(pairs) == 1_000 or _is_cut(pairs)
        case {"tuple": items} | [*items]:
            return any(map(_is_cut, items))
    return data == {"opaque": "far too much data"}


def _parsed(path: Path) -> Stored:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise UserError(f"{path} is from a newer boostlab. Install that one.")
        if content["format"] > 1 and content.pop("checksum") != _checksum(content):
            return Stored(problem="is damaged: its content has changed")
        stored = Stored(content)
        stored.inputs()  # these raise if it has another shape
        stored.smallest()
    except (ValueError, KeyError, TypeError, AttributeError):
        return Stored(problem="is damaged")
    return stored


def write(folder: Path, content: dict[str, Any], made_from: dict[str, Any]) -> None:
    content = content | {"made_from": made_from}
    text = json.dumps(content | {"checksum": _checksum(content)}, separators=(",", ":"))
    files.write(folder / f"{content['name']}.json", text.replace('{"check":', '\n{"check":') + "\n")


def _checksum(content: dict[str, Any]) -> str:
    return files.digest(json.dumps(content))


def stale(assignment: Assignment, seed: int | str, folder: Path) -> dict[str, str]:
    """The exercises whose cases for this seed are not in `folder`, each with what is wrong."""
    if not assignment.exercises:
        return {}
    prints, found = Fingerprints.of(assignment), {}
    for name in assignment.exercises:
        stored = Stored.read(folder, name)
        if stored.made_from.get("everything") != prints.everything(name, seed):
            found[name] = stored.problem or "is stale, as the assignment or the seed has changed"
        elif stored.has_cut_results():
            found[name] = "holds results that an older boostlab may have cut short"
    return found


def require_released(assignment: Assignment) -> None:
    """Hidden cases change only with a release, so that `check` and the grader change together."""
    assignment.autograding.require_honoured(assignment.name)
    assignment.require_python()
    prepared.refresh(assignment, assignment.root)
    advice = f"Run: boostlab release {assignment.name}"
    for name, problem in stale(assignment, assignment.seed, assignment.hidden_cases).items():
        raise UserError(f"{assignment.hidden_cases / name}.json {problem}. {advice}")
    if not assignment.given.is_dir():
        raise UserError(f"{assignment.release} is missing. {advice}")


def read(assignment: Assignment, folder: Path) -> dict[str, Cases]:
    kinds = assignment.rule_kinds
    return {name: Cases.read(folder / f"{name}.json", kinds) for name in assignment.exercises}
