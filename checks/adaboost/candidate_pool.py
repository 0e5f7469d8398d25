import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake

from . import _hints as hints
from ._data import Data
from .lab.rules import Pool


@st.composite
def inputs(draw: st.DrawFn, crowded: bool = False) -> tuple:
    data = Data(draw, n=(2, 7, 60), dims=(1, 4, 5))
    if data.n > 30:  # many distinct values
        data.x += data.step * data.picks(np.arange(8) / 8, data.x.size).reshape(data.x.shape)
    if crowded:
        data.x[-1] = data.x[0] + data.pick([1e-3, 4e-6]) * np.maximum(1, np.abs(data.x[0]))
        data.x[:, data.pick([slice(0), slice(1, 2)])] = 1.0
    return (data.x.round(9),)


def pool(x: np.ndarray) -> Pool:
    values = map(np.unique, x.T)
    gaps = [(dim, u, v) for dim, row in enumerate(values) for u, v in zip(row, row[1:])]
    return Pool(np.reshape(gaps, (-1, 3)), x.shape[1], most=2 * x.shape[1] * (len(x) + 1))


CHECKS = [
    Check("Has a threshold in every gap, with both signs", 4, inputs(), pool, cases=12, large=1),
    Check("Copes with close values and a constant dimension", 1, inputs(crowded=True), pool),
]


def rows(steps: str, dims: str = "x.T", signs: str = "1, -1", row: str = "t, d, s") -> str:
    return f"""
        return np.array([
            ({row}) for d, column in enumerate({dims}) for v in [np.unique(column)]
            for t in {steps} for s in [{signs}]
        ])
    """


MISTAKES = [
    Mistake("one-sign", hints.ONE_SIGN, rows("v", signs="1"), keeps=0.5),
    Mistake(
        "zero-one-sign",
        "The two signs are +1 and -1, not 0 and 1.",
        rows("v", signs="0, 1"),
        keeps=0.25,
    ),
    Mistake(
        "two-dimensions",
        hints.TWO_DIMS,
        rows("v", dims="[x[:, 0], x[:, 1]]"),
        rows("v", dims="x.T[:2]"),
        keeps=0.75,
    ),
    Mistake("first-dimension-only", hints.FIRST_DIM, rows("v", dims="x.T[:1]"), keeps=0.25),
    Mistake("last-dimension-skipped", hints.SKIPS_LAST, rows("v", dims="x.T[:-1]"), keeps=0.5),
    Mistake("dim-first", hints.DIM_FIRST, rows("v", row="d, t, s"), keeps=0.25),
    Mistake(
        "last-gap-missed",
        "The gap below the largest value has no threshold. "
        "With `>=`, which end of a gap splits it?",
        rows("v[:-1]"),
        keeps=0.75,
    ),
    Mistake(
        "first-gap-missed",
        "The gap above the smallest value has no threshold.",
        rows("v[2:]"),
        keeps=0.75,
    ),
    Mistake(
        "unsorted-midpoints",
        "Some gaps have no threshold. Do your midpoints lie between neighbouring rows, and not "
        "neighbouring values?",
        rows("(column[1:] + column[:-1]) / 2"),
        keeps=0.5,
    ),
    Mistake(
        "half-gaps",
        "Most gaps have no threshold. Do you take half the width of each gap, and not the point "
        "in its middle?",
        rows("np.diff(v) / 2"),
        keeps=0.25,
    ),
    Mistake(
        "even-grid",
        "Narrow gaps have no threshold. Are yours on an even grid? Let the data's values place "
        "them.",
        rows("np.linspace(v[0], v[-1], len(x))"),
        keeps=0.1,
    ),
    Mistake(
        "values-rounded",
        "Values that are close have no threshold between them. Are they rounded?",
        rows("v.round(2)"),
        rows("v.round(3)"),
        rows("v.round(1)"),
        rows("v.round(4)"),
        keeps=0.75,
    ),
    Mistake(
        "fixed-margin",
        "Narrow gaps have no threshold. Do you step a fixed distance to the side of each value?",
        rows("v - 0.001"),
        *[
            rows(f"v {step}")
            for step in ("+ 0.001", "+ 1e-4", "- 1e-4", "+ 0.01", "- 0.01", "+ 0.5", "- 0.5")
        ],
        keeps=0.8,
    ),
    Mistake(
        "threshold-truncated",
        "Gaps that hold no whole number have no threshold. What is your array's dtype?",
        rows("v", row="int(t), d, s"),
        keeps=0.5,
    ),
    Mistake(
        "too-many",
        "There are more rows than splits. Does a gap get more than one threshold?",
        rows("x.ravel()"),
        rows("np.unique(x)"),
        rows("[*column, *(v[1:] + v[:-1]) / 2]"),
        keeps=0.5,
    ),
    *hints.RELATIONS,
]
