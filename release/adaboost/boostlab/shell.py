"""All that needs IPython: follow the cells as they run, show results, and shorten tracebacks."""

import sys
import traceback
from typing import Any

from . import display
from .history import History, Run
from .lab import is_draft, lab


class NotYet(Exception):
    """Stops the cell, as nbgrader needs, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def current() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def follow() -> None:
    if not (shell := current()):
        return
    shell.events.register("pre_run_cell", _before_cell)
    shell.events.register("post_run_cell", _after_cell)
    if not shell.custom_exceptions:
        shell.set_custom_exc((NameError, TypeError), _explain)


def show(html: str, text: str) -> None:
    if current():
        from IPython.display import display as publish

        forms = {"text/html": f"<style>{display.STYLE}</style>{html}", "text/plain": text}
        readable = {kind: form.encode(errors="replace").decode() for kind, form in forms.items()}
        publish(readable, raw=True)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def _before_cell(info: Any) -> None:
    history = History.of(current().user_ns)
    request = getattr(current(), "parent_header", None) or {}
    history.delete(request.get("metadata", {}).get("deletedCells") or [])
    history.begin(Run(info.raw_cell, getattr(info, "cell_id", None)))


def _after_cell(result: Any) -> None:
    error = result and (result.error_before_exec or result.error_in_exec)
    History.of(current().user_ns).end(None if isinstance(error, NotYet) else error)


def _explain(shell: Any, kind: type, error: Exception, trace: Any, tb_offset: Any = None) -> None:
    frame, _ = list(traceback.walk_tb(trace))[-1]
    advice = ""
    if frame.f_locals is shell.user_ns:  # in the cell itself, not in a function
        if isinstance(error, NameError):
            advice = _missing(error.name or "", shell.user_ns)
        else:
            advice = _overwritten(frame.f_code.co_names, shell.user_ns)
    if advice:
        shell.showtraceback((NotYet, NotYet(advice), None))
    else:
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)


def _missing(name: str, namespace: dict[str, Any]) -> str:
    """Where a cell lacks one of the lab's names, say which cell to run."""
    if is_draft():
        return ""
    if name in lab().answers:
        if outdated := History.of(namespace).outdated(name):
            return f"{name} is not defined: its cell {outdated}. Put that right, and run it again."
        return (
            f"{name} is not defined yet. Run the cell that holds it, then this one. "
            "If you did, look at the spelling of its name."
        )
    if name in lab().demonstrations:
        return f"{name} is made by a given cell further up. Run that cell, then this one."
    return ""


def _overwritten(names: tuple[str, ...], namespace: dict[str, Any]) -> str:
    """The lab's own cells begin by calling one of its three functions."""
    first = next(iter(names), "")
    if first in ("check", "needs", "summary") and not callable(namespace[first]):
        return f"A variable of yours is called {first}. Rename it, and run the setup cell again."
    return ""
