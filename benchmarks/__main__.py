"""Print each timing beside its target. Run it on an idle machine."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from autograder.course import BUILT_IN, Course
from benchmarks import plain, stock
from benchmarks.timing import seconds, seconds_and_memory, show
from tools.simulate import simulate

CLASS, MOOC = 200, 2_000


def grading(course: Course, root: Path, mooc: bool) -> None:
    simulate(course.assignment(), root / "class", CLASS, seed=1)
    notebooks = sorted((root / "class").iterdir())
    one, further = stock.floor(root / "floor")
    floor = (one + (CLASS - 1) * further) / CLASS
    show("nbgrader's floor, one submission", one)
    show(f"nbgrader's floor, each in a class of {CLASS}", floor)
    same = stock.same_notebooks(course, root / "stock", notebooks)[1]
    show("nbgrader on our notebooks, each further one", same)

    each = seconds("boostlab grade class --out first{}", root, runs=3) / CLASS
    ratios = f"{floor / each:.1f}x the floor, {same / each:.0f}x on the same notebooks"
    show(f"grade, each in a class of {CLASS}", each, against=ratios, most=floor / 10)
    single = seconds(f"boostlab grade {notebooks[1]} --out one{{}}", root, runs=5)
    show("grade, one submission", single, against=f"{one / single:.1f}x the floor", most=one / 2)
    again = seconds("boostlab grade class --out first0", root, runs=3)
    show(f"grade, {CLASS} again with nothing changed", again, most=each * CLASS / 10)
    if mooc:
        simulate(course.assignment(), root / "mooc", MOOC, seed=2)
        total, memory = seconds_and_memory("boostlab grade mooc --out large", root)
        show(f"grade, each in a class of {MOOC}", total / MOOC, most=1.1 * each)
        show("  resident memory of all its processes", memory, "MB", most=1024)


def authoring(root: Path) -> None:
    show("--help", seconds("boostlab --help", root, runs=5), most=0.3)
    checks = subprocess.check_output([sys.executable, "-m", "benchmarks.checks"], cwd=BUILT_IN)
    slowest, total = map(float, checks.split())
    show("check(), the slowest", slowest, most=0.3)
    show("check(), all 18", total, most=2)
    generate = seconds("nbgrader generate_assignment adaboost --force", root / "stock", runs=3)
    show("nbgrader generate_assignment", generate)
    show(
        "release, with the cases stored",
        seconds("boostlab release", root, runs=3),
        most=generate + 2,
    )
    show("audit --quick", seconds("boostlab audit --quick", root))


def adapters(root: Path, mooc: bool) -> None:
    notebooks = sorted((root / "class").iterdir())
    show(
        "pytest, one submission",
        seconds(f"boostlab pytest {root}/source/adaboost/adaboost.ipynb", root),
    )
    show("export gradescope", seconds("boostlab export gradescope --out gradescope.zip", root))
    for results in ["one0", "first0", *["large"] * mooc]:
        students = [path.name for path in (root / results / "students").iterdir()]
        for lms in _write_sheets(root, students):
            command = (
                f"boostlab export {lms} --results {results} --sheet {lms}.csv --out up{{}}.csv"
            )
            show(f"export {lms}, {len(students)}", seconds(command, root))
            for path in root.glob("up*"):
                path.unlink()
        command = f"boostlab export nbgrader --results {results}"
        show(f"export nbgrader, {len(students)}", seconds(command, root))
        (root / "gradebook.db").unlink()
    Course(BUILT_IN).copy_to(root / "ours")
    one, further = stock.autograde(root / "ours", notebooks)
    show("nbgrader autograde with our config, one", one)
    show(f"nbgrader autograde with our config, each of {CLASS}", further)


def _write_sheets(root: Path, students: list[str]) -> list[str]:
    moodle = ["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"]
    sheets = {
        "canvas": [["Student", "ID", "SIS Login ID", "Section", "AdaBoost (1)"]]
        + [["Points Possible", "", "", "", "10"]]
        + [[name, str(id), name, "A", ""] for id, name in enumerate(students, 1)],
        "moodle": [moodle]
        + [[f"Participant {id}", name, "", "10", "-"] for id, name in enumerate(students, 1)],
    }
    for lms, rows in sheets.items():
        with (root / f"{lms}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return list(sheets)


@click.command()
@click.option("--mooc/--no-mooc", default=True, help=f"Also grade {MOOC} submissions.")
def main(mooc: bool) -> None:
    course = Course(BUILT_IN)
    with tempfile.TemporaryDirectory() as folder:
        course.copy_to(root := Path(folder))
        seconds("boostlab release", root)
        grading(course, root, mooc)
        authoring(root)
        adapters(root, mooc)
    plain.main()


if __name__ == "__main__":
    main()
