"""The ways of running an answer. The best result counts, and the cheapest way is tried first."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from boostlab.program import Program


class Replaced(Enum):
    """The earlier exercises for which the reference stands in, of those that an answer uses."""

    NONE = auto()
    FAILED = auto()
    AFFECTED = auto()  # those that failed, and those that use them
    ALL = auto()


@dataclass(frozen=True)
class Way:
    name: str
    replaced: Replaced
    as_written: bool = False  # the cells in order, and not only what the answer names
    mimic: bool = False  # results take the form that the student's own function gives them


WAYS = (
    # Quick, and blind to damage and disorder. While nothing has failed, it has no stand-ins.
    Way("definitions", Replaced.AFFECTED),
    # An earlier answer may pass its own check, and yet trip this one.
    Way("definitions, with all stand-ins", Replaced.ALL),
    # This answer may count on getting lists or columns from the one that failed.
    Way("definitions, with stand-ins in the student's form", Replaced.FAILED, mimic=True),
    # What passes its check in the notebook passes here.
    Way("as written", Replaced.NONE, as_written=True),
    # One bug costs one exercise in such a notebook too.
    Way("as written, with stand-ins", Replaced.FAILED, as_written=True),
)


def stand_ins(
    replaced: Replaced,
    program: Program,
    name: str,
    earlier: Collection[str],
    failed: Collection[str],
) -> frozenset[str]:
    """`earlier` are the exercises before `name`."""

    def used_by(answer: str) -> frozenset[str]:
        return frozenset(program.reads(program.needed(answer)).intersection(earlier))

    if replaced is Replaced.ALL:
        return used_by(name)
    if replaced is Replaced.NONE or not failed:
        return frozenset()
    used = used_by(name)
    broken = used.intersection(failed)
    if replaced is Replaced.FAILED or not broken:
        return broken
    return broken | {other for other in used if broken & used_by(other)}
