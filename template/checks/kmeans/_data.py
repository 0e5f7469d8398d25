"""Inputs that the exercises share. Whole numbers keep a failing case easy to work by hand."""

import numpy as np
from hypothesis import strategies as st

from autograder.declare import require, size


def rows(draw: st.DrawFn, count: int, dims: int) -> np.ndarray:
    numbers = st.lists(st.integers(-9, 9), min_size=count * dims, max_size=count * dims)
    return np.array(draw(numbers), dtype=float).reshape(count, dims)


def points_and_centres(draw: st.DrawFn) -> tuple[np.ndarray, np.ndarray]:
    dims = size(draw, 1, 3, large=5)
    x = rows(draw, size(draw, 3, 8, large=40), dims)
    centres = rows(draw, size(draw, 2, 3, large=5), dims)
    require(len(np.unique(centres, axis=0)) == len(centres))
    return x, centres


def nearest(x: np.ndarray, centres: np.ndarray) -> list[list[int]]:
    """For each point, every centre that is as near as any."""
    squares = ((x[:, None] - centres) ** 2).sum(axis=2)
    return [np.flatnonzero(row <= row.min() + 1e-9).tolist() for row in squares]
