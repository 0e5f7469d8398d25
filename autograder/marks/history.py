"""Each change that a person made, with what it replaced. Nothing is ever taken out of this list."""

import getpass
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import msgspec

from autograder.marks.decisions import Answer, Item, points_for

EVERYONE = "/"  # in place of a student's id, none of which has a slash


@dataclass(frozen=True)
class Subject:
    """A student's question or total. With no student: a rubric item, or else a test to accept."""

    question: str
    student: str = ""  # the gradebook's id
    item: str = ""

    @property
    def whose(self) -> str:
        if self.student == EVERYONE:
            return "those who hand in later"
        return self.student or ("rubric" if self.item else "everyone")

    def __str__(self) -> str:
        return f"{self.whose}, {self.question}"


@dataclass(frozen=True)
class Decision:
    """All that is decided on one subject. The empty one stands for none."""

    points: float | None = None
    extra: float = 0
    items: tuple[str, ...] = ()  # the ids of the rubric items that give these points
    comment: str = ""  # or a rubric item's words
    is_accepted: bool = False
    given_on: Answer | None = field(default=None, compare=False)
    marker: str = field(default="", compare=False)  # formgrader keeps no marker, and no time
    time: str = field(default="", compare=False)

    @property
    def signature(self) -> str:
        return signature(self.marker, self.time)

    def __bool__(self) -> bool:
        return self != Decision()

    def is_same(self, other: "Decision") -> bool:
        """The same mark for another answer is another decision."""
        if self.given_on and other.given_on and not self.given_on.is_same(other.given_on):
            return False
        return self == other

    def __str__(self) -> str:
        parts = [
            "accepted" if self.is_accepted else "",
            "" if self.points is None else f"{self.points:g}",
            f"with {self.extra:g} of extra credit" if self.extra else "",
            "by the rubric" if self.items else "",
            f'"{" ".join(self.comment.split())}"' if self.comment else "",
        ]
        return " ".join(filter(None, parts)) or "nothing"


def own_name() -> str:
    """The marker, where none is given."""
    with suppress(OSError, KeyError):  # a container's user may have no name
        return os.environ.get("BOOSTLAB_MARKER") or getpass.getuser()
    return "unknown"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def signature(marker: str, time: str) -> str:
    if not time:
        return "in formgrader, or before markers were recorded"
    return f"by {marker} at {datetime.fromisoformat(time):%Y-%m-%d %H:%M} UTC"


@dataclass(frozen=True)
class Change:
    step: str  # names the changes that were made at once, and are undone at once
    marker: str
    time: str
    subject: Subject
    before: Decision
    after: Decision
    undoes: str = ""  # a step

    @property
    def replaces_something(self) -> bool:
        """As adding a comment to a mark, or a mark to a comment, does not."""
        old, new = self.before, self.after
        had_mark = old.points is not None or old.extra
        is_same_mark = replace(old, comment=new.comment).is_same(new)
        return bool(had_mark and not is_same_mark) or old.comment not in ("", new.comment)

    def to_text(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def of_text(cls, text: str) -> "Change":
        return msgspec.convert(json.loads(text), cls)

    def __str__(self) -> str:
        return f"{self.subject}: {self.before} -> {self.after}"


class History:
    def __init__(self, changes: list[Change]) -> None:
        self.changes: list[Change] = []
        self.latest: dict[Subject, Decision] = {}
        self._items: list[Subject] = []  # as they were made, so that each keeps its key
        for change in changes:
            self.add(change)

    def add(self, change: Change) -> None:
        if change.subject.item and change.subject not in self.latest:
            self._items.append(change.subject)
        self.changes.append(change)
        self.latest[change.subject] = change.after

    def rubric(self, question: str) -> list[Item]:
        found = {each.item: self.latest[each] for each in self._items if each.question == question}
        return [Item(id, item.comment, item.points or 0) for id, item in found.items() if item]

    def items(self, question: str, decision: Decision) -> tuple[Item, ...]:
        """Those of its items that the rubric still has."""
        if not decision.items:
            return ()
        return tuple(item for item in self.rubric(question) if item.id in decision.items)

    def up_to_date(self, question: str, decision: Decision) -> Decision:
        """A mark from the rubric follows what becomes of its items."""
        if not (decision.items and decision.given_on):
            return decision
        items = self.items(question, decision)
        points = points_for(items, decision.given_on.points or 0)
        return replace(decision, points=points, items=tuple(item.id for item in items))

    def decision(self, subject: Subject) -> Decision:
        return self.up_to_date(subject.question, self.latest.get(subject, Decision()))

    def for_everyone(self, subject: Subject) -> Decision:
        """What the whole class was given, if this student came too late for that step."""
        if subject in self.latest or not subject.student:
            return Decision()
        return self.latest.get(Subject(subject.question, EVERYONE), Decision())

    def holders(self, item: Subject) -> list[Subject]:
        """Those who were last given this item."""
        if not item.item:
            return []
        return [subject for subject, decision in self.latest.items() if item.item in decision.items]
