"""Round as another processor might, to find the cases on which the last bits decide."""

import __future__

import ast
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from boostlab.statements import needs_annotations

NAME = "_rounded_"  # of the Rounding in the namespace of compiled code
STEP = 1e-14
# Directions that move halves and quarters too. As a sum of sixths, one need not be exact.
FAR_UP, FAR_DOWN = +2, -2
_INEXACT = {
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "power", "hypot"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan", "arctanh"),
    *("sum", "nansum", "cumsum", "prod", "mean", "average", "var", "std"),
    *("dot", "inner", "matmul", "einsum", "norm", "solve", "inv"),
}


class Rounding:
    """Moves each inexact result a little further than the one before, so that ties break too."""

    def __init__(self) -> None:
        self.start(0)

    def start(self, direction: int) -> None:
        """+1 is up, -1 is down, and 0 changes nothing."""
        self.direction, self.count = direction, 0

    def __call__(self, value: Any) -> Any:
        if isinstance(value, float) and not self._is_exact(float(value)):
            self.count += 1
            return value * (1 + self.direction * STEP * (100 + self.count))
        is_array = isinstance(value, np.ndarray) and value.dtype == float
        if is_array and not (exact := np.asarray(self._is_exact(value))).all():
            steps = self.count + np.arange(1, value.size + 1).reshape(value.shape)
            self.count += 1
            return np.multiply(value, np.where(exact, 1, 1 + self.direction * STEP * (100 + steps)))
        return value

    def _is_exact(self, value: Any) -> Any:
        """Counts are the same everywhere, and short binary fractions nearly always."""
        parts = 1 if self.direction in (FAR_UP, FAR_DOWN) else 1024
        return value * parts % 1 == 0


class _Wrapper(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        return self._wrapped(node, name in _INEXACT)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        return self._wrapped(node, isinstance(node.op, ast.MatMult))

    def _wrapped(self, node: ast.expr, is_inexact: bool) -> ast.AST:
        self.generic_visit(node)
        return ast.Call(ast.Name(NAME, ast.Load()), [node], []) if is_inexact else node


@cache
def compiled(source: str) -> CodeType:
    """With each inexact result passed through the Rounding."""
    tree = ast.fix_missing_locations(_Wrapper().visit(ast.parse(source)))
    flags = 0 if needs_annotations(source) else __future__.annotations.compiler_flag
    return compile(tree, "<string>", "exec", flags)
