"""Time a class on plain nbgrader assignments, under stock nbgrader and then under boostlab."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks import stock
from benchmarks.timing import seconds, show

CLASS = 50
STUB = "raise NotImplementedError()"
SOLUTION = """def harmonic(n):
    ### BEGIN SOLUTION
    return sum(1 / k for k in range(1, n + 1))
    ### END SOLUTION"""
HIDDEN = "### BEGIN HIDDEN TESTS\nassert np.isclose({}, 0.577, 0.01)\n### END HIDDEN TESTS"
LIGHT, HEAVY = (f"harmonic({terms}) - np.log({terms})" for terms in (1_000, 60_000_000))


@dataclass(frozen=True)
class Kind:
    name: str
    in_the_answer: str  # what the answer cell works out
    in_the_test: str
    target: float  # times as fast as nbgrader


KINDS = [
    Kind("light", "None", LIGHT, 10),
    Kind("heavy in an answer", HEAVY, "gamma", 1.8),
    Kind("heavy in a test", "None", HEAVY, 1.8),
]


def _write_course(root: Path, kind: Kind) -> None:
    cells = [
        stock.cell(f"{SOLUTION}\n\ngamma = {kind.in_the_answer}", "harmonic"),
        stock.cell("assert harmonic(2) == 1.5", "small", 1),
        stock.cell(HIDDEN.format(kind.in_the_test), "large", 2),
    ]
    stock.write_source(root, "ps1", cells)
    seconds("nbgrader generate_assignment ps1", root)
    released = (root / "release/ps1/ps1.ipynb").read_text("utf-8")
    for number in range(CLASS):  # no two are alike, and every third one is wrong
        first = 2 if number % 3 == 2 else 1
        answer = f"return sum(1 / k{number} for k{number} in range({first}, n + 1))"
        (folder := root / f"submitted/s{number}/ps1").mkdir(parents=True)
        (folder / "ps1.ipynb").write_text(released.replace(STUB, answer), "utf-8")


def main() -> None:
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as folder:
            _write_course(root := Path(folder), kind)
            theirs = seconds("nbgrader autograde ps1", root)
            show(f"stock nbgrader, {CLASS} notebooks, {kind.name}", theirs)
            seconds("boostlab init .", root)
            ours = seconds("boostlab grade submitted --out results", root)
            show("  boostlab grade", ours, beside=theirs, times=kind.target)
            if kind.name == "light":  # only here does the time that nbgrader takes to start count
                ours = seconds("nbgrader autograde ps1 --force", root)
                show("  nbgrader autograde with our config", ours, beside=theirs, times=kind.target)
