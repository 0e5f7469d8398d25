"""Have nbgrader write out the tests that AUTOTEST lines stand for."""

from contextlib import chdir
from pathlib import Path

import nbformat
from nbgrader.preprocessors import InstantiateTests

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.nbgrader.settings import QUIET
from autograder.nbgrader.stock import config


def written_out(assignment: Assignment, course: Path) -> dict[str, dict[str, str]]:
    """By notebook, then by the cell's number: its source with the tests written out."""
    settings, found = config.load(course)[1], {}
    resources = {"metadata": {"path": str(assignment.source)}}
    with chdir(course):
        for name, source in assignment.notebooks.items():
            notebook = nbformat.read(source.path, 4)
            step = InstantiateTests(config=settings, log=QUIET)
            try:
                step.preprocess(notebook, resources)
            except Exception as error:
                raise UserError(
                    f"nbgrader cannot make the AUTOTEST tests of {source.path}, which needs "
                    f"autotests.yml and solutions that run: {str(error)[-600:] or repr(error)}"
                ) from None
            found[name] = {
                str(index): cell.source
                for index, (cell, before) in enumerate(zip(notebook.cells, source.content["cells"]))
                if "AUTOTEST" in "".join(before["source"])
            }
    return found
