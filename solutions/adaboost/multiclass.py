"""5.3 Audio application, one against one."""

import numpy as np

from .boosting import adaboost, strong_classify


def one_vs_one_problems(x: np.ndarray, label: np.ndarray) -> list[tuple]:
    """Split a problem with n classes into n (n - 1) / 2 problems with two.

    label is (N,), of class numbers: any integers, also negative, 0, or with gaps.

    Returns a tuple (a, b, x_ab, label_ab) for each pair of classes a < b: x_ab holds the
    rows of those two classes, and label_ab is +1 for a and -1 for b.
    Pairs and rows in any order.
    """
    ### BEGIN SOLUTION
    problems = []
    classes = np.unique(label).tolist()
    for i, a in enumerate(classes):
        for b in classes[i + 1 :]:
            keep = (label == a) | (label == b)
            problems.append((a, b, x[keep], np.where(label[keep] == a, 1, -1)))
    return problems
    ### END SOLUTION


def train_one_vs_one(x: np.ndarray, label: np.ndarray, candidates: np.ndarray, T: int) -> dict:
    """Boost one model for each pair of classes. Class numbers are any integers.

    Returns models, a dict {(a, b): (h, alpha)} with a < b, in which +1 means a.
    Each pair is boosted on its own rows for T rounds, as adaboost must, and all pairs use
    the given candidates. One stump may separate a pair perfectly.
    """
    ### BEGIN SOLUTION
    return {
        (a, b): adaboost(x_ab, label_ab, candidates, T)
        for a, b, x_ab, label_ab in one_vs_one_problems(x, label)
    }
    ### END SOLUTION


def one_vs_one_vote(models: dict, x: np.ndarray) -> np.ndarray:
    """Classify each point of x by a tournament between the classes.

    models is {(a, b): (h, alpha)}, in any order, and +1 means that a wins the duel.
    The classes are those in its keys: any integers. Models may differ in length.

    Returns shape (N,): for each point, the class that wins most duels; any, if several tie.
    A duel with a vote of exactly 0 may go to either class, or to neither.
    """
    ### BEGIN SOLUTION
    classes = np.unique(list(models))
    wins = np.zeros((len(x), len(classes)))
    for (a, b), (h, alpha) in models.items():
        winner = np.where(strong_classify(h, alpha, x) > 0, a, b)
        wins += winner[:, None] == classes
    return classes[wins.argmax(axis=1)]
    ### END SOLUTION


def one_vs_one_errors(models: dict, x: np.ndarray, label: np.ndarray, T: int) -> np.ndarray:
    """The error of the tournament as the models grow.

    Returns shape (T,): entry t - 1 is the share of the points (from 0 to 1) that the vote
    gets wrong when each model uses its first t stumps, or all if it has fewer.
    Models may be shorter or longer than T. The classes are those in models: any integers,
    and label may lack some. Ties may go either way, as in one_vs_one_vote.
    """
    ### BEGIN SOLUTION
    errors = []
    for t in range(1, T + 1):
        early = {pair: (h[:t], alpha[:t]) for pair, (h, alpha) in models.items()}
        errors.append(np.mean(one_vs_one_vote(early, x) != label))
    return np.array(errors)
    ### END SOLUTION


def describe_classes(models: dict, feature_names: list[str]) -> dict:
    """Say what tells each class from each other class. Class numbers are any integers.

    Returns {c: [(other, feature_name, threshold, side), ...]}, with one entry for each other
    class, in any order. The entry comes from the single row of largest alpha in the model
    of those two classes: any, if alphas are equal; repeats of a stump are not summed.
    side is ">=" if values at or above the threshold speak for c, and "<" otherwise.
    """
    ### BEGIN SOLUTION
    description: dict = {}
    for (a, b), (h, alpha) in models.items():
        threshold, dim, pos = h[np.argmax(alpha)]
        above, below = (a, b) if pos > 0 else (b, a)
        name = feature_names[int(dim)]
        description.setdefault(above, []).append((below, name, threshold, ">="))
        description.setdefault(below, []).append((above, name, threshold, "<"))
    return description
    ### END SOLUTION
