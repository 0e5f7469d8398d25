"""The source of a function from a file of checks, in a form that runs away from that file."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from pathlib import Path

from autograder import files
from autograder.declare import Mistake
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements


def as_def(node: ast.Lambda, name: str) -> str:
    return f"def {name}({ast.unparse(node.args)}):\n    return {ast.unparse(node.body)}"


def definition(function: Callable) -> str:
    """A lambda becomes a `def` of the name "use"."""
    if getattr(function, "__closure__", None):
        raise TypeError(f"{function.__name__} uses the variables of a function around it")
    if function.__name__ != "<lambda>":
        return textwrap.dedent(inspect.getsource(function))
    code = function.__code__
    nodes = ast.walk(ast.parse(files.read_python(Path(code.co_filename))))
    lambdas = [n for n in nodes if isinstance(n, ast.Lambda) and n.lineno == code.co_firstlineno]
    places = [(line, column) for line, _, column, _ in code.co_positions() if line and column]
    around = [node for node in lambdas if all(_holds(node, place) for place in places)]
    return as_def(around[-1], "use")


def _holds(node: ast.Lambda, place: tuple[int, int]) -> bool:
    return (node.lineno, node.col_offset) <= place <= (node.end_lineno, node.end_col_offset)


def of_mistake(mistake: Mistake, name: str, head: str) -> list[str]:
    """The source of each of its forms. A body follows the `head` of the exercise `name`."""
    return [
        _as_solution(body, name) if callable(body) else f"{head}\n{_indented(body)}\n"
        for body in mistake.bodies
    ]


def _indented(body: str) -> str:
    return textwrap.indent(textwrap.dedent(body).strip(), "    ")


def head_of(solution: str) -> str:
    """The line that starts a function, without its annotations."""
    match ast.parse(solution).body[0]:
        case ast.FunctionDef(name, args) | ast.Assign([ast.Name(name)], ast.Lambda(args)):
            for node in ast.walk(args):
                if isinstance(node, ast.arg):
                    node.annotation = None
            return f"def {name}({ast.unparse(args)}):"
    return solution  # a class, whose wrong methods follow its own


def _as_solution(function: Callable, name: str) -> str:
    """A wrong function or class under its exercise's name, after what it needs of its file.

    `ref.f` becomes `f`, so that it runs among the solutions as an answer does.
    """
    own = definition(function)
    program = Program([Cell(files.read_python(Path(inspect.getfile(function))))], ())
    (statement,) = statements(own)
    needed = program.resolve(statement.reads - statement.sets, len(program.statements))
    tree = ast.parse("\n".join([*(program.statements[index].source for index in needed), own]))
    return ast.unparse(_AmongSolutions(min(statement.sets), name).visit(tree)) + "\n"


class _AmongSolutions(ast.NodeTransformer):
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new

    def visit_Module(self, node: ast.Module) -> ast.AST:
        node.body[-1].name = self.new  # type: ignore[attr-defined]
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.new, node.ctx) if node.id == self.old else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if ast.unparse(node.value) != "ref":
            return self.generic_visit(node)
        if node.attr == self.new:
            raise TypeError(f"a mistake takes the place of {self.new}, so it cannot call ref's")
        return ast.Name(node.attr, node.ctx)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        if ast.unparse(node) == "from . import ref":
            return None
        if node.level:
            raise TypeError(
                "a mistake may use the solutions, libraries and what its own file defines, but "
                f"not `{ast.unparse(node)}`"
            )
        return node
