"""The automatic result of one attempt, under one state of the assignment."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from autograder import records
from autograder.assignment import Assignment
from autograder.intake import Identity
from boostlab.verdict import Verdict

FORMAT = 2
BLANK = "blank"  # in place of the hash of an answer that is as it was released

# "held" is for work that cannot be told apart, and "error" for the grader's own fault.
Status = Literal["graded", "unreadable", "held", "error"]


@dataclass
class Result:
    student: str
    status: Status
    score: float | None  # None unless graded; hand marks are not in it
    max_score: float
    message: str = ""  # why it is not graded
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for the instructor alone
    exercises: list[Verdict] = field(default_factory=list)
    identity: Identity = field(default_factory=Identity)
    file: str = ""  # the name of the file that was graded, or of the first
    basis: dict[str, str] = field(default_factory=dict)  # hashes of all that the mark rests on
    assignment: str = ""
    files: dict[str, str] = field(default_factory=dict)  # the graded file for each notebook
    content: str = ""  # a hash of the attempt, and of which files those are
    answers: dict[str, str] = field(default_factory=dict)  # a hash for each question
    versions: dict[str, str] = field(default_factory=dict)  # of Python and the listed libraries
    # For each test that this work fails and the solutions fail too, the solutions' error.
    solutions_fail: dict[str, str] = field(default_factory=dict)
    rival_scores: dict[str, float | None] = field(default_factory=dict)  # by attempt, until chosen
    moved: str = ""  # how the final mark last moved
    moved_in: int = 0  # counts the runs in which marks moved

    @classmethod
    def blank(cls, assignment: Assignment, student: str, identity: Identity) -> "Result":
        most, name = assignment.max_score, assignment.name
        return cls(student, "graded", None, most, identity=identity, assignment=name)

    def without_mark(self, status: Status, message: str) -> "Result":
        return replace(self, status=status, message=message)

    def write(self, path: Path) -> None:
        records.write(path, self, FORMAT)

    @classmethod
    def read(cls, path: Path) -> "Result":
        return records.read(path, cls, FORMAT, "Delete it and grade again.")


def student_folder(results: Path, student: str) -> Path:
    return results / "students" / os.fsdecode(student.encode(errors="replace"))
