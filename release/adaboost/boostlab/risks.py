"""Why an answer that works in this kernel might not work for the grader."""

import inspect
import re
from pathlib import Path
from typing import Any

from . import environment, syntax, uses
from .history import History
from .lab import lab
from .statements import statements
from .watch import Frame, Watch

_GIVEN_CELL = re.compile(r"(?m)^needs\(")


class Dependencies:
    """The names, code and modules that one answer rests on, apart from the other answers."""

    def __init__(self, name: str, answer: Any, namespace: dict[str, Any]) -> None:
        self.name, self.namespace, self.history = name, namespace, History.of(namespace)
        used = uses.of(answer, namespace, skip=lab().answers)
        self.names = used.names.difference(lab().answers)
        self.cell_files = used.files
        self.sources = self._notebook_sources()
        self.helpers: list[Path] = []
        values = [answer, *(namespace[each] for each in self.names if each in namespace)]
        imported = [module for source in self.sources for module in _imports(source)]
        self.libraries = self._follow_helpers([*used.imports, *imported, *map(_module, values)])

    def _notebook_sources(self) -> list[str]:
        """The whole of the answer's cell, and the statements that set the names it reads."""
        found = []
        if origin := self.history.origin(self.name):
            found += statements(origin.run.source)
        names = sorted(self.names)
        for name in names:
            if origin := self.history.origin(name):
                for statement in origin.run.setting(name):
                    found.append(statement)
                    names += sorted(statement.reads.difference(names, lab().answers))
        self.names = set(names)
        return [statement.source for statement in found if statement.kind != "broken"]

    def _follow_helpers(self, modules: list[str]) -> set[str]:
        """Take in the student's own modules, and return the others."""
        libraries = set()
        for module in modules:
            top = module.partition(".")[0]
            files = environment.helper_files(top)
            if top and not files:
                libraries.add(top)
            for file in files:
                if file not in self.helpers:
                    self.helpers.append(file)
                    self.sources.append(file.read_text("utf-8-sig", "replace"))
                    modules += _imports(self.sources[-1])
        return libraries

    def risks(self, watch: Watch) -> list[str]:
        return [*self._cells(), *self._imports(), *self._syntax(), *self._deprecations(watch)]

    def _cells(self) -> list[str]:
        found = []
        if (origin := self.history.origin(self.name)) and origin.run.error:
            found.append(f"Below the definition, its cell {origin.run.error}. Put that right.")
        for name in sorted(self.names.intersection(self.namespace)):
            origin = self.history.origin(name)
            if origin and origin.outdated:
                found.append(
                    f"It uses `{name}`, whose cell {origin.outdated}. The kernel still has an old "
                    f"`{name}`, but the grader will not. Define it in a cell, and run that."
                )
            elif self._is_given(name):
                found.append(f"It reads `{name}` from a given cell, which the grader skips.")
        return found

    def _is_given(self, name: str) -> bool:
        if origin := self.history.origin(name):
            return bool(_GIVEN_CELL.search(origin.run.source))
        return name in lab().demonstrations

    def _imports(self) -> list[str]:
        return [
            f"It imports `{library}`, which is not in {environment.REQUIREMENTS}, so the grader "
            "may not have it. Do without it, or ask your instructor to add it."
            for library in sorted(self.libraries)
            if library not in lab().libraries and not environment.grader_has(library)
        ]

    def _syntax(self) -> list[str]:
        python = ".".join(map(str, syntax.GRADER_PYTHON))
        return [
            f"The grader may run Python {python}, which cannot read this: {what}."
            for what in sorted(set(map(syntax.too_new, self.sources)))
            if what
        ]

    def _deprecations(self, watch: Watch) -> list[str]:
        return [
            "This call is deprecated, so the grader's version may refuse it. "
            f"At {Frame(self.name, file, line)}\n{warning[:300]}"
            for (file, line), warning in watch.deprecations.items()
            if file in self.cell_files or Path(file) in self.helpers
        ]


def _module(value: Any) -> str:
    """Where a module, function or class comes from."""
    if inspect.ismodule(value):
        return value.__name__
    return (getattr(value, "__module__", "") or "") if callable(value) else ""


def _imports(source: str) -> list[str]:
    return [module for statement in statements(source) for module in statement.imports]
