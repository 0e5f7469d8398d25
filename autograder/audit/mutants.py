"""Small automatic changes to a solution: an operator, a constant, a name, a dropped statement."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.BitOr: [ast.BitAnd],
    ast.BitAnd: [ast.BitOr],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
}
_PAIRS = [("min", "max"), ("argmin", "argmax"), ("sum", "mean"), ("log", "log2"), ("zeros", "ones")]
_NAMES = dict(_PAIRS) | {b: a for a, b in _PAIRS}


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """What was changed, and the changed function or class."""
    (function,) = ast.parse(source).body
    for part in ast.walk(function):
        if isinstance(part, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(part):
            part.body = part.body[1:]
    before = ast.unparse(function).split("\n")
    for index, node in enumerate(_nodes(function)):
        for replacement in _replacements(node):
            mutant = copy.deepcopy(function)
            target = _nodes(mutant)[index]
            target.__class__, target.__dict__ = type(replacement), vars(replacement)
            text = ast.unparse(ast.fix_missing_locations(mutant))
            old, new = next((a, b) for a, b in zip(before, text.split("\n")) if a != b)
            yield f"{old.strip()}  =>  {new.strip()}", text


def _nodes(function: Any) -> list[ast.AST]:
    return [node for statement in function.body for node in ast.walk(statement)]


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        return type(node)(**(dict(ast.iter_fields(node)) | fields))

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            yield from (but(op=other()) for other in _OPERATORS.get(type(op), []))
        case ast.Compare(ops=[op]):
            yield from (but(ops=[other()]) for other in _OPERATORS.get(type(op), []))
        case ast.UnaryOp(op=ast.USub()):
            yield but(op=ast.UAdd())
        case ast.Constant(int(n) | float(n)):
            yield from map(ast.Constant, [n + 1, n - 1])
        case ast.Name(id=name) if name in _NAMES:
            yield but(id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield but(attr=_NAMES[name])
        case ast.IfExp():
            yield but(body=node.orelse, orelse=node.body)
        case ast.Slice() if node.upper or node.lower:
            yield but(lower=node.upper, upper=node.lower)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break):
        yield ast.Pass()
