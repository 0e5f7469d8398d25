"""Sort the answers to one question into piles of like ones, each to be marked at one look."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from autograder import files
from autograder.marks import adjustments
from autograder.marks.comments import Comments
from autograder.marks.decisions import TOTAL, Mark
from autograder.marks.final import Cause, Hold
from autograder.marks.standings import Standing
from autograder.notebook.source import Question
from boostlab.verdict import Verdict


@dataclass(frozen=True)
class Response:
    """One student's answer to one question, with what is decided on it."""

    standing: Standing
    question: Question
    verdict: Verdict | None
    mark: Mark | None
    comment: str
    hold: Hold | None

    @classmethod
    def of(cls, standing: Standing, question: Question, places: Comments) -> "Response":
        final, name = standing.final, question.name
        verdict = _verdict(standing, name)
        hold = next((h for h in final.holds if h.question == name and not h.cause.is_shared), None)
        comment = places.among(question, final.comments)
        return cls(standing, question, verdict, final.decided.get(name), comment, hold)

    @property
    def student(self) -> str:
        return self.standing.student

    @property
    def is_open(self) -> bool:
        """Whether it holds the student, or is failed work with 0 that nobody has looked at."""
        is_zero = self.verdict and self.verdict.status == "failed" and not self.verdict.score
        return bool(self.hold or (is_zero and not self.mark))

    @property
    def version(self) -> str:
        return adjustments.version(self.standing, self.question)

    @property
    def decided(self) -> tuple:
        """A change to a rubric item is no change to those who have it."""
        mark = self.mark or Mark(None)
        return [item.id for item in mark.items] or mark.points, mark.extra, self.comment

    @property
    def seen(self) -> str:
        """Names the answer and its mark. A marker must have seen both to change the mark."""
        return files.digest(self.version, self.decided)

    @property
    def likeness(self) -> str:
        """Equal for the same answer, and for code that fails in the same way."""
        verdict = self.verdict
        if verdict and verdict.status == "failed":
            return files.digest(
                verdict.mistake or verdict.behaviour or verdict.problem, verdict.score
            )
        return files.digest(self.version)

    @property
    def pile(self) -> str:
        return files.digest(self.likeness, self.decided, self.hold and self.hold.cause)


@dataclass(frozen=True)
class Share:
    """One of several markers' parts of a question. An answer stays in its share as others come."""

    number: int = 1
    of: int = 1

    def has(self, response: Response) -> bool:
        return int(response.likeness, 16) % self.of == self.number - 1


def responses(
    standings: Iterable[Standing], question: Question, places: Comments
) -> list[Response]:
    """Those that a person marks, or may want to review."""
    worth_a_look = (each for each in standings if _is_worth_a_look(each, question.name))
    return [Response.of(each, question, places) for each in worth_a_look if _can_be_marked(each)]


def _is_worth_a_look(standing: Standing, question: str) -> bool:
    final, verdict = standing.final, _verdict(standing, question)
    if not verdict:
        return False
    is_held = any(hold.question == question for hold in final.holds)
    is_for_people = verdict.status in ("by hand", "failed") or bool(verdict.flag)
    return is_for_people or is_held or question in final.decided


def _verdict(standing: Standing, question: str) -> Verdict | None:
    return next((each for each in standing.result.exercises if each.name == question), None)


def piles(found: Iterable[Response]) -> list[list[Response]]:
    """Holds come first, and then the largest. The order tells nothing of the names."""
    by_pile = defaultdict(list)
    for response in found:
        by_pile[response.pile].append(response)
    return sorted(
        by_pile.values(), key=lambda p: (not p[0].hold, not p[0].is_open, -len(p), p[0].likeness)
    )


def stands_for_partners(standing: Standing) -> bool:
    return standing.student == min([standing.student, *standing.partners])


def _can_be_marked(standing: Standing) -> bool:
    """Partners are marked once. Whose work counts must be known, and a total leaves nothing."""
    final = standing.final
    is_unclear = any(h.cause is Cause.PARTNERS and not h.question for h in final.holds)
    return stands_for_partners(standing) and not is_unclear and TOTAL not in final.decided
