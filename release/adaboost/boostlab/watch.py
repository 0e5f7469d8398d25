"""Watch an answer at work, for the calls that led to an error, and for deprecated calls."""

import functools
import inspect
import linecache
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import environment


@dataclass(frozen=True)
class Frame:
    """A line of the student's own code."""

    function: str
    file: str
    line: int

    def __str__(self) -> str:
        place = Path(self.file).name if environment.is_helper(self.file) else "its cell"
        return f"line {self.line} of {place}: `{linecache.getline(self.file, self.line).strip()}`"


class Watch:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.errors: list[BaseException] = []
        self.deprecations: dict[tuple[str, int], str] = {}  # the warning, by file and line

    def around(self, function: Callable) -> Callable:
        @functools.wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("ignore")
                warnings.simplefilter("default", DeprecationWarning)
                try:
                    return function(*args, **kwargs)
                except BaseException as error:
                    if error not in self.errors:  # one method may have called another
                        self.errors.append(error)
                    raise
                finally:
                    for each in caught:
                        if issubclass(each.category, DeprecationWarning):
                            self.deprecations[each.filename, each.lineno] = str(each.message)

        return watched

    def trail(self, error: BaseException) -> list[Frame]:
        """The line at which each of the student's functions stood, outermost first."""
        frames: dict[str, Frame] = {}
        function = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            code = frame.f_code
            if frame.f_globals is self.namespace or environment.is_helper(code.co_filename):
                if code.co_name.isidentifier() or not function:  # a <listcomp> is its function's
                    function = code.co_name
                frames[function] = Frame(function, code.co_filename, line)
        return list(frames.values())


def wrapped(answer: Any, wrap: Callable[[Callable], Callable]) -> Any:
    """The function, or each method of the class, inside `wrap`."""
    if not inspect.isclass(answer):
        return wrap(answer)
    methods = {name: wrap(part) for name, part in vars(answer).items() if inspect.isfunction(part)}
    return type(answer.__name__, (answer,), methods)


def describe(trail: list[Frame]) -> str:
    *callers, last = trail
    if not callers:
        return f"At {last}"
    lines = [f"Inside `{last.function}`, at {last}"]
    lines += [f"Called by `{frame.function}`, at {frame}" for frame in reversed(callers)]
    return "\n".join(lines)
