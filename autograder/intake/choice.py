"""Choose the files of one attempt that are graded, and account for the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from posixpath import basename, dirname

from autograder.intake import limits, names
from autograder.intake.attempt import Attempt
from autograder.intake.handouts import Handout, Reading, named_in, reason_not_counted, recognise
from boostlab.cells import Cell, Unreadable


class Ambiguous(Exception):
    """Several files answer one notebook, and they may be different people's."""


@dataclass(frozen=True)
class Copy:
    name: str  # a key of Attempt.files
    cells: list[Cell]


@dataclass(frozen=True)
class Choice:
    copies: dict[str, list[Copy]]  # by notebook, likeliest first
    repairs: list[str]
    damaged: list[str]  # causes, for unreadable notebooks that are no copy of a readable one


def choose(
    attempt: Attempt, assignment: str, handouts: Sequence[Handout], take_best: bool = False
) -> Choice:
    """Raises Unreadable if there is nothing to grade, and Ambiguous if a person must decide."""
    readings = _read(attempt, handouts)
    problems = _problems(attempt, readings)
    copies = {}
    for handout in handouts:
        if handout.assignment == assignment and (found := _answering(handout, readings)):
            rivals = _rivals(found, handout, readings)
            if not take_best:
                _require_one_owner(rivals, handout, attempt)
            copies[handout.notebook] = _copies(rivals, attempt, readings)
    graded = [copy.name for group in copies.values() for copy in group]
    if not graded:
        raise Unreadable(_why_nothing(attempt, assignment, readings, problems))

    # A blank copy or a chance likeness must not turn a damaged notebook into a zero.
    sound = [name for name in graded if readings[name].is_clear and not readings[name].is_blank]
    lost = {name: cause for name, cause in problems.items() if _may_be_the_work(name)}
    if lost and not sound:
        raise Unreadable(_listed(lost.values(), "; "))
    readable = set(map(names.original, sound))
    damaged = [cause for name, cause in lost.items() if names.original(name) not in readable]
    repairs = _repairs(attempt, copies, readings, problems)
    return Choice(copies, repairs, damaged[: limits.MAX_NAMED])


def _read(attempt: Attempt, handouts: Sequence[Handout]) -> dict[str, Reading]:
    readings, effort = {}, 0
    notebooks = {handout.notebook.casefold() for handout in handouts}
    candidates = sorted(filter(names.may_answer, attempt.files), key=names.rank)
    for name in sorted(candidates, key=lambda name: names.original(name) not in notebooks):
        if effort > limits.MAX_EFFORT:
            reading = Reading(problem=f"{name} is past the limit of what is read for one student")
        else:
            reading = recognise(name, attempt.files[name], handouts)
        effort += reading.effort
        if reading.handouts or names.is_work(name):  # any other .json or .txt is data
            readings[name] = reading
    return readings


def _problems(attempt: Attempt, readings: dict[str, Reading]) -> dict[str, str]:
    unread = {name: reading.problem for name, reading in readings.items() if reading.problem}
    return unread | attempt.refused


def _may_be_the_work(name: str) -> bool:
    return names.is_notebook(name) or names.is_archive(name)


def _answering(handout: Handout, readings: dict[str, Reading]) -> list[str]:
    """The files that resemble `handout` most, apart from those that are named for its twin."""
    found, named = [], []
    for name, reading in readings.items():
        siblings = [h for h in reading.handouts if h.assignment == handout.assignment]
        if handout in siblings and handout in named_in(name, siblings):
            found.append(name)
            if handout in named_in(name, reading.handouts):
                named.append(name)
    return named or found


def _rivals(found: list[str], handout: Handout, readings: dict[str, Reading]) -> list[str]:
    """The files that could be the student's work, likeliest first."""
    own = [name for name in found if not _is_helper(name, readings)] or found
    started = [name for name in own if not readings[name].is_blank] or own
    clear = [name for name in started if readings[name].is_clear] or started
    # However little a copy of the work resembles the handout, it is still a copy.
    originals = set(map(names.original, clear))
    return _likeliest_first(
        [name for name in started if names.original(name) in originals], handout
    )


