"""Tell an answer that is wrong from one that needs what the grader's Python does not have."""

import ast
import re
import sys
from collections.abc import Iterable, Mapping

from boostlab.calls import Outcome
from boostlab.cells import MAX_TEXT, Cell
from boostlab.program import Program
from boostlab.statements import statements

MAX_SOURCE = 20_000  # characters of a statement that is searched for newer syntax
_NO_MODULE = re.compile(
    r"raised ModuleNotFoundError: No module named '(\w+)'"
    r"|raised \w+: File `'(\w+)(?:\.py)?'` not found"  # by %run
)
_REMOVED = re.compile(
    r"raised AttributeError: (?:`(?:np\.)?(\w+)` was removed .*NumPy 2"
    r"|module 'numpy' has no attribute '(trapz|in1d|row_stack|product|alltrue|cumproduct)')"
)
_IN_EARLY_NUMPY_2 = ("trapz", "in1d", "row_stack")
_DEMANDS_NUMPY_2 = re.compile(r"numpy(?![\w.-])[^;]*(?:>=?|==|~=)\s*[2-9]", re.IGNORECASE)
_ARRAY_AS_NUMBER = "only 0-dimensional arrays can be converted"
_STRING = re.compile(r"""#.*|(?<!\w)([a-zA-Z]{0,2})(\"\"\"|'''|"|')""")
_TYPE_PARAMETERS = re.compile(r"(?m)^(\s*(?:def|class|type) \w+)\[[^\n]*?\](?=\s*[(:=])")
_TYPE_ALIAS = re.compile(r"(?m)^(\s*)type (?=\w+\s*=)")


def missing_module(outcome: Outcome) -> str:
    found = _NO_MODULE.match(outcome.error)
    return found[1] or found[2] if found else ""


def lacking(
    outcomes: Iterable[Outcome], program: Program, files: Mapping[str, bytes], required: list[str]
) -> str:
    """What these failures call for: "seaborn", "Python 3.12", "numpy with `mat`", or nothing."""
    for outcome in {(o.error, o.file, o.line): o for o in outcomes if o.error}.values():
        if (module := missing_module(outcome)) and _mentions(module, program, files):
            return module
        if (name := _removed_from_numpy(outcome, required)) and _mentions(name, program, files):
            return f"numpy with `{name}`"
        is_unread = outcome.kind == "SyntaxError"
        if is_unread and (python := newer_python(_statement_at(outcome, program, files))):
            return python
    return ""


def _removed_from_numpy(outcome: Outcome, required: list[str]) -> str:
    """A name that the student's numpy may have had, if they installed what is `required`."""
    if not (removed := _REMOVED.match(outcome.error)):
        return ""
    name, demands_numpy_2 = removed[1] or removed[2], any(map(_DEMANDS_NUMPY_2.match, required))
    return "" if demands_numpy_2 and name not in _IN_EARLY_NUMPY_2 else name


def _statement_at(outcome: Outcome, program: Program, files: Mapping[str, bytes]) -> str:
    """It may be in a module that was handed in."""
    if module := next((name for name in files if f"/{outcome.file}".endswith(f"/{name}")), None):
        text = files[module][:MAX_TEXT].decode(errors="replace")
        program = Program([Cell(text, place=outcome.file)], ())
    at = program.find(outcome.file, outcome.line)
    return "" if at is None else program.statements[at].source


def older_numpy(outcomes: Iterable[Outcome]) -> str:
    """An older numpy may not raise this error. But a mistake gives it too, so nobody is held."""
    if any(_ARRAY_AS_NUMBER in outcome.error for outcome in outcomes):
        return "uses an array as a number, which an older numpy allows if it has one entry"
    return ""


def _mentions(word: str, program: Program, files: Mapping[str, bytes]) -> bool:
    """An error's text is the student's to choose, so only words of their own code are passed on."""
    modules = [data for name, data in files.items() if name.endswith(".py")]
    in_cells = any(word in statement.source for statement in program.statements)
    return in_cells or any(word.encode() in data for data in modules)


def newer_python(source: str) -> str:
    """The version that reads this broken statement, if it is whole once its new syntax is gone."""
    if len(source) > MAX_SOURCE or not _is_broken(source):
        return ""
    try:
        older, has_template = _without_formatted_strings(source)
    except (SyntaxError, ValueError, RecursionError):
        return ""
    older = _TYPE_ALIAS.sub(r"\1", _TYPE_PARAMETERS.sub(r"\1", older))
    version = (3, 14) if has_template else (3, 12)
    if version <= sys.version_info or _is_broken(older):
        return ""
    return "Python {}.{}".format(*version)


def _is_broken(source: str) -> bool:
    return any(statement.kind == "broken" for statement in statements(source))


def _without_formatted_strings(source: str) -> tuple[str, bool]:
    kept, at, has_template = "", 0, False
    while found := _STRING.search(source, at):
        end = _end_of_string(source, found) if found[2] else found.end()
        prefix = (found[1] or "").lower()
        has_template |= "t" in prefix
        kept += source[at : found.start()] + '""' if {"f", "t"} & set(prefix) else source[at:end]
        at = end
    return kept + source[at:], has_template


def _end_of_string(source: str, opening: re.Match) -> int:
    """Since Python 3.12, a field between braces may hold any expression, quotes and all."""
    at, quote, has_fields = opening.end(), opening[2], bool({"f", "t"} & set(opening[1].lower()))
    while not source.startswith(quote, at):
        if at >= len(source) or (source[at] == "\n" and len(quote) == 1):
            raise SyntaxError
        if source[at] == "\\" or (has_fields and source.startswith(("{{", "}}"), at)):
            at += 2
        elif has_fields and source[at] == "}":
            raise SyntaxError
        elif has_fields and source[at] == "{":
            at = _end_of_field(source, at + 1)
        else:
            at += 1
    return at + len(quote)


def _end_of_field(source: str, start: int) -> int:
    at, depth = start, 0
    while at < len(source) and (depth or not re.match(r"[:}]|![rsa]", source[at : at + 2])):
        if (inner := _STRING.match(source, at)) and inner[2]:
            at = _end_of_string(source, inner)
            continue
        depth += (source[at] in "([{") - (source[at] in ")]}")
        at += 1
    expression, _ = _without_formatted_strings(source[start:at].strip().removesuffix("="))
    form = re.compile(r"(?:[^{}\n]|\{[^{}]*\})*\}").match(source, at)
    if not (expression and form):
        raise SyntaxError
    ast.parse(f"({expression})")
    return form.end()
