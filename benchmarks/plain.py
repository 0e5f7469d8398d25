"""Time a class on plain nbgrader assignments, under stock nbgrader and then under boostlab."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat

from benchmarks.timing import seconds, show

CLASS = 50
IMPORTS = "import numpy as np\nimport matplotlib.pyplot as plt"
STUB = "raise NotImplementedError()"
SOLUTION = """def harmonic(n):
    ### BEGIN SOLUTION
    return sum(1 / k for k in range(1, n + 1))
    ### END SOLUTION"""
# The terms that the last test adds up, and how many times faster than nbgrader boostlab must be.
WORK = {"light": (1_000, 10), "heavy": (60_000_000, 1.8)}


def _cell(source: str, name: str, points: int = 0) -> nbformat.NotebookNode:
    is_test = points > 0
    flags = {"grade": is_test, "locked": is_test, "solution": not is_test, "schema_version": 3}
    metadata = flags | {"grade_id": name} | ({"points": points} if is_test else {})
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata})


def _source(terms: int) -> nbformat.NotebookNode:
    cells = [
        nbformat.v4.new_code_cell(IMPORTS),
        _cell(SOLUTION, "harmonic"),
        _cell("assert harmonic(2) == 1.5", "small", 1),
        _cell(f"assert np.isclose(harmonic({terms}) - np.log({terms}), 0.577, 0.01)", "large", 2),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _answers() -> Iterator[str]:
    """No two alike, and every third one wrong."""
    for number in range(CLASS):
        first = 2 if number % 3 == 2 else 1
        yield f"return sum(1 / k{number} for k{number} in range({first}, n + 1))"


def _write_course(root: Path, terms: int) -> None:
    (root / "source/ps1").mkdir(parents=True)
    nbformat.write(_source(terms), root / "source/ps1/ps1.ipynb")
    seconds("nbgrader generate_assignment ps1", root)
    released = (root / "release/ps1/ps1.ipynb").read_text("utf-8")
    for number, answer in enumerate(_answers()):
        (folder := root / f"submitted/s{number}/ps1").mkdir(parents=True)
        (folder / "ps1.ipynb").write_text(released.replace(STUB, answer), "utf-8")


def main() -> None:
    for name, (terms, target) in WORK.items():
        with tempfile.TemporaryDirectory() as folder:
            _write_course(root := Path(folder), terms)
            stock = seconds("nbgrader autograde ps1", root)
            show(f"stock nbgrader autograde, {CLASS} {name} notebooks", stock)
            seconds("boostlab init .", root)
            for what, command in {
                "boostlab grade": "boostlab grade submitted --out results",
                "nbgrader autograde with our config": "nbgrader autograde ps1 --force",
            }.items():
                ours = seconds(command, root)
                show(f"  {what}", ours, against=f"{stock / ours:.1f}x", most=stock / target)


if __name__ == "__main__":
    main()
