"""A call of `check` in a source notebook, and the code that its arguments rest on."""

import ast
from dataclasses import dataclass

from boostlab.statements import Statement, statements


@dataclass(frozen=True)
class CheckCall:
    name: str  # of the function or class
    statement: Statement
    inputs: str = ""  # the source of each keyword's value
    driver: str = ""

    @classmethod
    def of(cls, statement: Statement) -> "CheckCall | None":
        match statement.nodes() if "check" in statement.source else []:
            case [_, ast.Expr(ast.Call(args=[ast.Name(name)]) as call), *_] if _is_check(call):
                values = {each.arg: ast.unparse(each.value) for each in call.keywords}
                return cls(name, statement, values.get("inputs", ""), values.get("driver", ""))
        return None

    def cut_from(self, source: str) -> str:
        """The rest of its cell, in which the lines keep their numbers."""
        lines, own = source.split("\n"), self.statement.source
        above, below = lines[: self.statement.line - 1], lines[self.statement.line - 1 :]
        return "\n".join([*above, "\n".join(below).replace(own, "\n" * own.count("\n"), 1)])


def calls_in(source: str) -> list[CheckCall]:
    return list(filter(None, map(CheckCall.of, statements(source))))


def count_declarations(source: str) -> int:
    """The calls with keywords, wherever they stand."""
    nodes = [node for statement in statements(source) for node in statement.nodes()]
    return sum(isinstance(n, ast.Call) and _is_check(n) and bool(n.keywords) for n in nodes)


def names_in(expression: str) -> set[str]:
    """Those that it reads, also from inside a lambda."""
    return {name for statement in statements(expression) for name in statement.reads}


def _is_check(call: ast.Call) -> bool:
    return ast.unparse(call.func) in ("check", "boostlab.check")
