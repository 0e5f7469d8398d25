from typing import Any

from hypothesis import strategies as st

from autograder.declare import Check, Mistake

from . import _hints as hints
from ._data import Data
from .lab.rules import StumpSays


@st.composite
def inputs(draw: st.DrawFn, **how: Any) -> tuple:
    data = Data(draw, **how)
    return *data.stump(), data.x


RULE = StumpSays
CHECKS = [
    Check("Says pos above the threshold and -pos below it", 3, inputs(), cases=12, large=1),
    Check("A point on the threshold gets pos", 1, inputs(n=(1, 5), touching=True), cases=16),
]

MISTAKES = [
    Mistake("strict-threshold", hints.STRICT, "return np.where(x[:, dim] > threshold, pos, -pos)"),
    Mistake(
        "one-sided-threshold",
        hints.ONE_SIDED,
        "return np.where(pos * x[:, dim] >= pos * threshold, 1, -1)",
    ),
    Mistake(
        "one-sided-strict",
        hints.STRICT,
        "return np.where(pos * x[:, dim] > pos * threshold, 1, -1)",
    ),
    Mistake("zero-on-threshold", hints.SIGN_ZERO, "return pos * np.sign(x[:, dim] - threshold)"),
    Mistake(
        "nearly-on-threshold",
        hints.NEARLY,
        "return np.where(x[:, dim] >= threshold - 1e-5 * max(1, abs(threshold)), pos, -pos)",
        "return np.where((x[:, dim] >= threshold) | np.isclose(x[:, dim], threshold), pos, -pos)",
    ),
    Mistake(
        "pos-ignored", hints.NO_POS, "return np.where(x[:, dim] >= threshold, 1, -1)", keeps=0.5
    ),
    Mistake(
        "dim-ignored", hints.ONE_DIM, "return np.where(x[:, 0] >= threshold, pos, -pos)", keeps=0.5
    ),
    Mistake(
        "dim-off-by-one",
        "The results are those of the column before `dim`. Do you count dimensions from 1?",
        "return np.where(x[:, dim - 1] >= threshold, pos, -pos)",
        keeps=0.5,
    ),
    Mistake(
        "row-for-column",
        "The results follow one point, not one column. Do you take `x[dim]` for `x[:, dim]`?",
        "return np.where(x[dim] >= threshold, pos, -pos)",
        keeps=0.25,
    ),
    Mistake(
        "sides-swapped",
        "The sides are swapped. Which side of the threshold gets `pos`?",
        "return np.where(x[:, dim] >= threshold, -pos, pos)",
        keeps=0.5,
    ),
    Mistake(
        "at-or-below",
        "The side below the threshold gets `pos`. Which way does your comparison point?",
        "return np.where(x[:, dim] <= threshold, pos, -pos)",
        keeps=0.5,
    ),
    Mistake(
        "zero-below",
        "Below the threshold this gives 0. A stump only ever says +1 or -1.",
        "return pos * (x[:, dim] >= threshold)",
        keeps=0.5,
    ),
    Mistake(
        "zero-one",
        "This gives 0 and 1, or False and True. A stump says +1 or -1.",
        "return np.where(x[:, dim] >= threshold, pos, -pos) > 0",
        "return x[:, dim] >= threshold",
        keeps=0.25,
    ),
    Mistake(
        "minus-one-below",
        "Below the threshold this always says -1. What if `pos` is -1?",
        "return np.where(x[:, dim] >= threshold, pos, -1)",
        keeps=0.5,
    ),
    Mistake(
        "threshold-truncated",
        "The stump cuts at a whole number. Is the threshold turned into an int, like `dim`?",
        "return np.where(x[:, dim] >= int(threshold), pos, -pos)",
        keeps=0.5,
    ),
    Mistake(
        "data-truncated",
        "The values in `x` count as whole numbers. Is an int array cutting them?",
        "return np.where(x[:, dim].astype(int) >= threshold, pos, -pos)",
        keeps=0.5,
    ),
    Mistake(
        "overwritten-values",
        "Some thresholds give one answer for all points. Does a second comparison see values that "
        "the first has replaced?",
        """
        out = x[:, dim].copy()
        out[out >= threshold] = pos
        out[out < threshold] = -pos
        return out
        """,
        keeps=0.5,
    ),
    Mistake(
        "sign-on-one-side",
        "For pos = -1 the stump cuts at minus the threshold. Does `pos` multiply only one side of "
        "the comparison?",
        "return np.where(pos * x[:, dim] >= threshold, 1, -1)",
        keeps=0.5,
    ),
    Mistake(
        "absolute-value",
        "Negative values count as positive ones. Do you compare their size?",
        "return np.where(abs(x[:, dim]) >= threshold, pos, -pos)",
        keeps=0.25,
    ),
    Mistake(
        "all-dimensions",
        "There is an answer for every column. Where do you pick column `dim`?",
        "return np.where(x >= threshold, pos, -pos)",
        keeps=0.25,
    ),
    Mistake(
        "two-dimensions",
        hints.TWO_DIMS,
        "return np.where(x[:, min(dim, 1)] >= threshold, pos, -pos)",
        keeps=0.75,
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[1]),
    *hints.RELATIONS,
]
