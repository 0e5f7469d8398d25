import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size

from . import ref
from ._data import nearest, points_and_centres, rows


# A driver runs beside the student's class, and returns plain values. It may use only `np`.
def centres_after(KMeans: type, x: np.ndarray, start: np.ndarray, rounds: int) -> np.ndarray:
    model = KMeans(start, rounds)
    model.fit(x)
    return model.centres


def fit_then_predict(
    KMeans: type, x: np.ndarray, start: np.ndarray, rounds: int, new: np.ndarray
) -> np.ndarray:
    return KMeans(start, rounds).fit(x).predict(new)


def has_no_tie(x: np.ndarray, centres: np.ndarray) -> bool:
    return all(len(options) == 1 for options in nearest(x, centres))


@st.composite
def inputs(draw: st.DrawFn, with_new_points: bool = False) -> tuple:
    """No point lies midway between two centres, so that there is one right result."""
    x, start = points_and_centres(draw)
    start = start + np.linspace(0.1, 0.4, len(start)).round(2)[:, None]
    rounds = size(draw, 1, 4, large=6)
    for done in range(rounds):
        require(has_no_tie(x, ref.KMeans(start, done).fit(x).centres))
    if not with_new_points:
        return x, start, rounds
    new = rows(draw, 5, x.shape[1])
    require(has_no_tie(new, ref.KMeans(start, rounds).fit(x).centres))
    return x, start, rounds, new


CHECKS = [
    Check("fit moves the centres, round after round", 2, inputs(), driver=centres_after, large=1),
    Check(
        "fit returns self, and predict uses the fitted centres",
        1,
        inputs(with_new_points=True),
        driver=fit_then_predict,
    ),
]
STEPS = ["assign", "move_centres"]  # their mistakes are known in this exercise too

# For a class, a mistake gives the methods that are wrong.
MISTAKES = [
    Mistake(
        "one-round",
        "The centres are those after one round. Is `return` inside the loop?",
        """
        def fit(self, x):
            self.centres = move_centres(x, assign(x, self.centres), self.centres)
            return self
        """,
        keeps=0.25,
    ),
    Mistake(
        "fit-returns-nothing",
        "The centres are right, but `fit` gives None. Does it end with `return self`?",
        """
        def fit(self, x):
            for _ in range(self.rounds):
                self.centres = move_centres(x, assign(x, self.centres), self.centres)
        """,
    ),
]
