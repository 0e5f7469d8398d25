"""List every right run of boosting on one problem.

Ties make runs branch. So does an alpha that is up to 0.001 off, as compute_alpha may be: its
effect on each later round is followed to first order, and widens that round's tolerance.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from autograder.declare import require

from . import ref
from ._votes import says
from .lab.rules import Run

SLACK = 1.15e-3  # of each alpha, with room for second-order effects


def right_runs(
    x: np.ndarray, label: np.ndarray, candidates: np.ndarray, T: int, most: int = 12
) -> Run:
    predictions, splits = np.unique(says(candidates, x), axis=0, return_inverse=True)
    splits, agrees = splits.ravel(), predictions * label
    if len(perfect := np.flatnonzero((agrees > 0).all(axis=1))):
        return Run(candidates, splits, [np.array([[perfect[0], 1, 0, 1]], float)], T, True)
    wrong = (agrees < 0).astype(float)

    def grow(run: list, weight: np.ndarray, margin: np.ndarray, drift: np.ndarray) -> Iterator:
        """Column t of `drift` is how each margin moves with a slip in the alpha of round t."""
        errors = wrong @ weight
        least = errors.argmin()
        if len(run) == T or errors[least] > 0.5 - 1e-9:
            yield np.array(run, float).reshape(-1, 4).round(7)
            return
        require(0.001 < errors[least] < 0.498)
        moves = (wrong * weight) @ (weight @ drift - drift)
        reach = SLACK * np.abs(moves - moves[least]).sum(axis=1) + 2e-5
        for split in np.flatnonzero(errors - errors[least] <= reach):
            error, alpha = errors[split], ref.compute_alpha(errors[split])
            slip = -moves[split] / (2 * error * (1 - error))
            slip[len(run)] = 1
            tolerance = SLACK * np.abs(slip).sum()
            require(tolerance < min(0.02, alpha / 3))
            margins = margin + alpha * agrees[split]
            drifts = drift + np.outer(agrees[split], slip)
            may_stop = (margins >= -SLACK * np.abs(drifts).sum(axis=1)).all()
            weights = ref.update_weights(weight.copy(), alpha, predictions[split], label)
            yield from grow([*run, (split, alpha, tolerance, may_stop)], weights, margins, drifts)

    n = len(x)
    runs = list(islice(grow([], np.full(n, 1 / n), np.zeros(n), np.zeros((n, T))), most + 1))
    require(len(runs) <= most)
    return Run(candidates, splits, runs, T, False)


def is_full(run: Run) -> bool:
    """Whether all T rounds have work to do."""
    return not run.perfect and all(len(rounds) == run.T for rounds in run.runs)
