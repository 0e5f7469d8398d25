import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size

from . import _hints as hints
from ._data import Data
from ._votes import winners
from .lab.rules import TournamentCurve


@st.composite
def inputs(draw: st.DrawFn, uneven: bool = False, odd: bool = False) -> tuple:
    data, T = Data(draw, n=(1, 6, 30), touching=odd), size(draw, 1, 5 if uneven else 4, 4)
    classes = data.classes((2 if odd else 3, 4, 5), odd)
    models = data.models(classes, (1, 5) if uneven else (T, T))
    by_round = [winners(models, data.x, t) for t in range(1, T + 1)]
    clear = np.array([[len(tied) == 1 for tied in row] for row in by_round]).all(axis=0)
    require(clear.any())
    # Mostly what some round answers, so that the error moves when the vote does.
    answers = [[tied[0] for tied in row] for row in by_round] + [data.picks(classes, data.n)]
    label = np.array(answers)[data.picks(range(T + 1), data.n), range(data.n)]
    x, label = data.x[clear], label[clear]
    if not odd:  # every class occurs
        x, label = np.vstack([x, np.resize(x, (len(classes), data.dims))]), np.r_[label, classes]
    return models, x, label, T


def curve(models: dict, x: np.ndarray, label: np.ndarray, T: int) -> TournamentCurve:
    guesses = [[only for (only,) in winners(models, x, t)] for t in range(1, T + 1)]
    return TournamentCurve(np.mean(guesses != label, axis=1))


CHECKS = [
    Check("Gives the error of the vote after each round", 2, inputs(), curve, large=1),
    Check("Models may be shorter or longer than T", 0.5, inputs(uneven=True), curve, cases=6),
    Check(
        "Class numbers may be any integers, and label may lack some",
        0.5,
        inputs(odd=True),
        curve,
        cases=5,
    ),
]
STEPS = ["weakClassifier_predict", "strong_classify", "one_vs_one_vote"]


def errors(
    cut: str = "h[:t], alpha[:t]",
    measure: str = "np.mean(g != label)",
    rounds: str = "1, T + 1",
    keep: str = "True",
) -> str:
    return f"""
        errors = []
        for t in range({rounds}):
            early = {{pair: ({cut}) for pair, (h, alpha) in models.items() if {keep}}}
            g = one_vs_one_vote(early, x)
            errors.append({measure})
        return errors
    """


LENGTHS = "len(m[1]) for m in models.values()"
MISTAKES = [
    Mistake(
        "whole-models",
        "Every entry uses the whole models. Entry t - 1 should use t stumps of each.",
        errors("h, alpha"),
        keeps=0.25,
    ),
    Mistake(
        "each-stump-alone",
        "Each model uses its t-th stump alone, not its first t.",
        errors("h[t - 1 : t], alpha[t - 1 : t]"),
        keeps=0.25,
    ),
    Mistake(
        "last-stumps",
        "Each model uses its last t stumps, not its first t.",
        errors("h[-t:], alpha[-t:]"),
        keeps=0.5,
    ),
    Mistake(
        "one-round-late",
        "The first entry uses no stump at all. How many rows does `h[:0]` have?",
        errors(rounds="T"),
        keeps=0.5,
    ),
    Mistake(
        "one-round-early",
        "The first entry already uses two stumps.",
        errors(rounds="2, T + 2"),
        keeps=0.5,
    ),
    Mistake(
        "last-round-missing",
        "The entry for round T is missing. Where does your loop end?",
        errors(rounds="1, T"),
        keeps=0.75,
    ),
    Mistake(
        "models-overwritten",
        "Every entry is that of the first round. Are the models cut in place?",
        errors("h[:1], alpha[:1]"),
        keeps=0.5,
    ),
    Mistake(
        "short-models-dropped",
        "A model with fewer than t stumps does not vote. It should, with all that it has.",
        errors(keep="len(h) >= t"),
    ),
    Mistake(
        "short-models-overrun",
        "It fails where a model has fewer than t stumps. Do you index where a slice would stop at "
        "the end?",
        errors("h[range(t), :], alpha[:t]"),
    ),
    Mistake(
        "models-cut-short",
        "Every model is cut to the length of the shortest.",
        errors(f"h[: min(t, *({LENGTHS}))], alpha[:t]"),
    ),
    Mistake(
        "length-from-models",
        "The result should have T entries, however long the models are.",
        errors(rounds=f"1, max({LENGTHS}) + 1"),
        errors(rounds=f"1, min(T, max({LENGTHS})) + 1"),
        errors(rounds=f"1, min(T, *({LENGTHS})) + 1"),
    ),
    Mistake("accuracy", hints.ACCURACY, errors(measure="np.mean(g == label)"), keeps=0.5),
    Mistake("counts-points", hints.COUNT, errors(measure="np.sum(g != label)"), keeps=0.75),
    Mistake(
        "class-distance",
        "A wrong class counts by how far off its number is. Class numbers are names, so count it "
        "once.",
        errors(measure="np.mean(abs(g - label))"),
        keeps=0.25,
    ),
    Mistake(
        "classes-from-label",
        "Classes that `label` lacks never win. Do you take the classes from `models`?",
        errors(keep="set(pair) <= set(label) or len(set(label)) < 2"),
    ),
    Mistake(
        "averaged-by-class",
        "The error is averaged over the classes. Every point should count the same.",
        errors(measure="np.mean([np.mean(g[label == c] != c) for c in set(label)])"),
        keeps=0.5,
    ),
    Mistake(
        "percent",
        "This is in percent. A share goes from 0 to 1.",
        errors(measure="100 * np.mean(g != label)"),
        keeps=0.75,
    ),
    Mistake(
        "last-stump-repeated",
        "A short model's last stump votes more than once. Is the model padded?",
        errors("h.take(range(t), 0, mode='clip'), alpha.take(range(t), mode='clip')"),
    ),
    Mistake(
        "odd-classes",
        "It is right while the classes are 0, 1, 2 and so on, and all are in `label`. Do you take "
        "them from the keys of `models`?",
        fails=CHECKS[2],
    ),
    *hints.RELATIONS,
]
