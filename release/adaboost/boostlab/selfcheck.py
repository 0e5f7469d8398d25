"""The three functions that the notebook calls: `check`, `needs` and `summary`."""

import dis
import inspect
import linecache
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from . import calls, display
from .lab import lab, public_cases
from .marking import Attempt, Locate, blame_variables, not_started
from .verdict import Verdict

PATIENCE = 3  # times the grader's limit, as a laptop may be much slower
HAND_IN = "To hand in: restart the kernel, run all cells, save, and upload adaboost.ipynb alone."


class NotYet(Exception):
    """Stops the cell, as nbgrader needs, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def check(function: Callable) -> None:
    """Try an answer on the public cases, and show what was found."""
    namespace = _notebook(function)
    if not (name := _name(function, namespace)):
        raise NotYet(
            "Give one of the exercises' functions, without calling it, as in "
            f"check({next(iter(lab().points))}). If you did, run its cell again."
        )
    verdict = judge(name, {**namespace, name: function}, namespace)
    _show(display.html(verdict), display.text(verdict))
    if verdict.status != "passed":
        state = "is not started" if verdict.status == "not started" else "is not right yet"
        raise NotYet(f"{name} {state}. Edit it, run its cell, then run this one again.") from None


def needs(*functions: Callable) -> None:
    """Stop a demonstration with one line while an answer that it uses does not work."""
    for function in functions:
        namespace = _notebook(function)
        name = _name(function, namespace)
        if name and not _attempt(name, function, namespace).held[0]:
            raise NotYet(f"This cell uses {name}. Come back when check({name}) passes.") from None


def summary() -> None:
    """Show the points so far, and what to hand in."""
    namespace = sys._getframe(1).f_globals
    verdicts = [judge(name, namespace, namespace) for name in lab().points]
    notes = ["The grader tries further inputs, and charges a bug only to the exercise it is in."]
    if lab().other_points:
        notes.append(f"Other questions carry {lab().other_points:g} more points.")
    notes.append(HAND_IN)
    _show(display.summary_html(verdicts, notes), display.summary_text(verdicts, notes))


def judge(name: str, answers: dict, namespace: dict, locate: Locate | None = None) -> Verdict:
    points = lab().points[name]
    if not callable(function := answers.get(name)):
        return not_started(name, points, f"`{name}` is not defined. Run the cell that holds it.")
    attempt = _attempt(name, function, namespace)
    verdict = attempt.verdict(points, locate or _locate)
    if not attempt.passed and not _is_stub(function):
        used = _names_used(function, namespace)
        for earlier in list(lab().points)[: list(lab().points).index(name)]:
            if earlier in used and not _attempt(earlier, answers.get(earlier), namespace).passed:
                problem = (
                    f"This uses `{earlier}`, which does not pass its own check yet. Fix that first:"
                    f" `{name}` may well be right, and the grader does not charge a bug twice."
                )
                return Verdict(name, verdict.score, points, "failed", problem=problem)
    own = _names_used(function, namespace, skip=set(lab().points))
    variables = {name for name in own if not callable(namespace.get(name))}
    blame_variables(verdict, variables, lab().demonstrations, attempt.cases.params)
    return verdict


def _attempt(name: str, function: Any, namespace: dict[str, Any]) -> Attempt:
    cases, clock = public_cases(name), calls.Clock(PATIENCE * lab().seconds)
    return Attempt(cases, calls.unpacked(calls.run(function, cases.inputs, namespace, clock)))


def _notebook(function: Callable) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", sys._getframe(2).f_globals)


def _name(function: Callable, namespace: dict[str, Any]) -> str:
    aliases = [name for name in lab().points if namespace.get(name) is function]
    names = [getattr(function, "__name__", ""), *aliases] if callable(function) else []
    return next((name for name in names if name in lab().points), "")


def _is_stub(function: Callable) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and "NotImplementedError" in code.co_names


def _names_used(function: Callable, namespace: dict, skip: set[str] | None = None) -> set[str]:
    """The notebook's names that `function` reads, itself or through the functions it calls."""
    names: set[str] = set()
    pending: list[Any] = [function]
    for item in pending:
        if isinstance(item, CodeType):
            steps = dis.get_instructions(item)
            found = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} - names
            names |= found
            pending += [namespace.get(name) for name in found - (skip or set())]
            pending += [const for const in item.co_consts if isinstance(const, CodeType)]
        elif inspect.isclass(item) and item.__module__ == namespace.get("__name__"):
            pending += filter(inspect.isfunction, vars(item).values())
        elif callable(item) and getattr(inspect.unwrap(item), "__globals__", None) is namespace:
            pending.append(inspect.unwrap(item).__code__)
    return names


def _locate(file: str, line: int) -> str:
    text = linecache.getline(file, line).strip()
    return f"At line {line} of its cell: `{text}`"


def _show(html: str, text: str) -> None:
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        from IPython.display import display as show

        show({"text/html": f"<style>{display.STYLE}</style>{html}", "text/plain": text}, raw=True)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))
