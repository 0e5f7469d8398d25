"""grades.csv: a row a student, and a column an exercise."""

import csv
import io

from autograder.marks.standings import Standing
from autograder.sheet import defused

COLUMNS = ["student", "status", "score", "max_score", "name", "lms", "lms_id", "late", "time"]


def table(standings: list[Standing]) -> str:
    names = list(dict.fromkeys(v.name for each in standings for v in each.result.exercises))
    writer = csv.writer(out := io.StringIO())
    writer.writerow(map(_cell, [*COLUMNS, *names, "final"]))
    for standing in standings:
        result = standing.result
        known = vars(result) | vars(standing.identity) | {"student": standing.student}
        marks = {v.name: v.score for v in result.exercises if v.status != "by hand"}
        row = [*map(known.get, COLUMNS), *map(marks.get, names), standing.final.score]
        writer.writerow(map(_cell, row))
    return out.getvalue()


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return defused(value.replace("\0", ""))
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else f"{value:g}"
