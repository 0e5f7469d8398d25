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
# pytest gives a line to calling a method, and another to looking it up.
_METHOD = re.compile(
    r"(?m) = (?P<name>\w+)(?P<call>\(.*)\n  where (?P=name) = (?P<owner>.+)\.(?P=name)$"
)
_SAYS_NOTHING = re.compile(r"(?m)\n  where (.+) = \1$")


class Rewriter(ast.NodeTransformer):
    """It changes the order of evaluation and adds names, so it is off in a run that gives marks."""

    is_on = False

    def visit_Module(self, node: ast.Module) -> ast.Module:
        if self.is_on and any(isinstance(part, ast.Assert) for part in ast.walk(node)):
            _pytest().rewrite_asserts(node, b"")
            for part in ast.walk(node):  # IPython would end pytest's imports on the first line
                if isinstance(part, ast.Import | ast.alias) and part.end_lineno is None:
                    part.end_lineno, part.end_col_offset = part.lineno, part.col_offset
        return node


@cache
def _pytest() -> Any:
    """Only a child that explains a failure pays for this import."""
    from _pytest.assertion import rewrite, util

    as_pytest = rewrite._saferepr

    def shown(obj: object) -> str:
        """pytest takes a notebook's names for local ones, and would spell out each function."""
        if isinstance(obj, np.ndarray):  # on one line
            return re.sub(r"(?:\\n)+ +", " ", as_pytest(obj))
        is_named = callable(obj) or isinstance(obj, ModuleType)
        name = getattr(obj, "__name__", None) if is_named else None
        return name if isinstance(name, str) else as_pytest(obj)

    def compared(operator: str, left: object, right: object) -> str | None:
        """Where long values are cut short, they may look equal."""
        if operator != "==" or type(left) is not type(right) or shown(left) != shown(right):
            return None
        if not (found := _first_difference(left, right)):
            return None
        where, ours, theirs = found
        text = f"{shown(left)} == {shown(right)}\n~{where}: {shown(ours)} != {shown(theirs)}"
        return text.replace("%", "%%")

    rewrite._saferepr, util._reprcompare = shown, compared
    return rewrite


def _first_difference(left: Any, right: Any) -> tuple[str, object, object] | None:
    if isinstance(left, dict) and left.keys() != right.keys():
        left, right = set(left), set(right)
    if isinstance(left, set):
        return "only on one side", left - right, right - left
    if not isinstance(left, list | tuple | str | dict):
        return None
    for key in left if isinstance(left, dict) else range(min(len(left), len(right))):
        if left[key] != right[key]:
            return f"at [{key!r}]", left[key], right[key]
    return "in length", len(left), len(right)


def text_of(error: BaseException) -> str:
    """What a failed assertion says, which is more than an outcome has room for."""
    text = _ADDRESS.sub("", str(error)[: 10 * MAX_ASSERTION]).strip()
    text = _METHOD.sub(r" = \g<owner>.\g<name>\g<call>", _WHERE.sub("  where ", text))
    text = _SAYS_NOTHING.sub("", text)
    return text if len(text) <= MAX_ASSERTION else f"{text[: MAX_ASSERTION - 1]}…"
