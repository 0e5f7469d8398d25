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
    def grade(*words: object) -> str:
        return shlex.join(["boostlab", "grade", *map(str, words), "--out", short(results)])

    if hold.cause is Cause.SOLUTIONS_FAIL:
        accept = command("accept", results, hold.question)
        return f"{accept}\nor mend the test or the solutions, then  {grade()}"
    total = command("adjust", results, standing.student, "all", "POINTS")
    if hold.question == TOTAL:
        withdraw = command("adjust", results, standing.student, "all", "auto")
        return f"{total}\nor, to withdraw the total,  {withdraw}"
    if hold.question:
        adjust = command("adjust", results, standing.student, hold.question, "POINTS")
        return f"{installing(hold.lacks, results)}  or  {adjust}" if hold.lacks else adjust
    match hold.cause:
        case Cause.ERROR:
            return grade()
        case Cause.NO_ZONE:
            return f"{SET_THE_ZONE} Then run: {command('report', results)}"
        case Cause.SEVERAL_FILES:
            choose = choosing(standing.attempt) if standing.attempt else grade("PATH")
            return f"{choose} --layout files  # several students; for one: --layout folders"
        case Cause.SEVERAL_ATTEMPTS | Cause.PARTNERS:
            return "  or  ".join(map(choosing, standing.rivals))
    new_file = f"{grade(f'./{standing.student}.ipynb')}  # a new file, under this name"
    earlier = [path for path in standing.attempts if path not in standing.rivals]
    if hold.cause is not Cause.UNREADABLE:
        return new_file
    ways = f"{new_file}\nor, to give a total,  {total}"
    return f"{ways}\nor, for the earlier attempt,  {choosing(earlier[-1])}" if earlier else ways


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
    return shlex.join(["boostlab", "grade", short(attempt), "--out", short(attempt.parents[3])])


def installing(lacks: str, results: Path) -> str:
    """The name is the student's choice, so it is not offered as a command to paste."""
    grade = shlex.join(["boostlab", "grade", "--out", short(results)])
    if lacks.startswith("Python "):
        return f"Install boostlab under {lacks}, then  {grade}"
    return f"If {lacks} is a library that you know, install it, then  {grade}"


def short(path: Path) -> str:
    """From the working folder, where it lies inside it. Slashes need no quotes in any shell."""
    is_inside = path.resolve().is_relative_to(Path.cwd())
    return Path(os.path.relpath(path) if is_inside else path).as_posix()
