"""Which gradebook a results folder follows, and what it last held.

So a gradebook that is lost, swapped or put back from an old copy cannot take marks with it.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from autograder import records
from autograder.errors import UserError
from autograder.marks.decisions import Answer
from autograder.marks.history import Change, signature
from autograder.marks.remedies import short

FORMAT = 2
NAME = "decisions.json"
MOST_LINES = 20
CHANGE = "change"  # in place of a column, for a line of the history

_WORDS = {
    "manual_score": "mark",
    "extra_credit": "extra credit",
    "manual_comment": "comment",
    "late_submission_penalty": "late penalty",
    "extension": "extension",
    "duedate": "due date",
}


@dataclass(frozen=True)
class Entered:
    """One thing that a person entered. What it does not concern is left empty."""

    column: str  # nbgrader's name for it
    value: float | str  # an extension is in seconds
    student: str = ""
    notebook: str = ""
    cell: str = ""
    question: str = field(default="", compare=False)
    given_on: Answer | None = None

    def __str__(self) -> str:
        if self.column == CHANGE:
            change = Change.of_text(str(self.value))
            return f"{change!s:.100}, {signature(change.marker, change.time)}"
        shown = f"{self.value:.60}" if isinstance(self.value, str) else f"{self.value:g}"
        if self.column == "extension":
            shown = str(timedelta(seconds=float(self.value)))
        whose = ", ".join(filter(None, [self.student, self.question])) or "everyone"
        return f"{whose}: {_WORDS[self.column]} {' '.join(shown.split())}"


@dataclass
class Followed:
    revision: str = ""  # a random name, which that gradebook keeps and an older copy of it lacks
    link: str = ""  # the folder's path from the course, by which the gradebook knows it
    entered: list[Entered] = field(default_factory=list)

    @classmethod
    def read(cls, results: Path) -> "Followed":
        if not (results / NAME).exists():
            return cls()
        return records.read(results / NAME, cls, FORMAT, "Restore it from a backup, or delete it.")

    def write(self, results: Path) -> None:
        records.write(results / NAME, self, FORMAT, indent=None)

    def is_like(self, other: "Followed") -> bool:
        """In all but its revision."""
        return self.link == other.link and repr(self.entered) == repr(other.entered)

    def missing_from(self, entered: list[Entered]) -> list[Entered]:
        present = set(entered)
        return [each for each in self.entered if each not in present]

    def require_same(self, entered: list[Entered], results: Path, problem: str) -> None:
        """For a gradebook that is not the one followed. It will do if it holds just the same."""
        lost, gained = (
            self.missing_from(entered),
            Followed(entered=entered).missing_from(self.entered),
        )
        if lost or gained:
            lines = listed("These would be lost", lost) + listed("These would be new", gained)
            raise refusal(results, problem, lines, can_restore=bool(lost))


def refusal(results: Path, problem: str, lines: list[str], can_restore: bool = False) -> UserError:
    report = shlex.join(["boostlab", "report", "--results", short(results)])
    said = [f"The marks in {short(results)} rest on what people decided, but {problem}.", *lines]
    said.append("Put the right gradebook back, or run the command in the course that has it.")
    if can_restore:
        said.append(f"If it is gone for good, enter the lost ones again: {report} --restore")
    said.append(f"Or go on with the gradebook as it is: {report} --accept-gradebook")
    return UserError("\n".join(said))


def listed(title: str, entered: Sequence[Entered | str]) -> list[str]:
    lines = [f"  {each}" for each in entered[:MOST_LINES]]
    if more := len(entered[MOST_LINES:]):
        lines.append(f"  and {more:,} more")
    return [f"{title}:", *lines] if lines else []
