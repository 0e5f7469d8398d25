"""Notebooks to hand in, and the command that grades them."""

import json
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course

ROOT = Path(__file__).parents[1]
COURSE = Course(ROOT)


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
    return json.loads((COURSE.release / "adaboost.ipynb").read_bytes())


def solved(**answers):
    """The released notebook, with the solutions or else the given code in its answer cells."""
    notebook = blank()
    for name in COURSE.functions:
        cell(notebook, name)["source"] = textwrap.dedent(answers.get(name, COURSE.solution(name)))
    return notebook


def changed(name, old, new):
    """A solution with one edit."""
    assert old in COURSE.solution(name)
    return COURSE.solution(name).replace(old, new)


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


def boostlab(*args, cwd=ROOT, **options):
    command = [sys.executable, "-P", "-m", "autograder", *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)


def result(out, student):
    return json.loads((out / "students" / student / "result.json").read_bytes())
