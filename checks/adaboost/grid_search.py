import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size

from . import _hints as hints
from . import ref
from ._data import Data
from .lab.rules import Grid


@st.composite
def inputs(draw: st.DrawFn, constant: bool = False) -> tuple:
    data = Data(draw, n=(1 if constant else 2, 6, 130), dims=(1, 4, 6))
    if constant:
        data.x[:, data.pick(range(data.dims))] = data.x[0, 0]
    require(constant or np.ptp(data.x, axis=0).all())
    return data.x, size(draw, 2, 7, 12)


def grid(x: np.ndarray, n_steps: int) -> Grid:
    return Grid(np.asarray(ref.grid_search(x, n_steps), float))


CHECKS = [
    Check("Spans each dimension evenly, with both signs", 4, inputs(), grid, cases=12, large=1),
    Check("Copes with a constant dimension", 1, inputs(constant=True), grid, cases=3),
]


def rows(steps: str, dims: str = "x.shape[1]", signs: str = "1, -1", row: str = "t, d, s") -> str:
    return f"""
        low, high = x.min(axis=0), x.max(axis=0)
        return np.array([({row}) for d in range({dims}) for t in {steps} for s in [{signs}]])
    """


EVEN = "np.linspace(low[d], high[d], n_steps)"
MISTAKES = [
    Mistake("one-sign", hints.ONE_SIGN, rows(EVEN, signs="1"), keeps=0.5),
    Mistake(
        "zero-one-sign",
        "The two signs are +1 and -1, not 0 and 1.",
        rows(EVEN, signs="0, 1"),
        keeps=0.5,
    ),
    Mistake(
        "two-dimensions",
        hints.TWO_DIMS,
        rows(EVEN, dims="2"),
        rows(EVEN, dims="min(2, x.shape[1])"),
        keeps=0.75,
    ),
    Mistake("first-dimension-only", hints.FIRST_DIM, rows(EVEN, dims="1"), keeps=0.25),
    Mistake(
        "last-dimension-skipped", hints.SKIPS_LAST, rows(EVEN, dims="x.shape[1] - 1"), keeps=0.5
    ),
    Mistake("dim-first", hints.DIM_FIRST, rows(EVEN, row="d, t, s"), keeps=0.75),
    Mistake(
        "dim-from-one",
        "Dimensions count from 0, like columns.",
        rows(EVEN, row="t, d + 1, s"),
        keeps=0.75,
    ),
    Mistake(
        "overall-range",
        hints.OVERALL_RANGE,
        rows("np.linspace(x.min(), x.max(), n_steps)"),
        keeps=0.5,
    ),
    Mistake(
        "first-range",
        "Every dimension gets the range of the first one.",
        rows("np.linspace(low[0], high[0], n_steps)"),
        keeps=0.5,
    ),
    Mistake(
        "toy-range",
        hints.TOY_RANGE,
        rows("np.linspace(-3, 3, n_steps)"),
        *[rows(f"np.linspace(-{k}, {k}, n_steps)") for k in (1, 2, 2.5)],
        rows("np.linspace(0, 1, n_steps)"),
        keeps=0.25,
    ),
    Mistake(
        "maximum-left-out",
        "The grid stops short of the maximum. How many gaps lie between n points?",
        rows("np.linspace(low[d], high[d], n_steps, endpoint=False)"),
        keeps=0.75,
    ),
    Mistake(
        "last-step-dropped",
        "The spacing is right, but the maximum is missing. Does your range include its end?",
        rows(EVEN + "[:-1]"),
        keeps=0.75,
    ),
    Mistake(
        "one-step-too-many",
        "There is one threshold too many. Does `n_steps` count the gaps in your code? It counts "
        "the thresholds.",
        rows("np.linspace(low[d], high[d], n_steps + 1)"),
        keeps=0.75,
    ),
    Mistake(
        "ends-left-out",
        "The grid leaves out the minimum and the maximum. They are thresholds too.",
        rows("np.linspace(low[d], high[d], n_steps + 2)[1:-1]"),
        keeps=0.75,
    ),
    Mistake(
        "starts-at-zero",
        "The spacing is right, but the grid starts at 0. Where should it start?",
        rows(EVEN + " - low[d]"),
        keeps=0.5,
    ),
    Mistake(
        "quantiles",
        "The thresholds follow the data's density. They should be evenly spaced.",
        rows("np.quantile(x[:, d], np.linspace(0, 1, n_steps))"),
        keeps=0.25,
    ),
    Mistake(
        "threshold-truncated",
        "The thresholds are cut to whole numbers. What is your array's dtype?",
        rows(EVEN, row="int(t), d, s"),
        keeps=0.5,
    ),
    Mistake(
        "zero-step",
        "It fails in a constant dimension. Is your step 0 there? `np.linspace` copes with that.",
        rows(
            "np.arange(low[d], high[d] + (high - low)[d] / n_steps / 2, "
            "(high - low)[d] / (n_steps - 1))"
        ),
    ),
    Mistake(
        "range-includes-zero",
        "The range always reaches 0. What do your minimum and maximum start at?",
        rows("np.linspace(low[d], max(high[d], 0), n_steps)"),
        rows("np.linspace(min(low[d], 0), high[d], n_steps)"),
        rows("np.linspace(0, high[d], n_steps)"),
        keeps=0.5,
    ),
    Mistake(
        "range-of-a-point",
        "The range is that of a point, not of a column. Do you take `x[d]` for `x[:, d]`?",
        rows("np.linspace(x[d].min(), x[d].max(), n_steps)"),
        keeps=0.25,
    ),
    Mistake(
        "threshold-rounded",
        "The thresholds are rounded. Keep them as they are.",
        *[rows(EVEN + f".round({k})") for k in (2, 1, 3)],
        keeps=0.75,
    ),
    Mistake(
        "constant-dimension-skipped",
        "A constant dimension still gets its threshold, with both signs.",
        rows(EVEN + "[: n_steps * (low[d] < high[d])]"),
    ),
    Mistake(
        "starts-below-minimum",
        "The grid starts a step below the minimum, and has too many thresholds. Where does your "
        "range start, and how many gaps lie between n points?",
        rows("low[d] + np.arange(-1, n_steps + 1) * (high - low)[d] / n_steps"),
        keeps=0.5,
    ),
    *hints.RELATIONS,
]
