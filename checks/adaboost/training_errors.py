from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from ._data import ALPHAS, Data
from ._votes import TIED, signs
from .lab.rules import ErrorCurve


def answers(h: np.ndarray, alpha: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.array([signs(h[:t], alpha[:t], x) for t in range(1, len(h) + 1)])


@st.composite
def inputs(draw: st.DrawFn, alphas: list[float] = ALPHAS, zero: bool = False, **how: Any) -> tuple:
    data = Data(draw, **{"n": (2, 7, 110), **how})
    h, alpha = data.model((1, 6, 12), alphas)
    by_round = answers(h, alpha, data.x)
    require(alphas != ALPHAS or by_round.all())
    label = np.where(data.pick(by_round) < 0, -1, 1) if zero else data.label()
    require(zero or (by_round[:-1] != label).any(axis=1).all())
    return h, alpha, data.x, label


def curve(h: np.ndarray, alpha: np.ndarray, x: np.ndarray, label: np.ndarray) -> ErrorCurve:
    margins = answers(h, alpha, x) * label
    return ErrorCurve((margins < 0).mean(axis=1), most=(margins <= 0).mean(axis=1))


CHECKS = [
    Check("Gives the error of the first t stumps together", 3, inputs(), curve, cases=14, large=1),
    Check("A point on a threshold gets pos", 0.5, inputs(n=(1, 5), touching=True), curve, cases=6),
    Check(
        "Copes with a vote or an error of exactly 0", 0.5, inputs(TIED, zero=True), curve, cases=6
    ),
]
STEPS = ["weakClassifier_predict", "strong_classify"]


def errors(
    guess: str = "strong_classify(h[:t], alpha[:t], x)",
    measure: str = "np.mean(g != label)",
    rounds: str = "1, len(h) + 1",
    result: str = "e",
) -> str:
    return f"""
        e = np.array([{measure} for t in range({rounds}) for g in [{guess}]])
        return {result}
    """


VOTE = "sum(a * {} for (u, d, p), a in zip(h[:t], alpha))"
MISTAKES = [
    Mistake(
        "each-stump-alone",
        "This is the error of each stump alone, not of the first t together.",
        errors("weakClassifier_predict(*h[t - 1], x)"),
        keeps=0.25,
    ),
    Mistake(
        "whole-ensemble",
        "Every entry uses all the stumps. Entry t - 1 should use the first t.",
        errors("strong_classify(h, alpha, x)"),
        keeps=0.25,
    ),
    Mistake(
        "one-round-late",
        "The first entry uses no stump at all. How many rows does `h[:0]` have?",
        errors(rounds="len(h)"),
        keeps=0.5,
    ),
    Mistake(
        "one-round-late-signed",
        "The first entry uses no stump at all. How many rows does `h[:0]` have?",
        errors("strong_classify(h[:t], alpha[:t], x) * (t > 0)", rounds="len(h)"),
        keeps=0.5,
    ),
    Mistake(
        "last-round-missing",
        "The entry for the whole ensemble is missing. Where does your loop end?",
        errors(rounds="1, len(h)"),
        keeps=0.75,
    ),
    Mistake(
        "strict-threshold",
        hints.STRICT,
        errors(f"np.sign({VOTE.format('np.where(x[:, int(d)] > u, p, -p)')})"),
    ),
    Mistake("accuracy", hints.ACCURACY, errors(measure="np.mean(g == label)"), keeps=0.5),
    Mistake("counts-points", hints.COUNT, errors(measure="np.sum(g != label)"), keeps=0.75),
    Mistake(
        "percent",
        "This is in percent. A share goes from 0 to 1.",
        errors(result="100 * e"),
        keeps=0.75,
    ),
    Mistake(
        "squared-difference",
        "This is four times the error. What is the squared difference of +1 and -1?",
        errors(measure="np.mean((g - label) ** 2)"),
        keeps=0.5,
    ),
    Mistake(
        "absolute-difference",
        "This is twice the error. How far apart are +1 and -1?",
        errors(measure="np.mean(abs(g - label))"),
        keeps=0.5,
    ),
    Mistake(
        "divided-by-rounds",
        "The count is divided by the number of rounds, not of points.",
        errors(measure="np.sum(g != label) / len(h)"),
        keeps=0.5,
    ),
    Mistake(
        "best-so-far",
        "Each entry is the least error so far. The error can rise, so report it as it is.",
        errors(result="np.minimum.accumulate(e)"),
        keeps=0.5,
    ),
    Mistake(
        "stays-at-zero",
        "Nothing changes once the error is 0. Do you stop there? A later stump can raise it again.",
        errors(result="e * np.cumprod(e > 0)"),
        errors(result="e[: [*e, 0].index(0) + 1]"),
    ),
    Mistake(
        "vote-overwritten",
        "The earlier stumps count as one vote of size 1. Is the running vote replaced by its sign?",
        """
        vote, errors = 0, []
        for row, a in zip(h, alpha):
            vote = np.sign(vote + a * weakClassifier_predict(*row, x))
            errors.append(np.mean(vote != label))
        return errors
        """,
        keeps=0.5,
    ),
    Mistake(
        "last-stumps",
        "Entry t - 1 uses the last t stumps, not the first t.",
        errors("strong_classify(h[-t:], alpha[-t:], x)"),
        keeps=0.5,
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[1]),
    *hints.RELATIONS,
]
