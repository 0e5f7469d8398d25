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
    ),
    Mistake(
        "whole-ensemble",
        "Every entry uses all the stumps. Entry t - 1 should use the first t.",
        errors("strong_classify(h, alpha, x)"),
    ),
    Mistake(
        "one-round-late",
        "The first entry uses no stump at all. How many rows does `h[:0]` have?",
        errors(rounds="len(h)"),
    ),
    Mistake(
        "one-round-late-signed",
        "The first entry uses no stump at all. How many rows does `h[:0]` have?",
        errors("strong_classify(h[:t], alpha[:t], x) * (t > 0)", rounds="len(h)"),
    ),
    Mistake(
        "last-round-missing",
        "The entry for the whole ensemble is missing. Check the ends of your loop.",
        errors(rounds="1, len(h)"),
    ),
    Mistake(
        "unweighted-vote",
        hints.UNWEIGHTED,
        errors("strong_classify(h[:t], np.ones(t), x)"),
        errors("np.sign(" + VOTE.format("weakClassifier_predict(u, d, p, x) / a") + ".round(9))"),
    ),
    Mistake(
        "no-sign",
        "The vote itself is compared with the label. Take its sign first.",
        errors(VOTE.format("weakClassifier_predict(u, d, p, x)")),
    ),
    Mistake(
        "strict-threshold",
        hints.STRICT,
        errors(f"np.sign({VOTE.format('np.where(x[:, int(d)] > u, p, -p)')})"),
    ),
    Mistake("accuracy", hints.ACCURACY, errors(measure="np.mean(g == label)")),
    Mistake("counts-points", hints.COUNT, errors(measure="np.sum(g != label)")),
    Mistake("percent", "This is in percent. A share goes from 0 to 1.", errors(result="100 * e")),
    Mistake(
        "squared-difference",
        "What is the squared difference of +1 and -1? A wrong point counts once.",
        errors(measure="np.mean((g - label) ** 2)"),
    ),
    Mistake(
        "absolute-difference",
        "How far apart are +1 and -1? A wrong point counts once.",
        errors(measure="np.mean(abs(g - label))"),
    ),
    Mistake(
        "divided-by-rounds",
        "The count is divided by the number of rounds, not of points.",
        errors(measure="np.sum(g != label) / len(h)"),
    ),
    Mistake(
        "best-so-far",
        "The error can rise from one round to the next. Report it as it is.",
        errors(result="np.minimum.accumulate(e)"),
    ),
    Mistake(
        "stays-at-zero",
        "After the error reaches 0, a later stump can raise it again.",
        errors(result="e * np.cumprod(e > 0)"),
        errors(result="e[: [*e, 0].index(0) + 1]"),
    ),
    Mistake(
        "vote-overwritten",
        "The running vote is replaced by its sign, so the earlier alphas are lost.",
        """
        vote, errors = 0, []
        for row, a in zip(h, alpha):
            vote = np.sign(vote + a * weakClassifier_predict(*row, x))
            errors.append(np.mean(vote != label))
        return errors
        """,
    ),
    Mistake(
        "last-stumps",
        "Entry t - 1 uses the last t stumps, not the first t.",
        errors("strong_classify(h[-t:], alpha[-t:], x)"),
    ),
]
