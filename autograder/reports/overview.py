"""What the results say about the class. The report and the terminal both draw on this."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from autograder.marks.result import Result
from autograder.marks.standings import Class, Standing
from boostlab.verdict import Verdict

BINS = 20
NOT_STARTED = "not started"


@dataclass
class LikeFailures:
    """The answers to one exercise that go wrong in one way."""

    students: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def shortest(self) -> int:
        return min(range(len(self.verdicts)), key=lambda index: len(self.verdicts[index].code))

    @property
    def costs(self) -> list[float]:
        """The different numbers of points that it has cost."""
        return sorted({round(verdict.max_score - verdict.score, 2) for verdict in self.verdicts})

    @property
    def sample(self) -> Verdict:
        return self.verdicts[self.shortest]


def scores(standings: list[Standing]) -> list[float]:
    return [each.so_far for each in standings if each.so_far is not None]


def full_marks(standings: list[Standing]) -> int:
    """Only a final mark counts."""
    finals = [each.final for each in standings]
    return sum(final.score is not None and final.score >= final.max_score for final in finals)


def is_partial(standings: list[Standing]) -> bool:
    """Whether some of the `scores` await hand marks."""
    return any(each.final.holds and each.so_far is not None for each in standings)


def histogram(standings: list[Standing]) -> list[int]:
    """How many scores fall in each of BINS equal bands of the points marked, and last, are full."""
    counts = [0] * (BINS + 1)
    for standing in standings:
        most = sum(standing.final.points[name] for name in standing.final.scores)
        if (so_far := standing.so_far) is not None and most:
            counts[min(BINS, int(BINS * so_far / most + 1e-9))] += 1
    return counts


def outcomes(results: list[Result]) -> dict[str, Counter[str]]:
    """For each exercise, how many answers are "passed", "partly", "failed" and "not started"."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for verdict in (v for result in results for v in result.exercises if v.status != "by hand"):
        is_partly = verdict.status == "failed" and verdict.score
        counts[verdict.name]["partly" if is_partly else verdict.status] += 1
    return counts


def groups(results: list[Result], named: bool) -> list[LikeFailures]:
    """The named mistakes, or else the other failures by behaviour. The commonest come first."""
    found: dict[tuple[str, str], LikeFailures] = defaultdict(LikeFailures)
    for result in results:
        for verdict in result.exercises:
            if verdict.status == "failed" and bool(verdict.mistake) == named:
                group = found[verdict.name, verdict.mistake or verdict.behaviour or verdict.problem]
                group.students.append(result.student)
                group.verdicts.append(verdict)
    return sorted(found.values(), key=lambda group: -len(group.students))


def failures(standing: Standing) -> list[Verdict]:
    """Those that no person has made good. Beside a total, they keep their automatic points."""
    verdicts = standing.verdicts if standing.final.total is None else standing.result.exercises
    return [v for v in verdicts if v.status == "failed" and not 0 < v.max_score <= v.score]


def losses(standing: Standing) -> dict[str, str]:
    """The questions in which points were lost, each with a word for how."""
    final, found = standing.final, {}
    for verdict in standing.result.exercises if final.total is None else []:
        name = verdict.name
        if final.scores.get(name, verdict.max_score) >= verdict.max_score:
            continue
        if name in final.marks and final.marks[name].points is not None:
            found[name] = "by hand"
        elif verdict.status == "failed":
            found[name] = verdict.mistake or "unnamed"
        else:
            found[name] = NOT_STARTED
    return found


def flagged(students: Class) -> list[tuple[str, str]]:
    """Each flag with its student, unless a person has since marked that question."""
    return [
        (standing.student, f"{verdict.name}: {verdict.flag}")
        for standing in students.standings
        for verdict in standing.result.exercises
        if verdict.flag
        and verdict.name not in standing.final.marks
        and standing.final.total is None
    ]
