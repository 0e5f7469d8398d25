"""What the results say about the class. The report and the terminal both draw on this."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from autograder.result import Result
from boostlab.verdict import Verdict

BINS = 20
RULES = ("solutions", "checks", "points", "seed")  # the parts of a basis that a class should share


@dataclass
class Group:
    """The answers to one exercise that go wrong in one way."""

    students: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def shortest(self) -> int:
        return min(range(len(self.verdicts)), key=lambda index: len(self.verdicts[index].code))

    @property
    def sample(self) -> Verdict:
        return self.verdicts[self.shortest]


def scores(results: list[Result]) -> list[float]:
    return [result.score for result in results if result.score is not None]


def histogram(results: list[Result]) -> list[int]:
    """How many scores fall in each of BINS equal bands, and last, how many are full."""
    counts = [0] * (BINS + 1)
    for result in results:
        most = sum(v.max_score for v in result.exercises if v.status != "by hand")
        if result.score is not None and most:
            counts[min(BINS, int(BINS * result.score / most + 1e-9))] += 1
    return counts


def outcomes(results: list[Result]) -> dict[str, Counter[str]]:
    """For each exercise, how many answers are "passed", "partly", "failed" and "not started"."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for verdict in (v for result in results for v in result.exercises if v.status != "by hand"):
        is_partly = verdict.status == "failed" and verdict.score
        counts[verdict.name]["partly" if is_partly else verdict.status] += 1
    return counts


def groups(results: list[Result], named: bool) -> list[Group]:
    """The named mistakes, or else the other failures by behaviour. The commonest come first."""
    found: dict[tuple[str, str], Group] = defaultdict(Group)
    for result in results:
        for verdict in result.exercises:
            if verdict.status == "failed" and bool(verdict.mistake) == named:
                group = found[verdict.name, verdict.mistake or verdict.behaviour or verdict.problem]
                group.students.append(result.student)
                group.verdicts.append(verdict)
    return sorted(found.values(), key=lambda group: -len(group.students))


def concerns(results: list[Result]) -> dict[str, list[tuple[str, str]]]:
    """What a person should look at, as (student, why) for each kind. The gravest come first."""
    found = {
        "error": [(r.student, r.message) for r in results if r.status == "error"],
        "unreadable": [(r.student, r.message) for r in results if r.status == "unreadable"],
        "flagged": [(r.student, f) for r in results if r.status == "graded" for f in r.flags],
        "repaired": [(r.student, repair) for r in results for repair in r.repairs],
    }
    return {kind: rows for kind, rows in found.items() if rows}


def by_hand(results: list[Result]) -> Counter[str]:
    """How many answers to each question wait for a person's mark."""
    return Counter(v.name for r in results for v in r.exercises if v.status == "by hand")


def is_mixed(results: list[Result]) -> bool:
    """Whether only a part of the class was regraded after a change."""
    return len({tuple(map(r.basis.get, RULES)) for r in results if r.status == "graded"}) > 1
