"""Count what each two works share of the things that few others have."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from autograder.similarity import signs

ENOUGH_CODE = 60  # signs, which is about six lines
SHARE = 0.35  # of the rare code of the one who has less
ENOUGH_ELSE = 3  # comments and unnamed failures together
AS_THE_REFERENCE = 0.8  # of its code


@dataclass
class Work:
    name: str
    cells: list[str]  # the code that is not the handout's
    failures: list[str] = field(default_factory=list)  # each unnamed one's exercise and behaviour
    team: str = ""  # equal for partners
    is_earlier: bool = False  # it came with --against


@dataclass
class Pair:
    first: str
    second: str
    share: float  # of all the code of the one who wrote more
    comments: int
    failures: int
    signs: np.ndarray = field(repr=False)  # all that the two share, rare or not
    owners: np.ndarray = field(repr=False)  # for each of those, how many other works have it


def find(works: list[Work], handout: Work, reference: Work) -> list[Pair]:
    """The likeliest first."""
    given_code, given_comments = _code(handout), _comments(handout)
    code = [np.setdiff1d(_code(work), given_code, assume_unique=True) for work in works]
    comments = [np.setdiff1d(_comments(work), given_comments) for work in works]
    failures = [_hashes(zlib.crc32(each.encode()) for each in work.failures) for work in works]
    most = few(len(works))
    censuses = [_Census(kind) for kind in (code, comments, failures)]
    rare = [census.rare(most) for census in censuses]
    counts = [_shared(kind) for kind in rare]
    found = []
    for a, b in set().union(*counts):
        first, second = works[a], works[b]
        if (first.is_earlier and second.is_earlier) or (first.team and first.team == second.team):
            continue
        runs, remarks, slips = (count[a, b] for count in counts)
        fewer = min(len(rare[0][a]), len(rare[0][b]))
        if runs >= max(ENOUGH_CODE, SHARE * fewer) or remarks + slips >= ENOUGH_ELSE:
            both = [np.intersect1d(kind[a], kind[b]) for kind in (code, comments)]
            owners = np.concatenate([census.owners(s) for census, s in zip(censuses, both)]) - 2
            share = runs / max(1, len(code[a]), len(code[b]))
            names = first.name, second.name
            found.append(Pair(*names, share, remarks, slips, np.concatenate(both), owners))
    found += _like_reference(works, censuses[0], reference, given_code)
    return sorted(found, key=lambda p: (-p.share, -p.comments - p.failures, p.first, p.second))


def few(count: int) -> int:
    """The most owners of a rare sign: 3 in a small class, 5 from 20, and 1 in 100 from 500."""
    return max(3, min(5, count // 4), count // 100)


class _Census:
    """How many works have each sign of one kind."""

    def __init__(self, owned: list[np.ndarray]) -> None:
        self.owned = owned
        self.signs, self.counts = np.unique(np.concatenate(owned), return_counts=True)

    def owners(self, signs: np.ndarray) -> np.ndarray:
        return self.counts[np.searchsorted(self.signs, signs)]

    def rare(self, most: int) -> list[np.ndarray]:
        """Each work's signs, without those that more than `most` have."""
        return [own[self.owners(own) <= most] for own in self.owned]


def _like_reference(
    works: list[Work], code: _Census, reference: Work, given: np.ndarray
) -> list[Pair]:
    """However many have it: solutions that have leaked are not rare."""
    ours, found = np.setdiff1d(_code(reference), given), []
    for work, own in zip(works, code.owned):
        both = np.intersect1d(own, ours, assume_unique=True)
        if not work.is_earlier and len(both) >= max(2 * ENOUGH_CODE, AS_THE_REFERENCE * len(ours)):
            share = len(both) / max(len(own), len(ours))
            found.append(Pair(work.name, reference.name, share, 0, 0, both, code.owners(both) - 1))
    return found


def _hashes(values: Iterable[int]) -> np.ndarray:
    return np.unique(np.fromiter(values, np.uint64))


def _code(work: Work) -> np.ndarray:
    none = np.empty(0, np.uint64)
    return np.unique(np.concatenate([none, *(signs.of(cell).code for cell in work.cells)]))


def _comments(work: Work) -> np.ndarray:
    return _hashes(comment for cell in work.cells for comment in signs.of(cell).comments)


def _shared(owned: list[np.ndarray]) -> Counter[tuple[int, int]]:
    """How many signs each two works share. Those with the same owners are counted together."""
    values = np.concatenate(owned)
    order = np.argsort(values, kind="stable")
    owners = np.repeat(np.arange(len(owned)), [len(own) for own in owned])[order].tolist()
    _, starts, counts = np.unique(values[order], return_index=True, return_counts=True)
    several = zip(starts[counts > 1].tolist(), counts[counts > 1].tolist())
    found = Counter[tuple[int, int]]()
    for group, count in Counter(tuple(owners[at : at + n]) for at, n in several).items():
        for pair in combinations(group, 2):
            found[pair] += count
    return found
