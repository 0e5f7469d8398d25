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
    classes = data.classes((2, 4, 5), odd)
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
    ),
    Mistake(
        "each-stump-alone",
        "Each model uses its t-th stump alone, not its first t.",
        errors("h[t - 1 : t], alpha[t - 1 : t]"),
    ),
    Mistake(
        "last-stumps",
        "Each model uses its last t stumps, not its first t.",
        errors("h[-t:], alpha[-t:]"),
    ),
    Mistake(
        "one-round-late",
        "The first entry uses no stump at all. How many rows does `h[:0]` have?",
        errors(rounds="T"),
    ),
    Mistake(
        "one-round-early", "The first entry already uses two stumps.", errors(rounds="2, T + 2")
    ),
    Mistake(
        "last-round-missing",
        "The entry for round T is missing. Check the ends of your loop.",
        errors(rounds="1, T"),
    ),
    Mistake(
        "models-overwritten",
        "The models are cut in place, so later rounds have only one stump left.",
        errors("h[:1], alpha[:1]"),
    ),
    Mistake(
        "short-models-dropped",
        "A model with fewer than t stumps still votes, with all that it has.",
        errors(keep="len(h) >= t"),
    ),
    Mistake(
        "short-models-overrun",
        "A model may have fewer than t stumps. A slice stops at the end; an index does not.",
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
    Mistake("accuracy", hints.ACCURACY, errors(measure="np.mean(g == label)")),
    Mistake("counts-points", hints.COUNT, errors(measure="np.sum(g != label)")),
    Mistake(
        "class-distance",
        "Class numbers are names. A wrong class counts once, however far its number is.",
        errors(measure="np.mean(abs(g - label))"),
    ),
    Mistake(
        "classes-from-label",
        "`label` may lack some classes, which can still win. Take the classes from `models`.",
        errors(keep="set(pair) <= set(label) or len(set(label)) < 2"),
    ),
    Mistake(
        "averaged-by-class",
        "The error is averaged over the classes. Every point should count the same.",
        errors(measure="np.mean([np.mean(g[label == c] != c) for c in set(label)])"),
    ),
    Mistake(
        "percent",
        "This is in percent. A share goes from 0 to 1.",
        errors(measure="100 * np.mean(g != label)"),
    ),
    Mistake(
        "last-stump-repeated",
        "A short model is not padded. Repeating its last stump changes its vote.",
        errors("h.take(range(t), 0, mode='clip'), alpha.take(range(t), mode='clip')"),
    ),
]