def _is_helper(name: str, readings: dict[str, Reading]) -> bool:
    module = names.stem(basename(name))
    importers = [other for other, reading in readings.items() if module in reading.imports]
    return names.is_script(name) and any(other != name for other in importers)


def _likeliest_first(files: list[str], handout: Handout) -> list[str]:
    def is_renamed(name: str) -> bool:
        return basename(name) != f"{handout.notebook}.ipynb"

    return sorted(files, key=lambda name: (is_renamed(name), names.rank(name)))


def _require_one_owner(rivals: list[str], handout: Handout, attempt: Attempt) -> None:
    """Copies share a name, and lie in one folder or in folders within each other."""
    files, first = attempt.files, rivals[0]
    if names.original(first) == handout.notebook.casefold():
        originals = {names.original(name) for name in rivals if files[name] != files[first]}
        originals.add(names.original(first))
    else:
        originals = set(map(names.original, rivals))
    folders = sorted({f"/{dirname(name)}/".replace("//", "/") for name in rivals})
    is_nested = all(inner.startswith(outer) for outer, inner in pairwise(folders))
    if len(originals) > 1 or not is_nested or len(rivals) > limits.MAX_COPIES:
        raise Ambiguous(
            f"{len(rivals)} files answer {handout.notebook}, and nothing says whose they are or "
            f"which counts: {_listed(rivals)}"
        )


def _copies(rivals: list[str], attempt: Attempt, readings: dict[str, Reading]) -> list[Copy]:
    copies: list[Copy] = []
    lines = 0
    for name in rivals:
        if len(copies) == limits.MAX_COPIES:
            break
        if any(attempt.files[name] == attempt.files[copy.name] for copy in copies):
            continue
        cells = readings[name].cells
        copies.append(Copy(name, cells))
        lines += sum(cell.source.count("\n") for cell in cells if cell.kind == "code")
        if lines > limits.MAX_GRADED_LINES:
            raise Unreadable(
                f"{_listed(rivals)} are together past the limit of "
                f"{limits.MAX_GRADED_LINES:,} lines of code; hand in one of them"
            )
    return copies


def _why_nothing(
    attempt: Attempt, assignment: str, readings: dict[str, Reading], problems: dict[str, str]
) -> str:
    causes = list(problems.values())
    for name, reading in readings.items():
        if not reading.problem:
            causes.append(f"{name} {reason_not_counted(reading, assignment)}")
    if causes:
        return _listed(causes, "; ")
    if others := [name for name in attempt.files if not names.is_routine(basename(name))]:
        return f"no notebook was handed in, only {_listed(others)}"
    return "no notebook was handed in"


def _repairs(
    attempt: Attempt,
    copies: dict[str, list[Copy]],
    readings: dict[str, Reading],
    problems: dict[str, str],
) -> list[str]:
    repairs = list(problems.values())[: limits.MAX_NAMED]
    graded = set()
    for group in copies.values():
        graded |= {copy.name for copy in group}
        if len(group) > 1:
            repairs.append(f"the best of these counts: {_listed(copy.name for copy in group)}")
    unused = [name for name in readings if name not in graded and name not in problems]
    if unused := [name for name in unused if not _is_helper(name, readings)]:
        repairs.append(f"{_listed(sorted(graded))} was graded; not graded: {_listed(unused)}")
    if documents := [name for name in attempt.files if names.is_document(name)]:
        repairs.append(f"not a notebook, so not graded: {_listed(documents)}")
    return repairs


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    every = list(items)
    shown = separator.join(every[: limits.MAX_NAMED])
    more = len(every) - limits.MAX_NAMED
    return f"{shown} and {more:,} more" if more > 0 else shown
