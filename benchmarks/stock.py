"""Write plain nbgrader assignments, and time `nbgrader autograde`."""

import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.course import Course
from benchmarks.timing import seconds

ASSIGNMENT = "adaboost"
IMPORTS = "import numpy as np\nimport matplotlib.pyplot as plt"


def cell(source: str, name: str, points: int = 0) -> NotebookNode:
    """A test if it has points, and otherwise an answer."""
    is_test = points > 0
    flags = {"grade": is_test, "locked": is_test, "solution": not is_test, "schema_version": 3}
    metadata = flags | {"grade_id": name} | ({"points": points} if is_test else {})
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata})


def write_source(root: Path, name: str, cells: list[NotebookNode]) -> Path:
    """A notebook that imports numpy and pyplot, and then has these cells."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(IMPORTS), *cells]
    (path := root / "source" / name / f"{name}.ipynb").parent.mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def autograde(root: Path, notebooks: list[Path], runs: int = 1) -> float:
    """Under the folder's own configuration."""
    shutil.rmtree(root / "submitted", ignore_errors=True)
    if not (root / "gradebook.db").exists():
        seconds(f"nbgrader generate_assignment {ASSIGNMENT} --force", root)
    for number, notebook in enumerate(notebooks):
        (folder := root / "submitted" / f"s{number}" / ASSIGNMENT).mkdir(parents=True)
        shutil.copyfile(notebook, folder / f"{ASSIGNMENT}.ipynb")
    return seconds(f"nbgrader autograde {ASSIGNMENT} --force", root, runs)


def floor(root: Path) -> tuple[float, float]:
    """Seconds for one submission and for each further one, where a notebook has one assert."""
    path = write_source(root, ASSIGNMENT, [cell("assert np.ones(1) == 1", "test", 1)])
    one = autograde(root, [path], runs=3)
    return one, (autograde(root, [path] * 21) - one) / 20


def same_notebooks(course: Course, root: Path, notebooks: list[Path]) -> float:
    """Seconds for each further one, without our configuration."""
    course.assignment(ASSIGNMENT).copy_to(root)
    one = autograde(root, notebooks[:1])
    return (autograde(root, notebooks[:4]) - one) / 3
