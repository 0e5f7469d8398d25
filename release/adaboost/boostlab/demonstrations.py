"""`needs`, which runs a given cell once the answers that it uses work."""

import builtins
import copy
import functools
import importlib
import importlib.util
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from types import FunctionType
from typing import Any

import numpy as np

from . import calls, watch
from .checker import Checker
from .lab import is_draft, lab
from .selfcheck import name_of, notebook_of
from .shell import NotYet

MAX_PRINTED = 2_000  # characters that the answers may print in one given cell
FORMS = "boostlab.forms"  # the assignment's own module, if it has one


def needs(*answers: str | Callable) -> Callable[[Callable], Any]:
    """Stop the cell with one line while one of these answers does not work.

    As a decorator, it then runs the function below it. Neither that function's variables nor
    the student's can spoil the other's.
    """
    if is_draft():
        return lambda demonstration: demonstration()
    namespace = sys._getframe(1).f_globals
    names = []
    for answer in answers:
        if isinstance(answer, str):
            names.append(answer)
        else:
            namespace = notebook_of(answer, namespace)
            names += filter(None, [name_of(answer, namespace)])
    checker = Checker(namespace, namespace)
    if dropped := [name for name in names if name not in lab().answers]:
        print(f"Left out: this uses {dropped[0]}, which is not part of your lab.")
    else:
        for name in names:
            _require(name, checker)

    def decorator(demonstration: Callable) -> Any:
        if not dropped:
            _run(demonstration, names, checker)
        return namespace.get(demonstration.__name__)  # the student may have used that name too

    return decorator


def _require(name: str, checker: Checker) -> None:
    used = [*checker.earlier(name), name]
    checked_here = lab().notebook_with(set(checker.namespace)).points
    for each in used:
        if outdated := checker.history.outdated(each):
            raise NotYet(f"This cell uses {each}, whose cell {outdated}.")
        if not callable(checker.answers.get(each)):
            raise NotYet(f"This cell uses {each}. Run the cell that holds it, then this one.")
        if each not in checked_here and checker.has_placeholder(each):
            raise NotYet(
                f"This cell uses {each}. Write or paste your answer in its cell; run that."
            )
    if any(map(checker.is_stuck, used)):
        raise _come_back(name)
    if name in lab().points and not checker.trial(name).marking.held[0]:
        raise _come_back(name)


def _come_back(name: str) -> NotYet:
    return NotYet(f"This cell uses {name}. Come back when check({name}) passes.")


def _run(demonstration: Callable, names: list[str], checker: Checker) -> None:
    namespace, printed = checker.namespace, _Limited(sys.stdout)
    scope = {name: value for name, value in namespace.items() if not hasattr(builtins, name)}
    scope |= _setup_names(lab().notebook_with(set(namespace)).setup)
    for name in names:
        lend = functools.partial(_lent, tidy=_forms().get(name), printed=printed)
        scope[name] = watch.wrapped(namespace[name], lend)
    try:
        FunctionType(demonstration.__code__, scope)()
    except Exception:
        if wrong := [name for name in names if not checker.works(name)]:
            raise _come_back(wrong[0]) from None
        raise
    finally:
        if printed.lines_cut:
            print(f"\nYour functions printed {printed.lines_cut:,} more lines, not shown here.")


def _lent(function: Callable, tidy: Callable | None, printed: "_Limited") -> Callable:
    """As the grader calls it: on copies, and with any of the allowed forms of result."""

    def lent(*args: Any, **kwargs: Any) -> Any:
        fresh = [copy.deepcopy(a) if isinstance(a, np.ndarray | list | dict) else a for a in args]
        with redirect_stdout(printed), redirect_stderr(printed):
            result = function(*fresh, **kwargs)
        return tidy(result) if tidy else result

    return lent


@functools.cache
def _setup_names(setup: str) -> dict[str, Any]:
    names = {"get_ipython": calls.NOTEBOOK_NAMES["get_ipython"]}
    exec(setup, names)
    return names


def _forms() -> dict[str, Callable]:
    """By exercise, what turns any right result into the form that the given cells expect."""
    return importlib.import_module(FORMS).TIDY if importlib.util.find_spec(FORMS) else {}


class _Limited(io.TextIOBase):
    """Passes on the first lines that are written to it, and counts the rest."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.characters_left, self.lines_cut = stream, MAX_PRINTED, 0

    def write(self, text: str) -> int:
        shown, cut = text[: self.characters_left], text[self.characters_left :]
        if shown:
            self.stream.write(shown)
        self.characters_left -= len(shown)
        self.lines_cut += cut.count("\n")
        return len(text)
