"""Which cell gave each name its value, and whether that cell still would.

A kernel keeps an old function when its cell is broken or rewritten. The grader sees only the cell.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from . import calls
from .statements import Statement, statements

_KEY = "_boostlab_history"  # kept among the notebook's names, so that %reset clears it too
_UNSET = object()
_ALIKE = 0.8


@dataclass(eq=False)
class Run:
    """One run of a cell."""

    source: str
    cell_id: str | None = None  # not every editor sends one
    error: str = ""  # as in "has a syntax error: ..."

    def setting(self, name: str) -> list[Statement]:
        return [statement for statement in statements(self.source) if name in statement.sets]

    @property
    def names(self) -> set[str]:
        return {name for statement in statements(self.source) for name in statement.sets}


@dataclass
class Origin:
    run: Run
    outdated: str = ""  # what became of the cell, if the kernel's value is no longer the cell's


class History:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self._origins: dict[str, Origin] = {}
        self._running: Run | None = None
        self._before: dict[str, Any] = {}

    @classmethod
    def of(cls, namespace: dict[str, Any]) -> "History":
        history = namespace.get(_KEY)
        if history is None or history.namespace is not namespace:
            history = namespace[_KEY] = cls(namespace)
        return history

    def origin(self, name: str) -> Origin | None:
        if self._running and self._was_rebound(name):
            return Origin(self._running)
        return self._origins.get(name)

    def outdated(self, name: str) -> str:
        origin = self.origin(name)
        return origin.outdated if origin else ""

    def begin(self, run: Run) -> None:
        self._running, self._before = run, dict(self.namespace)

    def end(self, error: BaseException | None) -> None:
        if not (run := self._running):
            return
        if error:
            failure = calls.failure(error, self.namespace)
            run.error = failure.error
            if isinstance(error, SyntaxError):
                run.error += f" (line {failure.line})"
        names = run.names
        for name, origin in self._origins.items():
            if name not in names and _replaces(run, origin.run, name):
                origin.outdated = run.error or "no longer defines it"
        for name in names:
            self._record(name, run)
        self._running, self._before = None, {}

    def delete(self, cell_ids: Collection[str]) -> None:
        for origin in self._origins.values():
            if origin.run.cell_id in cell_ids:
                origin.outdated = "was deleted"

    def _record(self, name: str, run: Run) -> None:
        last, known = run.setting(name)[-1], self._origins.get(name)
        is_own_cell = known is not None and _replaces(run, known.run, name)
        if self._was_rebound(name):
            self._origins[name] = Origin(run)
        elif run.error:
            if name in last.defines or is_own_cell and last.kind == "broken":
                self._origins[name] = Origin(run, outdated=run.error)
        elif known and (known.outdated or is_own_cell):  # the same value again, as by an import
            self._origins[name] = Origin(run)

    def _was_rebound(self, name: str) -> bool:
        return self.namespace.get(name, _UNSET) is not self._before.get(name, _UNSET)


def _replaces(new: Run, old: Run, name: str) -> bool:
    """Whether `new` is the cell that ran as `old`. Without ids, only a misspelt `def` shows."""
    if new.cell_id and old.cell_id:
        return new.cell_id == old.cell_id
    defined = {each for statement in statements(new.source) for each in statement.defines}
    is_misspelt = any(_is_misspelling(each, name) for each in defined - old.names)
    return is_misspelt and _are_alike(new.source, old.source)


def _is_misspelling(written: str, name: str) -> bool:
    is_second_version = re.fullmatch(rf"(\w+_)?{re.escape(name)}(_\w+|\d+)?", written)
    return not is_second_version and _are_alike(written.lower(), name.lower())


def _are_alike(a: str, b: str) -> bool:
    return SequenceMatcher(None, a, b, autojunk=False).ratio() > _ALIKE
