"""The lab's data, and tidy forms of the results that the given cells pass along."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boostlab.shell import NotYet

AUDIO = Path(__file__).parent / "audio"
_NOT_FEATURES = ("clip", "class", "instrument", "group", "split")
_saved_models: dict = {}


class Points:
    """Labelled points. Each attribute is a fresh copy, which a function is free to change."""

    def __init__(self, x: np.ndarray, label: np.ndarray) -> None:
        self._x, self._label = x, label

    @property
    def x(self) -> np.ndarray:
        return self._x.copy()

    @property
    def label(self) -> np.ndarray:
        return self._label.copy()

    @property
    def weight(self) -> np.ndarray:
        """The same weight for every point."""
        return np.ones(self._label.size) / self._label.size


def toy(n: int = 150, seed: int = 0) -> Points:
    """Gaussian points in the plane, labelled +1 inside the unit circle and -1 outside."""
    # RandomState, unlike Generator, draws the same numbers in every version of numpy.
    x = np.random.RandomState(seed).normal(scale=0.8, size=(n, 2))
    return Points(x, np.where(np.hypot(*x.T) < 1, 1, -1))


def audio_table() -> list[dict[str, str]]:
    """One row a clip: its name, class, instrument, group and split, then its descriptors."""
    with (AUDIO / "features.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def class_names() -> list[str]:
    """The name of each audio class, by class number."""
    return list(dict.fromkeys(row["class"] for row in audio_table()))


def feature_names() -> list[str]:
    """The name and unit of each audio descriptor, by dimension."""
    return [name for name in audio_table()[0] if name not in _NOT_FEATURES]


def audio(split: str) -> Points:
    """The descriptors and class numbers of the "train" or the "test" clips."""
    if split not in ("train", "test"):
        raise ValueError(f'split must be "train" or "test", not {split!r}')
    rows = [row for row in audio_table() if row["split"] == split]
    features, classes = feature_names(), class_names()
    x = np.array([[float(row[name]) for name in features] for row in rows])
    return Points(x, np.array([classes.index(row["class"]) for row in rows]))


def clips() -> dict[str, list[Path]]:
    """The WAV files of each audio class."""
    return {name: sorted(AUDIO.glob(name.replace(" ", "_") + "_*.wav")) for name in class_names()}


def grid(name: str) -> np.ndarray:
    """Ready-made candidates for the "toy" data (40 steps) or the "audio" data (30 steps)."""
    by_dim = json.loads(Path(__file__).with_name("grids.json").read_bytes())[name]
    upward = [(tick, dim, 1) for dim, ticks in enumerate(by_dim) for tick in ticks]
    return with_both_signs(np.array(upward))


def with_both_signs(candidates: np.ndarray) -> np.ndarray:
    """Each stump and its opposite, once."""
    rows = [(cut, dim, pos) for cut, dim, _ in candidates for pos in (1, -1)]
    return np.array(list(dict.fromkeys(rows)))


def bound(alpha: np.ndarray, first_error: float) -> np.ndarray:
    """The bound on the training error after each round.

    The alphas may have been rescaled. The first round's error tells by how much.
    """
    true_alpha = alpha * np.arctanh(1 - 2 * first_error) / alpha[0]
    return np.cumprod(1 / np.cosh(true_alpha))


def save_models(models: dict) -> None:
    """Keep the audio models for later cells, as training them takes a while."""
    _saved_models.clear()
    _saved_models.update(models)


def saved_models() -> dict:
    if not _saved_models:
        raise NotYet(
            "Run the given cell below check(train_one_vs_one) first. It trains the models."
        )
    return as_models(_saved_models)


# A right answer may be a list, a column or a matrix. These return new, plain arrays.


def as_number(result: ArrayLike) -> float:
    return np.array(result, dtype=float).item()


def as_vector(result: Any) -> np.ndarray:
    return np.hstack([np.array(part, dtype=float).ravel() for part in result])


def as_table(result: Any) -> np.ndarray:
    return np.array([as_vector(row) for row in result])


def as_model(result: Any) -> tuple[np.ndarray, np.ndarray]:
    """(h, alpha), without the rows of alpha 0 that may follow an early stop."""
    h, alpha = result
    alpha = np.trim_zeros(as_vector(alpha), "b")
    return as_table(h[: len(alpha)]), alpha


def as_models(result: dict) -> dict:
    return {(int(a), int(b)): as_model(model) for (a, b), model in result.items()}
