"""Random inputs that reach what toy data hides, and that shrink to small whole numbers."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import require, size

STEPS = [0, 1, 2, -1, 3, -2, 4, -3, 5, -4, -5]
UNITS = [
    (0, 1),
    (0, 0.3),
    (100, 10),
    (-40, 0.7),
    (2000, 250),
    (0.02, 0.002),
    (0.12345, 0.11),
]  # offset, step
ALPHAS = [1.0, 0.5, 2.0, 0.3, 0.8, 1.4, 0.15, 0.65, 3.1, 0.45, 0.04, 1.02]
CLASSES = [0, 1, 2, -1, 3, 5, 7, 10, -4, 12, 25, -9, 16]
Range = tuple[int, ...]  # least, most, and perhaps the size in a large case


class Data:
    """Points `x`, and draws of whatever goes with them.

    No point lies on a threshold, unless `touching`: then each threshold is at a point, or a
    hair above one.
    """

    def __init__(
        self,
        draw: st.DrawFn,
        n: Range = (2, 7, 130),
        dims: Range = (1, 3, 7),
        touching: bool = False,
    ) -> None:
        self.draw, self.touching = draw, touching
        self.n, self.dims = size(draw, *n), size(draw, *dims)
        offset, self.step = np.array([self.pick(UNITS) for _ in range(self.dims)], float).T
        steps = self.picks(STEPS, self.n * self.dims).reshape(self.n, self.dims)
        if self.n > 2 and self.pick([False, False, False, True]):
            steps[-1] = steps[0]  # a repeated point
        self.x = (offset + self.step * steps).round(9)

    def pick(self, options: Sequence | np.ndarray) -> Any:
        return options[self.draw(st.integers(0, len(options) - 1))]

    def picks(self, options: Sequence | np.ndarray, count: int) -> np.ndarray:
        if count > 30:
            return np.random.default_rng(self.draw(st.integers(0, 2**16))).choice(options, count)
        return np.array([self.pick(options) for _ in range(count)])

    def label(self) -> np.ndarray:
        return self.picks([1, -1], self.n)

    def weight(self) -> np.ndarray:
        parts = self.picks([1, 3, 2, 4, 5, 7, 9, 14, 60], self.n)
        return parts / parts.sum()

    def stump(self) -> tuple[float, int, int]:
        ((threshold, dim, pos),) = self.stumps(1).tolist()
        return threshold, int(dim), int(pos)

    def stumps(self, count: int, hair: float = 1e-6) -> np.ndarray:
        dim = self.picks(range(self.dims), count)
        at = self.x[self.picks(range(self.n), count), dim]
        if self.touching:
            shift = self.picks([0, 0, 0, hair], count) * np.maximum(1, np.abs(at))
        else:
            shift = self.picks([0.5, -0.5], count) * self.step[dim]
        return np.column_stack([(at + shift).round(9), dim, self.picks([1, -1], count)])

    def candidates(self, thresholds: Range) -> np.ndarray:
        """Both signs of each threshold, side by side or far apart."""
        rows = self.stumps(size(self.draw, *thresholds), hair=0)  # results are told apart to 1e-5
        both = np.stack([rows, rows * [1, 1, -1]], axis=self.pick([1, 0]))
        return both.reshape(-1, 3)

    def model(self, rounds: Range, alphas: Sequence[float] = ALPHAS) -> tuple[np.ndarray, ...]:
        """(h, alpha), often with a stump that comes back."""
        h = self.stumps(size(self.draw, *rounds))
        if len(h) > 2 and self.pick([False, False, True]):
            h[-1] = h[self.pick(range(len(h) - 2))]
        return h, self.picks(alphas, len(h))

    def classes(self, count: Range, odd: bool) -> list[int]:
        """0, 1, 2 and so on, or `odd` numbers: negative, large, with gaps."""
        left, n = list(CLASSES), size(self.draw, *count)
        if not odd:
            return list(range(n))
        return sorted(left.pop(self.pick(range(len(left)))) for _ in range(n))

    def members(self, classes: list[int]) -> np.ndarray:
        """Labels in which every class occurs, in no order."""
        require(self.n >= len(classes))
        label = np.resize(classes, self.n)
        label[self.n // 2 + len(classes) :] = self.pick(classes)
        return label[np.argsort(self.picks(range(9), self.n), kind="stable")]

    def models(
        self, classes: list[int], rounds: Range, alphas: Sequence[float] = ALPHAS
    ) -> dict[tuple[int, int], tuple]:
        pairs = list(combinations(classes, 2))
        is_plain = classes == list(range(len(classes)))  # odd classes come in an odd order too
        order = np.argsort(self.picks([0] if is_plain else [0, 1], len(pairs)), kind="stable")
        return {pairs[i]: self.model(rounds, alphas) for i in order}
