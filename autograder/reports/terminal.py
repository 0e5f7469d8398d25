"""The summaries that the commands print."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

from autograder.marks import moves
from autograder.marks.final import Cause
from autograder.marks.remedies import marking, short
from autograder.marks.standings import Class, Standing
from autograder.reports import feedback, holds, moved, overview
from autograder.reports.pages import counted
from boostlab import display

MOST = 8  # lines in a list
WIDEST = 300  # characters in a line


@dataclass
class Summary:
    """What one run of `grade` did."""

    everyone: Class
    students: Collection[str]  # of this run
    unchanged: int = 0
    moved: Sequence[str] = ()
    resubmitted: Sequence[str] = ()
    ignored: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()

    @property
    def standings(self) -> list[Standing]:
        return [each for each in self.everyone.standings if each.student in self.students]


def lines(summary: Summary) -> list[str]:
    standings, out = summary.standings, summary.everyone.folder
    is_single = len(standings) == 1
    said = _one(standings[0]) if is_single else _class(standings, summary.unchanged)
    said += _listed("Resubmissions (the earlier attempts are kept)", summary.resubmitted)
    said += _listed("Marks changed (the old ones are in history/)", moved.lines(summary.moved))
    said += _listed("Ignored", [f"{file}: {why}" for file, why in summary.ignored])
    said = [*map(_cut, said), *_open_matters(summary.everyone, summary.notes), ""]
    if is_single:
        said.append(f"Next: open {feedback.path(out, standings[0].student)}")
    else:
        said.append(f"Next: open {out / 'report.html'}. The marks are in {out / 'grades.csv'}.")
    return [display.printable(line) for line in said]


def published(students: Class, notes: Sequence[str]) -> list[str]:
    """After the pages and the table are written again."""
    standings = students.standings
    final = sum(each.final.score is not None for each in standings)
    everyone = counted(len(standings), "student")
    said = [f"{final:,} of {everyone} have a final mark, in {short(students.folder)}."]
    return [display.printable(line) for line in said + _open_matters(students, notes)]


def changes(before: Class, after: Class, students: Collection[str]) -> list[str]:
    old = {each.student: moves.text(each.final.score) for each in before.standings}
    said = [
        f"{s.student}: {_change(old[s.student], moves.text(s.final.score))}"
        for s in after.standings
        if s.student in students
    ]
    return [display.printable(line) for line in said]


def _change(old: str, new: str) -> str:
    return f"still {new}" if old == new else f"{old} -> {new}"


def _one(standing: Standing) -> list[str]:
    if standing.so_far is None:
        return [f"{standing.student}: no mark"]
    so_far = " so far" if standing.final.holds else ""
    said = [f"{standing.student}: {standing.so_far:g} / {standing.final.max_score:g}{so_far}"]
    said += [f"  Repaired: {repair}" for repair in standing.result.repairs[:MOST]]
    said += [f"  {change}" for change in standing.final.changes]
    for verdict in overview.failures(standing):
        head, *rest = display.text(verdict).split("\n")
        # A call that is cut short cannot be pasted. The feedback has it whole.
        rest = [row for row in rest if len(row) < WIDEST - 2 or not row.startswith("Try it")]
        said += ["", head, *(f"  {row}" for row in rest)]
    idle = [verdict.name for verdict in standing.verdicts if verdict.status == "not started"]
    return said + _listed("Not started", idle, most=None)


def _class(standings: list[Standing], unchanged: int) -> list[str]:
    results, scores = [each.result for each in standings], overview.scores(standings)
    graded = sum(result.status == "graded" for result in results)
    aside = f" ({unchanged:,} unchanged)" if unchanged else ""
    said = [f"Graded {graded:,} of {counted(len(results), 'submission')}{aside}."]
    if scores:
        so_far = " so far" if overview.is_partial(standings) else ""
        said.append(
            f"Median {median(scores):g} of {results[0].max_score:g}{so_far}, "
            f"lowest {min(scores):g}, {overview.full_marks(standings):,} with full marks."
        )
    common = [
        f"{group.sample.name}: {group.sample.mistake} ({counted(len(group.students), 'student')})"
        for group in overview.groups(results, named=True)[:3]
    ]
    return said + _listed("Commonest mistakes", common)


def _open_matters(students: Class, notes: Sequence[str]) -> list[str]:
    """For the whole folder, as a hold that nobody sees is never settled."""
    said = _listed("Handed nothing in", [person.student for person in students.missing])
    said += _listed("Work that matches nobody on the roster", students.unmatched)
    said += _listed("Needs a person", _concerns(students), most=None)
    return said + _listed("Notes", notes, most=None)


def shared_holds(students: Class) -> list[str]:
    """Each cause that one step settles for all whom it holds, with that step."""
    shared = {cause: found for cause, found in holds.matters(students).items() if cause.is_shared}
    return [line for cause in shared for matter in shared[cause] for line in _matter(cause, matter)]


def _concerns(students: Class) -> list[str]:
    said, held = [], holds.matters(students)
    by_hand = held.pop(Cause.BY_HAND, [])
    for cause, matters in held.items():
        for matter in matters[: 3 * MOST]:
            said += _matter(cause, matter)
        if more := holds.count(matters[3 * MOST :]):
            said.append(f"and {more:,} more like that, in the report")
    for matter in by_hand:
        said.append(f"{matter.detail}: {counted(len(matter.students), 'answer')} to mark by hand")
    if by_hand:
        said.append(f"  {marking(students.folder)}")
    flags = [_cut(f"{student} (flagged): {why}") for student, why in overview.flagged(students)]
    return said + _shortened(flags, MOST)


def _matter(cause: Cause, matter: holds.Matter) -> list[str]:
    who = counted(len(matter.students), "student") if matter.students[1:] else matter.students[0]
    said = [_cut(f"{who} (held: {cause.value.lower()}): {matter.detail}")]
    for step in matter.steps:
        if step.attempt:
            said.append(_cut(f"  # {step.attempt}"))
        said.append(f"  {step.command}")
    return said


def _cut(line: str) -> str:
    return line if len(line) <= WIDEST else f"{line[:WIDEST]}..."


def _shortened(items: Sequence[str], most: int | None) -> list[str]:
    shown = list(items[:most])
    if more := len(items) - len(shown):
        shown.append(f"and {more:,} more, in the report")
    return shown


def _listed(title: str, items: Sequence[str], most: int | None = MOST) -> list[str]:
    return ["", f"{title}:", *(f"  {item}" for item in _shortened(items, most))] if items else []
