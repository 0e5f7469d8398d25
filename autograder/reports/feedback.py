"""One student's feedback.html."""

from autograder.reports import pages
from autograder.result import Result


def page(result: Result) -> str:
    by_hand = sum(v.max_score for v in result.exercises if v.status == "by hand")
    lost = [v for v in result.exercises if v.status in ("failed", "not started")]
    return pages.render("feedback.html", result=result, lost=lost, by_hand=by_hand)
