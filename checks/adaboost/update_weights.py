from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from ._data import ALPHAS, Data
from .lab.rules import Weights


@st.composite
def inputs(draw: st.DrawFn, alphas: list[float], one_sided: bool = False) -> tuple:
    data = Data(draw, n=(1 if one_sided else 2, 7, 130), dims=(1, 1))
    label = data.label()
    prediction = label * data.pick([1, -1]) if one_sided else data.label()
    require(one_sided or len(set(prediction * label)) == 2)
    return data.weight(), data.pick(alphas), prediction, label


RULE = Weights
CHECKS = [
    Check("Follows the formula, and sums to 1", 6, inputs(ALPHAS), cases=12, large=1),
    Check("alpha may be 0, negative or large", 1, inputs([-1.0, 0.0, -0.3, 5.5, 11.5]), cases=12),
    Check(
        "The stump may be right everywhere, or nowhere",
        1,
        inputs([1.0, 0.3, 5.5], one_sided=True),
        cases=5,
    ),
]


def scaled(weights: str) -> str:
    return f"w = {weights}\nreturn w / w.sum()"


NEW = "w = weight * np.exp(-alpha * prediction * label)\n"
MISTAKES = [
    Mistake(
        "not-normalised",
        "The proportions are right, but the weights do not sum to 1. Do you divide by their new "
        "sum?",
        NEW + "return w",
        keeps=0.75,
    ),
    Mistake(
        "divided-by-n",
        "The proportions are right, but the weights do not sum to 1. Do you divide by the number "
        "of points?",
        NEW + "return w / len(w)",
        keeps=0.75,
    ),
    Mistake(
        "divided-by-mean",
        "The proportions are right, but the weights do not sum to 1. Do you divide by their mean?",
        NEW + "return w / w.mean()",
        keeps=0.75,
    ),
    Mistake(
        "divided-by-max",
        "The proportions are right, but the weights do not sum to 1. Do you divide by the largest?",
        NEW + "return w / w.max()",
        keeps=0.75,
    ),
    Mistake(
        "divided-by-length",
        "The proportions are right, but the weights do not sum to 1. Do you divide by "
        "`np.linalg.norm`?",
        NEW + "return w / np.linalg.norm(w)",
        keeps=0.75,
    ),
    Mistake(
        "divided-by-factors",
        "The proportions are right, but the weights do not sum to 1. Does your divisor leave the "
        "old weights out?",
        NEW + "return w / (w / weight).sum()",
        keeps=0.75,
    ),
    Mistake(
        "direction-reversed",
        "The points that the stump got right gain weight here. Which should?",
        scaled("weight * np.exp(alpha * prediction * label)"),
        keeps=0.5,
    ),
    Mistake(
        "old-weights-dropped",
        "The result does not depend on the old weights. Where does `weight` come in?",
        scaled("np.exp(-alpha * prediction * label)"),
        keeps=0.25,
    ),
    Mistake(
        "label-left-out",
        "The result does not depend on `label`. How does the update know whether a prediction was "
        "right?",
        scaled("weight * np.exp(-alpha * prediction)"),
        keeps=0.25,
    ),
    Mistake(
        "prediction-left-out",
        "The result does not depend on `prediction`. How does the update know whether the stump "
        "was right?",
        scaled("weight * np.exp(-alpha * label)"),
        keeps=0.25,
    ),
    Mistake(
        "alpha-left-out",
        "The size of the update does not depend on `alpha`.",
        scaled("weight * np.exp(-prediction * label)"),
        keeps=0.25,
    ),
    Mistake(
        "one-side-only",
        "The weights move half as far as they should. Do wrong points go up, and right ones go "
        "down too?",
        scaled("weight * np.exp(alpha * (prediction != label))"),
        keeps=0.5,
    ),
    Mistake(
        "misses-for-predictions",
        "Wrong points of one class go up, and those of the other go down. Does the exponent use a "
        "vector of misses for the predictions?",
        scaled("weight * np.exp(-alpha * (prediction != label) * label)"),
        keeps=0.25,
    ),
    Mistake(
        "wrong-points-shrink",
        "The wrong points lose weight, at half the rate. Is your exponent 0 or -alpha, and not "
        "-alpha or +alpha?",
        scaled("weight * np.exp(-alpha * (prediction != label))"),
        keeps=0.25,
    ),
    Mistake(
        "alpha-doubled",
        "The weights move twice as far as they should. Is there a factor 2 in the exponent?",
        scaled("weight * np.exp(-2 * alpha * prediction * label)"),
        keeps=0.5,
    ),
    Mistake(
        "added",
        "The new weights are the old ones plus the factor. Do you add where you should multiply?",
        scaled("weight + np.exp(-alpha * prediction * label)"),
        keeps=0.25,
    ),
    Mistake(
        "sign-of-alpha-lost",
        "A negative `alpha` acts like a positive one. Do you take its absolute value?",
        scaled("weight * np.exp(-abs(alpha) * prediction * label)"),
    ),
    Mistake(
        "weights-unchanged",
        "The weights do not change. Is every weight multiplied by the same factor, for hits and "
        "misses alike?",
        "return weight",
    ),
    Mistake(
        "normaliser-assumed",
        "The proportions are right, but the weights do not sum to 1. Do you divide by a formula "
        "that holds only for the best alpha?",
        NEW + "e = weight[prediction != label].sum()\nreturn w / (2 * np.sqrt(e * (1 - e)))",
        NEW + "return w * np.cosh(alpha)",
        keeps=0.75,
    ),
    Mistake(
        "wrong-axis",
        "Every weight becomes 1. Is each divided by itself? Along which axis is the sum taken?",
        "return np.ones(len(weight))",
    ),
    Mistake(
        "sum-changes-in-loop",
        "Later weights are divided by another number than earlier ones. Is the sum worked out "
        "again inside the loop?",
        NEW + "for i in range(len(w)):\n    w[i] /= w.sum()\nreturn w",
        keeps=0.5,
    ),
    Mistake(
        "powers-of-2",
        "The weights move 0.69 times as far as they should. Is the base of your exponential 2, "
        "and not e?",
        scaled("weight * 2.0 ** (-alpha * prediction * label)"),
        keeps=0.5,
    ),
    Mistake(
        "broadcast-square",
        "The result is an N by N table. Does a column (N, 1) meet a flat (N,)?",
        scaled("weight * np.exp(-alpha * prediction * label[:, None])"),
        scaled("weight * np.exp(-alpha * prediction[:, None] * label)"),
        scaled("weight[:, None] * np.exp(-alpha * prediction * label)"),
        keeps=0.5,
    ),
    Mistake(
        "sum-padded",
        "The weights sum to a little less than 1. Do you add a small number to the divisor? It is "
        "never 0.",
        NEW + "return w / (w.sum() + 1e-6)",
    ),
    *hints.RELATIONS,
]
