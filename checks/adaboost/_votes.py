"""Every outcome that a vote may have, when ties can go either way."""

import numpy as np

from . import ref

TIED = [1.0, 1.0, 2.0, 0.5]  # alphas that often cancel exactly


def says(h: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A row of predictions for each stump."""
    return np.array([ref.weakClassifier_predict(t, int(d), int(p), x) for t, d, p in h])


def signs(h: np.ndarray, alpha: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The ensemble's answer at each point, and 0 where its vote is tied."""
    return np.where(np.abs(alpha @ says(h, x)) < 1e-9, 0, ref.strong_classify(h, alpha, x))


def duels(models: dict, x: np.ndarray, rounds: int | None = None) -> dict:
    return {pair: signs(h[:rounds], alpha[:rounds], x) for pair, (h, alpha) in models.items()}


def winners(models: dict, x: np.ndarray, rounds: int | None = None) -> list[list[int]]:
    """For each point, the classes that may win most duels."""
    classes = np.unique(list(models))
    sure, hoped = np.zeros((2, len(x), len(classes)))
    for (a, b), sign in duels(models, x, rounds).items():
        sure += np.outer(sign > 0, classes == a) + np.outer(sign < 0, classes == b)
        hoped += np.outer(sign >= 0, classes == a) + np.outer(sign <= 0, classes == b)
    return [classes[row].tolist() for row in hoped >= sure.max(axis=1, keepdims=True)]
