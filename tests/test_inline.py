"""A checked lab from one notebook: from `release` to `check()` to `grade`."""

import json
import subprocess
import sys

import inline_labs as labs
import pytest
from authoring import handed_in
from kit import cell, finals, here, lab_in, result, save

from autograder import files

LABS = {
    "logistic": (labs.LOGISTIC, labs.LOGISTIC_RIGHT, labs.LOGISTIC_WRONG),
    "library": (labs.LIBRARY, labs.LIBRARY_RIGHT, labs.LIBRARY_WRONG),
}
WRONG = "abcdefghij"


@pytest.fixture(
    scope="module", params=["logistic", pytest.param("library", marks=pytest.mark.slow)]
)
def lab(request, tmp_path_factory):
    """Released, with its right and wrong answers graded."""
    name, (cells, right, wrong) = request.param, LABS[request.param]
    root = labs.write(tmp_path_factory.mktemp(name), name, cells)
    here(root, "release")
    for style, answers in right.items():
        by_id = {f"cell-{function}": text for function, text in answers.items()}
        save(handed_in(root, name, **by_id), root / f"in/{style}.ipynb")
    for letter, (function, old, new) in zip(WRONG, wrong):
        notebook = handed_in(root, name)
        answer = cell(notebook, f"cell-{function}")
        answer["source"] = answer["source"].replace(old, new)
        save(notebook, root / f"in/wrong{letter}.ipynb")
    here(root, "grade", "in", "--out", "out", "--jobs", 1)
    return lab_in(root, name)


def self_check(lab, student):
    command = [sys.executable, "-B", "-m", "boostlab", lab.root / f"in/{student}.ipynb"]
    return subprocess.run(command, cwd=lab.release, capture_output=True, text=True)


def test_right_answers_in_other_styles_get_full_marks(lab):
    marks = finals(lab.root / "out")
    assert {marks[style] for style in LABS[lab.name][1]} == {lab.max_score}


def test_a_bug_costs_its_own_question_and_no_other(lab):
    marks = finals(lab.root / "out")
    assert {mark for name, mark in marks.items() if "wrong" in name} == {lab.max_score - 2}


def test_check_passes_what_the_grader_passes(lab):
    done = self_check(lab, next(iter(LABS[lab.name][1])))
    assert done.returncode == 0, done.stdout + done.stderr


def test_check_fails_what_the_grader_fails(lab):
    verdicts = result(lab.root / "out", "wrongb")["exercises"]
    (failed,) = [verdict["name"] for verdict in verdicts if verdict["status"] != "passed"]
    assert f"{failed}: 0 / 2" in self_check(lab, "wrongb").stdout


def test_check_takes_no_notice_of_what_became_of_inputs(lab):
    program = "import numpy, boostlab; boostlab.check(len, inputs=numpy.ones(2))"
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(command, cwd=lab.release, capture_output=True, text=True)
    assert "Give one of the exercises' functions" in done.stderr


def test_the_author_s_notebook_is_left_as_it_was(lab, tmp_path):
    untouched = labs.write(tmp_path, lab.name, LABS[lab.name][0]) / "source" / lab.name
    assert files.contents(lab.source) == files.contents(untouched)


def test_public_and_hidden_cases_differ(lab):
    def inputs(folder):
        cases = json.loads((folder / f"{lab.exercises[1]}.json").read_bytes())["cases"]
        return {repr(case["args"]) for case in cases}

    assert len(inputs(lab.hidden_cases) - inputs(lab.public_cases)) > 10


def test_neither_the_seed_nor_a_solution_is_released(lab):
    released = b"".join(files.contents(lab.release).values()).decode(errors="replace")
    secrets = [str(lab.seed), files.digest(lab.seed), "sigmoid(X @ w) - y", "set(words(a))"]
    assert [secret for secret in secrets if secret in released] == []


def test_a_second_release_changes_nothing(lab):
    assert "up to date" in here(lab.root, "release", "--check")
