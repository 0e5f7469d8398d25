"""`python -m boostlab [NOTEBOOK...]`: the public checks, without Jupyter.

It runs the notebook's cells as your own user, so use it on your own work only.
"""

import argparse
import importlib
import linecache
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from . import calls, display
from .cells import Cell, Unreadable, read_cells
from .checker import PATIENCE
from .clock import Clock, Stop
from .history import History, Run
from .lab import Notebook, home, lab
from .selfcheck import judge, summary_notes
from .statements import Statement, statements
from .verdict import Verdict

_CHECK = re.compile(r"(?s)(?:boostlab\.)?check\(\s*(\w+)\s*(?:,.*)?\)")
_GIVEN = re.compile(r"@?needs\(|summary\(\)")


class Magics(calls.NoShell):
    """The two that bring code into a notebook. The others do nothing."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def run_cell_magic(self, magic: str, line: str, cell: str) -> None:
        """A file that is there already may be newer than the cell."""
        if magic in ("writefile", "file") and not (path := Path(line.split()[-1])).exists():
            path.write_text(cell, "utf-8")
            importlib.invalidate_caches()

    def run_line_magic(self, magic: str, line: str) -> None:
        scripts = [word for word in line.split() if word.endswith(".py")]
        if magic == "run" and scripts:
            exec(compile(Path(scripts[0]).read_bytes(), scripts[0], "exec"), self.namespace)


class Session:
    """Does what Restart and Run All does, without the given cells."""

    def __init__(self, notebook: Notebook) -> None:
        self.namespace: dict[str, Any] = {"__name__": "__main__", **calls.NOTEBOOK_NAMES}
        self.namespace["get_ipython"] = lambda: Magics(self.namespace)
        self.passed: dict[str, Verdict] = {}
        exec(notebook.setup, self.namespace)

    def verdict(self, name: str) -> Verdict:
        if name in self.passed:  # experiments below its check change nothing
            return self.passed[name]
        verdict = judge(name, self.namespace, self.namespace)
        if verdict.status == "passed":
            self.passed[name] = verdict
        return verdict

    def run(self, cell: Cell) -> None:
        found = statements(cell.source)
        if found and _GIVEN.match(found[0].source):
            return
        file = f"<{cell.place}>"
        linecache.cache[file] = (len(cell.source), None, cell.source.splitlines(True), file)
        history = History.of(self.namespace)
        history.begin(Run(cell.source, cell.place))
        broken = [statement for statement in found if statement.kind == "broken"]
        try:
            for statement in broken or found:  # a cell with a syntax error runs no line at all
                self._execute(statement, file)
        except (Exception, SystemExit, Stop) as error:
            history.end(error)
        else:
            history.end(None)

    def _execute(self, statement: Statement, file: str) -> None:
        if checked := _CHECK.fullmatch(statement.source):
            if checked[1] in lab().points:
                self.verdict(checked[1])
            return
        code = compile("\n" * (statement.line - 1) + statement.source, file, "exec")
        clock = Clock(PATIENCE * lab().seconds)
        with redirect_stdout(calls.Silence()), redirect_stderr(calls.Silence()), clock:
            exec(code, self.namespace)


def code_cells(path: Path) -> list[Cell]:
    """In a script, which may have no cell markers, each statement counts as a cell."""
    cells = [cell for cell in read_cells(path.name, path.read_bytes()) if cell.kind == "code"]
    if all(cell.place for cell in cells):
        return cells
    sources = [statement.source for cell in cells for statement in statements(cell.source)]
    return [Cell(source, place=f"statement {number}") for number, source in enumerate(sources, 1)]


def check_file(path: Path) -> bool:
    """Print what the checks find, and return whether all of them pass."""
    cells = code_cells(path)
    names = {name for cell in cells for name in Run(cell.source).names}
    notebook = lab().notebooks.get(path.name) or lab().notebook_with(names)
    session = Session(notebook)
    for cell in cells:
        session.run(cell)
    verdicts = [session.verdict(name) for name in notebook.points]
    for verdict in verdicts:
        if verdict.status not in ("passed", "not started"):
            print(display.text(verdict), end="\n\n")
    print(display.summary_text(verdicts, summary_notes(verdicts, notebook, session.namespace)))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            print(f"```\n{display.summary_text(verdicts, [])}\n```", file=file)
    return all(verdict.status == "passed" for verdict in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser("python -m boostlab", description="Run the public checks.")
    parser.add_argument("notebooks", type=Path, nargs="*", help="by default, all of them")
    given = parser.parse_args().notebooks
    os.environ["MPLBACKEND"] = "agg"
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        passed = [check_file(path) for path in given or [home() / n for n in lab().notebooks]]
    except (OSError, Unreadable) as error:
        parser.exit(2, f"Cannot read the notebook: {error}\n")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
