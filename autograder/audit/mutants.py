"""Small automatic changes to a solution: an operator, a constant, a name, a dropped statement."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitOr: [ast.BitAnd],
    ast.BitAnd: [ast.BitOr],
    ast.Or: [ast.And],
    ast.And: [ast.Or],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_PAIRS = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("sum", "mean"),
    ("std", "var"),
    ("log", "log2"),
    ("sin", "cos"),
    ("floor", "ceil"),
    ("zeros", "ones"),
    ("any", "all"),
    ("lower", "upper"),
]
_NAMES = dict(_PAIRS) | {b: a for a, b in _PAIRS} | {"median": "mean"}
_EASILY_FORGOTTEN = ("abs", "sqrt", "sorted")


@dataclass(frozen=True)
class Mutant:
    """One change to one statement. Its code is made only when needed, as most are never tried."""

    original: str
    position: int  # of the changed node, in `_nodes`
    variant: int  # of that node's replacements
    lines: range  # of the node, within `original`

    def parts(self) -> tuple[ast.stmt, ast.AST, ast.AST]:
        """A new syntax tree of the original, the node that changes, and what it changes to."""
        (tree,) = ast.parse(self.original).body
        node = _nodes(tree)[self.position]
        return tree, node, list(_replacements(node))[self.variant]

    @cached_property
    def code(self) -> str:
        tree, node, replacement = self.parts()
        node.__class__, node.__dict__ = type(replacement), vars(replacement)
        return ast.unparse(ast.fix_missing_locations(tree))

    @property
    def change(self) -> tuple[str, str]:
        """The line that differs, before and after."""
        before = ast.unparse(ast.parse(self.original)).split("\n")
        pairs = zip(before, self.code.split("\n"))
        return next(((old.strip(), new.strip()) for old, new in pairs if old != new), ("", ""))


def mutants(statement: str) -> Iterator[Mutant]:
    (tree,) = ast.parse(statement).body
    for position, node in enumerate(_nodes(tree)):
        for variant, _ in enumerate(_replacements(node)):
            assert isinstance(node, ast.expr | ast.stmt | ast.Slice)
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            yield Mutant(statement, position, variant, lines)


def _nodes(tree: ast.stmt) -> list[ast.AST]:
    body = tree.body if isinstance(tree, ast.FunctionDef | ast.ClassDef) else [tree]
    return [node for statement in body for node in ast.walk(statement)]


def called(node: ast.AST) -> str:
    """`sqrt` for both sqrt(x) and np.sqrt(x). Empty for what is no call."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        return type(node)(**(dict(ast.iter_fields(node)) | fields))

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (but(op=other()) for other in _OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for at, each in enumerate(ops):
                for other in _OPERATORS.get(type(each), []):
                    yield but(ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(op=ast.USub()):
            yield but(op=ast.UAdd())
        case ast.UnaryOp(op=ast.Not() | ast.Invert()):
            yield node.operand
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(n) | float(n)):
            yield from map(ast.Constant, [n + 1, n - 1])
        case ast.Name(id=name) if name in _NAMES:
            yield but(id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield but(attr=_NAMES[name])
        case ast.Call(args=[argument]) if called(node) in _EASILY_FORGOTTEN:
            yield argument
        case ast.IfExp():
            yield but(body=node.orelse, orelse=node.body)
        case ast.Slice() if node.upper or node.lower:
            yield but(lower=node.upper, upper=node.lower)
        case ast.Expr(ast.Constant()):  # a docstring
            return
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue):
        yield ast.Pass()
