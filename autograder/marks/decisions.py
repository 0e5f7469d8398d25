"""What people decide about a student's marks, and the answer that each mark was given on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autograder import files
from autograder.marks.lateness import Lateness
from autograder.marks.result import Result

TOTAL = "all questions"  # in place of a question's name, none of which has this space


@dataclass(frozen=True)
class Answer:
    """One question of one student's work, as a marker saw it."""

    content: str = field(compare=False)  # a hash of the whole work
    own: str  # a hash of all that this answer rests on, where it is known
    points: float | None = None  # that the question carried, where it is known

    @classmethod
    def of(cls, result: Result, question: str, points: float) -> "Answer":
        if question == TOTAL and result.answers:
            return cls(result.content, files.digest(sorted(result.answers.items())), points)
        return cls(result.content, result.answers.get(question, ""), points)

    def is_same_work(self, other: "Answer") -> bool:
        return self.content == other.content or (bool(self.own) and self.own == other.own)

    def has_same_points(self, other: "Answer") -> bool:
        return self.points in (None, other.points)

    def is_same(self, other: "Answer") -> bool:
        return self.is_same_work(other) and self.has_same_points(other)


@dataclass(frozen=True)
class Item:
    """One item of a question's rubric."""

    id: str
    words: str
    points: float


def points_for(items: Sequence[Item], most: float) -> float | None:
    """Items add up from 0. If they only take points off, they do so from the full points."""
    if not items:
        return None
    values = [item.points for item in items]
    start = most if max(values) <= 0 and min(values) < 0 else 0
    return round(min(most, max(0.0, start + sum(values))), 6)


@dataclass(frozen=True)
class Mark:
    """A hand mark or an override, and extra credit."""

    points: float | None
    extra: float = 0
    answer_changed: bool = False  # since it was given
    former_points: float | None = None  # that the question carried then, if they have changed
    # Partners agree if their points do.
    items: tuple[Item, ...] = field(default=(), compare=False)
    marker: str = field(default="", compare=False)  # formgrader keeps no marker, and no time
    time: str = field(default="", compare=False)
    is_for_everyone: bool = field(default=False, compare=False)  # and this student came later


@dataclass
class Decisions:
    """What the gradebook holds for one student, by question."""

    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # by the answer cell that has each
    lateness: Callable[[dict[str, float]], Lateness] = lambda scores: Lateness()
    accepted: frozenset[str] = frozenset()  # tests that count, though the solutions fail them
