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
    Check("A point on the threshold gets pos", 1, inputs((2, 3), touching=True), full_run, cases=5),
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
WRONG = (
    "np.sum(np.dot(alpha[:{0}], [weakClassifier_predict(*r, x) for r in h[:{0}]]) * label < {1})"
)
MISTAKES = [
    Mistake(
        "weights-unchanged",
        "Every round sees the same weights. Are they reset, or is the update thrown away?",
        loop(update="pass"),
    ),
    Mistake(
        "weights-forgotten",
        "Each update starts again from uniform weights. It should build on the last ones.",
        loop(update="w = update_weights(np.ones(len(x)) / len(x), a, says, label)"),
    ),
    Mistake(
        "weights-start-at-one",
        "The first weights should sum to 1, or the first error is a count.",
        loop(start="np.ones(len(x))"),
    ),
    Mistake(
        "weights-not-normalised",
        "After the update the weights no longer sum to 1, so later errors are too small.",
        loop(update="w = w * np.exp(-a * says * label)"),
    ),
    Mistake(
        "direction-reversed",
        "The points that the stump got right gain weight here. Which should?",
        loop(update="w = update_weights(w, -a, says, label)"),
    ),
    Mistake(
        "one-side-only",
        "The weights move half as far as they should: wrong points go up, and right ones go down.",
        loop(update="w = update_weights(w, a / 2, says, label)"),
    ),
    Mistake(
        "error-for-alpha",
        "The update is given the error where it needs alpha.",
        loop(update="w = update_weights(w, e, says, label)"),
    ),
    Mistake(
        "half-dropped",
        "The weights move twice as far as they should. Is the 1/2 in alpha?",
        loop(alpha="2 * compute_alpha(e)"),
    ),
    Mistake(
        "base-2",
        "The alphas use the logarithm to base 2. Which one is ln?",
        loop(alpha="compute_alpha(e) / np.log(2)"),
    ),
    Mistake(
        "unweighted-error",
        "Alpha comes from the plain share of wrong points. It needs the weighted error.",
        loop(alpha="compute_alpha(np.mean(weakClassifier_predict(*row, x) != label))"),
    ),
    Mistake(
        "ensemble-update",
        "The weights follow the whole ensemble here. They should follow the newest stump alone.",
        loop(predict="np.sign(sum(k * weakClassifier_predict(*r, x) for r, k in zip(h, alpha)))"),
    ),
    Mistake(
        "normalised-in-loop",
        "The alphas are rescaled inside the loop. That is allowed only after it.",
        loop(then="alpha = list(np.array(alpha) / sum(alpha))"),
    ),
    Mistake(
        "normalised-before-update",
        "The update uses a rescaled alpha. Rescale only after the loop.",
        loop(update="w = update_weights(w, a / sum(alpha), says, label)"),
    ),
    Mistake(
        "no-repeats",
        "A stump that was used before may be the best one again. Keep it among the candidates.",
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
    ),
    Mistake(
        "one-round-short",
        "There is one round too few. Check the ends of your loop.",
        loop(rounds="T - 1"),
    ),
    Mistake(
        "one-round-over",
        "There is one round too many. Check the ends of your loop.",
        loop(rounds="T + 1"),
    ),
    Mistake(
        "first-round-only",
        "It returns after one round. Is `return` inside the loop?",
        loop(rounds="1"),
    ),
    Mistake(
        "stops-at-weak-stump",
        "It stops while a stump still beats a coin. Any error below 1/2 is of use.",
        loop(stop="if 0.4 < e < 0.499: break"),
        loop(stop="if 0.45 < e < 0.499: break"),
    ),
    Mistake(
        "perfect-dropped",
        "The loop stops before the perfect stump is stored.",
        loop(stop="if e == 0: break"),
    ),
    Mistake(
        "no-guard",
        "A perfect stump gets an infinite alpha here. `compute_alpha` guards against that.",
        loop(alpha="0.5 * np.log((1 - e) / np.float64(e))"),
    ),
    Mistake(
        "threshold-truncated",
        "The thresholds in `h` are cut to whole numbers. What is its dtype?",
        loop(result="np.array(h, int), np.array(alpha)"),
    ),
    Mistake(
        "strict-threshold",
        hints.STRICT,
        loop(predict="np.where(x[:, int(row[1])] > row[0], row[2], -row[2])"),
    ),
    Mistake(
        "pos-ignored", hints.NO_POS, loop(predict="weakClassifier_predict(row[0], row[1], 1, x)")
    ),
    Mistake(
        "float-dim",
        hints.FLOAT_DIM,
        loop(predict="np.where(x[:, row[1]] >= row[0], row[2], -row[2])"),
    ),
    Mistake(
        "stops-when-error-rises",
        "The training error may rise or stall on its way down. That is no reason to stop.",
        *[
            loop(
                then=f"if t and {WRONG.format('t + 1', tie)} {sign} {WRONG.format('t', tie)}: break"
            )
            for tie in (-1e-9, 1e-9)
            for sign in (">", ">=")
        ],
    ),
    Mistake(
        "stops-at-good-stump",
        "A small error is not yet a perfect stump. Stop early only at exactly 0.",
        loop(then="if e < 0.01: break"),
    ),
    Mistake(
        "classes-balanced",
        "The first weights are uniform over the points, whatever their class.",
        loop(start="np.array([1 / len(set(label)) / np.sum(label == y) for y in label])"),
    ),
    Mistake(
        "last-candidate-updates",
        "The update uses the last candidate tried, not the one that was chosen.",
        loop(predict="weakClassifier_predict(*candidates[-1], x)"),
    ),
    Mistake(
        "base-10",
        "The alphas use the logarithm to base 10. Which one is ln?",
        loop(alpha="compute_alpha(e) / np.log(10)"),
    ),
    Mistake(
        "error-stored",
        "`alpha` holds each round's error, not its alpha.",
        loop(then="alpha[-1] = e"),
    ),
]
