"""Make a failed assert show its values, by pytest's rewriting."""

import ast
import re
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox.requests import MAX_ASSERTION

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # it differs from run to run
_WHERE = re.compile(r"(?m)^ \+ +(?:where|and) +")
_LOOKUP = re.compile(r"(?m)\n  where (\w+) = [\w.]+\.\1$")  # as in "isclose = numpy.isclose"


class Rewriter(ast.NodeTransformer):
    """It changes the order of evaluation and adds names, so it is off in a run that gives marks."""

    is_on = False

    def visit_Module(self, node: ast.Module) -> ast.Module:
        if self.is_on and any(isinstance(part, ast.Assert) for part in ast.walk(node)):
            _pytest().rewrite_asserts(node, b"")
        return node


@cache
def _pytest() -> Any:
    """Only a child that explains a failure pays for this import."""
    from _pytest.assertion import rewrite

    as_pytest = rewrite._saferepr

    def shown(obj: object) -> str:
        """pytest takes a notebook's names for local ones, and would spell out each function."""
        if isinstance(obj, np.ndarray):  # on one line
            return re.sub(r"(?:\\n)+ +", " ", as_pytest(obj))
        is_named = callable(obj) or isinstance(obj, ModuleType)
        name = getattr(obj, "__name__", None) if is_named else None
        return name if isinstance(name, str) else as_pytest(obj)

    rewrite._saferepr = shown
    return rewrite


def text_of(error: BaseException) -> str:
    """What a failed assertion says, which is more than an outcome has room for."""
    text = _ADDRESS.sub("", str(error)[: 10 * MAX_ASSERTION]).strip()
    text = _LOOKUP.sub("", _WHERE.sub("  where ", text))
    return text if len(text) <= MAX_ASSERTION else f"{text[: MAX_ASSERTION - 1]}…"
