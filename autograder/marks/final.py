"""The final mark: the automatic result and what people decided, less any late penalty."""

from dataclasses import dataclass, replace
from enum import Enum
from itertools import accumulate, pairwise

from autograder.marks.decisions import TOTAL, Decisions, Mark
from autograder.marks.lateness import Lateness
from autograder.marks.result import BLANK, Result
from boostlab.verdict import Verdict

NO_ZONE = "the LMS gave its times with no zone, and the late penalty depends on it"


class Cause(Enum):
    """Why a student is held. The gravest come first."""

    ERROR = "The grader failed"
    UNREADABLE = "Unreadable"
    SEVERAL_FILES = "Several different files"
    SEVERAL_ATTEMPTS = "Several attempts"
    SOLUTIONS_FAIL = "Fails a test that the solutions fail too"
    LIBRARY = "Needs what the grader lacks"
    DISPUTED = "Passes only beside the student's code"
    DOUBT = "Cannot be judged confined"
    PARTNERS = "Partners differ"
    OUTDATED = "Graded before a change"
    NO_ZONE = "Needs the time zone"
    ANSWER_CHANGED = "Marked before the answer changed"
    POINTS_CHANGED = "Marked before the points changed"
    OVER_POINTS = "Marked above the question's points"
    BY_HAND = "To mark by hand"

    @property
    def is_shared(self) -> bool:
        """Whether one step settles it for all whom it holds, so that it is reported once."""
        return self in (Cause.SOLUTIONS_FAIL, Cause.NO_ZONE)


@dataclass(frozen=True)
class Hold:
    cause: Cause
    detail: str
    question: str = ""
    lacks: str = ""  # what to install

    @property
    def reason(self) -> str:
        """The detail without its question, so that it is equal where one fault fails many tests."""
        return self.detail.removeprefix(f"{self.question}: ")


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
    lateness: Lateness | None = None  # of work that is known to be late
    total: float | None = None  # given by hand for the whole. The scores are then shares of it
    assumes_utc: bool = False  # another time zone could change the penalty

    @property
    def earned(self) -> dict[str, float]:
        return _with_extra(self.scores, self.marks)

    @property
    def reasons(self) -> list[str]:
        """The total and the rubric items, as sentences for the student."""
        if self.total is not None:
            return [f"Total given by hand: {self.total:g} of {self.max_score:g}."]
        items = [(name, item) for name, mark in self.marks.items() for item in mark.items]
        return [f"Rubric for {name}: {item.words} ({item.points:+g})" for name, item in items]

    @property
    def changes(self) -> list[str]:
        """What people have added to the automatic result, as sentences for the student."""
        said = []
        for name, mark in self.marks.items():
            if mark.points is not None:
                said.append(f"Marked by hand: {name}, {mark.points:g} of {self.points[name]:g}.")
            if mark.extra:
                said.append(f"Extra credit: {name}, {mark.extra:g}.")
        said += self.reasons
        if self.penalty:
            said.append(str(self.lateness or Lateness(self.penalty)))
        return said + [f"Comment on {name}: {text}" for name, text in self.comments.items()]

    @property
    def comment(self) -> str:
        """A summary in one paragraph."""
        short = {name: n for name, n in self.scores.items() if n < self.points[name]}
        lost = [f"{name} ({n:g} of {self.points[name]:g})" for name, n in short.items()]
        said = [f"Score: {self.score or 0:g} of {self.max_score:g}."]
        if lost and self.total is None:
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
    for name, most in (points | {TOTAL: result.max_score}).items():
        if mark := decisions.marks.get(name):
            if hold := _unfit(name, mark, most):
                holds.append(hold)
            else:
                marks[name] = mark
    automatic = {
        verdict.name: verdict.score
        for verdict in result.exercises
        if not _needs_a_marker(verdict, result)
    }
    total = marks.pop(TOTAL).points if TOTAL in marks else None
    if total is None:
        given = {name: mark.points for name, mark in marks.items() if mark.points is not None}
        scores = automatic | given
        holds += _doubts(result, settled={*given}, accepted=decisions.accepted)
        holds = _with_unmarked(holds, result, scores, points)
    else:
        scores, marks = shared_out(total, points), {}
        holds = [hold for hold in holds if hold.question == TOTAL]

    earned = _with_extra(scores, marks)
    added_by_people = sum(earned.values()) - sum(automatic.values())
    subtotal = max(0.0, (result.score or 0) + added_by_people)
    lateness = decisions.lateness(earned)
    lateness = replace(lateness, penalty=round(min(lateness.penalty, subtotal), 2))
    if lateness.needs_zone:
        holds.append(Hold(Cause.NO_ZONE, NO_ZONE))
    return Final(
        score=None if holds else round(max(0.0, subtotal - lateness.penalty), 2),
        max_score=result.max_score,
        holds=holds,
        points=points,
        scores=scores,
        decided=decisions.marks,
        marks=marks,
        comments=decisions.comments,
        penalty=lateness.penalty,
        lateness=lateness if lateness.due else None,
        assumes_utc=lateness.assumes_utc,
        total=total,
    )


def shared_out(total: float, points: dict[str, float]) -> dict[str, float]:
    """In proportion to the questions' points, and rounded so that the shares still add up."""
    whole = sum(points.values()) or 1
    ends = [round(total * so_far / whole, 2) for so_far in accumulate(points.values(), initial=0)]
    return {name: round(end - start, 2) for name, (start, end) in zip(points, pairwise(ends))}


def _needs_a_marker(verdict: Verdict, result: Result) -> bool:
    is_blank = result.answers.get(verdict.name) == BLANK
    return verdict.status == "by hand" and verdict.max_score > 0 and not is_blank


def _doubts(result: Result, settled: set[str], accepted: frozenset[str]) -> list[Hold]:
    """`settled` are the questions that have a hand mark."""
    found = []
    for verdict in result.exercises:
        name, hold = verdict.name, hold_of(verdict)
        if error := result.solutions_fail.get(name):
            hold = (
                None if name in accepted else Hold(Cause.SOLUTIONS_FAIL, f"{name}: {error}", name)
            )
        if hold and name not in settled:
            found.append(hold)
    return found


def _with_unmarked(
    holds: list[Hold], result: Result, scores: dict[str, float], points: dict[str, float]
) -> list[Hold]:
    """The holds, with one for each question that has no score, or for work that was not graded."""
    waiting = [name for name in points if name not in scores]
    if result.status == "graded":
        doubted = {hold.question for hold in holds}
        return holds + [Hold(Cause.BY_HAND, name, name) for name in waiting if name not in doubted]
    if (waiting or not scores) and not any(h.cause is Cause.SEVERAL_ATTEMPTS for h in holds):
        return [Hold(_UNGRADED[result.status], result.message), *holds]
    return holds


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
