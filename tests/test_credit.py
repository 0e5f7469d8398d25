"""A known mistake keeps its share of the points, and what is no work keeps none."""

import json
from dataclasses import replace
from itertools import product

import matplotlib
import pytest
from kit import LAB, changed, edit, lab_in
from marked import HIDDEN, PUBLIC, attempt, body, cases_in, verdict

from autograder.cases import refresh, store
from autograder.cases.store import Target
from autograder.declare import Mistake
from boostlab.marking import Marking
from boostlab.values import pack, unpack

matplotlib.use("agg")
UNDIVIDED = changed("update_weights", "updated / updated.sum()", "updated")
FARTHEST = changed(
    "adaboost",
    "stump, error = best_weakClassifier(candidates, x, weight, label)",
    "errors = np.array([weakClassifier_error(*row, x, weight, label) for row in candidates])\n"
    "        at = abs(errors - 0.5).argmax()\n"
    "        stump, error = candidates[at], errors[at]",
).replace("if error == 0:", "if min(error, 1 - error) < 1e-12:")
TALLY = """
    wins = np.zeros((len(x), len(models)))
    for (a, b), model in models.items():
        wins[np.arange(len(x)), np.where(strong_classify(*model, x) > 0, a, b)] += 1
    return wins.argmax(axis=1)
"""


@pytest.mark.parametrize("folder", [HIDDEN, PUBLIC], ids=["grader", "check"])
@pytest.mark.parametrize(
    "name, code, mistake, share",
    [
        ("update_weights", UNDIVIDED, "not-normalised", 0.75),
        ("adaboost", FARTHEST, "negative-alpha", 0.75),
        ("one_vs_one_vote", body("one_vs_one_vote", TALLY), "tally-by-models", 0.81),
        ("compute_alpha", changed("compute_alpha", "0.5 * ", ""), "half-dropped", 0.5),
    ],
    ids=["undivided", "farthest", "tally", "no half"],
)
def test_a_slip_keeps_its_share(name, code, mistake, share, folder):
    found = verdict(name, code, folder)
    assert found.mistake == mistake
    assert found.score == share


def test_the_student_is_told_why_points_were_kept():
    assert "keeps 75% of the points" in verdict("update_weights", UNDIVIDED).notes[0]


def test_a_second_slip_costs_a_further_quarter():
    found = verdict("compute_alpha", body("compute_alpha", "return np.log((1 - error) / error)"))
    assert found.mistake == "half-dropped"
    assert found.score == 0.25


def test_cases_that_state_no_credit_give_none():
    made = attempt("update_weights", UNDIVIDED)
    old = {
        id: {"hint": k["hint"], "evidence": k["evidence"]} for id, k in made.cases.mistakes.items()
    }
    again = Marking(replace(made.cases, mistakes=old), made.replies)
    assert again.diagnosis.name == "not-normalised"
    assert again.share == 0


STUBS = {
    "weakClassifier_predict": ["np.ones(len(x))", "np.full(len(x), pos)", "x[:, dim]", "x > 0"],
    "weakClassifier_error": ["weight.sum()", "weight[0]", "weight", "len(x)", "x[0.5]"],
    "grid_search": ["np.zeros((2 * n_steps * x.shape[1], 3))", "[(x.min(), 0, 1)]", "x"],
    "random_generation": ["np.tile([x[0, 0], 0, 1], (n, 1))", "np.tile([0, 0, 1], (n, 1))"],
    "candidate_pool": ["np.tile([0, 0, 1], (9 * x.size, 1))", "[(0, 0, 1)] * len(x)", "x"],
    "best_weakClassifier": [
        "candidates[0], 0.5",
        "len(x), 0.5",
        "0.5, candidates[0]",
        "candidates[0], 0",
        "candidates[-1], 1",
    ],
    "compute_alpha": ["error", "1 - error", "0.5 - error"],
    "update_weights": ["weight", "np.ones(len(weight))", "np.ones(len(weight)) / len(weight)"],
    "adaboost": [
        "np.zeros((T, 3)), np.ones(T)",
        "candidates[:T], np.ones(T)",
        "candidates[[0] * T].astype(int), np.ones(T)",
        "candidates[:1], [1]",
        "candidates[-1:], [1]",
    ],
    "strong_classify": [
        "np.ones(len(x))",
        "np.zeros(len(x))",
        "-np.ones(len(x))",
        "np.sign(x[:, 0])",
    ],
    "training_errors": ["np.ones(len(h))", "np.zeros(len(h))", "alpha"],
    "one_vs_one_problems": ["[(0, 1, x, label)]", "[x, label]"],
    "train_one_vs_one": ["[x]", "{(0, 1): (candidates[:T], np.ones(T))}", "{(1, 0): x}"],
    "one_vs_one_vote": ["np.zeros(len(x))", "np.ones(len(x))", "np.full(len(x), min(models)[0])"],
    "one_vs_one_errors": ["np.ones(T)", "np.zeros(T)"],
    "describe_classes": [
        "{c: [] for pair in models for c in pair}",
        "{c: [(0, 0, 0, 0)] for pair in models for c in pair}",
    ],
}


@pytest.mark.parametrize("name", STUBS)
def test_a_stub_of_the_right_shape_earns_nothing(name):
    tried = product(STUBS[name], [HIDDEN, PUBLIC])
    assert [
        v for v, folder in tried if attempt(name, body(name, f"return {v}"), folder).share
    ] == []


def test_a_constant_earns_nothing_though_a_known_mistake_gives_it_too():
    found = verdict("compute_alpha", body("compute_alpha", "return -np.inf"))
    assert found.mistake == "brackets"
    assert found.score == 0


@pytest.mark.parametrize("name", ["compute_alpha", "update_weights", "adaboost", "strong_classify"])
def test_a_lookup_of_the_public_cases_earns_nothing(name):
    table = {repr(case.args): unpack(case.expected) for case in cases_in(PUBLIC)[name].cases}
    code = f"def {name}(*args):\n    return table.get(repr(pack(list(args))), args[0])"
    assert attempt(name, code, table=table, pack=pack).share == 0


@pytest.mark.parametrize("keeps", [1, -0.1, 50, "half"])
def test_a_share_out_of_range_is_refused(keeps):
    with pytest.raises(ValueError, match="a share is a number from 0 to below 1"):
        Mistake("slip", "A hint.", "return 0", keeps=keeps)


@pytest.mark.slow
def test_a_changed_cost_reaches_later_steps_and_needs_no_new_inputs(own_course):
    lab, name = lab_in(own_course), "weakClassifier_error"
    edit(lab.checks / "weakClassifier_predict.py", "keeps=0.25", "keeps=0.3")
    refresh.refresh(lab, [Target(lab.seed, lab.hidden_cases, lab.hidden_cases)], only=[name])
    old, new = (store.Stored.read(each.hidden_cases, name) for each in (LAB, lab))
    assert new.inputs() == old.inputs()
    assert '"keeps": 0.3,' in json.dumps(new.content["mistakes"])
