"""Choose the files of one attempt that are graded, and account for the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from posixpath import basename

from autograder.intake import limits, names, rules
from autograder.intake.attempt import Attempt
from autograder.intake.handouts import (
    Handout,
    Reading,
    is_released_file,
    reason_not_counted,
    recognise,
)
from autograder.intake.rules import Readings
from boostlab.cells import Cell, Unreadable


class Ambiguous(Exception):
    """Several files answer one notebook, and they may be different people's."""


@dataclass(frozen=True)
class Copy:
    name: str  # a key of Attempt.files
    cells: list[Cell]


@dataclass(frozen=True)
class GradedFiles:
    copies: dict[str, list[Copy]]  # by notebook, likeliest first
    repairs: list[str]
    damaged: list[str]  # causes, for unreadable notebooks that are no copy of a readable one


def choose(
    attempt: Attempt, assignment: str, handouts: Sequence[Handout], take_best: bool = False
) -> GradedFiles:
    """Raises Unreadable if there is nothing to grade, and Ambiguous if a person must decide."""
    readings = _read(attempt, handouts)
    unread = {name: reading.problem for name, reading in readings.items() if reading.problem}
    problems = unread | attempt.refused
    copies, ours = {}, [handout for handout in handouts if handout.assignment == assignment]
    for handout, found in _answering(ours, readings).items():
        if found:
            found = rules.candidates(found, handout, readings)
            if not (take_best or rules.are_copies(found, handout, attempt.files)):
                raise Ambiguous(
                    f"{len(found)} files answer {handout.notebook}, and nothing says whose they "
                    f"are or which counts: {_listed(found)}"
                )
            copies[handout.notebook] = _copies(found, attempt, readings)
    graded = [copy.name for group in copies.values() for copy in group]
    if not graded:
        raise Unreadable(_why_nothing(attempt, assignment, readings, problems))

    # A blank copy or a chance likeness must not turn a damaged notebook into a zero.
    sound = [name for name in graded if readings[name].is_clear and not readings[name].is_blank]
    lost = {name: cause for name, cause in problems.items() if _may_be_the_work(name, handouts)}
    if lost and not sound:
        raise Unreadable(_listed(lost.values(), "; "))
    readable = set(map(names.original, sound))
    damaged = [cause for name, cause in lost.items() if names.original(name) not in readable]
    repairs = _repairs(attempt, copies, readings, problems)
    return GradedFiles(copies, repairs, damaged[: limits.MAX_NAMED])


def _read(attempt: Attempt, handouts: Sequence[Handout]) -> Readings:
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


def _answering(handouts: list[Handout], readings: Readings) -> dict[Handout, list[str]]:
    """The files for each of one assignment's notebooks.

    After an edit to the source, a file may be most like another notebook than its own. So a
    notebook with no file takes the one that has its name, unless another would be left with none.
    """
    found = {handout: rules.answering(handout, readings) for handout in handouts}
    for handout in [each for each in handouts if not found[each]]:
        for name, reading in readings.items():
            is_namesake = names.original(name) == handout.notebook.casefold()
            if is_namesake and reading.answers(handout.assignment) and [name] not in found.values():
                found = {h: [each for each in files if each != name] for h, files in found.items()}
                found[handout].append(name)
    return found


def _may_be_the_work(name: str, handouts: Sequence[Handout]) -> bool:
    is_own_archive = names.is_archive(name) and not is_released_file(name, handouts)
    return names.is_notebook(name) or is_own_archive


def _copies(found: list[str], attempt: Attempt, readings: Readings) -> list[Copy]:
    copies: list[Copy] = []
    lines = 0
    for name in found:
        if len(copies) == limits.MAX_COPIES:
            break
        if any(attempt.files[name] == attempt.files[copy.name] for copy in copies):
            continue
        cells = readings[name].cells
        copies.append(Copy(name, cells))
        lines += sum(cell.source.count("\n") for cell in cells if cell.kind == "code")
        if lines > limits.MAX_GRADED_LINES:
            raise Unreadable(
                f"{_listed(found)} are together past the limit of "
                f"{limits.MAX_GRADED_LINES:,} lines of code; hand in one of them"
            )
    return copies


def _why_nothing(
    attempt: Attempt, assignment: str, readings: Readings, problems: dict[str, str]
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
    readings: Readings,
    problems: dict[str, str],
) -> list[str]:
    repairs = list(problems.values())[: limits.MAX_NAMED]
    graded = set()
    for group in copies.values():
        graded |= {copy.name for copy in group}
        if len(group) > 1:
            repairs.append(f"the best of these counts: {_listed(copy.name for copy in group)}")
    accounted_for = graded | problems.keys() | rules.helpers(readings)
    if unused := [name for name in readings if name not in accounted_for]:
        repairs.append(f"{_listed(sorted(graded))} was graded; not graded: {_listed(unused)}")
    if documents := [name for name in attempt.files if names.is_document(name)]:
        repairs.append(f"not a notebook, so not graded: {_listed(documents)}")
    return repairs


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    every = list(items)
    shown = separator.join(every[: limits.MAX_NAMED])
    more = len(every) - limits.MAX_NAMED
    return f"{shown} and {more:,} more" if more > 0 else shown
