"""The words in which an exercise file is written. See docs/exercises.md."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import UnsatisfiedAssumption

from boostlab.rules import Rule
from boostlab.values import Driver

# "usual" for cases that can be worked by hand, "large", or "any" while a failure is shrunk
SCALE = ContextVar("scale", default="usual")


@dataclass(frozen=True)
class Check:
    statement: str  # shown to the student
    share: float  # of the exercise's points, relative to the other checks
    inputs: st.SearchStrategy  # of argument tuples
    # From the arguments to a rule. By default, the reference's numbers.
    rule: Callable[..., Rule] | None = None
    cases: int = 8
    large: int = 0  # further cases, in which each `size` is at its largest
    also: Sequence[tuple] = ()  # further cases, written out
    # Runs beside the answer: it is given the answer and the arguments, and returns plain values.
    driver: Callable | Driver | None = None


class Mistake:
    """A wrong function's body, which may call earlier exercises, or a class's wrong methods.
    In place of a body, it may be the wrong function or class itself.
    Further bodies are other ways of making the same mistake, and get the same name and hint.
    With no body, it says what a finding of the same id keeps, such as a rule's symptom."""

    def __init__(
        self,
        id: str,
        hint: str = "",
        *bodies: str | Callable,
        keeps: float | None = None,  # its share of the points. By default, the checks decide
        fails: Check | None = None,  # an answer that fails this check first gets the hint too
        group: str = "",  # of the report, which a pasted entry must fail like
        raises: bool = False,  # it shows as an error, and gives no wrong result
    ) -> None:
        if keeps is not None and not (isinstance(keeps, int | float) and 0 <= keeps < 1):
            raise ValueError(f"{id} keeps {keeps!r}, but a share is a number from 0 to below 1")
        self.id, self.hint, self.bodies = id, hint, bodies
        self.keeps, self.fails, self.group, self.raises = keeps, fails, group, raises


def require(condition: Any) -> None:
    """Pass over an input that would not make a fair case. For strategies and rules alike."""
    if not condition:
        raise UnsatisfiedAssumption


def size(draw: st.DrawFn, least: int, most: int, large: int = 0) -> int:
    """A count from `least` to `most`, or `large` in a large case."""
    if large and SCALE.get() == "large":
        return large
    return draw(st.integers(least, large if large and SCALE.get() == "any" else most))
