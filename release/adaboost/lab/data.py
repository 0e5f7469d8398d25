"""The lab's data, and tidy forms of the results that the given cells pass along."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

AUDIO = Path(__file__).parent / "audio"
_NOT_FEATURES = ("clip", "class", "instrument", "group", "split")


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
