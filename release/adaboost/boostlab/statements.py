"""Cut a cell into top-level statements, and find which names each sets and reads."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_STARTS = re.compile(r"(?!(?:else|elif|except|finally|return)\b)(?:[^\W\d]|[@`%!])")
_DEFINES = re.compile(r"(?m)^(?:(?:def|class)\s+(\w+)|(\w+)\s*=(?!=))")
_IPYTHON = re.compile(r"(?m)^[ \t]*(?:[%!?]|>>>)|=[ \t]*[%!]|\?[ \t]*$|\A\n*[ \t]")
_MOST_STARTS = 20
_MOST_EFFORT = 200_000  # characters parsed in a broken cell, after which each start stands alone
_RUNS_ITS_BODY = ("time", "capture", "prun")  # IPython magics
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


@dataclass(eq=False)
class Statement:
    source: str
    line: int  # within its cell
    kind: str  # "def", "import", "assign", "other", or "broken" for a syntax error
    sets: set[str] = field(default_factory=set)
    defines: set[str] = field(default_factory=set)  # those of `sets` that are functions or classes
    changes: set[str] = field(default_factory=set)  # as in a[0] = 1, a.b = 1 or a.append(1)
    header: set[str] = field(default_factory=set)  # what a def reads as it is defined
    is_stub: bool = False
    error: str = ""

    @cached_property
    def reads(self) -> set[str]:
        """The notebook's names that it uses, also from inside functions."""
        future = "" if needs_annotations(self.source) else "from __future__ import annotations\n"
        try:
            with _quietly():
                top = symtable.symtable(future + self.source, "", "exec")
        except _UNPARSABLE:
            return set()
        names = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
        scopes = top.get_children()
        for scope in scopes:
            scopes += scope.get_children()
            names |= {symbol.get_name() for symbol in scope.get_symbols() if _is_global(symbol)}
        return names

    @cached_property
    def imports(self) -> list[str]:
        """Also inside functions. `from a import b` gives "a", and "a.b", which may be a module."""
        if "import" not in self.source:
            return []
        names = []
        for node in self.nodes():
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        return names

    def nodes(self) -> list[ast.AST]:
        """All of its syntax tree. A broken statement has none."""
        with _quietly():
            return [] if self.kind == "broken" else list(ast.walk(ast.parse(self.source)))


def _is_global(symbol: symtable.Symbol) -> bool:
    """Some Pythons take a function named "top" for the module, and its variables for both."""
    return symbol.is_declared_global() or symbol.is_global() and not symbol.is_local()


def needs_annotations(source: str) -> bool:
    """A class or a decorator may act on its type hints. Elsewhere a hint needs no import."""
    return bool(re.search(r"(?m)^[ \t]*(?:class\s|@)", source))


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@lru_cache(maxsize=500)  # most cells are the same for the whole class
def statements(source: str) -> list[Statement]:
    """A syntax error spoils only the statement that holds it."""
    with _quietly():
        try:
            return _parse(source, 0)
        except _UNPARSABLE:
            return _salvage(source)


def _parse(source: str, offset: int) -> list[Statement]:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        # IPython reads the whole cell again for each magic, so many are left to `_salvage`.
        if not 0 < len(_IPYTHON.findall(source)) * len(source) < 1_000_000:
            raise
        offset += len(source) - len(source.lstrip("\n"))
        source = _as_ipython_reads_it(source.lstrip("\n"))
        tree = ast.parse(source)
    lines = source.encode().split(b"\n")
    return [found for node in tree.body for found in _split(node, lines, offset)]


