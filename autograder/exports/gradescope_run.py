"""What runs in Gradescope's container: `python -m autograder.exports.gradescope_run ROOT`."""

import json
import sys
import time
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder import files
from autograder.course import Course
from autograder.errors import UserError
from autograder.grading import one_student
from autograder.grading.job import Context, Grader
from autograder.intake.names import printable_lines
from autograder.marks.result import Result
from boostlab import display


def results(result: Result, visibility: str, accepted: Collection[str] = ()) -> dict[str, Any]:
    """The content of results.json. All text is shown as text; the default would render HTML."""
    marked = [verdict for verdict in result.exercises if verdict.status != "by hand"]
    held = one_student.holds(result, frozenset(accepted))
    marked = [replace(v, score=0.0, status="failed") if v.disputed else v for v in marked]
    tests: list[dict[str, Any]] = [
        {
            "name": verdict.name,
            "number": str(number),
            "score": verdict.score,
            "max_score": verdict.max_score,
            "status": "passed" if verdict.status == "passed" else "failed",
            "output": printable_lines(display.text(verdict)),
            "visibility": visibility,
        }
        for number, verdict in enumerate(marked, 1)
    ]
    lines = [
        f"Graded: {', '.join(result.files.values()) or result.file}",
        *(f"Note: {repair}" for repair in result.repairs),
    ]
    lines += [f"{v.name}: {display.score(v)}" for v in result.exercises if v.status == "by hand"]
    if held:
        lines.insert(
            0, f"NOT FINAL: a person must look at {', '.join(held)}. Tell your instructor."
        )
    if result.score is None:
        lines = [
            f"NOT GRADED: {result.message}.",
            "The 0 is not a mark: Gradescope needs a number. Upload your notebook again.",
        ]
        tests = [{"name": "Not graded: the upload cannot be read", "status": "failed"}]
    return {
        "score": round(sum(verdict.score for verdict in marked), 2),
        "output": printable_lines("\n".join(lines)),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": "held" if held else result.status},
        "tests": tests,
    }


def grade(root: Path) -> None:
    """After a fault there is no results.json, which Gradescope reports as its autograder's."""
    start, out = time.monotonic(), root / "results" / "results.json"
    out.unlink(missing_ok=True)
    course = Course(root / "source" / "course")
    result = one_student.grade(course, course.assignment(), root / "submission")
    holds = [hold.detail for hold in one_student.holds(result, frozenset()).values()]
    print(printable_lines("\n".join([*holds, *result.flags])))  # only staff see this
    if result.status == "error":
        raise UserError(result.message)
    content = results(result, **_options(root))
    content["execution_time"] = round(time.monotonic() - start)
    files.write(out, json.dumps(content, indent=1))


def prove(root: Path) -> None:
    """An image in which the solutions fail a test that nobody has accepted must not be built."""
    assignment = Course(root / "source" / "course").assignment()
    context = Context(assignment.root, assignment.name, assignment.hidden_cases, ())
    with closing(Grader(context)) as grader:
        failures = grader.start().solutions_fail()
    accepted = _options(root).get("accepted", ())
    if lines := [f"{name}: {error}" for name, error in failures.items() if name not in accepted]:
        raise UserError("\n".join(["The solutions do not get full marks here.", *lines]))
    print("The solutions pass every check.")


def _options(root: Path) -> dict[str, Any]:
    return json.loads((root / "source" / "options.json").read_bytes())


if __name__ == "__main__":
    try:
        (prove if "--prove" in sys.argv else grade)(Path(sys.argv[1]))
    except UserError as error:
        sys.exit(f"Error: {error}")
