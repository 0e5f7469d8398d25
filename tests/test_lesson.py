"""The lesson's sentences agree with its outputs, and an instructor can cut it up."""

import copy
import json
import re

import numpy as np
import pytest
from authoring import editing
from kit import LAB, SOURCE, blank, cell, lab_in, ours, save
from student import kernel_in, unzipped

from autograder.release.notebook import answer_numbers, number_exercises, text
from solutions.adaboost.boosting import adaboost, training_errors
from solutions.adaboost.multiclass import one_vs_one_problems
from solutions.adaboost.weak import grid_search, weakClassifier_predict
from source.adaboost.lab import data

NOTEBOOK = json.loads(SOURCE.read_bytes())
CALLED_LATER = [
    name
    for name in LAB.exercises
    if any(f"{name}(" in LAB.solution(other) for other in LAB.exercises if other != name)
]


def prose(grade_id):
    return " ".join(text(cell(NOTEBOOK, grade_id)).split())


def drop(notebook, name):
    """Its check alone where later answers call it, and else all of its cells."""
    kinds = ["about_", "", "check_", "try_", "expected_", "after_"]
    ids = [kind + name for kind in (["check_"] if name in CALLED_LATER else kinds)]
    notebook["cells"] = [each for each in notebook["cells"] if each["id"] not in ids]


def headings(notebook):
    return [int(n) for n in re.findall(r"### Exercise (\d+)", json.dumps(notebook))]


def test_the_ready_made_grids_are_those_of_grid_search():
    assert np.allclose(data.grid("toy"), grid_search(data.toy().x, 40))
    assert np.allclose(data.grid("audio"), grid_search(data.audio("train").x, 30))


def test_the_figures_on_margins_and_overfitting():
    seen, new = data.toy(), data.toy(500, seed=1)
    h, alpha = adaboost(seen.x, seen.label, data.grid("toy"), 300)
    hits = np.array([weakClassifier_predict(*stump, seen.x) * seen.label for stump in h])
    early, late = ((alpha[:t] @ hits[:t]).min() / alpha[:t].sum() for t in (50, 300))
    errors = training_errors(h, alpha, new.x, new.label)
    assert f"margin is {early:.3f}. By round 300 it is {late:.2f}." in prose("on_margins")
    assert f"from {errors[49]:.1%} to {errors[299]:.1%}" in prose("on_margins")


def test_the_edge_stump_is_constant():
    points = data.toy()
    h, _ = adaboost(points.x, points.label, data.grid("toy"), 6)
    assert set(weakClassifier_predict(*h[2], points.x)) == {-1}
    assert np.array_equal(h[5], h[2])
    assert f"rounds 3 and 6 put the threshold at −{-h[2, 0]:.3f}" in prose("after_adaboost")


def test_the_rules_that_only_won_a_tie():
    train, grid, perfect = data.audio("train"), data.grid("audio"), {}
    for a, b, x, label in one_vs_one_problems(train.x, train.label):
        if dims := {s[1] for s in grid if (weakClassifier_predict(*s, x) == label).all()}:
            perfect[data.class_names()[a], data.class_names()[b]] = len(dims)
    assert len(perfect) == 7
    assert sum(count > 1 for count in perfect.values()) == 4
    assert perfect["saxophone", "marching drum"] == 5


def test_the_number_of_rules_is_some_four_hundred():
    assert re.search(r"with 4[0-4]\d stumps in all", prose("expected_train_one_vs_one"))


def test_a_given_cell_names_every_answer_that_it_uses():
    given = [text(each) for each in NOTEBOOK["cells"] if each["id"].startswith("try_")]
    for demonstration in "".join(given).split("@needs")[1:]:
        needed, _, body = demonstration.partition("\n")
        used = set(re.findall(r"\w+", body)).intersection(LAB.functions)
        assert used <= set(re.findall(r"\w+", needed))


def test_only_headings_hold_an_exercise_s_number():
    assert len(re.findall(r"(?i)exercises? \d", json.dumps(NOTEBOOK))) == len(LAB.exercises)


@pytest.mark.parametrize("name", LAB.exercises)
def test_dropping_an_exercise_leaves_no_gap_in_the_numbers(name):
    notebook = copy.deepcopy(NOTEBOOK)
    drop(notebook, name)
    number_exercises([notebook])
    counted = list(range(1, 19 if name in CALLED_LATER else 18))
    assert headings(notebook) == counted
    assert list(answer_numbers(notebook).values()) == counted


def test_the_teacher_s_notes_answer_every_question_and_are_not_released():
    notes = (LAB.checks / "teaching.md").read_text("utf-8").partition('"Why?" questions')[2]
    asked = [each["id"] for each in NOTEBOOK["cells"] if "> **Why?**" in text(each)]
    assert re.findall(r"(?m)^\*\*`(\w+)`", notes) == [name.removeprefix("after_") for name in asked]
    assert not list(LAB.release.rglob("teaching.md"))


@pytest.mark.slow
def test_dropping_any_one_exercise_breaks_no_given_cell(tmp_path):
    with kernel_in(unzipped(tmp_path)) as kernel:
        kernel.restart()
        kernel.solve()
        kernel.given("try_train_one_vs_one")  # the later cells use its models
        for name in LAB.exercises:
            kernel.restart()
            kernel.run(f"""
                from boostlab.lab import lab
                lab.cache_clear()
                del lab().notebooks["adaboost.ipynb"].points[{name!r}]
                if {name not in CALLED_LATER}:
                    del lab().notebooks["adaboost.ipynb"].answers[{name!r}]
            """)
            drop(notebook := blank(), name)
            ids = [each["id"] for each in notebook["cells"] if each["cell_type"] == "code"]
            kernel.solve(*(each for each in ids if each in LAB.functions))
            for each in ids:
                if each.startswith("try_") and f'"{name}"' in text(cell(notebook, each)):
                    assert kernel.given(each).error == "", (name, each)


@pytest.mark.slow
def test_a_lab_of_the_fewest_exercises_is_released(own_course):
    with editing(own_course) as notebook:
        for name in set(LAB.exercises) - {"adaboost", "one_vs_one_errors"}:
            drop(notebook, name)
    ours(own_course, "release")
    released = json.loads((lab_in(own_course).release / "adaboost.ipynb").read_bytes())
    assert headings(released) == list(range(1, len(CALLED_LATER) + 2))


@pytest.mark.slow
def test_the_lab_splits_into_two_notebooks(own_course, tmp_path):
    with editing(own_course) as first:
        second, ids = copy.deepcopy(first), [each["id"] for each in first["cells"]]
        cut = ids.index("audio")
        first["cells"] = first["cells"][:cut] + first["cells"][-2:]
        carried = [each for each in first["cells"] if each["id"] in ["setup", *LAB.functions]]
        second["cells"] = carried + second["cells"][cut:]
    save(second, own_course / "source/adaboost/audio.ipynb")
    ours(own_course, "release")
    released = json.loads((lab_in(own_course).release / "audio.ipynb").read_bytes())
    assert headings(released) == [14, 15, 16, 17, 18]
    with kernel_in(lab_in(own_course).release) as kernel:
        kernel.restart()
        for name in LAB.functions[:13]:
            kernel.run(text(cell(released, name)), name)
        kernel.solve(*LAB.functions[13:])
        assert "Write or paste" in kernel.check("train_one_vs_one").text
        assert "Write or paste" in kernel.given("try_train_one_vs_one").error
        kernel.solve()
        assert "28 / 28" in kernel.run("summary()").text
