"""The instructor's report.html."""

import base64
import hashlib
from collections.abc import Mapping
from statistics import fmean, median

from autograder.marks import remedies
from autograder.marks.final import Cause
from autograder.marks.standings import Class, Standing
from autograder.reports import entry, holds, moved, overview, pages
from autograder.reports.questions import Prompt
from autograder.similarity.evidence import Similar

IN_FULL = 60  # groups of unnamed failures that come with their example and code


def page(
    students: Class, similar: Similar | None = None, prompts: Mapping[str, Prompt] = {}
) -> str:
    standings, results, held = students.standings, students.results, holds.matters(students)
    scores, unnamed = overview.scores(standings), overview.groups(results, named=False)
    labels = {name: prompt.label for name, prompt in prompts.items()}
    flagged = overview.flagged(students)
    script = (pages.TEMPLATES / "report.js").read_text("utf-8")
    return pages.render(
        "report.html",
        students=students,
        similar=similar or Similar(),
        labels=labels,
        rows=[_row(standing, labels) for standing in standings],
        changes=moved.changes(students.moved),
        full_marks=overview.full_marks(standings),
        so_far=" so far" if overview.is_partial(standings) else "",
        results=results,
        graded=sum(result.status == "graded" for result in results),
        has_scores=bool(scores),
        median=median(scores or [0]),
        mean=fmean(scores or [0]),
        max_score=max((result.max_score for result in results), default=0),
        histogram=overview.histogram(standings),
        outcomes=overview.outcomes(results),
        by_hand=held.pop(Cause.BY_HAND, []),
        held=held,
        flagged=flagged,
        flagged_students={student for student, _ in flagged},
        repaired=[(result.student, repair) for result in results for repair in result.repairs],
        resubmitted=[each for each in standings if len(each.attempts) > 1],
        count_held=holds.count,
        marking=remedies.marking(students.folder),
        named=overview.groups(results, named=True),
        unnamed=[(group, entry.mistake(group.sample)) for group in unnamed[:IN_FULL]],
        why_no_entry=entry.why_none,
        rare=unnamed[IN_FULL:],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _row(standing: Standing, labels: dict[str, str]) -> tuple:
    """For the table of students: the score, where points were lost, and what was not started."""
    losses = [(labels.get(name, name), how) for name, how in overview.losses(standing).items()]
    lost = [(label, how) for label, how in losses if how != overview.NOT_STARTED]
    idle = [label for label, how in losses if how == overview.NOT_STARTED]
    return standing, standing.so_far, lost, idle