def _as_ipython_reads_it(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    try:
        return TransformerManager().transform_cell(source)
    except Exception as error:
        raise SyntaxError(str(error)) from None


def _salvage(source: str) -> list[Statement]:
    lines = source.split("\n")
    starts = [0, *(i for i, line in enumerate(lines) if i and _STARTS.match(line)), len(lines)]
    found, at, effort = list[Statement](), 0, 0
    while at < len(starts) - 1:
        # A statement may span several starts: a decorator, or a string of many lines.
        span = _MOST_STARTS if effort < _MOST_EFFORT else 2
        failures = []
        for end in range(at + 1, min(at + span, len(starts))):
            text = "\n".join(lines[starts[at] : starts[end]])
            effort += len(text) + 100
            try:
                found += _parse(text, starts[at])
                break
            except _UNPARSABLE as error:
                failures.append((text, error))
        else:
            shortest, cause = failures[0]
            found.append(_broken(shortest, starts[at] + 1, cause))
            end = at + 1
        at = end
    return found


def _broken(source: str, line: int, error: Exception) -> Statement:
    """With the names that it was meant to set."""
    names = {function or variable for function, variable in _DEFINES.findall(source)}
    defines = names if re.search(r"(?m)^(def|class)\b", source) else set()
    message = getattr(error, "msg", "it is too complex to read")
    return Statement(source, line, "broken", names, defines, error=message)


def _split(node: Any, lines: list[bytes], offset: int) -> Iterator[Statement]:
    """One statement for each thing that could be needed on its own."""
    line = offset + node.lineno
    match node:
        case ast.Import(names=[_, _, *_]):
            for alias in node.names:
                yield from _parse(ast.unparse(ast.Import([alias])), line - 1)
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            for inner in node.body:
                yield from _parse(ast.unparse(inner), offset + inner.lineno - 1)
        case ast.Expr(
            ast.Call(
                func=ast.Attribute(attr="run_cell_magic" | "run_line_magic" as how),
                args=[ast.Constant(magic), *_, ast.Constant(str(body))],
            )
        ) if magic in _RUNS_ITS_BODY:
            lines_above = line if how == "run_cell_magic" else line - 1
            yield from _parse(body, lines_above)
        case _:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = lines[first - 1 : node.end_lineno]
            text[-1] = text[-1][: node.end_col_offset]
            text[0] = text[0][node.col_offset :]
            yield _describe(node, b"\n".join(text).decode(), offset + first)


def _describe(node: ast.stmt, source: str, line: int) -> Statement:
    found = Statement(source, line, "other")
    match node:
        case ast.FunctionDef():
            found.kind, found.is_stub = "def", _is_stub(node)
            header = [*node.decorator_list, *node.args.defaults, *node.args.kw_defaults]
            found.header = {name for part in header if part for name in _names(part)}
        case ast.ClassDef():
            found.kind, found.header = "def", _names(node)
            methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
            asked = [method for method in methods if method.name != "__init__"]
            found.is_stub = bool(asked) and all(map(_is_stub, asked))
        case ast.Import() | ast.ImportFrom():
            found.kind = "import"
        case ast.Assign() | ast.AnnAssign(value=ast.expr()):
            found.kind = "def" if isinstance(node.value, ast.Lambda) else "assign"
        case ast.Return():
            found.kind, found.error = "broken", "`return` is outside the function"
    _note_names(found, node)
    return found


def _note_names(found: Statement, node: ast.stmt) -> None:
    """Those that it sets, defines and changes."""
    for part in _at_top_level(node):
        match part:
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.Assign([ast.Name(name)], ast.Lambda())
            ):
                found.sets.add(name)
                found.defines.add(name)
            case ast.Name(name, ast.Store()):
                found.sets.add(name)
            case ast.alias(name=name, asname=asname):
                found.sets.add(asname or name.partition(".")[0])
            case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), *_]):
                found.sets.add("*")  # as with `import *`, any name may be set
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                found.changes |= _root(part)
            case ast.Expr(ast.Call(func=ast.Attribute() as method)):
                found.changes |= _root(method)


def _at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _at_top_level(child)


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _is_stub(function: ast.FunctionDef) -> bool:
    """Whether it holds nothing but a docstring, lines like `dim = int(dim)`, and a placeholder."""

    def is_given(node: ast.stmt) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Name(same)])):
                return name == same
        return isinstance(node, ast.Raise) and "NotImplementedError" in _names(node)

    return all(map(is_given, function.body))
