from typing import Any

from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from . import ref
from ._data import Data
from .lab.rules import StumpError


@st.composite
def inputs(draw: st.DrawFn, extreme: bool = False, **how: Any) -> tuple:
    data = Data(draw, **how)
    says = ref.weakClassifier_predict(*(stump := data.stump()), data.x)
    label = says * data.pick([1, -1]) if extreme else data.label()
    require(extreme or len(set(says * label)) == 2)
    return *stump, data.x, data.weight(), label


RULE = StumpError
CHECKS = [
    Check("Adds up the weights of the misclassified points", 6, inputs(), cases=14, large=1),
    Check("A point on the threshold gets pos", 3, inputs(n=(2, 5), touching=True), cases=16),
    Check("The error may be exactly 0 or 1", 1, inputs(extreme=True, n=(1, 5)), cases=6),
]

SAYS = "says = weakClassifier_predict(threshold, dim, pos, x)\n"
TOTAL = "\nreturn weight[says != label].sum()"
MISTAKES = [
    Mistake(
        "strict-threshold",
        hints.STRICT,
        "says = np.where(x[:, dim] > threshold, pos, -pos)" + TOTAL,
    ),
    Mistake(
        "one-sided-threshold",
        hints.ONE_SIDED,
        "says = np.where(pos * x[:, dim] >= pos * threshold, 1, -1)" + TOTAL,
    ),
    Mistake(
        "one-sided-strict",
        hints.STRICT,
        "says = np.where(pos * x[:, dim] > pos * threshold, 1, -1)" + TOTAL,
    ),
    Mistake(
        "zero-on-threshold", hints.SIGN_ZERO, "says = pos * np.sign(x[:, dim] - threshold)" + TOTAL
    ),
    Mistake(
        "threshold-never-wrong",
        "A point on the threshold can be misclassified too. What is its margin?",
        "return weight[pos * (x[:, dim] - threshold) * label < 0].sum()",
    ),
    Mistake("pos-ignored", hints.NO_POS, "says = np.where(x[:, dim] >= threshold, 1, -1)" + TOTAL),
    Mistake(
        "dim-ignored", hints.ONE_DIM, "says = np.where(x[:, 0] >= threshold, pos, -pos)" + TOTAL
    ),
    Mistake(
        "zero-one",
        "The predictions are 0 and 1, but the labels are -1 and +1.",
        "says = (x[:, dim] >= threshold) == (pos > 0)" + TOTAL,
        "says = pos * (x[:, dim] >= threshold)" + TOTAL,
    ),
    Mistake(
        "weights-ignored",
        "Every point counts the same here. Where does `weight` come in?",
        SAYS + "return np.mean(says != label)",
    ),
    Mistake(
        "counts-points",
        "This counts the wrong points. Each should count by its weight.",
        SAYS + "return np.sum(says != label)",
    ),
    Mistake("sums-correct", hints.ACCURACY, SAYS + "return weight[says == label].sum()"),
    Mistake(
        "mean-for-sum",
        "The weights already sum to 1. Is there anything left to divide by?",
        SAYS + "return np.mean(weight * (says != label))",
    ),
    Mistake(
        "mean-of-wrong",
        "This is the average weight of a wrong point. The error is their total.",
        SAYS + "return weight[says != label].mean()",
    ),
    Mistake(
        "folded-at-half",
        "The error may exceed 1/2. Report it as it is, without flipping the stump.",
        SAYS + "error = weight[says != label].sum()\nreturn min(error, 1 - error)",
    ),
    Mistake(
        "absolute-difference",
        "How far apart are +1 and -1? A wrong point should count its weight once.",
        SAYS + "return weight @ np.abs(says - label)",
    ),
    Mistake(
        "squared-difference",
        "What is the squared difference of +1 and -1? A wrong point counts once.",
        SAYS + "return weight @ (says - label) ** 2",
    ),
    Mistake(
        "one-class-only",
        "Only the mistakes on one of the two classes are counted.",
        SAYS + "return weight[says < label].sum()",
    ),
    Mistake(
        "other-class-only",
        "Only the mistakes on one of the two classes are counted.",
        SAYS + "return weight[says > label].sum()",
    ),
    Mistake(
        "last-point-skipped",
        "The last point is never counted. Check the ends of your loop.",
        SAYS + "return (weight * (says != label))[:-1].sum()",
    ),
    Mistake(
        "first-point-skipped",
        "The first point is never counted. Indices start at 0.",
        SAYS + "return (weight * (says != label))[1:].sum()",
    ),
    Mistake(
        "not-accumulated",
        "Only the last wrong point counts. Does your loop add, or overwrite?",
        SAYS + "return [0, *weight[says != label]][-1]",
    ),
    Mistake(
        "not-summed",
        "This is one number for each point. The error is a single total.",
        SAYS + "return weight * (says != label)",
    ),
    Mistake(
        "broadcast-square",
        "A column of shape (N, 1) meets a flat (N,) and makes an N by N table.",
        SAYS + "return np.sum(weight * (says[:, None] != label))",
        SAYS + "return np.sum(weight * (says != label[:, None]))",
    ),
    Mistake(
        "weights-out-of-order",
        "The points were sorted, but their weights were not.",
        SAYS + "return weight[(says != label)[np.argsort(x[:, dim])]].sum()",
        SAYS + "return np.sort(weight)[says != label].sum()",
    ),
    Mistake(
        "error-clipped",
        "The error may be exactly 0 or 1. Guard against that in alpha, not here.",
        SAYS + "return np.clip(weight[says != label].sum(), 1e-3, 1 - 1e-3)",
    ),
    Mistake(
        "weights-squared",
        "Each wrong point counts by its weight, just once.",
        SAYS + "return (weight[says != label] ** 2).sum()",
    ),
    Mistake(
        "signed-sum",
        "Mistakes on the two classes cancel here. Each should add its weight.",
        SAYS + "return weight @ (says - label) / 2",
        SAYS + "return abs(weight @ (says - label)) / 2",
        SAYS + "return weight @ (label - says) / 2",
    ),
    Mistake(
        "error-rounded",
        "The error is rounded. Return it as it is.",
        *[SAYS + f"return round(weight[says != label].sum(), {k})" for k in (2, 3, 4)],
    ),
    Mistake(
        "first-wrong-only",
        "Only the first wrong point counts. Is `return` inside the loop?",
        SAYS + "return [*weight[says != label], 0][0]",
    ),
    Mistake("two-dimensions", hints.TWO_DIMS, "dim = min(dim, 1)\n" + SAYS + TOTAL),
]
