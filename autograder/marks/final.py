"""The final mark: the automatic result and what people decided, less any late penalty."""

from dataclasses import dataclass
from enum import Enum

from autograder.marks.decisions import Decisions, Mark
from autograder.marks.result import BLANK, Result
from boostlab.verdict import Verdict


class Cause(Enum):
    """Why a student is held. The gravest come first."""

    ERROR = "The grader failed"
    UNREADABLE = "Unreadable"
    SEVERAL_FILES = "Several different files"
    SEVERAL_ATTEMPTS = "Several attempts"
    LIBRARY = "Needs what the grader lacks"
    DISPUTED = "Passes only beside the student's code"
    DOUBT = "Cannot be judged confined"
    PARTNERS = "Partners differ"
    OUTDATED = "Graded before a change"
    ANSWER_CHANGED = "Marked before the answer changed"
    POINTS_CHANGED = "Marked before the points changed"
    OVER_POINTS = "Marked above the question's points"
    BY_HAND = "To mark by hand"


@dataclass(frozen=True)
class Hold:
    cause: Cause
    detail: str
    question: str = ""
    lacks: str = ""  # what to install


@dataclass(frozen=True)
class Final:
    score: float | None  # None while the student is held
    max_score: float
    holds: list[Hold]
    points: dict[str, float]  # that each question carries
    scores: dict[str, float]  # of the questions that have one, without extra credit
    decided: dict[str, Mark]  # all that people have given
    marks: dict[str, Mark]  # those that count
    comments: dict[str, str]
    penalty: float

    @property
    def earned(self) -> dict[str, float]:
        return _with_extra(self.scores, self.marks)

    @property
    def changes(self) -> list[str]:
        """What people have added to the automatic result, as sentences for the student."""
        said = []
        for name, mark in self.marks.items():
            if mark.points is not None:
                said.append(f"Marked by hand: {name}, {mark.points:g} of {self.points[name]:g}.")
            if mark.extra:
                said.append(f"Extra credit: {name}, {mark.extra:g}.")
        if self.penalty:
            said.append(f"Late penalty: {self.penalty:g}.")
        return said + [f"Comment on {name}: {text}" for name, text in self.comments.items()]

    @property
    def comment(self) -> str:
        """A summary in one paragraph."""
        short = {name: n for name, n in self.scores.items() if n < self.points[name]}
        lost = [f"{name} ({n:g} of {self.points[name]:g})" for name, n in short.items()]
        said = [f"Score: {self.score or 0:g} of {self.max_score:g}."]
        if lost:
            said.append(f"Points were lost in {', '.join(lost)}.")
        return " ".join(said + self.changes)


def hold_of(verdict: Verdict) -> Hold | None:
    """What keeps this automatic mark from counting, until a person has given one."""
    name = verdict.name
    if verdict.lacks:
        return Hold(Cause.LIBRARY, f"{name} needs {verdict.lacks}", name, verdict.lacks)
    if verdict.disputed:
        return Hold(Cause.DISPUTED, f"{name}: {verdict.disputed}", name)
    if verdict.doubt:
        return Hold(Cause.DOUBT, f"{name}: {verdict.doubt}", name)
    return None


def final_mark(
    result: Result, decisions: Decisions, points: dict[str, float], holds: list[Hold]
) -> Final:
    """`points` are the assignment's today, and `holds` those known from beyond this result."""
    points = {verdict.name: verdict.max_score for verdict in result.exercises} or points
    holds, marks = list(holds), {}
    for name in filter(decisions.marks.__contains__, points):
        if hold := _unfit(name, decisions.marks[name], points[name]):
            holds.append(hold)
        else:
            marks[name] = decisions.marks[name]
    for verdict in result.exercises:
        is_marked = verdict.name in marks and marks[verdict.name].points is not None
        if not is_marked and (hold := hold_of(verdict)):
            holds.append(hold)
    automatic = {
        verdict.name: verdict.score
        for verdict in result.exercises
        if verdict.status != "by hand" or result.answers.get(verdict.name) == BLANK
    }
    scores = automatic | {name: m.points for name, m in marks.items() if m.points is not None}
    waiting = [name for name in points if name not in scores]
    if result.status == "graded":
        doubted = {hold.question for hold in holds}
        holds += [Hold(Cause.BY_HAND, name, name) for name in waiting if name not in doubted]
    elif (waiting or not scores) and not any(h.cause is Cause.SEVERAL_ATTEMPTS for h in holds):
        holds.insert(0, Hold(_UNGRADED[result.status], result.message))

    earned = _with_extra(scores, marks)
    penalty = round(decisions.penalty(earned), 2)
    added_by_people = sum(earned.values()) - sum(automatic.values())
    total = (result.score or 0) + added_by_people - penalty
    score = None if holds else round(max(0.0, total), 2)
    most, comments = result.max_score, decisions.comments
    return Final(score, most, holds, points, scores, decisions.marks, marks, comments, penalty)


_UNGRADED = {"error": Cause.ERROR, "unreadable": Cause.UNREADABLE, "held": Cause.SEVERAL_FILES}


def _with_extra(scores: dict[str, float], marks: dict[str, Mark]) -> dict[str, float]:
    return {name: n + (marks[name].extra if name in marks else 0) for name, n in scores.items()}


def _unfit(name: str, mark: Mark, most: float) -> Hold | None:
    given = f"{mark.points:g}" if mark.points is not None else f"{mark.extra:g} of extra credit"
    if mark.answer_changed:
        return Hold(Cause.ANSWER_CHANGED, f"{name} got {given} for an earlier answer", name)
    if mark.points is not None and not 0 <= mark.points <= most:
        return Hold(Cause.OVER_POINTS, f"{name} got {given}, and carries {most:g}", name)
    if mark.former_points is not None:
        detail = (
            f"{name} got {given} when it carried {mark.former_points:g}, and now carries {most:g}"
        )
        return Hold(Cause.POINTS_CHANGED, detail, name)
    return None
