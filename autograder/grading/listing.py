"""An answer's code, as the feedback shows it. Whatever is left out is said to be."""

import ast
from contextlib import suppress

MAX_CODE = 6_000  # characters


def shown(sources: list[str], given_docstring: str | None) -> str:
    """Without the docstring that we wrote, if the student has left it as it was."""
    lines = "\n".join(_without(given_docstring, source) for source in sources).split("\n")
    left = MAX_CODE
    for count, line in enumerate(lines):
        if (left := left - len(line) - 1) < 0:
            return "\n".join([*lines[:count], f"# [lines left out here: {len(lines) - count}]"])
    return "\n".join(lines)


def docstring(source: str) -> str | None:
    """The whole lines of a definition's docstring."""
    with suppress(SyntaxError, ValueError):
        match ast.parse(source).body:
            case [ast.FunctionDef(body=[ast.Expr(ast.Constant(str())) as text, *_])]:
                return "\n".join(source.split("\n")[text.lineno - 1 : text.end_lineno])
    return None


def _without(given: str | None, source: str) -> str:
    if not given or f"\n{given}\n" not in source:
        return source
    indent = given[: len(given) - len(given.lstrip())]
    return source.replace(f"\n{given}\n", f"\n{indent}# [the given docstring is left out]\n", 1)
