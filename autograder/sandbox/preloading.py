"""Find the libraries that the solutions import. The server loads them, so no child has to."""

from autograder.assignment import Assignment
from boostlab.statements import statements


def imported_by(assignment: Assignment) -> list[str]:
    """The modules that its notebooks and helper modules may import, other than its own."""
    cells = [cell for notebook in assignment.notebooks.values() for cell, _ in notebook.cells]
    sources = [cell.source for cell in cells if cell.kind == "code"]
    sources += [path.read_text("utf-8", "replace") for path in assignment.source.glob("*.py")]
    own = {path.stem for path in assignment.source.iterdir()} | {"boostlab", "autograder"}
    names = [name for source in sources for each in statements(source) for name in each.imports]
    return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in own]
