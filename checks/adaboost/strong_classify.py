from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from ._data import ALPHAS, Data
from ._votes import TIED, signs
from .lab.rules import Vote


@st.composite
def inputs(draw: st.DrawFn, alphas: list[float] = ALPHAS, **how: Any) -> tuple:
    data = Data(draw, **how)
    h, alpha = data.model((1, 6, 25), alphas)
    require(alphas != ALPHAS or signs(h, alpha, data.x).all())
    return h, alpha, data.x


def vote(h: np.ndarray, alpha: np.ndarray, x: np.ndarray) -> Vote:
    return Vote([[sign] if sign else [1, -1, 0] for sign in signs(h, alpha, x).tolist()])


CHECKS = [
    Check("Gives the sign of the weighted vote", 3, inputs(), vote, cases=14, large=1),
    Check("A point on a threshold gets pos", 0.5, inputs(n=(1, 5), touching=True), vote),
    Check(
        "Copes with close votes, and alphas of 0 or less",
        0.5,
        inputs([*TIED, 1.00004, 0.0, -1.0]),
        vote,
        cases=14,
    ),
]

SAYS = "says = np.array([weakClassifier_predict(*row, x) for row in h])\n"
INLINE = "return np.sign(sum(a * {} for (t, d, p), a in zip(h, alpha)))"


def tie_any_way(total: str) -> list[str]:
    return [f"{SAYS}v = {total}\nreturn np.where(v == 0, {tie}, np.sign(v))" for tie in (0, 1, -1)]


MISTAKES = [
    Mistake(
        "no-sign", "This is the vote itself. The answer is its sign.", SAYS + "return alpha @ says"
    ),
    Mistake("unweighted-vote", hints.UNWEIGHTED, *tie_any_way("says.sum(axis=0)")),
    Mistake(
        "zero-one",
        "This gives 0 and 1, or False and True. The classes are -1 and +1.",
        SAYS + "return alpha @ says > 0",
    ),
    Mistake(
        "last-stump-only",
        "Only the last stump counts. Does your loop add, or overwrite?",
        SAYS + "return np.sign(alpha[-1] * says[-1])",
    ),
    Mistake(
        "first-stump-only",
        "Only the first stump counts. Is `return` inside the loop?",
        SAYS + "return np.sign(alpha[0] * says[0])",
    ),
    Mistake(
        "last-stump-skipped",
        "The last stump never votes. Check the ends of your loop.",
        *tie_any_way("alpha[:-1] @ says[:-1]"),
    ),
    Mistake(
        "cut-at-half",
        "The vote is compared with 1/2. With stumps that say -1 and +1, where is the middle?",
        SAYS + "return np.where(alpha @ says >= 0.5, 1, -1)",
        SAYS + "return np.where(alpha @ says >= alpha.sum() / 2, 1, -1)",
    ),
    Mistake(
        "vote-truncated",
        "The vote is cut to a whole number before its sign is taken.",
        *tie_any_way("(alpha @ says).astype(int)"),
    ),
    Mistake(
        "terms-truncated",
        "The votes are added up in an array of ints, which cuts each alpha.",
        *tie_any_way("alpha.astype(int) @ says"),
        SAYS
        + "v = 0\nfor a, s in zip(alpha, says):\n    v = np.trunc(v + a * s)\nreturn np.sign(v)",
    ),
    Mistake(
        "sign-of-alpha-lost",
        "A negative alpha turns its stump's vote around.",
        SAYS + "return np.sign(abs(alpha) @ says)",
        *tie_any_way("alpha.clip(0) @ says"),
    ),
    Mistake(
        "nan-on-tie",
        "Dividing the vote by its size gives nan when it is 0.",
        SAYS + "return alpha @ says / abs(alpha @ says)",
    ),
    Mistake("pos-ignored", hints.NO_POS, INLINE.format("weakClassifier_predict(t, d, 1, x)")),
    Mistake("strict-threshold", hints.STRICT, INLINE.format("np.where(x[:, int(d)] > t, p, -p)")),
    Mistake("zero-on-threshold", hints.SIGN_ZERO, INLINE.format("p * np.sign(x[:, int(d)] - t)")),
    Mistake("float-dim", hints.FLOAT_DIM, INLINE.format("np.where(x[:, d] >= t, p, -p)")),
    Mistake(
        "first-stump-skipped",
        "The first stump never votes. Indices start at 0.",
        *tie_any_way("alpha[1:] @ says[1:]"),
    ),
    Mistake(
        "strongest-stump-only",
        "The stump of largest alpha decides alone. All of them should vote.",
        SAYS + "return says[alpha.argmax()]",
    ),
    Mistake(
        "zero-one-votes",
        "A stump that says -1 should vote against, not abstain.",
        *tie_any_way("alpha @ (says > 0)"),
    ),
    Mistake(
        "one-sided-threshold",
        hints.ONE_SIDED,
        INLINE.format("np.where(p * x[:, int(d)] >= p * t, 1, -1)"),
    ),
    Mistake(
        "small-votes-dropped",
        "A vote that is small is not yet 0. Take its sign as it is.",
        *tie_any_way("(alpha @ says).round(2)"),
    ),
]
