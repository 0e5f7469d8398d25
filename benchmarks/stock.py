"""Time `nbgrader autograde`."""

import shutil
from pathlib import Path

import nbformat

from autograder.course import Course
from benchmarks.timing import seconds

ASSIGNMENT = "adaboost"
FEW = 11  # submissions, from which the time for each further one is worked out


def _submit(root: Path, notebooks: list[Path]) -> None:
    shutil.rmtree(root / "submitted", ignore_errors=True)
    for number, notebook in enumerate(notebooks):
        (folder := root / "submitted" / f"s{number}" / ASSIGNMENT).mkdir(parents=True)
        shutil.copyfile(notebook, folder / f"{ASSIGNMENT}.ipynb")


def autograde(root: Path, notebooks: list[Path]) -> tuple[float, float]:
    """Seconds for one submission, and for each further one, under the folder's configuration."""
    seconds(f"nbgrader generate_assignment {ASSIGNMENT} --force", root)
    command = f"nbgrader autograde {ASSIGNMENT} --force"
    _submit(root, notebooks[:1])
    one = seconds(command, root, runs=3)
    _submit(root, notebooks)
    return one, (seconds(command, root) - one) / (len(notebooks) - 1)


def floor(root: Path) -> tuple[float, float]:
    """Stock, on a notebook that only imports numpy and pyplot, and makes one assert."""
    flags = {"grade": True, "solution": False, "locked": True, "schema_version": 3}
    test = {"nbgrader": flags | {"grade_id": "test", "points": 1}}
    cells = [
        nbformat.v4.new_code_cell("import numpy as np\nimport matplotlib.pyplot as plt"),
        nbformat.v4.new_code_cell("assert np.ones(1) == 1", metadata=test),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    path = root / "source" / ASSIGNMENT / f"{ASSIGNMENT}.ipynb"
    path.parent.mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    return autograde(root, [path] * 2 * FEW)


def same_notebooks(course: Course, root: Path, notebooks: list[Path]) -> tuple[float, float]:
    """Stock, on this assignment."""
    course.assignment(ASSIGNMENT).copy_to(root)
    return autograde(root, notebooks[:FEW])
