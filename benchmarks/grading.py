"""Time the grading of the lab, and all that follows it, on a simulated class."""

import csv
import shutil
from pathlib import Path

from benchmarks import lifelike, stock
from benchmarks.timing import course_copy, seconds, seconds_and_memory, show

CLASS, MOOC = 200, 2_000
TRUSTED = 40  # students, for the slower launcher


def of_a_class() -> None:
    with course_copy() as course:
        root = course.root
        notebooks = lifelike.write_class(course.assignment(), root / "class", CLASS)
        one, further = stock.floor(root / "floor")
        floor = one + (CLASS - 1) * further
        show("nbgrader's floor, one submission", one)
        show(f"nbgrader's floor, a class of {CLASS}", floor)
        same = stock.same_notebooks(course, root / "stock", notebooks)
        show("nbgrader on these notebooks, each further one", same)

        single = seconds(f"boostlab grade {notebooks[1]} --out one{{}}", root, runs=5)
        show("grade, one submission", single, beside=one, times=4)
        whole = seconds("boostlab grade class --out results", root)
        show(f"grade, {CLASS}", whole, beside=floor, times=20)
        show("  again, with nothing changed", seconds("boostlab grade class --out results", root))
        few = " ".join(map(str, notebooks[:TRUSTED]))
        trusted = seconds(f"boostlab grade {few} --trust --out trusted", root)
        show(f"grade --trust, {TRUSTED}", trusted, beside=one + (TRUSTED - 1) * further, times=2)
        show(
            "pytest, the solutions", seconds("boostlab pytest source/adaboost/adaboost.ipynb", root)
        )

        _exports(root, graded_in=whole)
        adjust = f"boostlab adjust {notebooks[1].stem} compute_alpha {{}} --results results"
        show("adjust", seconds(adjust, root, runs=3), most=5)
        show("report", seconds("boostlab report --results results", root, runs=3), most=5)
        show("doctor", seconds("boostlab doctor", root, runs=3), most=5)
    with course_copy() as course:
        notebooks = lifelike.write_class(course.assignment(), course.root / "class", CLASS)
        hooked = stock.autograde(course.root, notebooks)
        show(f"nbgrader autograde with our config, {CLASS}", hooked, most=1.5 * whole)


def of_a_mooc() -> None:
    with course_copy() as course:
        lifelike.write_class(course.assignment(), course.root / "class", MOOC)
        whole, rss, pss = seconds_and_memory("boostlab grade class --out results", course.root)
        show(f"grade, {MOOC}", whole)
        show("  memory, with shared pages counted in each process", rss, "MB", most=1024)
        show("  memory, with shared pages counted once", pss, "MB", most=1024)
        shutil.rmtree(course.root / "class")
        _exports(course.root, graded_in=whole)


def _exports(root: Path, graded_in: float) -> None:
    students = [path.name for path in (root / "results" / "students").iterdir()]
    for lms, rows in _sheets(students).items():
        with (root / f"{lms}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        command = f"boostlab export {lms} --results results --sheet {lms}.csv --out {lms}-up.csv"
        show(f"export {lms}", seconds(command, root))
    exported = seconds("boostlab export nbgrader --results results", root)
    show("export nbgrader", exported, most=graded_in / 2)


def _sheets(students: list[str]) -> dict[str, list[list[str]]]:
    canvas = [["Student", "ID", "SIS Login ID", "Section", "AdaBoost (1)"]]
    canvas.append(["Points Possible", "", "", "", "10"])
    moodle = [["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"]]
    for id, name in enumerate(students, 1):
        canvas.append([name, str(id), name, "A", ""])
        moodle.append([f"Participant {id}", name, "", "10", "-"])
    return {"canvas": canvas, "moodle": moodle}
