"""Where each student stands. Every page and export is made from this."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.intake import Identity
from autograder.marks import roster
from autograder.marks.decisions import TOTAL, Decisions
from autograder.marks.final import Cause, Final, Hold, final_mark
from autograder.marks.folder import ResultsFolder
from autograder.marks.lateness import Lateness
from autograder.marks.people import Person
from autograder.marks.result import Result
from autograder.marks.roster import Group
from boostlab.verdict import Verdict

# What was decided for a student, given the result that counts for them.
Decide = Callable[[str, Identity, Result], Decisions]


@dataclass
class Standing:
    student: str
    identity: Identity
    result: Result  # a partner's, for one who handed nothing in
    final: Final
    partners: list[str] = field(default_factory=list)
    attempts: list[Path] = field(default_factory=list)  # the stored ones, as they came
    attempt: Path | None = None  # the stored one that the result is of
    rivals: list[Path] = field(default_factory=list)  # those that a person must choose among
    keys: list[str] = field(default_factory=list)  # what the roster calls them
    group: Group = field(default_factory=Group, repr=False)

    @property
    def verdicts(self) -> list[Verdict]:
        """With the points that count, which a person may have given."""
        scores = self.final.scores
        return [replace(v, score=scores.get(v.name, v.score)) for v in self.result.exercises]

    @property
    def upload(self) -> str:
        """The name of the uploaded file that holds the graded one."""
        return self.identity.upload or self.result.file.partition("/")[0]

    @property
    def so_far(self) -> float | None:
        """The final mark; or while only hand marks are awaited, the points without them."""
        final = self.final
        if final.holds and all(hold.cause is Cause.BY_HAND for hold in final.holds):
            return round(max(0.0, sum(final.earned.values()) - final.penalty), 2)
        return final.score


@dataclass
class Class:
    assignment: str
    folder: Path
    standings: list[Standing]
    missing: list[Person] = field(default_factory=list)  # on the roster, with no work
    unmatched: list[str] = field(default_factory=list)  # with work, and not on the roster
    moved: list[str] = field(default_factory=list)
    ignored: list[tuple[str, str]] = field(default_factory=list)

    @property
    def results(self) -> list[Result]:
        """Each once, though partners share one."""
        return [each.result for each in self.standings if each.result.student == each.student]


def no_decisions(student: str, identity: Identity, result: Result) -> Decisions:
    return Decisions()


def of(folder: ResultsFolder, points: dict[str, float], decide: Decide = no_decisions) -> Class:
    """`points` are those of the assignment's questions, if the course is at hand."""
    matches = roster.match(folder.record.roster or [], folder.results.values())
    groups = [*matches.groups, *(Group(results=[result]) for result in matches.unmatched)]
    standings = [s for g in groups if g.results for s in _of_group(g, folder, points, decide)]
    found = Class(folder.record.assignment, folder.path, sorted(standings, key=lambda s: s.student))
    found.missing = [person for group in groups if not group.results for person in group.people]
    if folder.record.roster is not None:
        found.unmatched = sorted(result.student for result in matches.unmatched)
    found.ignored = folder.record.ignored
    return found


def again(
    standings: list[Standing], folder: ResultsFolder, points: dict[str, float], decide: Decide
) -> list[Standing]:
    """Of these students and their partners alone, with what is decided now."""
    groups = {id(each.group): each.group for each in standings}.values()
    return [each for group in groups for each in _of_group(group, folder, points, decide)]


def _of_group(
    group: Group, folder: ResultsFolder, points: dict[str, float], decide: Decide
) -> list[Standing]:
    members = [(result.student, result.identity, result) for result in group.results]
    absent = [person for person in group.absent if person.student not in folder.results]
    members += [(person.student, person.identity, group.results[0]) for person in absent]
    decided = [decide(*member) for member in members]
    decisions, holds = _agreed(decided)
    ledgers = [folder.ledgers[r.student] for r in group.results if r.student in folder.ledgers]
    rivals = [ledger.place(entry) for ledger in ledgers for entry in ledger.current]
    contested = [ledger for ledger in ledgers if len(ledger.current) > 1]
    if contested:
        message = folder.results[contested[0].student].message
        holds.append(Hold(Cause.SEVERAL_ATTEMPTS, message))
    elif not all(_is_same_work(result, group.results[0]) for result in group.results):
        uploaders = " and ".join(result.student for result in group.results)
        holds.append(Hold(Cause.PARTNERS, f"{uploaders} handed in different work"))
        has_total = [TOTAL in each.marks for each in decided[: len(group.results)]]
        if any(has_total) and not all(has_total):  # it was given on one partner's work alone
            decisions.marks[TOTAL] = replace(decisions.marks[TOTAL], answer_changed=True)
    if points and not ledgers and group.results[0].max_score != sum(points.values()):
        holds.append(Hold(Cause.OUTDATED, "the points have changed, and no attempt is stored"))

    standings = []
    for student, identity, result in members:
        standing = Standing(student, identity, result, final_mark(result, decisions, points, holds))
        standing.partners = [other for other, _, _ in members if other != student]
        standing.group = group
        standing.rivals, standing.keys = rivals, group.keys.get(student, [])
        if ledger := folder.ledgers.get(student):
            standing.attempts = [ledger.place(entry) for entry in ledger.entries]
        if ledger := folder.ledgers.get(result.student):
            standing.attempt = ledger.place(ledger.current[0])
        standings.append(standing)
    return standings


def _is_same_work(a: Result, b: Result) -> bool:
    return (a.status, a.score, a.answers) == (b.status, b.score, b.answers)


def _agreed(decided: list[Decisions]) -> tuple[Decisions, list[Hold]]:
    """What is decided for one partner counts for all. So does an extension."""

    def least_late(scores: dict[str, float]) -> Lateness:
        found = [each.lateness(scores) for each in decided]
        return min(found, key=lambda lateness: (lateness.penalty, lateness.needs_zone))

    merged, holds = Decisions(lateness=least_late, accepted=decided[0].accepted), []
    for each in decided:
        for name, mark in each.marks.items():
            first = merged.marks.setdefault(name, mark)
            if first.is_for_everyone:
                merged.marks[name] = mark
            elif first != mark and not mark.is_for_everyone:
                holds.append(Hold(Cause.PARTNERS, f"they have different marks for {name}", name))
        for name, text in each.comments.items():
            known = merged.comments.get(name, "")
            merged.comments[name] = known if text in known else f"{known}\n{text}".strip()
    return merged, holds
