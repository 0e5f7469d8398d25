from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from ._data import ALPHAS, Data
from ._votes import TIED, duels, winners
from .lab.rules import Tournament


@st.composite
def inputs(draw: st.DrawFn, odd: bool = False, ties: bool = False, **how: Any) -> tuple:
    data = Data(draw, n=(1, 7, 40), **how)
    models = data.models(data.classes((2, 5, 6), odd), (1, 3, 3), TIED if ties else ALPHAS)
    clear = [ties or len(classes) == 1 for classes in winners(models, data.x)]
    require(any(clear))
    return models, data.x[clear]


def tournament(models: dict, x: np.ndarray) -> Tournament:
    results = duels(models, x)
    won = [[{1: a, -1: b, 0: "tie"}[s] for s in signs] for (a, b), signs in results.items()]
    head = ["point", *(f"{a} v {b}" for a, b in results)]
    reasons = {"head": head, "rows": list(zip(range(len(x)), *won))}
    return Tournament(winners(models, x), reasons | {"caption": "Who wins each duel."})


CHECKS = [
    Check("Gives the class that wins most duels", 5, inputs(), tournament, cases=12, large=1),
    Check("Class numbers may be any integers", 2, inputs(odd=True), tournament, cases=6),
    Check(
        "Copes with ties, and points on a threshold",
        1,
        inputs(ties=True, touching=True),
        tournament,
        cases=6,
    ),
]


def vote(
    gain: str = "s > 0, s < 0",
    classes: str = "np.unique(list(models))",
    column: str = "list(c).index",
    says: str = "strong_classify(h, alpha, x)",
    add: str = "+=",
    result: str = "c[wins.argmax(axis=1)]",
) -> str:
    return f"""
        c = np.array({classes})
        wins, at = np.zeros((len(x), len(c))), {column}
        for (a, b), (h, alpha) in models.items():
            s = {says}
            for_a, for_b = {gain}
            wins[:, at(a)] {add} for_a
            wins[:, at(b)] {add} for_b
        return {result}
    """


SCORE = "sum(k * weakClassifier_predict(*row, x) for row, k in zip(h, alpha))"
MISTAKES = [
    Mistake(
        "signs-swapped",
        "The losers are counted: +1 means that `a` wins, and most wins is best.",
        vote("s < 0, s > 0"),
    ),
    Mistake(
        "scores-summed",
        "The sizes of the votes are added up. A duel counts once, however clear it was.",
        vote("s, -s", says=SCORE),
    ),
    Mistake(
        "winning-scores-summed",
        "The sizes of the votes are added up. A duel counts once, however clear it was.",
        vote("s.clip(0), (-s).clip(0)", says=SCORE),
    ),
    Mistake(
        "only-a-scores", "`b` never gets a win. What does a vote of -1 mean?", vote("s > 0, 0")
    ),
    Mistake(
        "wins-overwritten",
        "Each duel overwrites the earlier ones. Wins should add up.",
        vote(add="="),
    ),
    Mistake("unweighted-vote", hints.UNWEIGHTED, vote(says="strong_classify(h, alpha**0, x)")),
    Mistake(
        "first-stump-only",
        "Only the first stump of each model is used.",
        vote(says="weakClassifier_predict(*h[0], x)"),
    ),
    Mistake(
        "models-cut-short",
        "Every model is cut to the length of the shortest.",
        vote(says="strong_classify(h[: min(len(m[1]) for m in models.values())], alpha, x)"),
    ),
    Mistake(
        "index-for-class",
        "This is the winner's position in the list of classes, not its class number.",
        vote(result="wins.argmax(axis=1)"),
    ),
    Mistake(
        "class-as-column",
        "A class number is used as a column number. It may be negative or large.",
        vote(classes="range(max(max(models)) + 1)", column="int"),
    ),
    Mistake(
        "classes-numbered",
        hints.NUMBERED,
        vote(classes="range(len(np.unique(list(models))))", column="int"),
    ),
    Mistake(
        "wrong-axis",
        "The maximum is taken over the points. Take it over the classes.",
        vote(result="c[wins.argmax(axis=0) % len(c)]"),
    ),
    Mistake(
        "counts-for-class",
        "This is the number of wins. Return the class that has them.",
        vote(result="wins.max(axis=1)"),
    ),
    Mistake(
        "knockout",
        "This is a knockout. Every duel counts, also those of a class that has lost one.",
        """
        classes = np.unique(list(models))
        best = np.full(len(x), classes[0])
        for b in classes[1:]:
            stays = [strong_classify(*models[a, b], x)[i] > 0 for i, a in enumerate(best)]
            best = np.where(stays, best, b)
        return best
        """,
    ),
    Mistake(
        "last-duel-only",
        "Only the last duel counts. Does your loop add, or overwrite?",
        "(a, b), model = list(models.items())[-1]\n"
        "return np.where(strong_classify(*model, x) > 0, a, b)",
    ),
    Mistake(
        "last-class-missing",
        "The largest class is never an `a`. Take the classes from both halves of the keys.",
        vote(result="c[wins[:, :-1].argmax(axis=1)]"),
    ),
    Mistake(
        "negative-classes",
        "Class numbers may be negative, so they cannot index a table of counts.",
        "won = [np.where(strong_classify(*m, x) > 0, *pair) for pair, m in models.items()]\n"
        "return [np.bincount(column).argmax() for column in np.transpose(won)]",
    ),
    Mistake(
        "order-assumed",
        "The pairs in `models` may come in any order. Read each pair from its key.",
        "\n        models = dict(zip(sorted(models), models.values()))" + vote(),
    ),
]
