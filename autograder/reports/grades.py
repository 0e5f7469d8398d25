"""grades.csv: a row a student, and a column an exercise."""

import csv
import io
import re

from autograder.result import Result

COLUMNS = ["student", "status", "score", "max_score", "name", "lms", "lms_id", "late", "time"]
# Where a cell may start. Some spreadsheets split a line at semicolons, whatever its quotes.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])')


def table(results: list[Result]) -> str:
    names = list(dict.fromkeys(v.name for result in results for v in result.exercises))
    writer = csv.writer(out := io.StringIO())
    writer.writerow(map(_cell, COLUMNS + names))
    for result in results:
        known = vars(result) | vars(result.identity)
        marks = {v.name: v.score for v in result.exercises if v.status != "by hand"}
        writer.writerow(map(_cell, [*map(known.get, COLUMNS), *map(marks.get, names)]))
    return out.getvalue()


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", value.replace("\0", ""))
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else f"{value:g}"
