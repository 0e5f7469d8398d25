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
    Check("Adds up the weights of the misclassified points", 7.5, inputs(), cases=14, large=1),
    Check("A point on the threshold gets pos", 2, inputs(n=(2, 5), touching=True), cases=16),
    Check("The error may be exactly 0 or 1", 0.5, inputs(extreme=True, n=(1, 5)), cases=6),
]
STEPS = ["weakClassifier_predict"]

SAYS = "says = weakClassifier_predict(threshold, dim, pos, x)\n"
TOTAL = "\nreturn weight[says != label].sum()"
MISTAKES = [
    Mistake(
        "strict-threshold",
        hints.STRICT,
        "says = np.where(x[:, dim] > threshold, pos, -pos)" + TOTAL,
    ),
    Mistake(
        "threshold-never-wrong",
        "A point on the threshold can be misclassified too. What is its margin?",
        "return weight[pos * (x[:, dim] - threshold) * label < 0].sum()",
    ),
    Mistake(
        "zero-one",
        "Some points count as wrong whatever the stump is. Are your predictions 0 and 1, while "
        "the labels are -1 and +1?",
        "says = (x[:, dim] >= threshold) == (pos > 0)" + TOTAL,
        "says = pos * (x[:, dim] >= threshold)" + TOTAL,
        keeps=0.25,
    ),
    Mistake(
        "weights-ignored",
        "Every point counts the same here. Where does `weight` come in?",
        SAYS + "return np.mean(says != label)",
        keeps=0.25,
    ),
    Mistake(
        "counts-points",
        "This counts the wrong points. Each should count by its weight.",
        SAYS + "return np.sum(says != label)",
        keeps=0.25,
    ),
    Mistake("sums-correct", hints.ACCURACY, SAYS + "return weight[says == label].sum()", keeps=0.5),
    Mistake(
        "mean-for-sum",
        "This is the error divided by N. The weights already sum to 1, so is there anything to "
        "divide by?",
        SAYS + "return np.mean(weight * (says != label))",
        keeps=0.5,
    ),
    Mistake(
        "mean-of-wrong",
        "This is the average weight of a wrong point. The error is their total.",
        SAYS + "return weight[says != label].mean()",
        keeps=0.25,
    ),
    Mistake(
        "folded-at-half",
        "Errors above 1/2 come out as 1 minus the error. Do you flip the stump? Report its error "
        "as it is.",
        SAYS + "error = weight[says != label].sum()\nreturn min(error, 1 - error)",
        keeps=0.75,
    ),
    Mistake(
        "absolute-difference",
        "This is twice the error. How far apart are +1 and -1?",
        SAYS + "return weight @ np.abs(says - label)",
        keeps=0.5,
    ),
    Mistake(
        "squared-difference",
        "This is four times the error. What is the squared difference of +1 and -1?",
        SAYS + "return weight @ (says - label) ** 2",
        keeps=0.5,
    ),
    Mistake(
        "one-class-only",
        "Only the mistakes on one of the two classes are counted.",
        SAYS + "return weight[says < label].sum()",
        keeps=0.25,
    ),
    Mistake(
        "other-class-only",
        "Only the mistakes on one of the two classes are counted.",
        SAYS + "return weight[says > label].sum()",
        keeps=0.25,
    ),
    Mistake(
        "last-point-skipped",
        "The last point is never counted. Where does your loop end?",
        SAYS + "return (weight * (says != label))[:-1].sum()",
        keeps=0.75,
    ),
    Mistake(
        "first-point-skipped",
        "The first point is never counted. Does your loop start at 0?",
        SAYS + "return (weight * (says != label))[1:].sum()",
        keeps=0.75,
    ),
    Mistake(
        "not-accumulated",
        "Only the last wrong point counts. Does your loop add, or overwrite?",
        SAYS + "return [0, *weight[says != label]][-1]",
        keeps=0.25,
    ),
    Mistake(
        "not-summed",
        "This is one number for each point. The error is a single total.",
        SAYS + "return weight * (says != label)",
        keeps=0.5,
    ),
    Mistake(
        "broadcast-square",
        "Each weight is counted against every point. Does a column (N, 1) meet a flat (N,), and "
        "make an N by N table?",
        SAYS + "return np.sum(weight * (says[:, None] != label))",
        SAYS + "return np.sum(weight * (says != label[:, None]))",
        keeps=0.5,
    ),
    Mistake(
        "weights-out-of-order",
        "The weights belong to other points. Do you sort one array, but not the others?",
        SAYS + "return weight[(says != label)[np.argsort(x[:, dim])]].sum()",
        SAYS + "return np.sort(weight)[says != label].sum()",
        keeps=0.5,
    ),
    Mistake(
        "error-clipped",
        "The error never reaches 0 or 1, though it may. Do you clip it? That guard belongs in "
        "alpha.",
        SAYS + "return np.clip(weight[says != label].sum(), 1e-3, 1 - 1e-3)",
    ),
    Mistake(
        "weights-squared",
        "Each wrong point counts by the square of its weight. Is `weight` used twice?",
        SAYS + "return (weight[says != label] ** 2).sum()",
        keeps=0.25,
    ),
    Mistake(
        "signed-sum",
        "Mistakes on the two classes cancel here. Each should add its weight.",
        SAYS + "return weight @ (says - label) / 2",
        SAYS + "return abs(weight @ (says - label)) / 2",
        SAYS + "return weight @ (label - says) / 2",
        keeps=0.25,
    ),
    Mistake(
        "error-rounded",
        "The error is rounded. Return it as it is.",
        *[SAYS + f"return round(weight[says != label].sum(), {k})" for k in (2, 3, 4)],
        keeps=0.75,
    ),
    Mistake(
        "first-wrong-only",
        "Only the first wrong point counts. Is `return` inside the loop?",
        SAYS + "return [*weight[says != label], 0][0]",
        keeps=0.25,
    ),
    Mistake("on-threshold", hints.TOUCHING, fails=CHECKS[1]),
    *hints.RELATIONS,
]
