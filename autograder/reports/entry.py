"""Turn a student's wrong answer into an entry for the catalogue. The code is read, never run."""

import ast
import textwrap
import warnings

from boostlab.verdict import Verdict

GIVEN = ("import numpy as np", "import matplotlib.pyplot as plt")  # the catalogue has these
HINT = "Write a hint here."


class _Cannot(Exception):
    """Says why there is no entry."""


def mistake(verdict: Verdict) -> str:
    """A Mistake(...) to paste, or nothing. Its `group` lets the release make sure that it works."""
    try:
        body = _checked_body(verdict)
    except _Cannot:
        return ""
    quoted = body.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    fields = [
        f'"unnamed-{verdict.behaviour[:6]}",',
        f'"{HINT}",',
        f'"""\n{quoted}\n""",',
        "keeps=None,  # or its share of the points, such as 0.5",
        f'group="{verdict.behaviour}",',
    ]
    return "Mistake(\n" + textwrap.indent("\n".join(fields), "    ") + "\n),"


def why_none(verdict: Verdict) -> str:
    """A sentence where `mistake` offers nothing."""
    try:
        _checked_body(verdict)
    except _Cannot as reason:
        return f"No entry is offered, as {reason}."
    return ""


def _checked_body(verdict: Verdict) -> str:
    if verdict.flag:
        raise _Cannot(f"this answer is flagged: {verdict.flag}")
    if not (params := (verdict.example or {}).get("params")):
        raise _Cannot("only a function that `check` has called can be made into one")
    try:
        with warnings.catch_warnings(action="ignore"):
            body = _body(ast.parse(verdict.code), verdict.name, params)
            compile(f"def f({', '.join(params)}):\n{textwrap.indent(body, ' ')}", "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise _Cannot("its code is cut short, or cannot stand inside a function") from None
    return body


def _body(module: ast.Module, name: str, params: list[str]) -> str:
    for node in ast.walk(module):  # annotations may name what was never imported
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    module.body = [node for node in module.body if ast.unparse(node) not in GIVEN]
    *helpers, last = module.body  # a ValueError if there is no code
    listed = ", ".join(params)
    match helpers, last:
        case [], ast.FunctionDef(decorator_list=[]) as only if ast.unparse(only.args) == listed:
            return "\n".join(map(ast.unparse, only.body))
    # The helpers come along, and the student's own parameter names do not matter.
    return f"_given = [{listed}]\n{ast.unparse(module)}\nreturn {name}(*_given)"
