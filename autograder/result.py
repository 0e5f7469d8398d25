"""The one record that feeds the terminal, the reports and every export."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import UserError
from boostlab.verdict import Verdict

FORMAT = 1


@dataclass(frozen=True)
class Identity:
    """What the download or folder says about who handed the work in."""

    name: str = ""
    lms: str = ""  # "canvas", "moodle", "blackboard", "brightspace", "nbgrader" or empty
    lms_id: str = ""
    late: bool = False
    time: str = ""  # ISO 8601; without a zone where the source gives none
    entry: str = ""  # the prefix or folder under which the LMS takes feedback back


@dataclass
class Result:
    student: str
    status: str  # "graded", "unreadable", or "error" for the grader's own fault
    score: float | None  # None unless graded; hand marks are not in it
    max_score: float
    message: str = ""  # why it is not graded
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for the instructor alone
    exercises: list[Verdict] = field(default_factory=list)
    identity: Identity = field(default_factory=Identity)
    file: str = ""  # the name of the file that was graded
    basis: dict[str, str] = field(default_factory=dict)  # hashes of all that the mark rests on

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **vars(self)}, default=vars, indent=1) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Result":
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") > FORMAT:
                raise UserError(f"{path} was written by a newer boostlab. Upgrade to read it.")
            fields["exercises"] = [Verdict(**verdict) for verdict in fields["exercises"]]
            fields["identity"] = Identity(**fields["identity"])
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{path} is damaged ({error}). Delete it and grade again.") from None


def student_folder(results: Path, student: str) -> Path:
    """Holds result.json, feedback.html, and the graded file as submission.ipynb or .py."""
    return results / "students" / os.fsdecode(student.encode(errors="replace"))


def read_results(results: Path) -> list[Result]:
    """Every result in a folder that `boostlab grade` wrote, in order of student."""
    paths = sorted(results.glob("students/*/result.json"))
    if not paths:
        raise UserError(f"{results} holds no results. Give the --out folder of `boostlab grade`.")
    return [Result.read(path) for path in paths]
