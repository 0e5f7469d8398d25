import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake

from ._data import points_and_centres


@st.composite
def inputs(draw: st.DrawFn, one_empty: bool = False) -> tuple:
    x, centres = points_and_centres(draw)
    numbers = list(range(len(centres)))
    if one_empty:
        numbers.remove(draw(st.sampled_from(numbers)))
    cluster = draw(st.permutations(np.resize(numbers, len(x)).tolist()))
    return x, np.array(cluster), centres


CHECKS = [
    Check("Moves each centre to the mean of its points", 3, inputs(), large=1),
    Check("A centre that has no point stays", 1, inputs(one_empty=True), cases=4),
]

MISTAKES = [
    Mistake(
        "sum-for-mean",
        "Each centre is the sum of its points. What is a mean divided by?",
        "return [x[cluster == k].sum(0) if k in cluster else c for k, c in enumerate(centres)]",
        keeps=0.5,
    ),
    Mistake(
        "mean-of-nothing",
        "A centre that has no point becomes nan. Where should it be?",
        "return [x[cluster == k].mean(axis=0) for k in range(len(centres))]",
    ),
]
