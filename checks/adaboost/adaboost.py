from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size

from . import _hints as hints
from ._data import Data
from ._runs import is_full, right_runs
from ._votes import says
from .lab.rules import Converges, Run


@st.composite
def inputs(draw: st.DrawFn, T: tuple, thresholds: tuple = (2, 5, 8), **how: Any) -> tuple:
    data = Data(draw, **{"n": (3, 9, 110), **how})
    return data.x, data.label(), data.candidates(thresholds), size(draw, *T)


@st.composite
def learnable(draw: st.DrawFn, stumps: int, T: tuple) -> tuple:
    """Labels that a vote among some of the candidates gets all right."""
    data = Data(draw, n=(3, 8), dims=(1 + (stumps > 1), 3))
    h = data.stumps(stumps)
    label = np.sign(says(h, data.x).sum(axis=0))
    require(len(set(label)) == 2)
    return data.x, label, np.vstack([data.candidates((1, 1)), h, h * [1, 1, -1]]), size(draw, *T)


def full_run(*args: Any) -> Run:
    require(is_full(run := right_runs(*args)))
    return run


def converges(x: np.ndarray, label: np.ndarray, candidates: np.ndarray, T: int) -> Converges:
    require(is_full(run := right_runs(x, label, candidates, T, most=60)))
    bounds = [np.prod(1 / np.cosh(rounds[:, 1])) for rounds in run.runs]
    require(max(bounds) < 0.9 / len(x))  # however the ties are broken
    return Converges(candidates, says(candidates, x) * label, T)


def corners(counts: list[int], label: list[int]) -> tuple:
    """Points heaped on the corners of a square, for errors that small data cannot give."""
    x = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], counts, axis=0)
    candidates = np.array([[0.5, dim, pos] for dim in (0, 1) for pos in (1, -1)])
    return x, np.repeat(label, counts), candidates, 2


def on_the_line(label: list[int], sign: int) -> tuple:
    """The first stump has this sign, and point 2 on its threshold. The second shows its weight."""
    x = np.arange(len(label), dtype=float)[:, None]
    candidates = np.array([[at, 0, pos] for at in (2, len(x) - 1.5) for pos in (1, -1)])
    return x, sign * np.array(label), candidates, 2


# They tell the slips at the threshold from each other.
ON_THE_LINE = [
    on_the_line(label, sign)
    for label in ([-1, -1, -1, 1, 1, 1, 1, 1, -1, 1], [-1, -1, 1, 1, 1, -1, 1])
    for sign in (1, -1)
]
EXTREMES = [corners([300, 1, 150, 100], [-1, 1, 1, 1]), corners([60, 61, 60, 63], [1, -1, -1, 1])]
CHECKS = [
    Check(
        "Each round takes a best stump, with the right alpha",
        5,
        inputs((1, 6, 4)),
        full_run,
        cases=12,
        large=1,
    ),
    Check(
        "Convergence: the training error keeps under its bound, to 0",
        2,
        learnable(3, (12, 12)),
        converges,
        cases=2,
    ),
    Check("Keeps going for many rounds", 0.5, learnable(3, (21, 55)), full_run, cases=2),
    Check(
        "Keeps a perfect stump, with a finite alpha", 1, learnable(1, (1, 3)), right_runs, cases=3
    ),
    Check(
        "Copes with errors near 0, near 1/2, and of 1/2",
        0.5,
        inputs((2, 3), (1, 1)),
        right_runs,
        cases=4,
        also=EXTREMES,
    ),
    Check(
        "A point on the threshold gets pos",
        1,
        inputs((2, 3), touching=True),
        full_run,
        cases=5,
        also=ON_THE_LINE,
    ),
]
STEPS = [
    "weakClassifier_predict",
    "weakClassifier_error",
    "best_weakClassifier",
    "compute_alpha",
    "update_weights",
]


def loop(
    start: str = "np.ones(len(x)) / len(x)",
    rounds: str = "T",
    choose: str = "row, e = best_weakClassifier(candidates, x, w, label)",
    stop: str = "pass",
    alpha: str = "compute_alpha(e)",
    predict: str = "weakClassifier_predict(*row, x)",
    update: str = "w = update_weights(w, a, says, label)",
    then: str = "pass",
    result: str = "np.array(h), np.array(alpha)",
) -> str:
    return f"""
        w, h, alpha = {start}, [], []
        for t in range({rounds}):
            {choose}
            {stop}
            a = {alpha}
            h, alpha = [*h, row], [*alpha, a]
            says = {predict}
            {update}
            {then}
        return {result}
    """


