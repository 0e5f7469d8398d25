import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake
from boostlab.rules import Choices

from ._data import nearest, points_and_centres


@st.composite
def inputs(draw: st.DrawFn) -> tuple:
    return points_and_centres(draw)


def any_nearest(x: np.ndarray, centres: np.ndarray) -> Choices:
    return Choices(nearest(x, centres))


CHECKS = [Check("Gives each point's nearest centre", 1, inputs(), any_nearest, cases=12, large=1)]

MISTAKES = [
    Mistake(
        "farthest",
        "Each point goes to its farthest centre. Is it the least distance that you look for?",
        "return ((x[:, None] - centres) ** 2).sum(axis=2).argmax(axis=1)",
        keeps=0.5,  # of the points. Without it, the checks decide
    ),
    Mistake(
        "city-blocks",
        "These are the nearest centres along the axes. Are the differences squared?",
        "return abs(x[:, None] - centres).sum(axis=2).argmin(axis=1)",
        keeps=0.5,
    ),
]
