"""The similar pairs of a results folder, each with its shared lines side by side."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from autograder import files, records
from autograder.assignment import Assignment
from autograder.marks.folder import ResultsFolder
from autograder.marks.standings import Class
from autograder.similarity import pairs, signs, works
from autograder.similarity.pairs import Pair, Work
from boostlab.cells import read_cells

FORMAT = 1
LISTED = 300  # pairs
IN_FULL = 40  # of them, with their code
CELLS = 4  # shown for one pair
T = TypeVar("T")
Lines = list[tuple[str, bool]]  # each line of a cell, and whether it is shared


@dataclass
class Evidence:
    first: str
    second: str
    share: float
    comments: int
    failures: int
    cells: list[tuple[Lines, Lines]] = field(default_factory=list)


@dataclass
class Similar:
    made_from: str = ""
    count: int = 0
    listed: list[Evidence] = field(default_factory=list)


@dataclass
class Code:
    """What is compared, kept so that one resubmission does not mean reading every notebook."""

    by_content: dict[str, list[str]] = field(default_factory=dict)
    earlier: list[Work] = field(default_factory=list)


def compare_with(folder: ResultsFolder, earlier: list[Work]) -> None:
    """From now on, as with a roster."""
    code = _stored(folder, "code", Code)
    records.write(folder.path / "similar" / "code.json", Code(code.by_content, earlier), FORMAT)
    (folder.path / "similar" / "pairs.json").unlink(missing_ok=True)


def similar(folder: ResultsFolder, assignment: Assignment | None, students: Class) -> Similar:
    """Without the assignment, it is what was last found."""
    known = _stored(folder, "pairs", Similar)
    standings = [s for s in students.standings if s.result.files and s.student in folder.ledgers]
    made_from = files.digest([(s.student, s.partners, s.result.basis) for s in standings])
    if not assignment or not standings or known.made_from == made_from:
        return known
    handout, old = works.handout(assignment), _stored(folder, "code", Code)
    code, everyone = Code(earlier=old.earlier), []
    for standing in standings:
        result = standing.result
        if (cells := old.by_content.get(result.content)) is None:
            graded = folder.graded_files(result).items()
            read = [cell for n, data in graded for cell in read_cells(result.files[n], data)]
            cells = works.own_cells(read, handout)
        code.by_content[result.content] = cells
        team = min([standing.student, *standing.partners])
        everyone.append(Work(standing.student, cells, works.unnamed_failures(result), team))
    everyone += code.earlier
    found = pairs.find(everyone, handout, reference := works.reference(assignment))
    by_name = {work.name: work for work in [reference, *everyone]}
    listed = [Evidence(p.first, p.second, p.share, p.comments, p.failures) for p in found[:LISTED]]
    for evidence, pair in zip(listed[:IN_FULL], found):
        evidence.cells = _side_by_side(pair, by_name[pair.first], by_name[pair.second])
    records.write(folder.path / "similar" / "code.json", code, FORMAT)
    known = Similar(made_from, len(found), listed)
    records.write(folder.path / "similar" / "pairs.json", known, FORMAT)
    return known


def _stored(folder: ResultsFolder, name: str, kind: type[T]) -> T:
    path = folder.path / "similar" / f"{name}.json"
    return records.read(path, kind, FORMAT, "Delete it.") if path.exists() else kind()


def _side_by_side(pair: Pair, first: Work, second: Work) -> list[tuple[Lines, Lines]]:
    """The cells that share most, each beside its closest counterpart."""
    shared = set(pair.signs)
    theirs = {cell: _signs_in(cell) for cell in second.cells}
    matches = []
    for cell in first.cells if theirs else []:
        own = _signs_in(cell) & shared
        other = max(theirs, key=lambda each: len(own & theirs[each]))
        if both := own & theirs[other]:
            matches.append((len(both), _marked(cell, both), _marked(other, both)))
    matches.sort(key=lambda match: -match[0])
    return [(left, right) for _, left, right in matches[:CELLS]]


def _signs_in(cell: str) -> set[int]:
    found = signs.of(cell)
    return {*found.code.tolist(), *found.comments}


def _marked(cell: str, shared: set[int]) -> Lines:
    found = signs.of(cell)
    spans = found.code_lines[np.isin(found.code, np.fromiter(shared, np.uint64))]
    marked = {line for sign, line in found.comments.items() if sign in shared}
    marked |= {line for first, last in spans.tolist() for line in (first, last)}
    return [(line, number in marked) for number, line in enumerate(cell.split("\n"))]
