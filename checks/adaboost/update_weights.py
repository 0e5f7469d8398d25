from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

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
        "The proportions are right, but the weights no longer sum to 1. Divide by their new sum.",
        NEW + "return w",
    ),
    Mistake(
        "divided-by-n",
        "Dividing by the number of points does not make the weights sum to 1.",
        NEW + "return w / len(w)",
    ),
    Mistake(
        "divided-by-mean",
        "These weights average 1. They should sum to 1.",
        NEW + "return w / w.mean()",
    ),
    Mistake(
        "divided-by-max",
        "The largest weight is 1 here. It is their sum that should be.",
        NEW + "return w / w.max()",
    ),
    Mistake(
        "divided-by-length",
        "`np.linalg.norm` makes the squares sum to 1, not the weights.",
        NEW + "return w / np.linalg.norm(w)",
    ),
    Mistake(
        "divided-by-factors",
        "The divisor leaves the old weights out. Sum the updated weights.",
        NEW + "return w / (w / weight).sum()",
    ),
    Mistake(
        "direction-reversed",
        "The points that the stump got right gain weight here. Which should?",
        scaled("weight * np.exp(alpha * prediction * label)"),
    ),
    Mistake(
        "old-weights-dropped",
        "The old weights are forgotten. Each round builds on them.",
        scaled("np.exp(-alpha * prediction * label)"),
    ),
    Mistake(
        "label-left-out",
        "The update must know whether a prediction was right. Where is `label`?",
        scaled("weight * np.exp(-alpha * prediction)"),
    ),
    Mistake(
        "prediction-left-out",
        "The update must know whether the stump was right. Where is `prediction`?",
        scaled("weight * np.exp(-alpha * label)"),
    ),
    Mistake(
        "alpha-left-out",
        "The size of the update does not depend on `alpha`.",
        scaled("weight * np.exp(-prediction * label)"),
    ),
    Mistake(
        "one-side-only",
        "The weights move half as far as they should: wrong points go up, and right ones go down.",
        scaled("weight * np.exp(alpha * (prediction != label))"),
    ),
    Mistake(
        "misses-for-predictions",
        "The exponent needs the predictions, +1 and -1, not a vector of misses.",
        scaled("weight * np.exp(-alpha * (prediction != label) * label)"),
    ),
    Mistake(
        "wrong-points-shrink",
        "The exponent is 0 or -alpha here. It should be -alpha or +alpha.",
        scaled("weight * np.exp(-alpha * (prediction != label))"),
    ),
    Mistake(
        "alpha-doubled",
        "The weights move twice as far as they should.",
        scaled("weight * np.exp(-2 * alpha * prediction * label)"),
    ),
    Mistake(
        "added",
        "The factor is added to the weight. It should multiply it.",
        scaled("weight + np.exp(-alpha * prediction * label)"),
    ),
    Mistake(
        "sign-of-alpha-lost",
        "`alpha` may be negative, and then the update goes the other way.",
        scaled("weight * np.exp(-abs(alpha) * prediction * label)"),
    ),
    Mistake(
        "dot-product",
        "The weights do not change. Is the exponent one number, or one for each point?",
        "return weight",
    ),
    Mistake(
        "normaliser-assumed",
        "2 sqrt(e (1 - e)) is the sum only for the best alpha. Work the sum out.",
        NEW + "e = weight[prediction != label].sum()\nreturn w / (2 * np.sqrt(e * (1 - e)))",
        NEW + "return w * np.cosh(alpha)",
    ),
    Mistake(
        "wrong-axis",
        "Every weight becomes 1. Along which axis is the sum taken?",
        "return np.ones(len(weight))",
    ),
    Mistake(
        "sum-changes-in-loop",
        "The sum changes while you divide by it. Work it out once, before the loop.",
        NEW + "for i in range(len(w)):\n    w[i] /= w.sum()\nreturn w",
    ),
    Mistake(
        "base-2",
        "The base of the exponential is e.",
        scaled("weight * 2.0 ** (-alpha * prediction * label)"),
    ),
    Mistake(
        "broadcast-square",
        "A column of shape (N, 1) meets a flat (N,) and makes an N by N table.",
        scaled("weight * np.exp(-alpha * prediction * label[:, None])"),
        scaled("weight * np.exp(-alpha * prediction[:, None] * label)"),
        scaled("weight[:, None] * np.exp(-alpha * prediction * label)"),
    ),
    Mistake(
        "sum-padded",
        "The sum can be tiny, and then a number added to it changes the result. It is never 0.",
        NEW + "return w / (w.sum() + 1e-6)",
    ),
]
