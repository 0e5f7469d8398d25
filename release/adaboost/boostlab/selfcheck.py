"""`check` and `summary`, as the notebook calls them."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from . import display, shell
from .checker import Checker
from .lab import Notebook, is_draft, is_released, lab, previewed
from .risks import Dependencies
from .shell import NotYet
from .verdict import Verdict

NEXT_STEP = {
    "failed": "{name} is not right yet. Edit it, run its cell, then this one.",
    "not started": "Once that line is gone from {name}, run its cell, then this one.",
    "waiting": "Come back to {name} after {waits_for}.",
    "at risk": "Put that right, run the cell that you changed, then this one.",
}
OPEN = ("waiting", "not run", "at risk")  # states whose points may yet be given


def check(
    function: Callable, *, inputs: Callable | None = None, driver: Callable | None = None
) -> None:
    """Try an answer on the public cases, and show what was found.

    The cases were drawn by `inputs(rng, n)`, which returns the arguments for a size n. A
    `driver(answer, *arguments)` puts the answer to work, and returns what is compared.
    """
    if driver is not None and inputs is None:
        raise TypeError("a `driver` needs `inputs` too")
    if inputs is not None and not is_released():
        from .authoring import preview  # matplotlib is slow to import

        previewed.append(function)
        preview.show(function, inputs, driver, sys._getframe(1).f_globals)
        return
    if is_draft():
        print("This check has no `inputs`, so `boostlab release` will look for its file of checks.")
        return
    namespace = notebook_of(function, sys._getframe(1).f_globals)
    if not (name := name_of(function, namespace)):
        raise NotYet(
            "Give one of the exercises' functions, without calling it, as in "
            f"check({next(iter(lab().points))}). If you did, run its cell again."
        )
    if name not in lab().points:
        raise NotYet(f"{name} has no check in this lab, and carries no points.")
    verdict = judge(name, {**namespace, name: function}, namespace)
    shell.show(display.html(verdict), display.text(verdict))
    if verdict.status != "passed":
        raise NotYet(NEXT_STEP[verdict.status].format(name=name, waits_for=verdict.waits_for))


def summary() -> None:
    """Show the points so far, what to do next, and what to hand in."""
    if is_draft():
        print("In the release, students see their points so far here.")
        return
    namespace = sys._getframe(1).f_globals
    notebook, checker = lab().notebook_with(set(namespace)), Checker(namespace, namespace)
    verdicts = [checker.verdict(name) for name in notebook.points]
    notes = summary_notes(verdicts, notebook, namespace)
    is_whole = all(other.by_hand for other in notebook.others)  # a plain test may be failing
    shell.show(
        display.summary_html(verdicts, notes, is_whole), display.summary_text(verdicts, notes)
    )


def judge(name: str, answers: dict, namespace: dict) -> Verdict:
    return Checker(answers, namespace).verdict(name)


def summary_notes(verdicts: list[Verdict], notebook: Notebook, namespace: dict) -> list[str]:
    notes = []
    if unsure := [verdict for verdict in verdicts if verdict.status in OPEN]:
        points = sum(verdict.max_score - verdict.score for verdict in unsure)
        sure = sum(verdict.score for verdict in verdicts)
        notes.append(f"{sure:g} points are sure, and up to {points:g} more may follow.")
    if unpassed := [verdict for verdict in verdicts if verdict.status != "passed"]:
        notes.append(_first_step(unpassed[0]))
    notes.append("This is for the cells as you last ran them. The grader tries further inputs.")
    for by_hand, how in (
        (False, "run their tests to see how they stand"),
        (True, "marked by hand"),
    ):
        if others := [each for each in notebook.others if each.by_hand == by_hand]:
            points = sum(each.points for each in others)
            titles = "; ".join(dict.fromkeys(each.title for each in others))
            notes.append(f"Other questions carry {points:g} more points ({how}): {titles}")
    files = " and ".join([*lab().notebooks, *_helpers(namespace)])
    return [*notes, f"To hand in: restart the kernel, run all cells, save, and upload {files}."]


def _first_step(verdict: Verdict) -> str:
    if verdict.status == "not run":
        return f"First, run the cell of `{verdict.name}`, or choose Run > Run All Cells."
    if verdict.status == "waiting":
        return f"Start with {verdict.waits_for}, which `{verdict.name}` waits for."
    return f"Start with {lab().title(verdict.name)}: run `check({verdict.name})` to see why."


def _helpers(namespace: dict[str, Any]) -> list[str]:
    """The student's own files that the answers import."""
    defined = [name for name in lab().answers if name in namespace]
    dependencies = [Dependencies(name, namespace[name], namespace) for name in defined]
    return sorted({file.name for each in dependencies for file in each.helpers})


def notebook_of(function: Any, callers: dict[str, Any]) -> dict[str, Any]:
    """The names that an answer is tried among. It may itself come from a helper module."""
    if "check" in callers and any(callers.get(name) is function for name in lab().answers):
        return callers
    return getattr(inspect.unwrap(function), "__globals__", callers)


def name_of(function: Any, namespace: dict[str, Any]) -> str:
    aliases = [name for name in lab().answers if namespace.get(name) is function]
    names = [getattr(function, "__name__", ""), *aliases] if callable(function) else []
    return next((name for name in names if name in lab().answers), "")
