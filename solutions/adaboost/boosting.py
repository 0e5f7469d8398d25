"""5.2 The main algorithm."""

import matplotlib.pyplot as plt
import numpy as np

from .weak import best_weakClassifier, weakClassifier_predict


def compute_alpha(error: float) -> float:
    """The say that a stump with this weighted error gets in the final vote.

    Returns 1/2 ln((1 - error) / error), to within 0.001 for errors from 0.001 to 0.999.
    It must be finite and positive at error 0, and finite and negative at 1, by any guard.
    """
    ### BEGIN SOLUTION
    error = min(max(error, 1e-10), 1 - 1e-10)
    return 0.5 * np.log((1 - error) / error)
    ### END SOLUTION


def update_weights(
    weight: np.ndarray, alpha: float, prediction: np.ndarray, label: np.ndarray
) -> np.ndarray:
    """The weights of the points for the next round.

    weight, prediction and label are (N,); the last two hold +1 and -1.

    Returns shape (N,): weight * exp(-alpha * prediction * label), scaled to sum to 1.
    alpha is any number: it may be 0 or negative, and the stump may be right everywhere.
    """
    ### BEGIN SOLUTION
    updated = weight * np.exp(-alpha * prediction * label)
    return updated / updated.sum()
    ### END SOLUTION


def adaboost(
    x: np.ndarray, label: np.ndarray, candidates: np.ndarray, T: int
) -> tuple[np.ndarray, np.ndarray]:
    """Boost for T rounds, starting from uniform weights.

    Each round takes a candidate of least weighted error (any, if several tie; one that was
    used before too), then finds its alpha and the new weights by the two formulas above.

    Returns (h, alpha), shapes (T, 3) and (T,): the stump and the alpha of each round.
    - After the loop, you may multiply all alphas by one positive factor.
    - You may stop early once a stump's error is 0 or at least 1/2, or the training error
      is 0. Then return fewer rows, or fill the last rows with alpha 0.
    - A stump of error 1/2 may be dropped. A perfect one is kept, with a finite alpha > 0.
    - Convergence: after each round the training error is at most the product of
      2 sqrt(error (1 - error)) so far, and so it is 0 once that product is below 1 / N.
    """
    ### BEGIN SOLUTION
    weight = np.full(len(x), 1 / len(x))
    h, alpha = [], []
    for _ in range(T):
        stump, error = best_weakClassifier(candidates, x, weight, label)
        h.append(stump)
        alpha.append(compute_alpha(error))
        if error == 0:
            break
        threshold, dim, pos = stump
        prediction = weakClassifier_predict(threshold, dim, pos, x)
        weight = update_weights(weight, alpha[-1], prediction, label)
    return np.array(h), np.array(alpha)
    ### END SOLUTION


def strong_classify(h: np.ndarray, alpha: np.ndarray, x: np.ndarray) -> np.ndarray:
    """What the stumps h, shape (T, 3), say together about each point of x, shape (N, D).

    Returns shape (N,): the sign of the sum of alpha[t] times the prediction of stump t.
    A point on a threshold gets pos. For a sum of exactly 0, +1, -1 and 0 are all right.
    """
    ### BEGIN SOLUTION
    vote = np.zeros(len(x))
    for (threshold, dim, pos), say in zip(h, alpha):
        vote += say * weakClassifier_predict(threshold, dim, pos, x)
    return np.where(vote >= 0, 1, -1)
    ### END SOLUTION


def training_errors(
    h: np.ndarray, alpha: np.ndarray, x: np.ndarray, label: np.ndarray
) -> np.ndarray:
    """The error of the ensemble as it grows.

    Returns shape (T,): entry t - 1 is the share of the points (from 0 to 1) that the first
    t stumps together get wrong. It need not fall at every round, nor stay at 0.
    A point on a threshold gets pos. A vote of exactly 0 may count as right or as wrong.
    """
    ### BEGIN SOLUTION
    guesses = [strong_classify(h[:t], alpha[:t], x) for t in range(1, len(h) + 1)]
    return np.mean(np.array(guesses) != label, axis=1)
    ### END SOLUTION


def plot_error(errors: np.ndarray, ax: plt.Axes) -> None:
    """Draw the errors against the round on ax, and label both axes.

    Count rounds from 0 or from 1. Use a line, steps or markers.
    The grader's ax is the current axes, so plt.plot and the like reach it too.
    """
    ### BEGIN SOLUTION
    ax.plot(np.arange(1, len(errors) + 1), errors, marker=".")
    ax.set(xlabel="round", ylabel="error")
    ### END SOLUTION


def plot_step(
    h: np.ndarray, alpha: np.ndarray, x: np.ndarray, label: np.ndarray, ax: plt.Axes
) -> None:
    """Draw the ensemble (h, alpha) and the points x, shape (N, 2), on ax.

    - The points, dimension 0 across, by plot or scatter, with the two classes of label
      told apart by colour or marker.
    - Each stump as a line at its threshold, vertical for dimension 0 and horizontal for
      dimension 1, by plot, axvline/axhline, vlines/hlines or axline.
    - A further mark, by plot or scatter, on exactly the points that the ensemble gets
      wrong. There may be none.
    Any order and colours. Legends, shading and reference lines are free.
    """
    ### BEGIN SOLUTION
    for sign, colour, marker in [(1, "tab:orange", "o"), (-1, "tab:blue", "s")]:
        ax.scatter(x[label == sign, 0], x[label == sign, 1], s=14, color=colour, marker=marker)
    for threshold, dim, _ in h:
        draw_line = ax.axvline if dim == 0 else ax.axhline
        draw_line(threshold, color="grey", linewidth=0.8)
    missed = strong_classify(h, alpha, x) != label
    ax.scatter(x[missed, 0], x[missed, 1], s=70, facecolors="none", edgecolors="black")
    ### END SOLUTION
