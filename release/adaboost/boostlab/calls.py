"""Call an answer on a list of inputs, and note what comes of each call."""

import __future__

import errno
import io
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from .clock import OUT_OF_TIME, Clock, Stop
from .values import Driver, NewAxes, Seeds, Whole, pack, unpack
from .values.forms import Results, unpack_result

OUT_OF_MEMORY = "ran out of memory"
_LIMITS = (errno.EFBIG, errno.EMFILE)  # on the size of a file, and on how many are open


class NoShell:
    def __getattr__(self, name: str) -> Callable:
        return lambda *args, **kwargs: None


# What IPython adds to a notebook's names. Magics and `!` lines turn into calls that do nothing.
NOTEBOOK_NAMES = {"get_ipython": NoShell, "display": NoShell().display}


@dataclass
class Outcome:
    """What one call gave: a value, or an error and the student's line that raised it."""

    value: Any = None
    error: str = ""  # in words that follow "Your function"
    kind: str = ""  # the name of the exception's class
    file: str = ""
    line: int = 0
    fatal: bool = False  # a limit was hit, so no further call is made
    is_refused: bool = False  # it asked for something that confinement does not allow
    faults: dict = field(default_factory=dict, compare=False)  # by case, once judged


class Silence(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


def run(function: Callable, inputs: list, namespace: dict, clock: Clock) -> list[Outcome]:
    """Call `function` on each of the packed `inputs`. The outcomes hold packed values."""
    outcomes, results = [], Results()
    with redirect_stdout(Silence()), redirect_stderr(Silence()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            with clock:
                for args in inputs:
                    try:
                        outcomes.append(Outcome(results.pack(_call(function, unpack(args)))))
                    except (Exception, SystemExit) as error:
                        if _is_limit(error):
                            raise
                        outcomes.append(failure(error, namespace))
        except (Stop, MemoryError, OSError) as error:
            outcomes.append(failure(error, namespace))
    if clock.left < 0 and not any(outcome.fatal for outcome in outcomes):
        outcomes[-1] = Outcome(error=OUT_OF_TIME, fatal=True)  # a bare `except:` returned
    return outcomes[: len(inputs)]


def unpacked(outcomes: list[Outcome]) -> list[Outcome]:
    for outcome in outcomes:
        outcome.value = unpack_result(outcome.value)
    return outcomes


def _call(function: Callable, args: list) -> Any:
    if args and isinstance(args[0], Whole):
        from .values import plots  # matplotlib is slow to import, and the judge does not need it

        return plots.watched(partial(_call, function), args[1:])
    if args and isinstance(args[0], Driver):
        return _call(partial(_defined(args[0]), function), args[1:])
    for i, arg in enumerate(args):
        if isinstance(arg, Seeds):
            copies = pack(args)
            calls = [(unpack(copies), np.random.default_rng(seed)) for seed in arg.seeds]
            return [function(*fresh[:i], rng, *fresh[i + 1 :]) for fresh, rng in calls]
        if isinstance(arg, NewAxes):
            from . import figures  # matplotlib is slow to import, and the judge does not need it

            with figures.new_axes() as ax:
                function(*args[:i], ax, *args[i + 1 :])
                return figures.shown(ax)
    return function(*args)


def _defined(driver: Driver) -> Callable:
    """It sees only numpy, so that it means the same in the notebook and in the grader."""
    names: dict[str, Any] = {"np": np}
    exec(compile(driver.source, "the check", "exec", __future__.annotations.compiler_flag), names)
    return names[driver.name]


def failure(error: BaseException, namespace: dict) -> Outcome:
    """Describe `error`, at the innermost line that belongs to the student's `namespace`."""
    outcome = Outcome(kind=type(error).__name__, fatal=_is_limit(error))
    outcome.is_refused = _is_refusal(error)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            outcome.file, outcome.line = frame.f_code.co_filename, line or 0
    if isinstance(error, SyntaxError):
        outcome.file, outcome.line = error.filename or "", error.lineno or 0
        outcome.error, outcome.kind = f"has a syntax error: {error.msg}", "SyntaxError"
    elif isinstance(error, Stop):
        outcome.error = str(error)
    elif isinstance(error, MemoryError):
        outcome.error = OUT_OF_MEMORY
    elif isinstance(error, SystemExit):
        outcome.error = "tried to exit Python"
    else:
        outcome.error = f"raised {type(error).__name__}: {error}".removesuffix(": ")[:200]
    return outcome


def _is_limit(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in _LIMITS
    return isinstance(error, Stop | MemoryError)


def _is_refusal(error: BaseException) -> bool:
    """A library may have raised an error of its own on top of the system's."""
    chain = [error]
    for each in chain:
        if isinstance(each, OSError) and each.errno in (errno.EPERM, errno.EACCES):
            return True
        if each.__context__ and each.__context__ not in chain:
            chain.append(each.__context__)
    return False
