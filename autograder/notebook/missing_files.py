"""Files that were handed in, but that the student's code does not find as it did at home."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from autograder.notebook.mentions import Mentions
from autograder.notebook.own_files import OwnFiles
from boostlab.calls import Outcome

REPLACED = "differs from the released file, and was replaced by that"
_NOT_FOUND = ("FileNotFoundError", "NotADirectoryError", "OSError", "IOException")
_COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+)(?=\.\w+\Z)")  # that a browser or an LMS adds


def cause(own: OwnFiles, outcomes: Iterable[Outcome]) -> str:
    """Why a failure may not be the student's doing, or nothing."""
    for name, what in _set_aside(own).items():
        return f"the notebook uses {name}, which {what}"
    errors = not_found(outcomes)
    for name in [*own.handed_in, *own.unread] if errors else ():
        if any(_names(error, name) for error in errors):
            return f"it does not find a file, and {name} was handed in"
    return ""


def not_found(outcomes: Iterable[Outcome]) -> set[str]:
    """The errors that may be for want of a file, in lower case."""
    return {each.error.casefold() for each in outcomes if each.kind in _NOT_FOUND}


def repairs(own: OwnFiles) -> list[str]:
    """Intake tells of the files that it did not read."""
    told = dict.fromkeys(sorted(own.replaced), REPLACED) | _set_aside(own)
    return [f"{name} {what}" for name, what in told.items() if name not in own.unread]


def _set_aside(own: OwnFiles) -> dict[str, str]:
    """Those that the notebook names, each with what became of it."""
    released = own.originals.files
    unread = [n for n in own.unread if not any(f"/{n}".endswith(f"/{ours}") for ours in released)]
    found = dict.fromkeys(unread, "was handed in, but could not be read")
    found |= dict.fromkeys(own.ignored, "was left out, as nbgrader's settings ignore it")
    found |= dict.fromkeys(own.replaced, REPLACED)
    if not found:
        return {}
    cells = [*own.cells, *(each.cell for each in own.originals.cells)]
    everything = Mentions({**dict.fromkeys(unread, b""), **own.handed_in})
    used = everything.used_by(cell.source for cell in cells if cell.kind == "code")
    return {name: what for name, what in sorted(found.items()) if name in used}


def _names(error: str, name: str) -> bool:
    """By any path. A zip that was handed in has become a folder."""
    path = PurePosixPath(name.casefold())
    forms = {path.name, _COPY_NUMBER.sub("", path.name), *(f"{n}.zip" for n in path.parent.parts)}
    likely = [form for form in forms if form in error]
    return any(re.search(rf"(?<![\w.-]){re.escape(form)}(?![\w/\\-])", error) for form in likely)
