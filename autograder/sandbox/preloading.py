"""Find the libraries that the solutions import. The server loads them, so no child has to."""

import ast
from contextlib import suppress

from autograder.assignment import Assignment
from boostlab.statements import statements


def imported_by(assignment: Assignment) -> list[str]:
    """The modules that its notebooks and helper modules may import, other than its own."""
    cells = [cell for notebook in assignment.notebooks.values() for cell, _ in notebook.cells]
    sources = [s.source for cell in cells if cell.kind == "code" for s in statements(cell.source)]
    sources += [path.read_text("utf-8", "replace") for path in assignment.source.glob("*.py")]
    own = {path.stem for path in assignment.source.iterdir()} | {"boostlab", "autograder"}
    names = [name for source in sources if "import" in source for name in _imports(source)]
    return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in own]


def _imports(source: str) -> list[str]:
    names = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names
