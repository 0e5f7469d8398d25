"""Notebooks to hand in, and the command that grades them."""

import csv
import json
import subprocess
import sys
import textwrap
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from autograder import cli
from autograder.course import Course
from autograder.sandbox.client import CONFINING

ROOT = Path(__file__).parents[1]
COURSE = Course(ROOT)
LAB = COURSE.assignment("adaboost")
SOURCE, SETUP = LAB.notebooks["adaboost"].path, LAB.notebooks["adaboost"].setup
TRUST = sys.platform not in CONFINING  # the answers under test are our own


def lab_in(root, name="adaboost"):
    return Course(root).assignment(name)


@dataclass
class Marks:
    verdicts: dict
    repairs: list

    @property
    def lost(self):
        return {
            v.name: v.max_score - v.score for v in self.verdicts.values() if v.score < v.max_score
        }


def blank():
    return json.loads((LAB.release / "adaboost.ipynb").read_bytes())


def solved(**answers):
    """The released notebook, with the solutions or else the given code in its answer cells."""
    notebook = blank()
    for name in LAB.functions:
        cell(notebook, name)["source"] = textwrap.dedent(answers.get(name, LAB.solution(name)))
    return notebook


def namespace_after(*sources):
    """What a kernel holds once the solved notebook, and then these cells, have run."""
    namespace = {}
    for source in [SETUP, *map(LAB.solution, LAB.functions), *sources]:
        exec(source, namespace)
    return namespace


def changed(name, old, new):
    """A solution with one edit."""
    assert old in LAB.solution(name)
    return LAB.solution(name).replace(old, new)


def cell(notebook, grade_id):
    cells = notebook["cells"]
    return next(c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == grade_id)


def code(source):
    source = textwrap.dedent(source)
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")
    return path


def arguments(args):
    trust = ["--trust"] if TRUST and args[0] in ("grade", "pytest") else []
    return list(map(str, [args[0], *trust, *args[1:]]))


def boostlab(*args, cwd=ROOT, **options):
    command = [sys.executable, "-P", "-m", "autograder", *arguments(args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)


def result(out, student):
    return json.loads((out / "students" / student / "result.json").read_bytes())


def ours(root, *args, code=0, **options):
    """Run a command that must end with this exit code, and return all that it printed."""
    done = boostlab(*args, cwd=root, **options)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def here(root, *args, code=0):
    """Like `ours`, but in this process, which saves the time of importing nbgrader."""
    with chdir(root):
        done = CliRunner().invoke(cli.main, arguments(args), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def finals(out):
    """Each student's final mark in grades.csv, or None."""
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {row["student"]: float(row["final"]) if row["final"] else None for row in rows}


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
