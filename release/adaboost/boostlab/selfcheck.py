"""The three functions that the notebook calls: `check`, `needs` and `summary`."""

import dis
import inspect
import linecache
import sys
import traceback
from collections.abc import Callable
from itertools import takewhile
from types import CodeType
from typing import Any

from . import calls, display
from .lab import lab, public_cases
from .marking import Attempt, Locate, blame_variables, not_started
from .verdict import Verdict

PATIENCE = 3  # times the grader's limit, as a laptop may be much slower
WAITS = "This uses `{}`, which does not pass its own check yet."
HAND_IN = "To hand in: restart the kernel, run all cells, save, and upload {}."

# Answers that ran out of time when last tried, so that the cells which use them need not wait too.
_stuck: dict[str, Callable] = {}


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
    if verdict.status == "not started":
        raise NotYet(f"Once that line is gone from {name}, run its cell, then this one.") from None
    if earlier := _waits_for(verdict):
        raise NotYet(f"Come back when check({earlier}) passes.") from None
    if verdict.status != "passed":
        raise NotYet(f"{name} is not right yet. Edit it, run its cell, then this one.") from None


def needs(*functions: Callable) -> None:
    """Stop a demonstration with one line while an answer that it uses does not work."""
    for function in functions:
        namespace = _notebook(function)
        name = _name(function, namespace)
        is_stuck = _stuck.get(name) is function or _stuck_earlier(name, function, namespace)
        if name and (is_stuck or not _attempt(name, function, namespace).held[0]):
            raise NotYet(f"This cell uses {name}. Come back when check({name}) passes.") from None


def summary() -> None:
    """Show the points so far, and what to hand in."""
    namespace = sys._getframe(1).f_globals
    notebook = lab().notebook_with(set(namespace))
    verdicts = [judge(name, namespace, namespace) for name in notebook.points]
    notes = []
    if unrun := sum(name not in namespace for name in notebook.points):
        notes.append(f"Answers whose cells have not been run since the kernel started: {unrun}.")
    if waiting := [f"`{verdict.name}`" for verdict in verdicts if _waits_for(verdict)]:
        notes.append(f"May be right, once an earlier exercise is: {', '.join(waiting)}.")
    notes.append(
        "The grader tries further inputs, and charges a bug only to the exercise it is in."
    )
    if notebook.other_points:
        notes.append(f"Other questions carry {notebook.other_points:g} more points.")
    notes.append(HAND_IN.format(" and ".join(lab().notebooks)))
    _show(display.summary_html(verdicts, notes), display.summary_text(verdicts, notes))


def judge(name: str, answers: dict, namespace: dict, locate: Locate | None = None) -> Verdict:
    points = lab().points[name]
    if not callable(function := answers.get(name)):
        return not_started(name, points, f"`{name}` is not defined. Run the cell that holds it.")
    if stuck := _stuck_earlier(name, function, namespace):
        return _waiting(name, 0.0, stuck)
    attempt = _attempt(name, function, namespace)
    verdict = attempt.verdict(points, locate or _locate)
    if not attempt.passed and not _is_stub(function):
        used = _names_used(function, namespace)
        for earlier in list(lab().points)[: list(lab().points).index(name)]:
            if earlier in used and not _attempt(earlier, answers.get(earlier), namespace).passed:
                return _waiting(name, verdict.score, earlier)
    own = _names_used(function, namespace, skip=set(lab().points))
    variables = {
        name for name in own if not callable(v := namespace.get(name)) and not inspect.ismodule(v)
    }
    blame_variables(verdict, variables, lab().demonstrations, attempt.cases.params)
    return verdict


def _waiting(name: str, score: float, earlier: str) -> Verdict:
    problem = (
        f"{WAITS.format(earlier)} Fix that first: `{name}` may well be right, "
        "and the grader does not charge a bug twice."
    )
    return Verdict(name, score, lab().points[name], "failed", problem=problem)


def _waits_for(verdict: Verdict) -> str:
    return next((n for n in lab().points if verdict.problem.startswith(WAITS.format(n))), "")


def _attempt(name: str, function: Any, namespace: dict[str, Any]) -> Attempt:
    cases, clock = public_cases(name), calls.Clock(PATIENCE * lab().seconds)
    outcomes = calls.unpacked(calls.run(function, cases.inputs, namespace, clock))
    _stuck.pop(name, None)
    if any(outcome.error == calls.OUT_OF_TIME for outcome in outcomes):
        _stuck[name] = function
    return Attempt(cases, outcomes)


def _stuck_earlier(name: str, function: Callable, namespace: dict[str, Any]) -> str:
    earlier = takewhile(lambda other: other != name, lab().points)
    stuck = [
        other for other in earlier if other in _stuck and _stuck[other] is namespace.get(other)
    ]
    return next((other for other in stuck if other in _names_used(function, namespace)), "")


def _notebook(function: Callable) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", sys._getframe(2).f_globals)


def _name(function: Callable, namespace: dict[str, Any]) -> str:
    aliases = [name for name in lab().points if namespace.get(name) is function]
    names = [getattr(function, "__name__", ""), *aliases] if callable(function) else []
    return next((name for name in names if name in lab().points), "")


def _is_stub(function: Callable) -> bool:
    """A `raise` that was left below the `return` is not among the instructions."""
    steps = dis.get_instructions(function) if inspect.isfunction(function) else []
    return any(step.argval == "NotImplementedError" for step in steps)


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


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _show(html: str, text: str) -> None:
    if _shell():
        from IPython.display import display as show

        forms = {"text/html": f"<style>{display.STYLE}</style>{html}", "text/plain": text}
        show(
            {kind: form.encode(errors="replace").decode() for kind, form in forms.items()}, raw=True
        )
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def _skipped_cell(
    shell: Any, kind: type, error: NameError, trace: Any, tb_offset: Any = None
) -> None:
    """Where a cell lacks one of the lab's names, say which cell to run."""
    name, in_cell = error.name, list(traceback.walk_tb(trace))[-1][0].f_code.co_name == "<module>"
    if in_cell and name in lab().points:
        advice = f"{name} is not defined yet. Run the cell that holds it, then this one."
    elif in_cell and name in lab().demonstrations:
        advice = f"{name} is made by a given cell further up. Run that cell, then this one."
    else:
        return shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
    return shell.showtraceback((NotYet, NotYet(advice), None))


if _shell() and not _shell().custom_exceptions:
    _shell().set_custom_exc((NameError,), _skipped_cell)
