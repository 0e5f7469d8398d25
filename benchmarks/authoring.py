"""Time what an instructor and a student wait for before anything is handed in."""

import subprocess
import sys
from pathlib import Path

from autograder.course import BUILT_IN
from benchmarks.timing import course_copy, seconds, show


def main() -> None:
    checks = subprocess.check_output([sys.executable, "-m", "benchmarks.checks"], cwd=BUILT_IN)
    slowest, total = map(float, checks.split())
    show("check(), the slowest", slowest, most=0.3)
    show("check(), all 18", total, most=2)
    with course_copy() as course:
        root, solutions = course.root, course.assignment().solution_folder
        show("--help", seconds("boostlab --help", root, runs=5), most=0.3)
        show("release, with nothing changed", seconds("boostlab release", root, runs=3))
        _edit(solutions / "weak.py", "x[:, dim] >= threshold, pos", "threshold <= x[:, dim], pos")
        show("  after rewriting weakClassifier_predict", seconds("boostlab release", root), most=20)
        _edit(solutions / "boosting.py", "1e-10", "1e-12")
        show("  after changing what compute_alpha gives", seconds("boostlab release", root))
    with course_copy() as course:
        show("audit --quick", seconds("boostlab audit --quick", course.root), most=30)
        show("export gradescope", seconds("boostlab export gradescope -o a.zip", course.root))


def _edit(path: Path, old: str, new: str) -> None:
    text = path.read_text("utf-8")
    if old not in text:
        raise RuntimeError(f"{path} no longer holds {old}")
    path.write_text(text.replace(old, new), "utf-8")
