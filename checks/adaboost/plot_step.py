from itertools import product

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require
from boostlab.values import NewAxes

from . import _hints as hints
from ._data import Data
from ._votes import says, signs
from .lab.rules import StepClasses, StepLines, StepMarks, StepPoints


@st.composite
def inputs(draw: st.DrawFn, perfect: bool = False) -> tuple:
    """A point in each cell that four stumps cut out. Each class has right and wrong points,
    unless the ensemble is `perfect`: then the points lie on its lines."""
    data = Data(draw, n=(1, 1), dims=(2, 2))
    cells = np.array(list(product([0, 2, 4], [-3, 1, 7]))) + data.pick([0, 0.25, -0.25])
    cuts = [(2, 0), (1, 1), (4, 0), (7, 1)] if perfect else [(1, 0), (-0.5, 1), (3, 0), (4.5, 1)]
    cells = cells.round() if perfect else cells
    step = np.minimum(data.step, 0.3)  # an answer may shade a fine mesh over the data's range
    x = (data.x + step * cells).round(9)
    pos = np.outer([1, -1], data.picks([1, -1], 2)).ravel()  # both signs in each dimension
    h = np.round([(data.x[0, d] + step[d] * t, d, p) for (t, d), p in zip(cuts, pos)], 9)
    alpha = np.roll([0.5, 0.9, 0.6, 1.5], data.pick(range(4)))
    guess = signs(h, alpha, x)
    label = guess * np.where(np.arange(9) % 4 | perfect, 1, -1)
    require(len(set(zip(label, guess))) == (2 if perfect else 4))
    require(all((guess != other).any() for other in says(h, x)))
    return h, alpha, x, label, NewAxes()


def marks(
    h: np.ndarray, alpha: np.ndarray, x: np.ndarray, label: np.ndarray, ax: NewAxes
) -> StepMarks:
    return StepMarks(x, label, missed=signs(h, alpha, x) != label)


FIGURES = inputs()  # shared, so that one figure serves four checks
CHECKS = [
    Check("Draws every point", 0.5, FIGURES, lambda h, alpha, x, *_: StepPoints(x), cases=2),
    Check(
        "Tells the two classes apart",
        1,
        FIGURES,
        lambda h, alpha, x, label, ax: StepClasses(x, label),
        cases=2,
    ),
    Check("Draws each stump as a line", 1, FIGURES, lambda h, *_: StepLines(h), cases=2),
    Check("Marks exactly the misclassified points", 1, FIGURES, marks, cases=2),
    Check(
        "Marks nothing when all are right, even on a line",
        0.5,
        inputs(perfect=True),
        marks,
        cases=1,
    ),
]


def figure(
    points: str = "ax.scatter(*x.T, c=label)",
    stumps: str = "h",
    line: str = "(ax.axhline if d else ax.axvline)(t)",
    guess: str = "strong_classify(h, alpha, x)",
    marked: str = "x[guess != label]",
) -> str:
    return f"""
        guess = {guess}
        {points}
        for t, d, p in {stumps}:
            {line}
        ax.plot(*{marked}.T, "kx")
    """


MISTAKES = [
    Mistake(
        "other-figure",
        "Nothing is on the `ax` that you are given. Does `plt.figure()` or `plt.subplots()` open "
        "another, or does `plt.clf()` wipe it?",
        figure("_, ax = plt.subplots()"),
        "plt.clf()\nplt.scatter(*x.T, c=label)",
    ),
    Mistake(
        "axes-swapped",
        "Dimension 0 goes across, and dimension 1 goes up.",
        figure("ax.scatter(*x.T[::-1], c=label)", marked="x[guess != label, ::-1]"),
        keeps=0.5,
    ),
    Mistake(
        "one-class-drawn",
        "Some of the points are not drawn. Are both classes there, +1 and -1?",
        figure("ax.scatter(*x[label == 1].T)"),
        keeps=0.25,
    ),
    Mistake(
        "classes-alike",
        "All points look the same. Let `label` choose their colour or marker.",
        figure("ax.scatter(*x.T)"),
        figure("ax.scatter(*x.T, c=label), ax.scatter(*x.T, marker='s')"),
    ),
    Mistake(
        "coloured-by-prediction",
        "The look of the points follows something other than `label`, such as the prediction.",
        figure("ax.scatter(*x.T, c=guess)"),
    ),
    Mistake(
        "lines-crossed",
        "A stump on dimension 0 cuts the horizontal axis. Which way does its line run?",
        figure(line="(ax.axvline if d else ax.axhline)(t)"),
    ),
    Mistake(
        "lines-all-vertical",
        "Every line is vertical. A stump on dimension 1 cuts the other axis.",
        figure(line="ax.axvline(t)"),
    ),
    Mistake(
        "lines-both-ways",
        "Each stump looks at one dimension, so it gets one line.",
        figure(line="ax.axvline(t), ax.axhline(t)"),
    ),
    Mistake(
        "last-line-only",
        "Only the newest stump is drawn. Draw every row of `h`.",
        figure(stumps="h[-1:]"),
    ),
    Mistake(
        "first-line-only",
        "Only the first stump is drawn. Draw every row of `h`.",
        figure(stumps="h[:1]"),
    ),
    Mistake(
        "last-line-missing",
        "The last stump is not drawn. Where does your loop end?",
        figure(stumps="h[:-1]"),
    ),
    Mistake(
        "no-lines",
        "No line lies at any threshold. It is the first number of each row.",
        figure(stumps="[]"),
    ),
    Mistake(
        "no-marks",
        "The misclassified points need a further mark, drawn exactly on them.",
        figure(marked="x[:0]"),
    ),
    Mistake(
        "marks-correct",
        "The marks are on the points that the ensemble gets right.",
        figure(marked="x[guess == label]"),
    ),
    Mistake(
        "marks-last-stump",
        "These are the mistakes of the last stump alone, not of the ensemble.",
        figure(guess="weakClassifier_predict(*h[-1], x)"),
    ),
    Mistake("unweighted-vote", hints.UNWEIGHTED, figure(guess="strong_classify(h, alpha**0, x)")),
    Mistake(
        "marks-one-class",
        "Only the mistakes on one of the two classes are marked.",
        figure(marked="x[guess < label]"),
        figure(marked="x[guess > label]"),
    ),
    Mistake(
        "marks-everything",
        "Every point has the further mark. "
        "Is the vote itself compared with the label, not its sign?",
        figure(marked="x"),
    ),
    Mistake(
        "line-times-pos",
        "A stump's line lies at its threshold, whatever its sign.",
        figure(line="(ax.axhline if d else ax.axvline)(p * t)"),
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[4]),
]
