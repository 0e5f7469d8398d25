"""Read the small files in which nbgrader and Blackboard record a hand-in."""

import re
from datetime import datetime

from autograder.intake import archives, limits, names, times
from autograder.intake.tree import File, Refused


def timestamp(file: File) -> datetime | None:
    return times.parse(_text(file))


def receipt(file: File) -> tuple[str, str] | None:
    """The full name and the user name on a Blackboard receipt."""
    match = re.match(r"[^:\n]{1,30}: (.{1,200}) \(([^()\s]{1,100})\)\s*$", _text(file), re.M)
    return (names.printable(match[1]), names.printable(match[2])) if match else None


def _text(file: File) -> str:
    try:
        return archives.read(file, limits.MB).decode("utf-8-sig", errors="replace")
    except Refused:
        return ""
