"""Turn a student's wrong answer into an entry for the catalogue. The code is read, never run."""

import ast
import textwrap
import warnings

from boostlab.verdict import Verdict

GIVEN = ("import numpy as np", "import matplotlib.pyplot as plt")  # the catalogue has these
HINT = "Write a hint here."


def mistake(verdict: Verdict) -> str:
    """A Mistake(...) to paste. Empty if the answer is flagged, or cannot be made into one."""
    if verdict.flag or not (params := (verdict.example or {}).get("params")):
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = _body(ast.parse(verdict.code), verdict.name, params)
            compile(f"def f({', '.join(params)}):\n{textwrap.indent(body, ' ')}", "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    quoted = body.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    fields = f'"unnamed-{verdict.behaviour[:6]}",\n"{HINT}",\n"""\n{quoted}\n""",'
    return f"Mistake(\n{textwrap.indent(fields, '    ')}\n),"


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
