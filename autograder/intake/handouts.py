"""Recognise, from what a file holds, which released notebook it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder import files
from autograder.intake import limits, names
from boostlab.cells import MAX_JSON_VALUES, Cell, Unreadable, count_values, read_cells

# Patterns, not a parser: they are quick on any input, and a syntax error hides nothing from them.
_FUNCTION = re.compile(r"^[ \t]*+(?:async +)?(?:def|class) +(\w+)", re.M)
_VARIABLES = re.compile(r"^\(?(\w[\w, ]{0,200}+)\)? ?(?::[^=\n]{1,80})?=(?!=)", re.M)
_IMPORT = re.compile(r"^[ \t]*+(?:from|import|%run) +([\w., ]+)", re.M)
_DEFINITION_START = re.compile(r"^(?=def |class )", re.M)
_RETURN = re.compile(r"^[ \t]++return\b", re.M)
_SEVERAL_WORDS = re.compile(r"[^_]_[^_]|[a-z][A-Z]")


@dataclass(frozen=True)
class Handout:
    """One released notebook."""

    assignment: str
    notebook: str  # its file name without .ipynb
    names: frozenset[str]  # what its answer cells define
    cell_ids: frozenset[str]  # the grade_ids of its answer, test and task cells
    files: frozenset[str] = frozenset()  # the other released files
    scripts: frozenset[str] = frozenset()  # the digest of each script among them


@dataclass(frozen=True)
class Reading:
    """What one file turned out to be."""

    handouts: tuple[Handout, ...] = ()  # those that it resembles most: several in a tie
    is_clear: bool = False  # the likeness is more than chance
    is_blank: bool = False
    imports: frozenset[str] = frozenset()
    problem: str = ""  # why it cannot be read
    effort: int = 0
    cells: list[Cell] = field(default_factory=list, repr=False)  # if it resembles a handout

    @classmethod
    def of_unread(cls, name: str, problem: str, effort: int = 0) -> "Reading":
        """A .json or .txt file that is no notebook is data, and nothing is wrong with it."""
        return cls(problem=problem if names.is_work(name) else "", effort=effort)

    def answers(self, assignment: str) -> bool:
        return any(handout.assignment == assignment for handout in self.handouts)


class _Likeness(NamedTuple):
    """Greater for more in common, and then for less of the handout left over."""

    shared: int
    minus_missing: int


def recognise(name: str, data: bytes, handouts: Sequence[Handout]) -> Reading:
    values = min(count_values(data), MAX_JSON_VALUES)
    effort = limits.EFFORT_OF_A_FILE + len(data) + limits.EFFORT_OF_A_VALUE * values
    if _is_as_released(name, data, handouts):
        return Reading(effort=effort)
    try:
        cells = read_cells(name, data)
    except Unreadable as error:
        return Reading.of_unread(name, str(error), effort)
    sources = _sources(cells)
    code = "\n".join(sources)
    effort += limits.EFFORT_OF_A_CHARACTER * len(code)
    functions = set(_FUNCTION.findall(code))
    defined = functions | _variables(code)
    cell_ids = {cell.grade_id for cell in cells}

    likeness = {handout: _likeness(handout, name, defined, cell_ids) for handout in handouts}
    most = max(likeness.values(), default=_Likeness(0, 0))
    if not most.shared:
        return Reading(effort=effort)
    closest = tuple(handout for handout in handouts if likeness[handout] == most)
    return Reading(
        closest,
        is_clear=_is_clear(closest[0], functions, defined, cell_ids),
        is_blank=_is_blank(closest[0], sources),
        imports=frozenset(re.findall(r"\w+", " ".join(_IMPORT.findall(code)))),
        effort=effort,
        cells=cells,
    )


def reason_not_counted(reading: Reading, assignment: str) -> str:
    """Follows the name of a readable file that is not work for `assignment`."""
    if others := sorted({handout.assignment for handout in reading.handouts}):
        return f"is work for {' or '.join(others)}, not for {assignment}"
    return f"answers nothing in {assignment}"


def released_names(assignment: str, handouts: Sequence[Handout]) -> set[str]:
    """What its folder and notebooks are called as long as nobody has renamed them."""
    notebooks = [handout.notebook for handout in handouts if handout.assignment == assignment]
    return {name.casefold() for name in [assignment, *notebooks]}


def is_released_file(name: str, handouts: Sequence[Handout]) -> bool:
    """By its path alone. An archive of this name is the course's data, and nobody's work."""
    return any(f"/{name}".endswith(f"/{file}") for handout in handouts for file in handout.files)


def named_in(path: str, handouts: Sequence[Handout]) -> list[Handout]:
    """Break a tie by the innermost name in `path` that is that of some, but not all, of them."""
    for part in reversed(path.split("/")):
        named = [h for h in handouts if names.mentions(part, h.notebook)]
        if len(named) in (0, len(handouts)):
            named = [h for h in handouts if names.mentions(part, h.assignment)]
        if 0 < len(named) < len(handouts):
            return named
    return list(handouts)


def _is_as_released(name: str, data: bytes, handouts: Sequence[Handout]) -> bool:
    """Such a script is nobody's work, though it may define what the notebook asks for."""
    if not (names.is_script(name) and data):  # an empty file is like every __init__.py
        return False
    digest = files.text_digest(data)
    return any(digest in handout.scripts for handout in handouts)


def _sources(cells: list[Cell]) -> list[str]:
    """The code, and the definitions that were turned into text by mistake."""
    code = [cell.source for cell in cells if cell.kind == "code"]
    text = [cell.source for cell in cells if cell.kind != "code"]
    strays = [source for source in text if source.startswith(("def ", "class "))]
    return code + [source[:200] for source in strays]


def _variables(code: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(_VARIABLES.findall(code))))


def _likeness(handout: Handout, name: str, defined: set[str], cell_ids: set[str]) -> _Likeness:
    shared = len(handout.names & defined) + len(handout.cell_ids & cell_ids)
    if not handout.names and names.original(name) == handout.notebook.casefold():
        shared += 1  # without its metadata, a notebook of essays has only its name to show
    missing = len(handout.names - defined)
    if any(cell_ids):
        missing += len(handout.cell_ids - cell_ids)
    return _Likeness(shared, -missing)


def _is_clear(handout: Handout, functions: set[str], defined: set[str], cell_ids: set[str]) -> bool:
    """Any notebook may define `fit` or `x`, or even one `plot_error` among its own functions."""
    if handout.cell_ids & cell_ids:
        return True
    telling = {name for name in handout.names & functions if _SEVERAL_WORDS.search(name)}
    if len(telling) >= 2 or (telling and functions <= handout.names):
        return True
    return len(handout.names & defined) >= max(2, 0.75 * len(handout.names))


def _is_blank(handout: Handout, sources: list[str]) -> bool:
    blocks = [block for source in sources for block in _DEFINITION_START.split(source)]
    written = "\n".join(block for block in blocks if not _is_stub(block))
    answered = handout.names & (set(_FUNCTION.findall(written)) | _variables(written))
    return any(map(_is_stub, blocks)) and not answered


def _is_stub(block: str) -> bool:
    if "raise NotImplementedError" not in block:
        return False
    # Students often leave the `raise` below their `return`. A class may come with whole methods.
    return block.startswith("class ") or not _RETURN.search(block)
