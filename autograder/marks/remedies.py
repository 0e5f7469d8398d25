"""For each hold, the one command that settles it."""

import os
import shlex
from pathlib import Path

from autograder.marks.final import Cause, Hold
from autograder.marks.standings import Standing


def remedy(hold: Hold, standing: Standing, results: Path) -> str:
    def grade(*words: object) -> str:
        return shlex.join(["boostlab", "grade", *map(str, words), "--out", short(results)])

    if hold.question:
        names = [standing.student, hold.question]
        words = [*names, "POINTS", "--results", short(results)]
        if any(name.startswith("-") for name in names):
            words = ["--results", short(results), "--", *names, "POINTS"]
        adjust = shlex.join(["boostlab", "adjust", *words])
        return f"{_installing(hold.lacks)}, then  {grade()}  or  {adjust}" if hold.lacks else adjust
    match hold.cause:
        case Cause.ERROR:
            return grade()
        case Cause.SEVERAL_FILES:
            command = choosing(standing.attempt) if standing.attempt else grade("PATH")
            return f"{command} --layout files  # several students; for one: --layout folders"
        case Cause.SEVERAL_ATTEMPTS | Cause.PARTNERS:
            return "  or  ".join(map(choosing, standing.rivals))
    new_file = f"{grade(f'./{standing.student}.ipynb')}  # a new file, under this name"
    earlier = [path for path in standing.attempts if path not in standing.rivals]
    if hold.cause is Cause.UNREADABLE and earlier:
        return f"{new_file}  or, for the earlier attempt,  {choosing(earlier[-1])}"
    return new_file


def choosing(attempt: Path) -> str:
    """The command that makes a stored attempt count. It lies in RESULTS/students/ID/attempts/."""
    return shlex.join(["boostlab", "grade", short(attempt), "--out", short(attempt.parents[3])])


def _installing(lacks: str) -> str:
    """The name is the student's choice, so it is not offered as a command to paste."""
    if lacks.startswith("Python "):
        return f"Install boostlab under {lacks}"
    return f"If {lacks} is a library that you know, install it"


def short(path: Path) -> str:
    """From the working folder, where it lies inside it. Slashes need no quotes in any shell."""
    is_inside = path.resolve().is_relative_to(Path.cwd())
    return Path(os.path.relpath(path) if is_inside else path).as_posix()
