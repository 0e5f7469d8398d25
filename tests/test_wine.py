"""Windows CPython under Wine, from `init` to the students' check.

WINE_PYTHON is a command that runs it, with the kit's dependencies installed.
"""

import os
import shlex
import shutil
import subprocess

import pytest
from kit import LAB, ROOT, changed, edit, ours, result, save, solved

from autograder import files

PYTHON = shlex.split(os.environ.get("WINE_PYTHON", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.linux,
    pytest.mark.skipif(not PYTHON, reason="WINE_PYTHON is not set"),
]
ENDLESS = """
def compute_alpha(error):
    while True:
        try:
            while True: pass
        except: pass
"""


def python(folder, *args, code=0, path=ROOT):
    environment = os.environ | {"PYTHONPATH": f"Z:{path}"}
    command = [*PYTHON, *map(str, args)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=900)
    said = done.stdout.decode(errors="replace") + done.stderr.decode(errors="replace")
    assert done.returncode == code, said
    return said


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    python(folder, "-m", "autograder", "init", "course")
    settings = folder / "course" / "boostlab.toml"
    seed = next(line for line in settings.read_text().splitlines() if line.startswith("seed"))
    edit(settings, seed, f"seed = {LAB.seed}")
    python(folder / "course", "-m", "autograder", "release")
    return folder / "course"


def test_the_release_has_the_same_bytes(course):
    assert files.contents(course / "release") == files.contents(ROOT / "release")


def test_cases_that_are_made_there_serve_here(course, tmp_path):
    copy = shutil.copytree(course, tmp_path / "course")
    (copy / "checks/adaboost/cases/compute_alpha.json").unlink()
    python(copy, "-m", "autograder", "release")
    ours(copy, "release", "--check")


def test_grading_needs_trust_and_stops_an_endless_loop(course):
    strict = changed("weakClassifier_predict", ">= threshold, pos", "> threshold, pos")
    save(solved(), course / "class" / "right.ipynb")
    save(solved(weakClassifier_predict=strict), course / "class" / "wrong.ipynb")
    save(solved(compute_alpha=ENDLESS), course / "class" / "endless.ipynb")
    command = ["-m", "autograder", "grade", "class", "--out", "results"]
    assert "WSL2" in python(course, *command, code=2)
    assert "WSL2" in python(course, "-m", "autograder", "doctor", code=1)
    python(course, *command, "--trust")
    scores = {name: result(course / "results", name)["score"] for name in ("right", "wrong")}
    assert scores == {"right": 100, "wrong": 99}
    endless = result(course / "results", "endless")
    assert endless["score"] == 94
    assert "ran out of time" in endless["flags"][0]


def test_the_students_check_stops_an_endless_loop(course, tmp_path):
    folder = shutil.copytree(course / "release" / "adaboost", tmp_path / "adaboost")
    save(solved(), folder / "adaboost.ipynb")
    python(folder, "-m", "boostlab", path=folder)
    save(solved(compute_alpha=ENDLESS), folder / "adaboost.ipynb")
    assert "ran out of time" in python(folder, "-m", "boostlab", code=1, path=folder)
