"""The instructor's report.html."""

import base64
import hashlib
from statistics import fmean, median

from autograder.reports import entry, overview, pages
from autograder.result import Result

IN_FULL = 60  # groups of unnamed failures that come with their example and code


def page(results: list[Result], ignored: list[tuple[str, str]], moved: list[str]) -> str:
    scores, unnamed = overview.scores(results), overview.groups(results, named=False)
    script = (pages.TEMPLATES / "report.js").read_text("utf-8")
    return pages.render(
        "report.html",
        results=results,
        graded=len(scores),
        median=median(scores or [0]),
        mean=fmean(scores or [0]),
        max_score=max((result.max_score for result in results), default=0),
        histogram=overview.histogram(results),
        outcomes=overview.outcomes(results),
        concerns=overview.concerns(results),
        by_hand=overview.by_hand(results),
        is_mixed=overview.is_mixed(results),
        named=overview.groups(results, named=True),
        unnamed=[(group, entry.mistake(group.sample)) for group in unnamed[:IN_FULL]],
        rare=unnamed[IN_FULL:],
        ignored=ignored,
        moved=moved,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
