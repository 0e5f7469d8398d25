from typing import Any

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require

from . import _hints as hints
from ._data import ALPHAS, Data
from ._votes import TIED, duels, winners
from .lab.rules import Tournament


@st.composite
def inputs(
    draw: st.DrawFn, classes: tuple = (3, 5, 6), odd: bool = False, ties: bool = False, **how: Any
) -> tuple:
    data = Data(draw, n=(1, 7, 40), **how)
    models = data.models(data.classes(classes, odd), (1, 3, 3), TIED if ties else ALPHAS)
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
    Check("Gives the class that wins most duels", 6, inputs(), tournament, cases=12, large=1),
    Check("Class numbers may be any integers", 1, inputs(odd=True), tournament, cases=6),
    Check(
        "Copes with ties, and points on a threshold",
        0.5,
        inputs(ties=True, touching=True),
        tournament,
        cases=6,
    ),
    Check("Copes with only two classes", 0.5, inputs((2, 2)), tournament, cases=3),
]
STEPS = ["weakClassifier_predict", "strong_classify"]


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
        "The class that loses most duels is chosen. Does +1 count for `a`, and is most wins best?",
        vote("s < 0, s > 0"),
        keeps=0.5,
    ),
    Mistake(
        "scores-summed",
        "The sizes of the votes are added up. A duel counts once, however clear it was.",
        vote("s, -s", says=SCORE),
        keeps=0.5,
    ),
    Mistake(
        "winning-scores-summed",
        "The sizes of the votes are added up. A duel counts once, however clear it was.",
        vote("s.clip(0), (-s).clip(0)", says=SCORE),
        keeps=0.5,
    ),
    Mistake(
        "only-a-scores",
        "`b` never gets a win. What does a vote of -1 mean?",
        vote("s > 0, 0"),
        keeps=0.25,
    ),
    Mistake(
        "wins-overwritten",
        "Only the last duel of each class counts. Does your loop add, or overwrite?",
        vote(add="="),
        keeps=0.25,
    ),
    Mistake(
        "models-cut-short",
        "Every model is cut to the length of the shortest.",
        vote(says="strong_classify(h[: min(len(m[1]) for m in models.values())], alpha, x)"),
        keeps=0.5,
    ),
    Mistake(
        "index-for-class",
        "This is the winner's position in the list of classes, not its class number.",
        vote(result="wins.argmax(axis=1)"),
    ),
    Mistake(
        "class-as-column",
        "It fails for class numbers that are negative. Is a class number used as a column number?",
        vote(classes="range(max(max(models)) + 1)", column="int"),
    ),
    Mistake(
        "classes-numbered",
        hints.NUMBERED,
        vote(classes="range(len(np.unique(list(models))))", column="int"),
        fails=CHECKS[1],
    ),
    Mistake(
        "wrong-axis",
        "There is one result for each class, not for each point. Along which axis is the maximum "
        "taken?",
        vote(result="c[wins.argmax(axis=0) % len(c)]"),
        keeps=0.25,
    ),
    Mistake(
        "counts-for-class",
        "This is the number of wins. Return the class that has them.",
        vote(result="wins.max(axis=1)"),
        keeps=0.5,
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
        keeps=0.25,
    ),
    Mistake(
        "last-duel-only",
        "Only the last duel counts. Does your loop add, or overwrite?",
        "(a, b), model = list(models.items())[-1]\n"
        "return np.where(strong_classify(*model, x) > 0, a, b)",
        keeps=0.1,
    ),
    Mistake(
        "last-class-missing",
        "The largest class never wins. Do you take the classes from both halves of the keys?",
        vote(result="c[wins[:, :-1].argmax(axis=1)]"),
        keeps=0.5,
    ),
    Mistake(
        "negative-classes",
        "It fails for class numbers that are negative. Do they index a table of counts, as in "
        "`np.bincount`?",
        "won = [np.where(strong_classify(*m, x) > 0, *pair) for pair, m in models.items()]\n"
        "return [np.bincount(column).argmax() for column in np.transpose(won)]",
    ),
    Mistake(
        "order-assumed",
        "The models are matched with other pairs. Do you read each pair from its key? They may "
        "come in any order.",
        "\n        models = dict(zip(sorted(models), models.values()))" + vote(),
    ),
    Mistake(
        "tally-by-models",
        "It fails for two classes, and where class numbers have gaps. Does your tally have a "
        "column for each model, and not for each class?",
        vote(classes="range(len(models))", column="int"),
        fails=CHECKS[3],
    ),
    Mistake(
        "duels-leak",
        "Each duel is decided by the votes of the earlier ones too. Does the sum start at 0 for "
        "each pair?",
        "\n        total = 0" + vote(says=f"(total := total + {SCORE})"),
        keeps=0.5,
    ),
    Mistake(
        "one-class",
        "Every point gets the same class. Can a duel go to `a` as well as to `b`?",
        "return np.full(len(x), min(models)[0])",
        "return np.full(len(x), max(models)[1])",
        keeps=0,
    ),
]
