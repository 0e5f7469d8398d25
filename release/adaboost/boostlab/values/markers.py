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
class Driver:
    """As the first argument: a function that is given the answer and the other arguments."""

    source: str

    @property
    def name(self) -> str:
        return self._definition().name

    @property
    def params(self) -> list[str]:
        """Without the first, which takes the answer."""
        return [param.arg for param in self._definition().args.args[1:]]

    def _definition(self) -> Any:
        return ast.parse(self.source).body[0]
