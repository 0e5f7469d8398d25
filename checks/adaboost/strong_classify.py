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
STEPS = ["weakClassifier_predict"]

SAYS = "says = np.array([weakClassifier_predict(*row, x) for row in h])\n"
INLINE = "return np.sign(sum(a * {} for (t, d, p), a in zip(h, alpha)))"


def tie_any_way(total: str) -> list[str]:
    return [f"{SAYS}v = {total}\nreturn np.where(v == 0, {tie}, np.sign(v))" for tie in (0, 1, -1)]


MISTAKES = [
    Mistake(
        "no-sign",
        "This is the vote itself. The answer is its sign.",
        SAYS + "return alpha @ says",
        keeps=0.5,
    ),
    Mistake("unweighted-vote", hints.UNWEIGHTED, *tie_any_way("says.sum(axis=0)"), keeps=0.25),
    Mistake(
        "zero-one",
        "This gives 0 and 1, or False and True. The classes are -1 and +1.",
        SAYS + "return alpha @ says > 0",
        keeps=0.5,
    ),
    Mistake(
        "last-stump-only",
        "Only the last stump counts. Does your loop add, or overwrite?",
        SAYS + "return np.sign(alpha[-1] * says[-1])",
        keeps=0.25,
    ),
    Mistake(
        "first-stump-only",
        "Only the first stump counts. Is `return` inside the loop?",
        SAYS + "return np.sign(alpha[0] * says[0])",
        keeps=0.25,
    ),
    Mistake(
        "last-stump-skipped",
        "The last stump never votes. Where does your loop end?",
        *tie_any_way("alpha[:-1] @ says[:-1]"),
        keeps=0.75,
    ),
    Mistake(
        "cut-at-half",
        "Some positive votes give -1. Do you compare the vote with a half, and not with 0?",
        SAYS + "return np.where(alpha @ says >= 0.5, 1, -1)",
        SAYS + "return np.where(alpha @ says >= alpha.sum() / 2, 1, -1)",
        keeps=0.5,
    ),
    Mistake(
        "vote-truncated",
        "Votes between -1 and 1 count as 0. Is the vote cut to a whole number?",
        *tie_any_way("(alpha @ says).astype(int)"),
        keeps=0.5,
    ),
    Mistake(
        "terms-truncated",
        "Each alpha counts as a whole number. Are the votes added up in an array of ints?",
        *tie_any_way("alpha.astype(int) @ says"),
        SAYS
        + "v = 0\nfor a, s in zip(alpha, says):\n    v = np.trunc(v + a * s)\nreturn np.sign(v)",
        keeps=0.5,
    ),
    Mistake(
        "sign-of-alpha-lost",
        "A negative alpha does not turn its stump's vote around. Is its sign lost?",
        SAYS + "return np.sign(abs(alpha) @ says)",
        *tie_any_way("alpha.clip(0) @ says"),
    ),
    Mistake(
        "nan-on-tie",
        "A vote of 0 gives nan. Do you divide the vote by its size?",
        SAYS + "return alpha @ says / abs(alpha @ says)",
    ),
    Mistake("strict-threshold", hints.STRICT, INLINE.format("np.where(x[:, int(d)] > t, p, -p)")),
    Mistake(
        "float-dim", hints.FLOAT_DIM, INLINE.format("np.where(x[:, d] >= t, p, -p)"), raises=True
    ),
    Mistake(
        "first-stump-skipped",
        "The first stump never votes. Does your loop start at 0?",
        *tie_any_way("alpha[1:] @ says[1:]"),
        keeps=0.75,
    ),
    Mistake(
        "strongest-stump-only",
        "The stump of largest alpha decides alone. All of them should vote.",
        SAYS + "return says[alpha.argmax()]",
        keeps=0.1,
    ),
    Mistake(
        "zero-one-votes",
        "A stump that says -1 abstains here. It should vote against.",
        *tie_any_way("alpha @ (says > 0)"),
        keeps=0.25,
    ),
    Mistake(
        "small-votes-dropped",
        "A small vote counts as 0. Is it rounded?",
        *tie_any_way("(alpha @ says).round(2)"),
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[1]),
    Mistake(
        "one-class",
        "Every point gets the same class. Do your stumps say -1 and +1, and both count?",
        "return np.ones(len(x))",
        "return -np.ones(len(x))",
        keeps=0,
    ),
    *hints.RELATIONS,
]
