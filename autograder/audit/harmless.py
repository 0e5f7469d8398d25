"""Mutants whose code alone shows that they give the solution's results.

No program can find all of them. These are the common forms, on the assumption that `len` and
`reshape` mean what they usually do, and that a remainder is one of whole numbers.
"""

import ast
import operator
from collections.abc import Callable

from autograder.audit.mutants import Mutant, called

_COMPARISONS: dict[type, Callable] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_DIFFER_ON_TIES = ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})


def is_harmless(mutant: Mutant) -> bool:
    tree, old, new = mutant.parts()
    return (
        not any(mutant.change)
        or _is_same_sum(old, new)
        or _agree_on_every_count(old, new)
        or any(_picks_between_equals(node, old, new) for node in ast.walk(tree))
        or any(_is_free_dimension(node, old, new) for node in ast.walk(tree))
        or _is_never_read(tree, old, new)
    )


def _is_same_sum(old: ast.AST, new: ast.AST) -> bool:
    """x + 0 and x - 0, or 2 * 2 and 2 + 2."""
    match old:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(0)):
            return True
        case ast.BinOp(ast.Constant(2), ast.Mult() | ast.Pow(), ast.Constant(2)):
            return isinstance(new, ast.BinOp) and not isinstance(new.op, ast.Div)
    return False


def _agree_on_every_count(old: ast.AST, new: ast.AST) -> bool:
    """len(x) == 0 and len(x) <= 0, as no length is negative. The same for a remainder."""
    match old, new:
        case ast.Compare(left, [before], [ast.Constant(int(bound))]), ast.Compare(ops=[after]):
            one, other = (_COMPARISONS.get(type(op)) for op in (before, after))
            near = [n for n in (bound - 1, bound, bound + 1) if _may_be(left, n)]
            return bool(
                one and other and near and all(one(n, bound) == other(n, bound) for n in near)
            )
    return False


def _may_be(node: ast.expr, value: int) -> bool:
    match node:
        case ast.BinOp(_, ast.Mod(), ast.Constant(int(divisor))):
            return 0 <= value < divisor
    return value >= 0 or called(node) not in ("len", "count")


def _picks_between_equals(node: ast.AST, old: ast.AST, new: ast.AST) -> bool:
    """`if x > best: best = x` and `a if a > b else b` give the same with >=."""
    match node:
        case ast.If(test, [ast.Assign([one], other)], []) | ast.IfExp(test, one, other):
            if test is old and isinstance(old, ast.Compare) and isinstance(new, ast.Compare):
                compared = set(map(ast.unparse, [old.left, *old.comparators]))
                is_choice = compared == {ast.unparse(one), ast.unparse(other)}
                return is_choice and set(map(type, old.ops + new.ops)) in _DIFFER_ON_TIES
    return False


def _is_free_dimension(node: ast.AST, old: ast.AST, new: ast.AST) -> bool:
    """numpy's reshape takes -2 as it takes -1."""
    if not (isinstance(node, ast.Call) and called(node) == "reshape"):
        return False
    sizes = [size for each in node.args for size in getattr(each, "elts", [each])]
    is_free = any(ast.unparse(size) == "-1" and size.operand is old for size in sizes)
    return is_free and ast.unparse(new) == "2"


def _is_never_read(tree: ast.stmt, old: ast.AST, new: ast.AST) -> bool:
    """The change is to a plain value that a function gives to a variable, and never uses."""
    nodes = list(ast.walk(tree))
    if not isinstance(tree, ast.FunctionDef) or any(isinstance(n, ast.Global) for n in nodes):
        return False
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if old in ast.walk(node):
                uses = [n for n in nodes if isinstance(n, ast.Name) and n.id == name]
                return len(uses) == 1 and not any(map(called, ast.walk(value)))
    return False
