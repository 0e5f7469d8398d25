"""Choose the one file of a student's that is graded, and account for the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.intake.work import Loaded, Work, rank
from autograder.result import Identity
from boostlab.cells import Cell, Unreadable, read_cells

MAX_NAMED = 100  # files named in one message


@dataclass(frozen=True)
class Chosen:
    name: str
    data: bytes = field(repr=False)
    cells: list[Cell]
    repairs: list[str]
    identity: Identity  # with the time and lateness of the attempt that is graded


def choose(work: Work, answered: Callable[[list[Cell]], int]) -> Chosen:
    """The latest readable attempt, else the file that answers most. Raises Unreadable."""
    readable, problems = [], []
    for file in sorted(work.candidates, key=lambda file: rank(file.name)):
        try:
            if file.problem:
                raise Unreadable(file.problem)
            readable.append((file, read_cells(file.name, file.data)))
        except Unreadable as error:
            problems.append(str(error))
    if not readable:
        raise Unreadable(_listed(problems, "; ") or _nothing(work.others))

    files = [file for file, _ in readable]
    latest = [pair for pair in readable if not _is_replaced(pair[0], files)]
    counts = [answered(cells) for _, cells in latest] if len(latest) > 1 or problems else [1]
    if problems and not any(counts):  # a helper or blank copy must not turn damage into a zero
        raise Unreadable(_listed(problems, "; "))
    best, cells = latest[counts.index(max(counts))]

    repairs = [f"{problem}; {best.name} was graded" for problem in problems[:MAX_NAMED]]
    if len(problems) > MAX_NAMED:
        repairs.append(f"{len(problems) - MAX_NAMED:,} more files were not read")
    if earlier := [file.name for file in files if _is_replaced(file, files)]:
        repairs.append(f"{best.name} was graded, and not the earlier {_listed(earlier)}")
    if rivals := [file.name for file, _ in latest if file is not best]:
        why = "answers most" if counts.count(max(counts)) == 1 else "answers no less"
        repairs.append(f"{best.name} {why} and was graded; not graded: {_listed(rivals)}")
    if work.others:
        repairs.append(f"not a notebook, so not graded: {_listed(work.others)}")
    return Chosen(best.name, best.data, cells, repairs, best.attempt.identity)


def _is_replaced(file: Loaded, files: list[Loaded]) -> bool:
    this = file.attempt
    return bool(this.order) and any(
        other.attempt.series == this.series and other.attempt.order > this.order for other in files
    )


def _nothing(others: list[str]) -> str:
    return "no notebook was handed in" + (f", only {_listed(others)}" if others else "")


def _listed(items: list[str], separator: str = ", ") -> str:
    more = f" and {len(items) - MAX_NAMED:,} more" if len(items) > MAX_NAMED else ""
    return separator.join(items[:MAX_NAMED]) + more
