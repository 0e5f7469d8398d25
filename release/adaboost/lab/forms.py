"""A right answer may be a list, a column or a matrix. The given cells get plain arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .data import as_model, as_models, as_number, as_table, as_vector


def as_labels(result: Any) -> np.ndarray:
    return as_vector(result).astype(int)


def as_choice(result: Any) -> tuple[np.ndarray, float]:
    stump, error = result
    return as_vector(stump), as_number(error)


TIDY: dict[str, Callable] = {
    "weakClassifier_predict": as_labels,
    "weakClassifier_error": as_number,
    "grid_search": as_table,
    "random_generation": as_table,
    "candidate_pool": as_table,
    "best_weakClassifier": as_choice,
    "compute_alpha": as_number,
    "update_weights": as_vector,
    "adaboost": as_model,
    "strong_classify": as_labels,
    "training_errors": as_vector,
    "train_one_vs_one": as_models,
    "one_vs_one_vote": as_labels,
    "one_vs_one_errors": as_vector,
}
