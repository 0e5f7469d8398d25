from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from . import ref
from ._data import Data
from ._votes import says
from .lab.rules import Best


@st.composite
def inputs(draw: st.DrawFn, least: float | None = None, **how: Any) -> tuple:
    """The `least` error is 0, about 1/2, or by default well between."""
    data = Data(draw, n=(2, 7, 40), **how)
    candidates, x, weight, label = data.candidates((1, 4, 55)), data.x, data.weight(), data.label()
    if least == 0:
        label = says(candidates, x)[data.pick(range(len(candidates)))].astype(int)
    elif least:  # each point gets a twin of the other class, and of about the same weight
        twins = weight * (1 + data.picks([0, 0.002, 0.0006], data.n) * data.pick([0, 1]))
        x, label, weight = np.vstack([x, x]), np.r_[label, -label], np.r_[weight, twins]
    errors = best(candidates, x, weight := weight / weight.sum(), label).errors
    require(least is not None or 0 < errors.min() < 0.49)
    if data.n > 30:  # in a long table, the best comes late
        candidates = candidates[np.argsort(-errors)]
    return candidates, x, weight, label


def best(candidates: np.ndarray, x: np.ndarray, weight: np.ndarray, label: np.ndarray) -> Best:
    errors = [ref.weakClassifier_error(*row, x, weight, label) for row in candidates]
    return Best(candidates, np.array(errors))


CHECKS = [
    Check(
        "Returns a candidate of least error, and that error", 3.5, inputs(), best, cases=14, large=1
    ),
    Check("Copes when the least error is 1/2, or nearly", 0.5, inputs(least=0.5), best),
    Check("Finds a perfect stump", 0.5, inputs(least=0), best, cases=4),
    Check("A point on the threshold gets pos", 0.5, inputs(touching=True), best),
]
STEPS = ["weakClassifier_predict", "weakClassifier_error"]

