"""5.1 Weak classifiers."""

import numpy as np


def weakClassifier_predict(threshold: float, dim: int, pos: int, x: np.ndarray) -> np.ndarray:
    """What the stump (threshold, dim, pos) says about each point of x, shape (N, D).

    Returns shape (N,): pos where x[:, dim] >= threshold, and -pos elsewhere.
    A point exactly on the threshold gets pos; a point just below it does not.
    """
    dim = int(dim)  # it is a float when it comes from a row of h
    ### BEGIN SOLUTION
    return np.where(x[:, dim] >= threshold, pos, -pos)
    ### END SOLUTION


def weakClassifier_error(
    threshold: float, dim: int, pos: int, x: np.ndarray, weight: np.ndarray, label: np.ndarray
) -> float:
    """The weighted error of the stump (threshold, dim, pos).

    x is (N, D). weight is (N,), positive, and sums to 1. label is (N,), of +1 and -1.

    Returns one number: the total weight of the points that the stump gets wrong.
    It may be 0, and it may exceed 1/2. A point on the threshold gets pos.
    """
    dim = int(dim)  # it is a float when it comes from a row of h
    ### BEGIN SOLUTION
    wrong = weakClassifier_predict(threshold, dim, pos, x) != label
    return weight[wrong].sum()
    ### END SOLUTION


def grid_search(x: np.ndarray, n_steps: int) -> np.ndarray:
    """Candidate stumps on a regular grid over x, shape (N, D).

    Returns rows (threshold, dim, pos): for each dimension, n_steps (2 or more) evenly
    spaced thresholds from its minimum to its maximum, both ends included, each with both
    signs. Any order. A constant dimension gives repeated rows, which may stay or go.
    """
    ### BEGIN SOLUTION
    rows = []
    for dim, column in enumerate(x.T):
        for threshold in np.linspace(column.min(), column.max(), n_steps):
            rows += [(threshold, dim, 1), (threshold, dim, -1)]
    return np.array(rows)
    ### END SOLUTION


def random_generation(x: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """n random candidate stumps for x, shape (N, D).

    Returns shape (n, 3), rows (threshold, dim, pos): each has a random dimension, a random
    sign, and a random threshold inside the range of that dimension.
    Draw from rng alone, in any order: equal seeds give equal tables, and other seeds differ.
    For large n, every dimension occurs with both signs, and its thresholds vary.
    """
    ### BEGIN SOLUTION
    dims = rng.integers(x.shape[1], size=n)
    thresholds = rng.uniform(x.min(axis=0)[dims], x.max(axis=0)[dims])
    signs = rng.choice([-1, 1], size=n)
    return np.column_stack([thresholds, dims, signs])
    ### END SOLUTION


def candidate_pool(x: np.ndarray) -> np.ndarray:
    """Candidate stumps that split x, shape (N, D), in every way a stump can.

    Returns rows (threshold, dim, pos). In each dimension, for neighbouring distinct values
    u < v, however close, some threshold has u < threshold <= v, with both signs.
    Data values or midpoints, in any order, and at most 2 * D * (N + 1) rows.
    Repeats, and stumps that say the same everywhere (at +-inf too), are optional.
    """
    ### BEGIN SOLUTION
    rows = []
    for dim, column in enumerate(x.T):
        for threshold in np.unique(column):
            rows += [(threshold, dim, 1), (threshold, dim, -1)]
    return np.array(rows)
    ### END SOLUTION


def best_weakClassifier(
    candidates: np.ndarray, x: np.ndarray, weight: np.ndarray, label: np.ndarray
) -> tuple[np.ndarray, float]:
    """The candidate of least weighted error.

    candidates has rows (threshold, dim, pos), and holds both signs of each threshold.

    Returns (row, error): the three numbers of a best candidate (not its index), and its
    error, which may be 0 or 1/2. Of several equally good candidates, any one is right.
    """
    ### BEGIN SOLUTION
    errors = [weakClassifier_error(t, d, p, x, weight, label) for t, d, p in candidates]
    best = np.argmin(errors)
    return candidates[best], errors[best]
    ### END SOLUTION
