"""The mark that each student is given in an export."""

import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from autograder.result import Result


@dataclass(frozen=True)
class Final:
    score: float | None  # None is never exported, least of all as a zero
    max_score: float
    reason: str = ""  # why there is no score
    comment: str = ""  # plain text for the student
    changes: tuple[str, ...] = ()  # what the gradebook adds to the result, as sentences


@dataclass
class Entered:
    """What the gradebook holds for one student, by question."""

    points: dict[str, float] = field(default_factory=dict)
    marks: dict[str, float] = field(default_factory=dict)  # hand marks and overrides
    blank: set[str] = field(default_factory=set)  # known to earn nothing
    extra: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0

    def questions(self, result: Result) -> dict[str, float]:
        return {verdict.name: verdict.max_score for verdict in result.exercises} or self.points

    def scores(self, result: Result) -> dict[str, float]:
        """Of the questions that have one."""
        known = {
            v.name: v.score
            for v in result.exercises
            if v.status != "by hand" or v.name in self.blank
        }
        return {n: s for n, s in (known | self.marks).items() if n in self.questions(result)}


def final_marks(results: list[Result], gradebook: Path | None) -> dict[str, Final]:
    """The final mark of every result, by student."""
    found = {}
    if gradebook:
        from autograder.nbgrader import entered  # nbgrader takes seconds to import

        found = entered.read(results, gradebook)
    return {r.student: _final(r, found.get(r.student, Entered())) for r in results}


def _final(result: Result, entered: Entered) -> Final:
    points, scores = entered.questions(result), entered.scores(result)
    waiting = [name for name in points if name not in scores]
    is_graded = result.status == "graded" and result.score is not None
    if not is_graded and (waiting or not scores):
        return Final(None, result.max_score, f"{result.status}: {result.message}")
    if waiting:
        return Final(None, result.max_score, f"not yet marked by hand: {', '.join(waiting)}")
    if unknown := [name for name in entered.marks | entered.extra if name not in points]:
        reason = f"the gradebook marks {', '.join(unknown)}, which this result lacks; grade again"
        return Final(None, result.max_score, reason)

    automatic = sum(verdict.score for verdict in result.exercises)
    total = (result.score or 0) - automatic + sum(scores.values()) + sum(entered.extra.values())
    score = round(max(0.0, total - entered.penalty), 2)
    by_hand = {v.name for v in result.exercises if v.status == "by hand"} | entered.marks.keys()
    changes = [
        f"Marked by hand: {n}, {scores[n]:g} of {points[n]:g}." for n in points if n in by_hand
    ]
    changes += [f"Extra credit: {name}, {extra:g}." for name, extra in entered.extra.items()]
    changes += [f"Late penalty: {entered.penalty:g}."] * bool(entered.penalty)
    changes += [f"Comment on {name}: {text}" for name, text in entered.comments.items()]
    lost = [f"{n} ({scores[n]:g} of {most:g})" for n, most in points.items() if scores[n] < most]
    comment = [f"Score: {score:g} of {result.max_score:g}."]
    comment += [f"Points were lost in {', '.join(lost)}."] * bool(lost)
    return Final(score, result.max_score, "", " ".join(comment + changes), tuple(changes))


def final_page(page: bytes, final: Final) -> bytes:
    """A feedback page, headed by the final mark where the gradebook has added to it."""
    if final.score is None or not final.changes:
        return page
    items = "".join(f'<li style="white-space:pre-wrap">{escape(c)}</li>' for c in final.changes)
    head = (
        '<section style="margin:0 0 2em;padding:1em;border:2px solid #888;'
        f'border-radius:6px"><h1>Final mark: {final.score:g} of {final.max_score:g}</h1>'
        f"<ul>{items}</ul><p>The autograder's report follows, without these changes.</p></section>"
    )
    at = body.end() if (body := re.search(rb"<body[^>]*>", page)) else 0
    return page[:at] + head.encode("ascii", "xmlcharrefreplace") + page[at:]
