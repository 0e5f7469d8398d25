"""For each hold, the command that settles it. Each other way has a line of its own."""

import os
import shlex
from pathlib import Path

from autograder.marks.decisions import TOTAL
from autograder.marks.final import Cause, Hold
from autograder.marks.standings import Standing

SET_THE_ZONE = (
    'Under [late] in boostlab.toml, give the LMS\'s zone, as in timezone = "Europe/Paris". '
    'If you entered the due date by the LMS\'s clock and with no zone, give "UTC".'
)


def remedy(hold: Hold, standing: Standing, results: Path) -> str:
    if hold.cause is Cause.SOLUTIONS_FAIL:
        return accepting([hold.question], results)
    total = command("adjust", results, standing.student, "all", "POINTS")
    if hold.question == TOTAL:
        withdraw = command("adjust", results, standing.student, "all", "auto")
        return f"{total}\nor, to withdraw the total,  {withdraw}"
    if hold.question:
        adjust = command("adjust", results, standing.student, hold.question, "POINTS")
        return f"{installing(hold.lacks, results)}  or  {adjust}" if hold.lacks else adjust
    match hold.cause:
        case Cause.ERROR:
            return _grade(results)
        case Cause.NO_ZONE:
            return f"{SET_THE_ZONE} Then run: {command('report', results)}"
        case Cause.SEVERAL_FILES:
            choose = choosing(standing.attempt) if standing.attempt else _grade(results, "PATH")
            return f"{choose} --layout files  # several students; for one: --layout folders"
        case Cause.SEVERAL_ATTEMPTS | Cause.PARTNERS:
            return "  or  ".join(map(choosing, standing.rivals))
    new_file = f"{_grade(results, f'./{standing.student}.ipynb')}  # a new file, under this name"
    earlier = [path for path in standing.attempts if path not in standing.rivals]
    if hold.cause is not Cause.UNREADABLE:
        return new_file
    ways = f"{new_file}\nor, to give a total,  {total}"
    return f"{ways}\nor, for the earlier attempt,  {choosing(earlier[-1])}" if earlier else ways


def accepting(tests: list[str], results: Path) -> str:
    accept = command("accept", results, *tests)
    return f"{accept}\nor mend the test or the solutions, then  {_grade(results)}"


def _grade(results: Path, *paths: str) -> str:
    return shlex.join(["boostlab", "grade", *paths, "--out", short(results)])


def command(name: str, results: Path, *arguments: str) -> str:
    words = [*arguments, "--results", short(results)]
    if any(argument.startswith("-") for argument in arguments):
        words = ["--results", short(results), "--", *arguments]
    return shlex.join(["boostlab", name, *words])


def marking(results: Path) -> str:
    """The command that opens the marking page."""
    return command("mark", results)


def set_due_date(assignment: str) -> str:
    return f'Set one: nbgrader db assignment add {assignment} --duedate "2027-03-02 10:00:00 UTC"'


def choosing(attempt: Path) -> str:
    """The command that makes a stored attempt count. It lies in RESULTS/students/ID/attempts/."""
    return _grade(attempt.parents[3], short(attempt))


def installing(lacks: str, results: Path) -> str:
    """The name is the student's choice, so it is not offered as a command to paste."""
    grade = _grade(results)
    if lacks.startswith("Python "):
        return f"Install boostlab under {lacks}, then  {grade}"
    return f"If {lacks} is a library that you know, install it, then  {grade}"


def short(path: Path) -> str:
    """From the working folder, where it lies inside it. Slashes need no quotes in any shell."""
    is_inside = path.resolve().is_relative_to(Path.cwd())
    return Path(os.path.relpath(path) if is_inside else path).as_posix()
