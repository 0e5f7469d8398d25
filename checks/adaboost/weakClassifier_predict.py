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
    Mistake("pos-ignored", hints.NO_POS, "return np.where(x[:, dim] >= threshold, 1, -1)"),
    Mistake("dim-ignored", hints.ONE_DIM, "return np.where(x[:, 0] >= threshold, pos, -pos)"),
    Mistake(
        "dim-off-by-one",
        "Dimensions count from 0, like columns.",
        "return np.where(x[:, dim - 1] >= threshold, pos, -pos)",
    ),
    Mistake(
        "row-for-column",
        "`x[dim]` is one point. How do you take one dimension of every point?",
        "return np.where(x[dim] >= threshold, pos, -pos)",
    ),
    Mistake(
        "sides-swapped",
        "The sides are swapped. Which side of the threshold gets `pos`?",
        "return np.where(x[:, dim] >= threshold, -pos, pos)",
    ),
    Mistake(
        "at-or-below",
        "The comparison points the wrong way. Which side gets `pos`?",
        "return np.where(x[:, dim] <= threshold, pos, -pos)",
    ),
    Mistake(
        "zero-below",
        "Below the threshold this gives 0. A stump only ever says +1 or -1.",
        "return pos * (x[:, dim] >= threshold)",
    ),
    Mistake(
        "zero-one",
        "This gives 0 and 1, or False and True. A stump says +1 or -1.",
        "return np.where(x[:, dim] >= threshold, pos, -pos) > 0",
        "return x[:, dim] >= threshold",
    ),
    Mistake(
        "minus-one-below",
        "Below the threshold this always says -1. What if `pos` is -1?",
        "return np.where(x[:, dim] >= threshold, pos, -1)",
    ),
    Mistake(
        "threshold-truncated",
        "`dim` is a whole number, but the threshold need not be.",
        "return np.where(x[:, dim] >= int(threshold), pos, -pos)",
    ),
    Mistake(
        "data-truncated",
        "The values in `x` need not be whole numbers. Is an int array cutting them?",
        "return np.where(x[:, dim].astype(int) >= threshold, pos, -pos)",
    ),
    Mistake(
        "overwritten-values",
        "The second comparison sees values that the first has already replaced.",
        """
        out = x[:, dim].copy()
        out[out >= threshold] = pos
        out[out < threshold] = -pos
        return out
        """,
    ),
    Mistake(
        "sign-on-one-side",
        "The sign multiplies the data, but not the threshold. Let `pos` turn the answer instead.",
        "return np.where(pos * x[:, dim] >= threshold, 1, -1)",
    ),
    Mistake(
        "absolute-value",
        "The size of each value is compared, without its sign.",
        "return np.where(abs(x[:, dim]) >= threshold, pos, -pos)",
    ),
    Mistake(
        "all-dimensions",
        "Every column is compared. The stump looks at column `dim` alone.",
        "return np.where(x >= threshold, pos, -pos)",
    ),
    Mistake(
        "two-dimensions",
        hints.TWO_DIMS,
        "return np.where(x[:, min(dim, 1)] >= threshold, pos, -pos)",
    ),
]
