"""What people decide about a student's marks, and the answer that each mark was given on."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    """One question of one student's work, as a marker saw it."""

    content: str = field(compare=False)  # a hash of the whole work
    own: str  # a hash of all that this answer rests on, where it is known
    points: float | None = None  # that the question carried, where it is known

    def is_same_work(self, other: "Answer") -> bool:
        return self.content == other.content or (bool(self.own) and self.own == other.own)

    def has_same_points(self, other: "Answer") -> bool:
        return self.points in (None, other.points)

    def is_same(self, other: "Answer") -> bool:
        return self.is_same_work(other) and self.has_same_points(other)


@dataclass(frozen=True)
class Mark:
    """A hand mark or an override, and extra credit."""

    points: float | None
    extra: float = 0
    answer_changed: bool = False  # since it was given
    former_points: float | None = None  # that the question carried then, if they have changed


@dataclass
class Decisions:
    """What the gradebook holds for one student, by question."""

    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: Callable[[dict[str, float]], float] = lambda scores: 0  # from each question's score
