"""The holds that concern a student's whole work, and the attempts that a person chooses among."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder import intake
from autograder.intake import Attempt
from autograder.marking.piles import stands_for_partners
from autograder.marking.view import View
from autograder.marks.decisions import TOTAL
from autograder.marks.final import Cause, Hold
from autograder.marks.remedies import remedy
from autograder.marks.standings import Standing


@dataclass(frozen=True)
class Candidate:
    """An attempt, or those of its files that could be one student's work."""

    student: str  # who handed it in
    path: Path  # of the stored attempt
    attempt: Attempt
    part: str = ""
    is_best_of: bool = False  # its files are known to be one student's
    counts: bool = False

    @property
    def key(self) -> str:
        return f"{self.student}/{self.path.name}/{self.part}"


@dataclass(frozen=True)
class Shared:
    """One cause that holds many students."""

    hold: Hold
    tests: list[str]  # that it fails, if any
    students: int
    remedy: str


def shared(view: View) -> list[Shared]:
    by_reason, found = defaultdict(list), []
    for standing in view.standings.values():
        for hold in standing.final.holds:
            if hold.cause.is_shared:
                by_reason[hold.reason].append((hold, standing))
    for held in by_reason.values():
        tests = list(dict.fromkeys(hold.question for hold, _ in held if hold.question))
        students = len({standing.student for _, standing in held})
        hold, standing = held[0]
        found.append(Shared(hold, tests, students, remedy(hold, standing, view.folder.path)))
    return found


def of_whole_work(view: View) -> list[tuple[Standing, Hold]]:
    """Each such student with their gravest hold. The gravest come first."""
    found = []
    for standing in filter(stands_for_partners, view.standings.values()):
        holds = [hold for hold in standing.final.holds if hold.question in ("", TOTAL)]
        found += [(standing, hold) for hold in holds if not hold.cause.is_shared][:1]
    return sorted(found, key=lambda pair: list(Cause).index(pair[1].cause))


def settled(view: View) -> list[Standing]:
    """Those who are not held for it, but have a total, or attempts to choose among."""
    held = {standing.student for standing, _ in of_whole_work(view)}
    return [
        standing
        for standing in filter(stands_for_partners, view.standings.values())
        if standing.student not in held
        if len(standing.attempts) > 1 or standing.final.total is not None
    ]


def candidates(view: View, standing: Standing) -> list[Candidate]:
    """Every attempt of the student and their partners."""
    found, ledgers = [], view.folder.ledgers
    is_chosen = not any(hold.cause in _UNCHOSEN for hold in standing.final.holds)
    for student in filter(ledgers.__contains__, [standing.student, *standing.partners]):
        ledger = ledgers[student]
        for entry in ledger.entries:
            path, attempt, is_current = (
                ledger.place(entry),
                ledger.load(entry),
                entry in ledger.current,
            )
            is_divided = ledger.current == [entry] and view.folder.results[student].status == "held"
            is_best_of, counts = (
                is_divided or entry.id in ledger.record.best_of,
                is_chosen and is_current,
            )
            if is_divided:
                parts = intake.divide(student, attempt, view.assignment.name, view.course.handouts)
                found += [Candidate(student, path, part, name) for name, part in parts.items()]
            found.append(Candidate(student, path, attempt, "", is_best_of, counts))
    return found


_UNCHOSEN = (Cause.SEVERAL_FILES, Cause.SEVERAL_ATTEMPTS, Cause.PARTNERS)
