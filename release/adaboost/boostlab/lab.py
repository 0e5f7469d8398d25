"""What the release knows about the assignment as a whole."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .cases import Cases

FOLDER = Path(__file__).parent / "public"


@dataclass
class Lab:
    points: dict[str, float]  # by exercise, in the notebook's order
    other_points: float  # of the questions that `check` does not cover
    demonstrations: list[str]  # the variables that the given cells set
    seconds: float
    setup: str


@cache
def lab() -> Lab:
    return Lab(**json.loads((FOLDER / "lab.json").read_bytes()))


@cache
def public_cases(name: str) -> Cases:
    return Cases.read(FOLDER / f"{name}.json")
