"""Values that stand for what cannot be stored itself."""

import ast
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Opaque:
    """Stands for a result that is not a plain value."""

    what: str


@dataclass(frozen=True)
class Seeds:
    """A random generator as an argument. The function is called once for each seed."""

    seeds: tuple[int, ...]


@dataclass(frozen=True)
class NewAxes:
    """Empty axes as an argument. What is drawn on them is the result."""


@dataclass(frozen=True)
class Whole:
    """As the first argument: the result keeps its sets and labels, and what is drawn is read."""


@dataclass(frozen=True)
class Labelled:
    """A Series or a DataFrame in a whole result."""

    index: list
    columns: list | None  # None for a Series
    values: list[list]  # by column


@dataclass(frozen=True)
class Complex:
    """A complex number, or an array of them, in a whole result."""

    real: Any
    imag: Any


@dataclass(frozen=True)
class Drawn:
    """A whole result, with what the call drew on each of its axes."""

    value: Any
    panels: list[dict]


@dataclass(frozen=True)
class Driver:
    """As the first argument: a function that is given the answer and the other arguments."""

    source: str  # its `def`, after any statements that it needs

    @property
    def name(self) -> str:
        return self._definition().name

    @property
    def params(self) -> list[str]:
        """Without the first, which takes the answer."""
        return [param.arg for param in self._definition().args.args[1:]]

    def _definition(self) -> Any:
        return ast.parse(self.source).body[-1]
