"""What `check(f, inputs=draw)` does in the author's own notebook, where there are no cases yet."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

from .. import calls, display, examples, shell, tables
from ..cases import call_input
from ..clock import Clock
from ..rules import AsReference
from ..rules.base import kind_of
from ..values import Refused, pack
from ..values.markers import Drawn
from . import draws, flaws

SECONDS = 10
SHOWN = 3  # the size of the example
NEXT = "Nothing is marked here. `boostlab release` stores the cases that students are checked on."


def show(function: Callable, draw: Callable, driver: Callable | None, namespace: dict) -> None:
    """Stops the cell with what would stop the release."""
    name, results, example = getattr(function, "__name__", "the function"), [], ""
    for size in range(1, draws.LARGEST + 1):
        args = _packed(draws.arguments(draw, size, size))
        shown = f"With n = {size}, the arguments are {examples.written(args)}"
        result, flaw = _tried(partial(driver, function) if driver else function, args, namespace)
        if flaw:
            raise shell.NotYet(f"The solution of {name} {flaw}\n{shown}.")
        results.append(result)
        if size == SHOWN:
            example = f"{shown}, and the result is {_described(result)}."
    if flaw := flaws.constant(results):
        raise shell.NotYet(f"The solution of {name} {flaw}")
    head = f"{name} runs on {len(results)} drawn inputs"
    lines = "".join(f'<div class="bl-text">{display.words(line)}</div>' for line in (example, NEXT))
    html = f'<div class="bl"><div class="bl-head"><span>{escape(head)}</span></div>{lines}</div>'
    shell.show(html, f"{head}.\n{example}\n{NEXT}")


def _packed(args: tuple) -> list:
    try:
        return pack(list(args))
    except Refused as refusal:
        raise shell.NotYet(f"An input {flaws.unstorable(refusal)}") from None


def _tried(function: Callable, args: list, namespace: dict) -> tuple[Any, str]:
    """The result, and what is wrong with it."""
    given = [call_input(args, None, is_whole=True)]
    first, again = (
        calls.unpacked(calls.run(function, given, namespace, Clock(SECONDS)))[0] for _ in range(2)
    )
    if first.error:
        return None, f"{first.error}."
    if flaw := flaws.unreadable(first.value):
        return None, flaw
    return first.value, flaws.RANDOM if AsReference(first.value).fault(again.value) else ""


def _described(result: Any) -> str:
    if isinstance(result, Drawn):
        return "a figure"
    is_plain = tables.is_sequence(result) or isinstance(result, int | float | str)
    return f"`{tables.text(result)}`" if is_plain else kind_of(result)
