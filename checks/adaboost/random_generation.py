import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require
from boostlab.values import Seeds

from . import _hints as hints
from ._data import Data
from .lab.rules import RandomStumps

MANY = 60  # rows a dimension: a given dimension and sign is missed once in 1e13 tables


@st.composite
def inputs(
    draw: st.DrawFn, rows: int, seeds: int, dims: tuple[int, int], flat: bool = False
) -> tuple:
    """`rows` for each dimension, or a handful in all if it is 0."""
    data = Data(draw, n=(2 if flat else 3, 6), dims=dims)
    if flat:
        data.x[:, 0] = data.x[0, 0]
    require(flat or all(len(set(column)) > 2 for column in data.x.T))
    first = draw(st.integers(0, 999))
    n = rows * data.dims + data.pick([1, 2, 3, 4])
    return data.x, n, Seeds((first, *range(first, first + seeds)))


def random(x: np.ndarray, n: int, rng: Seeds) -> RandomStumps:
    return RandomStumps(x.min(axis=0), x.max(axis=0), n, varied=n >= MANY * x.shape[1])


CHECKS = [
    Check(
        "Draws n stumps from all dimensions, signs and ranges",
        3,
        inputs(MANY, 0, (3, 5)),
        random,
        cases=3,
    ),
    Check("The seed of rng decides the table", 1, inputs(15, 12, (2, 2)), random, cases=1),
    Check(
        "Copes with small n and a constant dimension", 1, inputs(0, 1, (1, 3), flat=True), random
    ),
]


def draws(
    dims: str = "rng.integers(x.shape[1], size=n)",
    thresholds: str = "rng.uniform(low[d], high[d])",
    signs: str = "rng.choice([-1, 1], n)",
    row: str = "t, d, s",
) -> str:
    return f"""
        low, high = x.min(axis=0), x.max(axis=0)
        d = {dims}
        t, s = {thresholds}, {signs}
        return np.column_stack([{row}])
    """


MISTAKES = [
    Mistake("one-sign", hints.ONE_SIGN, draws(signs="np.ones(n)"), keeps=0.5),
    Mistake(
        "zero-sign",
        "Some signs are 0. Which values can your draw give?",
        draws(signs="rng.integers(2, size=n)"),
        keeps=0.5,
    ),
    Mistake("two-dimensions", hints.TWO_DIMS, draws(dims="rng.integers(2, size=n)"), keeps=0.5),
    Mistake(
        "last-dimension-skipped",
        hints.SKIPS_LAST,
        draws(dims="rng.integers(max(1, x.shape[1] - 1), size=n)"),
        keeps=0.75,
    ),
    Mistake(
        "first-dimension-skipped",
        "Dimension 0 is never drawn. Where does your range start?",
        draws(dims="rng.integers(1, x.shape[1], n)"),
        keeps=0.75,
    ),
    Mistake(
        "one-dimension",
        "All rows share one dimension. Is it drawn once, and not for each row?",
        draws(dims="np.full(n, rng.integers(x.shape[1]))"),
        keeps=0.25,
    ),
    Mistake("dim-first", hints.DIM_FIRST, draws(row="d, t, s"), keeps=0.25),
    Mistake(
        "overall-range",
        hints.OVERALL_RANGE,
        draws(thresholds="rng.uniform(x.min(), x.max(), n)"),
        keeps=0.5,
    ),
    Mistake(
        "first-range",
        "The thresholds all lie in the range of dimension 0. Does each row use the range of its "
        "own dimension?",
        draws(thresholds="rng.uniform(low[0], high[0], n)"),
        keeps=0.5,
    ),
    Mistake("toy-range", hints.TOY_RANGE, draws(thresholds="rng.uniform(-3, 3, n)"), keeps=0.25),
    Mistake(
        "unit-range",
        "The thresholds all lie between 0 and 1, wherever the data is.",
        draws(thresholds="rng.random(n)"),
        keeps=0.25,
    ),
    Mistake(
        "one-threshold",
        "Each dimension always gets the same threshold. Is it drawn once, and not for each row?",
        draws(thresholds="rng.uniform(low, high)[d]"),
        keeps=0.5,
    ),
    Mistake(
        "sign-follows-dim",
        "The sign is tied to the dimension. Draw the two separately.",
        draws(signs="1 - 2 * (d % 2)"),
        keeps=0.5,
    ),
    Mistake(
        "dimensions-in-turn",
        "The dimensions follow a fixed pattern. Draw them from `rng`.",
        draws(dims="np.arange(n) % x.shape[1]"),
    ),
    Mistake(
        "both-signs-each",
        "There are twice as many rows as asked for. Each draw gets one random sign.",
        draws(row="[*t, *t], [*d, *d], [*s, *-s]"),
        keeps=0.5,
    ),
    Mistake(
        "other-generator",
        "Equal seeds give different tables. Does some draw come from `np.random` or `random`, and "
        "not from `rng`?",
        draws(signs="np.random.choice([-1, 1], n)"),
    ),
    Mistake(
        "fixed-seed",
        "Different seeds give the same table. Does the function seed a generator of its own?",
        "\n        rng = np.random.default_rng(0)" + draws(),
    ),
    Mistake(
        "whole-thresholds",
        "The thresholds are whole numbers, and some leave the range. Draw real ones.",
        draws(thresholds="np.trunc(rng.uniform(low[d], high[d]))"),
        keeps=0.25,
    ),
    Mistake(
        "dimension-past-the-end",
        "An index is past the end of an array. Is the upper end of your range of dimensions "
        "included?",
        draws(dims="rng.integers(x.shape[1] + 1, size=n)"),
        raises=True,
    ),
]
