"""The passages that two works share, side by side."""

from dataclasses import dataclass
from itertools import groupby
from statistics import median_high
from typing import Literal

from autograder.similarity import signs
from autograder.similarity.pairs import Pair, Work

CONTEXT = 2  # lines that are shown on each side of a shared one
ALIKE = 0.5  # of a cell's runs, if it is shown for what many others have too

Kind = Literal["rare", "common", "own", "gap"]
Lines = list[tuple[str, Kind]]


@dataclass
class Passage:
    first: Lines
    second: Lines
    is_rare: bool  # in any part
    others: int | None  # works that have it: the median over its rare signs, or else over all


def of(pair: Pair, first: Work, second: Work, given: set[int], most_others: int) -> list[Passage]:
    """Every rare sign that the two share is in one of them. `given` are the handout's signs."""
    others = dict(zip(pair.signs.tolist(), pair.owners.tolist()))
    rare = {sign for sign, count in others.items() if count <= most_others}
    theirs = {cell: signs_in(cell) & others.keys() for cell in second.cells}
    found, shown = [], set[int]()
    for cell in dict.fromkeys(first.cells):
        own = signs_in(cell) - given
        # The closest comes first. One work's cell may be spread over several of the other's.
        for other in sorted(theirs, key=lambda each: -len(own & theirs[each])):
            both = own & theirs[other]
            is_alike = both - shown and len(both) >= ALIKE * len(own)
            if not (is_alike or (both & rare) - shown):
                continue
            shown |= both
            count = median_high(others[sign] for sign in both & rare or both)
            sides = _marked(cell, both, rare), _marked(other, both, rare)
            found.append(Passage(*sides, is_rare=bool(both & rare), others=count))
    return found


def signs_in(*cells: str) -> set[int]:
    found = map(signs.of, cells)
    return {sign for each in found for sign in [*each.code.tolist(), *each.comments]}


def _marked(cell: str, shared: set[int], rare: set[int]) -> Lines:
    found, kinds = signs.of(cell), dict[int, Kind]()
    places = [*zip(found.code.tolist(), found.code_lines.tolist())]
    places += [(sign, [line]) for sign, line in found.comments.items()]
    for sign, numbers in places:
        for number in numbers if sign in shared else []:
            if kinds.get(number) != "rare":
                kinds[number] = "rare" if sign in rare else "common"
    near = {number + step for number in kinds for step in range(-CONTEXT, CONTEXT + 1)}
    lines: Lines = []
    for is_near, group in groupby(
        enumerate(cell.rstrip().split("\n")), key=lambda line: line[0] in near
    ):
        stretch: Lines = [(text, kinds.get(number, "own")) for number, text in group]
        is_shown = is_near or len(stretch) <= CONTEXT
        lines += stretch if is_shown else [(f"[{len(stretch)} lines left out]", "gap")]
    return lines
