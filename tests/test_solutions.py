"""The reference answers, held to a published example and to scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.multiclass import OneVsOneClassifier

from solutions.adaboost.boosting import (
    adaboost,
    compute_alpha,
    strong_classify,
    training_errors,
    update_weights,
)
from solutions.adaboost.multiclass import (
    describe_classes,
    one_vs_one_errors,
    one_vs_one_vote,
    train_one_vs_one,
)
from solutions.adaboost.weak import (
    best_weakClassifier,
    candidate_pool,
    grid_search,
    weakClassifier_error,
    weakClassifier_predict,
)
from source.adaboost.lab import data

# The ten points of Li Hang's worked example.
X = np.arange(10.0)[:, None]
LABEL = np.array([1, 1, 1, -1, -1, -1, 1, 1, 1, -1])
ALPHAS = [0.423649, 0.649641, 0.752039]


@pytest.mark.parametrize("order", [1, -1], ids=["first of the tie", "last of the tie"])
def test_li_hang_ensemble(order):
    h, alpha = adaboost(X, LABEL, candidate_pool(X)[::order], 3)
    assert alpha == pytest.approx(ALPHAS, abs=1e-6)
    assert training_errors(h, alpha, X, LABEL) == pytest.approx([0.3, 0.3, 0])
    assert strong_classify(h, alpha, X).tolist() == LABEL.tolist()


def test_li_hang_weighted_errors():
    weight = np.full(10, 0.1)
    for published in (3 / 10, 3 / 14, 2 / 11):
        stump, error = best_weakClassifier(candidate_pool(X), X, weight, LABEL)
        assert error == pytest.approx(published)
        prediction = weakClassifier_predict(*stump, X)
        weight = update_weights(weight, compute_alpha(error), prediction, LABEL)


def test_a_perfect_stump_is_kept_with_a_finite_alpha():
    label = np.where(X[:, 0] < 4, 1, -1)
    h, alpha = adaboost(X, label, candidate_pool(X), 5)
    assert h.tolist() == [[4, 0, -1]]
    assert 0 < alpha[0] < np.inf


def test_training_error_stays_under_its_bound_and_reaches_zero():
    toy = data.toy()
    h, alpha = adaboost(toy.x, toy.label, grid_search(toy.x, 40), 60)
    errors = training_errors(h, alpha, toy.x, toy.label)
    assert np.all(errors <= np.cumprod(1 / np.cosh(alpha)))
    assert errors[-1] == 0


def test_li_hang_alphas_are_half_of_scikit_learns():
    theirs = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, LABEL)
    _, alpha = adaboost(X, LABEL, candidate_pool(X), 3)
    assert 2 * alpha == pytest.approx(theirs.estimator_weights_)


def as_stump(tree):
    """A scikit-learn tree of depth 1, as (threshold, dim, pos)."""
    below, above = tree.classes_[tree.tree_.value[1:, 0].argmax(axis=1)]
    threshold = -np.inf if below == above else tree.tree_.threshold[0]
    return threshold, tree.tree_.feature[0], above


@pytest.mark.parametrize("seed", range(5))
def test_rounds_and_votes_agree_with_scikit_learn_given_its_stumps(seed):
    # Its trees minimise impurity, not error, so only what follows from a choice must agree.
    toy, unseen = data.toy(60, seed), data.toy(200, seed + 100)
    theirs = AdaBoostClassifier(n_estimators=12, random_state=0).fit(toy.x, toy.label)
    h = np.array([as_stump(tree) for tree in theirs.estimators_])
    weight, alpha = toy.weight, []
    for stump, their_error in zip(h, theirs.estimator_errors_):
        error = weakClassifier_error(*stump, toy.x, weight, toy.label)
        assert error == pytest.approx(their_error)
        _, least = best_weakClassifier(candidate_pool(toy.x), toy.x, weight, toy.label)
        assert least <= error + 1e-12
        alpha.append(compute_alpha(error))
        weight = update_weights(weight, alpha[-1], weakClassifier_predict(*stump, toy.x), toy.label)

    assert 2 * np.array(alpha) == pytest.approx(theirs.estimator_weights_)
    assert strong_classify(h, alpha, unseen.x).tolist() == theirs.predict(unseen.x).tolist()
    scores = np.array(list(theirs.staged_score(toy.x, toy.label)))
    assert training_errors(h, alpha, toy.x, toy.label) == pytest.approx(1 - scores)


def test_the_tournament_agrees_with_scikit_learn_where_one_class_wins():
    rng = np.random.default_rng(0)
    classes = [-3, 0, 2, 7]
    label = rng.choice(classes, 120)
    x = rng.normal(label[:, None], 3, size=(120, 3))
    theirs = OneVsOneClassifier(AdaBoostClassifier(n_estimators=5, random_state=0)).fit(x, label)
    models = {}
    for pair, model in zip(combinations(classes, 2), theirs.estimators_):
        h = np.array([as_stump(tree) for tree in model.estimators_])
        h[:, 2] = 1 - 2 * h[:, 2]  # its duels say 0 for a and 1 for b
        models[pair] = h, model.estimator_weights_[: len(h)]

    wins = np.sort(theirs.decision_function(x).round(), axis=1)
    clear = wins[:, -1] > wins[:, -2]
    assert clear.sum() > 100
    assert one_vs_one_vote(models, x[clear]).tolist() == theirs.predict(x[clear]).tolist()
    errors = one_vs_one_errors(models, x[clear], label[clear], 5)
    assert errors[-1] == pytest.approx(1 - theirs.score(x[clear], label[clear]))


def test_classes_on_a_line_are_described_by_their_borders():
    x, label = np.array([[0.0], [1.0], [2.0]]), np.array([5, -1, 0])
    models = train_one_vs_one(x, label, candidate_pool(x), 3)
    assert one_vs_one_vote(models, x).tolist() == label.tolist()
    described = describe_classes(models, ["pitch"])
    assert sorted(described[-1]) == [(0, "pitch", 2, "<"), (5, "pitch", 1, ">=")]
