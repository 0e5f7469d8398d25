"""Have nbgrader's own generator write the tests that AUTOTEST lines stand for, and keep them."""

import json
import tempfile
from contextlib import chdir
from pathlib import Path

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError

TEMPLATES = "autotests.yml"  # beside the notebooks, or at the top of the course


def refresh(assignment: Assignment, course: Path) -> None:
    """The tests hold what the solutions give, so any edit to the code makes them anew."""
    code = [cell for each in assignment.notebooks.values() for cell in each.code]
    if not any("AUTOTEST" in source for source in code):
        return
    beside = [files.content_digest(path) for path in assignment.supporting_files.values()]
    made_from = {"assignment": files.digest(code, beside)}
    if (course / TEMPLATES).exists():  # a copy of the assignment travels without it
        made_from["templates"] = files.content_digest(course / TEMPLATES)
    if made_from.items() <= assignment.autotests.get("made_from", {}).items():
        return
    stored = {"made_from": made_from, "cells": _generated(assignment, course)}
    files.write(assignment.autotests_file, json.dumps(stored, indent=1) + "\n")
    assignment.forget()


def _generated(assignment: Assignment, course: Path) -> dict[str, dict[str, str]]:
    """By notebook, then by the cell's number: its source with the tests written out."""
    import nbformat
    from nbgrader.preprocessors import InstantiateTests  # slow to import

    from autograder.gradebook import config

    settings, found = config.load(course)[1], {}
    with tempfile.TemporaryDirectory() as aside, chdir(course):
        assignment.copy_to(Path(aside))  # the solutions may write files
        resources = {"metadata": {"path": str(Path(aside, "source", assignment.name))}}
        for name, source in assignment.notebooks.items():
            notebook = nbformat.read(source.path, 4)
            step = InstantiateTests(config=settings, log=config.QUIET)
            try:
                step.preprocess(notebook, resources)
            except Exception as error:
                raise UserError(
                    f"nbgrader cannot make the AUTOTEST tests of {source.path}, which needs "
                    f"{TEMPLATES} and solutions that run: {str(error)[-600:] or repr(error)}"
                ) from None
            found[name] = {
                str(index): cell.source
                for index, (cell, before) in enumerate(zip(notebook.cells, source.content["cells"]))
                if "AUTOTEST" in "".join(before["source"])
            }
    return found