ERRORS = "e = np.array([weakClassifier_error(*c, x, weight, label) for c in candidates])\n"
LEAST = "return candidates[e.argmin()], e.min()"
INLINE = "e = np.array([weight[{} != label].sum() for t, d, p in candidates])\n" + LEAST
MISTAKES = [
    Mistake(
        "maximum",
        "This finds the worst candidate. Which way should the comparison point?",
        ERRORS + "return candidates[e.argmax()], e.max()",
        keeps=0.5,
    ),
    Mistake(
        "index-for-row",
        "The error is right, but the first item is no row. Is it the candidate's index? Return "
        "its three numbers.",
        ERRORS + "return e.argmin(), e.min()",
        keeps=0.75,
    ),
    Mistake(
        "pair-swapped",
        "The order is (row, error).",
        ERRORS + "return e.min(), candidates[e.argmin()]",
        keeps=0.75,
    ),
    Mistake(
        "row-only",
        "The result is no pair. Do you return both the row and its error?",
        ERRORS + "return candidates[e.argmin()]",
    ),
    Mistake(
        "last-error",
        "The row is the best one, but the error is that of the last one tried.",
        ERRORS + "return candidates[e.argmin()], e[-1]",
        ERRORS + "last = e[candidates[:, 2] > 0][-1]\n"
        "return candidates[e.argmin()], min(last, 1 - last)",
        keeps=0.5,
    ),
    Mistake(
        "last-row",
        "The error is the least one, but the row is the last one tried.",
        ERRORS + "return candidates[-1], e.min()",
        keeps=0.5,
    ),
    Mistake(
        "best-not-updated",
        "The last candidate always wins. Is each one compared with the start value, and not with "
        "the best so far?",
        ERRORS + "i = np.flatnonzero(e < np.inf)[-1]\nreturn candidates[i], e[i]",
        keeps=0.25,
    ),
    Mistake(
        "first-candidate",
        "The first candidate always wins. Is `return` inside the loop?",
        ERRORS + "return candidates[0], e[0]",
    ),
    Mistake(
        "first-good-enough",
        "The search ends at the first stump that beats a coin. A better one may follow.",
        ERRORS + "i = (e < 0.5).argmax()\nreturn candidates[i], e[i]",
        keeps=0.25,
    ),
    Mistake(
        "last-skipped",
        "The last candidate never wins. Where does your loop end?",
        ERRORS + "e = e[:-1]\n" + LEAST,
        keeps=0.75,
    ),
    Mistake(
        "first-skipped",
        "The first candidate never wins. Where does your loop start?",
        ERRORS + "e[0] = 9\n" + LEAST,
        keeps=0.75,
    ),
    Mistake(
        "starts-at-half",
        "When no stump beats 1/2, none is chosen. What should the best error start at?",
        ERRORS + "return (candidates[e.argmin()] if e.min() < 0.5 else None), e.min()",
        ERRORS
        + "row = candidates[e.argmin()] if e.min() < 0.5 else np.zeros(3)\nreturn row, e.min()",
    ),
    Mistake(
        "perfect-skipped",
        "An error of 0 is passed over. Is it being read as False?",
        ERRORS + "e[e == 0] = 9\n" + LEAST,
        ERRORS + "i = 0\nfor k in range(len(e)):\n    i = k if not e[i] or e[k] < e[i] else i\n"
        "return candidates[i], e[i]",
    ),
    Mistake(
        "sign-not-flipped",
        "The error is the least one, but the row has the other sign. Do you flip the error, and "
        "not the row?",
        ERRORS + "i = np.minimum(e, 1 - e).round(9).argmin()\nreturn candidates[i], e.min()",
        ERRORS + "t, d, _ = candidates[e.argmin()]\nreturn (t, d, 1), e.min()",
        keeps=0.5,
    ),
    Mistake(
        "errors-rounded",
        "Errors that are close are treated as equal. Are they rounded?",
        ERRORS + "i = e.round(2).argmin()\nreturn candidates[i], e[i]",
        ERRORS + "i = e.round(3).argmin()\nreturn candidates[i], e[i]",
        keeps=0.9,
    ),
    Mistake(
        "weights-ignored",
        "Every point counts the same here. Where does `weight` come in?",
        "weight = np.ones(len(x)) / len(x)\n" + ERRORS + LEAST,
        ERRORS
        + "i = np.argmin([np.sum(weakClassifier_predict(*c, x) != label) for c in candidates])\n"
        "return candidates[i], e[i]",
        keeps=0.25,
    ),
    Mistake(
        "threshold-truncated",
        "The row is no candidate. Is its threshold cut to a whole number?",
        ERRORS + "return candidates[e.argmin()].astype(int), e.min()",
        keeps=0.25,
    ),
    Mistake("strict-threshold", hints.STRICT, INLINE.format("np.where(x[:, int(d)] > t, p, -p)")),
    Mistake(
        "float-dim", hints.FLOAT_DIM, INLINE.format("np.where(x[:, d] >= t, p, -p)"), raises=True
    ),
    Mistake(
        "one-sign-tried",
        "The winner is the best of only half the candidates. Do you try both signs?",
        ERRORS + "e[candidates[:, 2] < 0] = 9\n" + LEAST,
        ERRORS + "e[1::2] = 9\n" + LEAST,
        keeps=0.5,
    ),
    Mistake(
        "accuracy-returned",
        "The row is right, but the number is its accuracy, not its error.",
        ERRORS + "return candidates[e.argmin()], 1 - e.min()",
        keeps=0.75,
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[3]),
    Mistake(
        "sign-sticks",
        "The error is the least one, but the row sometimes has the other sign. Is the sign set "
        "afresh for each threshold?",
        """
        found = []
        for d in np.unique(candidates[:, 1]):
            p = 1
            for t in np.unique(candidates[candidates[:, 1] == d, 0]):
                e = weakClassifier_error(t, d, 1, x, weight, label)
                p = -1 if e > 0.5 + 1e-9 else p
                found.append(((t, d, p), min(e, 1 - e)))
        return min(found, key=lambda each: round(each[1], 9))
        """,
        keeps=0.5,
    ),
]
