"""The ways of running an answer to a check. docs/grading.md has the same table.

They are tried in order until one passes, and the best mark counts. A way that comes to the same
steps and stand-ins as an earlier one is passed over. After the first, a way is tried on the
failing cases, and is run on all only if one of those comes out differently.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from autograder.notebook.own_files import OwnFiles
from boostlab.program import Program


class Steps(Enum):
    DEFINITIONS = "Definitions"  # what the answer names, in a child that the answers share
    NEW_CHILD = "Definitions, in a new child"
    AS_WRITTEN = "As written"  # the cells in order, up to the check


class Replaced(Enum):
    """The earlier exercises for which the reference stands in, of those that an answer uses."""

    AFFECTED = "Failed ones, and those that use them"
    ALL = "All"
    FAILED = "Failed ones"
    MIMICKED = "Failed ones, in the student's form"
    NONE = "None"


class When(Enum):
    DEFINED = "The answer is defined"  # by more than its stub, or there is an `import *`
    UNEXPLAINED = "Other answers ran in the child, and no known mistake explains the failure"
    CELLS_DO_MORE = "The cells do more than define, or a name is missing"


@dataclass(frozen=True)
class Way:
    steps: Steps
    replaced: Replaced
    when: When


WAYS = (
    # Quick, and blind to damage and disorder. While nothing has failed, it has no stand-ins.
    Way(Steps.DEFINITIONS, Replaced.AFFECTED, When.DEFINED),
    # An earlier answer may pass its own check, and yet trip this one.
    Way(Steps.DEFINITIONS, Replaced.ALL, When.DEFINED),
    # Another answer may have changed a library. The ways below keep the new child.
    Way(Steps.NEW_CHILD, Replaced.AFFECTED, When.UNEXPLAINED),
    # This answer may count on getting lists or columns from the one that failed.
    Way(Steps.DEFINITIONS, Replaced.MIMICKED, When.DEFINED),
    # It may work with the student's own earlier answers, wrong as they are.
    Way(Steps.DEFINITIONS, Replaced.NONE, When.DEFINED),
    # It may count on a quirk of a right answer that uses the one that failed.
    Way(Steps.DEFINITIONS, Replaced.FAILED, When.DEFINED),
    # What passes its check in the notebook passes here.
    Way(Steps.AS_WRITTEN, Replaced.NONE, When.CELLS_DO_MORE),
    # One bug costs one exercise in such a notebook too.
    Way(Steps.AS_WRITTEN, Replaced.FAILED, When.CELLS_DO_MORE),
)


def stand_ins(
    replaced: Replaced,
    program: Program,
    files: OwnFiles,
    name: str,
    earlier: Collection[str],
    failed: Collection[str],
) -> frozenset[str]:
    """`earlier` are the exercises before `name`."""

    def named_by(answer: str) -> frozenset[str]:
        return frozenset(program.reads(program.needed(answer)).intersection(earlier))

    if replaced is Replaced.NONE or not (failed or replaced is Replaced.ALL):
        return frozenset()
    used = named_by(name)
    if files.modules & files.used_by(program.statements[i].source for i in program.needed(name)):
        used = frozenset(earlier)  # the student's module may call any, and by another name
    if replaced is Replaced.ALL:
        return used
    broken = used.intersection(failed)
    if replaced is Replaced.AFFECTED and broken:
        return broken | {other for other in used if broken & named_by(other)}
    return broken
