"""The holds as the report and the terminal tell them. What holds many students is told once."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.marks import remedies
from autograder.marks.attempts import Ledger
from autograder.marks.final import Cause, Hold
from autograder.marks.standings import Class, Standing
from autograder.reports import pages

FEW = 3  # students, who each get their own command
MOST_FILES = 3  # that are named for one attempt


@dataclass
class Remedy:
    command: str
    attempt: str = ""  # what it would choose, where there is a choice


@dataclass
class Matter:
    """One thing to settle."""

    students: list[str]
    detail: str
    steps: list[Remedy] = field(default_factory=list)


def matters(students: Class) -> dict[Cause, list[Matter]]:
    """The gravest causes come first."""
    alike: dict[Cause, dict[str, list]] = {cause: defaultdict(list) for cause in Cause}
    for standing in students.standings:
        for hold in standing.final.holds:
            alike[hold.cause][_subject(hold) or standing.student].append((standing, hold))
    return {
        cause: [matter for held in groups.values() for matter in _told(held, students)]
        for cause, groups in alike.items()
        if groups
    }


def count(found: list[Matter]) -> int:
    """Of the students whom they hold."""
    return len({student for matter in found for student in matter.students})


def _subject(hold: Hold) -> str:
    """Equal for the holds of one cause that one step settles. Empty if each needs its own."""
    if hold.cause.is_shared or hold.cause in (Cause.ERROR, Cause.BY_HAND):
        return hold.reason
    return hold.lacks or hold.question


def _told(held: list[tuple[Standing, Hold]], everyone: Class) -> list[Matter]:
    students = list(dict.fromkeys(standing.student for standing, _ in held))
    (standing, hold), results = held[0], everyone.folder
    if hold.cause is Cause.BY_HAND:  # one command marks all the questions
        return [Matter(students, hold.question)]
    if hold.cause is Cause.SOLUTIONS_FAIL:
        tests = list(dict.fromkeys(each.question for _, each in held))
        steps = [*map(Remedy, remedies.accepting(tests, results).split("\n"))]
        return [Matter(students, f"{', '.join(tests)}: {hold.reason}", steps)]
    if hold.cause.is_shared or hold.cause is Cause.ERROR:
        return [Matter(students, hold.detail, _steps(hold, standing, everyone))]
    if hold.lacks and len(held) > FEW:
        step = Remedy(remedies.installing(hold.lacks, results))
        return [Matter(students, f"the work needs {hold.lacks}", [step])]
    if len(students) > FEW:
        detail = hold.detail
        if any(other.detail != detail for _, other in held):
            detail = f"for example, {standing.student}: {detail}"
        return [Matter(students, detail, [Remedy(remedies.marking(results))])]
    return [Matter([s.student], h.detail, _steps(h, s, everyone)) for s, h in held]


def _steps(hold: Hold, standing: Standing, everyone: Class) -> list[Remedy]:
    if hold.question or hold.cause not in (Cause.SEVERAL_ATTEMPTS, Cause.PARTNERS):
        return [*map(Remedy, remedies.remedy(hold, standing, everyone.folder).split("\n"))]
    return [Remedy(remedies.choosing(path), _described(path, standing)) for path in standing.rivals]


def _described(attempt: Path, standing: Standing) -> str:
    """Its files, its time and its automatic score. It lies in students/ID/attempts/."""
    ledger = Ledger.read(attempt.parents[1])
    entry = next(entry for entry in ledger.current if entry.id == attempt.name)
    result = next(each for each in standing.group.results if each.student == ledger.student)
    names = [*entry.files, *entry.refused]
    if more := len(names[MOST_FILES:]):
        names[MOST_FILES:] = [f"and {more:,} more"]
    whose = f"{ledger.student}'s " if standing.partners else ""
    said = [whose + ", ".join(names), pages.time(entry.identity.time) or "no time given"]
    if (score := result.rival_scores.get(entry.id, result.score)) is not None:
        said.append(f"scores {score:g} of {result.max_score:g}")
    return "; ".join(said)
