"""grades.csv: a row a student, and a column a question."""

import csv
import io

from autograder.marks.standings import Standing
from autograder.sheet import defused

BEFORE = ["student", "status", "final", "score", "max_score"]
ABOUT = ["name", "lms", "lms_id", "late", "time"]


def table(standings: list[Standing]) -> str:
    """The questions' points, less `late_penalty`, add up to `final`."""
    names = list(dict.fromkeys(name for each in standings for name in each.final.points))
    writer = csv.writer(out := io.StringIO())
    writer.writerow(map(_cell, [*BEFORE, *ABOUT, *names, "late_penalty"]))
    for standing in standings:
        result, final = standing.result, standing.final
        row = [standing.student, result.status, final.score, result.score, result.max_score]
        row += [getattr(standing.identity, column) for column in ABOUT]
        in_doubt = {hold.question for hold in final.holds}
        counting = {name: n for name, n in final.earned.items() if name not in in_doubt}
        row += [*map(counting.get, names), final.penalty]
        writer.writerow(map(_cell, row))
    return out.getvalue()


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return defused(value.replace("\0", ""))
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else f"{value:.10g}"
