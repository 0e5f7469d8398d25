import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size
from boostlab.rules import AxisLabels
from boostlab.values import NewAxes

from .lab.rules import Curve


@st.composite
def inputs(draw: st.DrawFn) -> tuple:
    """A curve that rises and falls, and touches 0 on the way."""
    rounds = size(draw, 4, 9, 60)
    steps = draw(st.lists(st.integers(1, 40), min_size=4, max_size=4, unique=True))
    errors = np.insert(np.resize(steps, rounds) / 64, 2, 0)
    require(errors[0] != errors[-1])
    return errors, NewAxes()


CHECKS = [
    Check(
        "Draws each error at its round",
        3,
        inputs(),
        lambda errors, ax: Curve(errors),
        cases=1,
        large=1,
    ),
    Check("Labels both axes", 1, inputs(), lambda errors, ax: AxisLabels(), cases=1),
]

LABELS = "\nax.set(xlabel='round', ylabel='error')"
MISTAKES = [
    Mistake(
        "label-missing",
        "Both axes need a label. A title or a legend is not one.",
        "ax.plot(errors)",
    ),
    Mistake(
        "other-figure",
        "Nothing is on the `ax` that you are given. Does `plt.figure()` or `plt.subplots()` open "
        "another, or does `plt.clf()` wipe it?",
        "_, ax = plt.subplots()\nax.plot(errors)" + LABELS,
        "plt.clf()\nplt.plot(errors)",
    ),
    Mistake(
        "axes-swapped",
        "The round goes across, and the error goes up.",
        "ax.plot(errors, range(len(errors)))" + LABELS,
        keeps=0.5,
    ),
    Mistake(
        "accuracy",
        "This is the accuracy. Draw the errors as they are given.",
        "ax.plot(1 - errors)" + LABELS,
        keeps=0.5,
    ),
    Mistake(
        "percent",
        "The errors are multiplied by 100, but the label does not say %.",
        "ax.plot(100 * errors)" + LABELS,
        keeps=0.75,
    ),
    Mistake(
        "sorted",
        "The errors are sorted. Keep them in the order of their rounds.",
        "ax.plot(np.sort(errors)[::-1])" + LABELS,
        keeps=0.25,
    ),
    Mistake("reversed", "The rounds run backwards.", "ax.plot(errors[::-1])" + LABELS, keeps=0.5),
    Mistake(
        "cumulative",
        "The errors are added up. Draw them as they are given.",
        "ax.plot(errors.cumsum())" + LABELS,
        keeps=0.25,
    ),
    Mistake(
        "best-so-far",
        "This is the least error so far. The error can rise, so draw it as it is.",
        "ax.plot(np.minimum.accumulate(errors))" + LABELS,
        keeps=0.5,
    ),
    Mistake(
        "last-round-missing",
        "The last round is not drawn.",
        "ax.plot(errors[:-1])" + LABELS,
        keeps=0.75,
    ),
    Mistake(
        "first-round-missing",
        "The first round is not drawn.",
        "ax.plot(errors[1:])" + LABELS,
        keeps=0.75,
    ),
]