UNUSED = "row, e = best_weakClassifier(candidates if len(candidates) else h, x, w, label)"
LAST_ERROR = "weakClassifier_error(*candidates[-1], x, w, label)"
WRONG = (
    "np.sum(np.dot(alpha[:{0}], [weakClassifier_predict(*r, x) for r in h[:{0}]]) * label < {1})"
)
MISTAKES = [
    Mistake(
        "weights-unchanged",
        "Every round takes the stump of the first round. Are the weights reset, or is their "
        "update thrown away?",
        loop(update="pass"),
        keeps=0.25,
    ),
    Mistake(
        "weights-start-at-one",
        "The first stump is right, but its alpha is not. Do the first weights sum to 1? If each "
        "is 1, the error is a count.",
        loop(start="np.ones(len(x))"),
        keeps=0.5,
    ),
    Mistake(
        "error-for-alpha",
        "The weights move by the error, and not by alpha. Which of the two does the update get?",
        loop(update="w = update_weights(w, e, says, label)"),
        keeps=0.5,
    ),
    Mistake(
        "unweighted-error",
        "The alphas are those of the plain share of wrong points. Does alpha get the weighted "
        "error?",
        loop(alpha="compute_alpha(np.mean(weakClassifier_predict(*row, x) != label))"),
        keeps=0.5,
    ),
    Mistake(
        "ensemble-update",
        "The weights follow the whole ensemble here. They should follow the newest stump alone.",
        loop(predict="np.sign(sum(k * weakClassifier_predict(*r, x) for r, k in zip(h, alpha)))"),
        keeps=0.25,
    ),
    Mistake(
        "normalised-in-loop",
        "The alphas are out of proportion. Are they rescaled inside the loop? That is allowed "
        "only after it.",
        loop(then="alpha = list(np.array(alpha) / sum(alpha))"),
        keeps=0.5,
    ),
    Mistake(
        "normalised-before-update",
        "The weights move by a rescaled alpha. Is it rescaled before the update? That is allowed "
        "only after the loop.",
        loop(update="w = update_weights(w, a / sum(alpha), says, label)"),
        keeps=0.5,
    ),
    Mistake(
        "no-repeats",
        "No stump occurs twice, though one that was used may be the best again. Does it stay "
        "among the candidates?",
        loop(
            then="candidates = candidates[(candidates != row).any(axis=1)]",
            choose=UNUSED,
        ),
        loop(
            then="candidates = np.delete(candidates, (candidates == row).all(axis=1).argmax(), 0)",
            choose=UNUSED,
        ),
        loop(stop="if any((row == r).all() for r in h): break"),
        loop(
            choose=UNUSED,
            stop="if e >= 0.5 or not len(candidates): break",
            then="candidates = candidates[(candidates != row).any(axis=1)]",
        ),
        keeps=0.5,
    ),
    Mistake(
        "one-round-short",
        "There is one round too few. Where does your loop start and end?",
        loop(rounds="T - 1"),
        keeps=0.75,
    ),
    Mistake(
        "one-round-over",
        "There is one round too many. Where does your loop start and end?",
        loop(rounds="T + 1"),
        keeps=0.5,
    ),
    Mistake(
        "first-round-only",
        "Only the first round counts. Is `return` inside the loop?",
        loop(rounds="1"),
        keeps=0.25,
    ),
    Mistake(
        "stops-at-weak-stump",
        "It stops while a stump still beats a coin. At which error do you stop? Any below 1/2 is "
        "of use.",
        loop(stop="if 0.4 < e < 0.499: break"),
        loop(stop="if 0.45 < e < 0.499: break"),
        keeps=0.75,
    ),
    Mistake(
        "perfect-dropped",
        "A perfect stump is not in the result. Does the loop stop before it is stored?",
        loop(stop="if e == 0: break"),
    ),
    Mistake(
        "threshold-truncated",
        "The thresholds in `h` are cut to whole numbers. What is its dtype?",
        loop(result="np.array(h, int), np.array(alpha)"),
        keeps=0.25,
    ),
    Mistake(
        "strict-threshold",
        hints.STRICT,
        loop(predict="np.where(x[:, int(row[1])] > row[0], row[2], -row[2])"),
    ),
    Mistake(
        "float-dim",
        hints.FLOAT_DIM,
        loop(predict="np.where(x[:, row[1]] >= row[0], row[2], -row[2])"),
        raises=True,
    ),
    Mistake(
        "stops-when-error-rises",
        "It stops where the training error rises or stalls. That is no reason to stop.",
        *[
            loop(
                then=f"if t and {WRONG.format('t + 1', tie)} {sign} {WRONG.format('t', tie)}: break"
            )
            for tie in (-1e-9, 1e-9)
            for sign in (">", ">=")
        ],
        keeps=0.5,
    ),
    Mistake(
        "stops-at-good-stump",
        "It stops at a small error, which is not yet a perfect stump. Do you stop only at exactly "
        "0?",
        loop(then="if e < 0.01: break"),
    ),
    Mistake(
        "classes-balanced",
        "The two classes weigh the same in the first round. Are your first weights uniform over "
        "the points?",
        loop(start="np.array([1 / len(set(label)) / np.sum(label == y) for y in label])"),
        keeps=0.75,
    ),
    Mistake(
        "last-candidate-updates",
        "The weights follow the last candidate, not the chosen one. Is its prediction left over "
        "from the search?",
        loop(predict="weakClassifier_predict(*candidates[-1], x)"),
        keeps=0.5,
    ),
    Mistake(
        "error-stored",
        "`alpha` holds each round's error, not its alpha.",
        loop(then="alpha[-1] = e"),
        keeps=0.5,
    ),
    Mistake(
        "last-candidate-alpha",
        "The first stump is the best one, but its alpha is that of the last candidate. Is its "
        "error left over from the search?",
        loop(alpha=f"compute_alpha({LAST_ERROR})"),
        loop(alpha=f"abs(compute_alpha({LAST_ERROR}))"),
        keeps=0.5,
    ),
    Mistake("negative-alpha", keeps=0.75),
    Mistake("stops-early", keeps=0.5),
    Mistake(
        "no-guard",
        "It is right until one stump gets every point right. What does your alpha do at an error "
        "of 0? `compute_alpha` guards against that.",
        loop(alpha="0.5 * np.log((1 - e) / np.float64(e))"),
        fails=CHECKS[3],
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[5]),
    Mistake(
        "errors-not-compared",
        "The first or the last candidate is chosen, whatever its error. Are the errors compared?",
        *[
            loop(choose=f"row, e = candidates[{at}], 0.3", rounds=rounds)
            for at in (0, -1)
            for rounds in ("T", "1")
        ],
        keeps=0,
    ),
]
