from functools import partial

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size

from . import _hints as hints
from . import ref
from ._data import Data
from ._runs import right_runs
from .lab.rules import Models


@st.composite
def inputs(
    draw: st.DrawFn, n: tuple, classes: tuple, T: tuple, odd: bool = False, touching: bool = False
) -> tuple:
    data = Data(draw, n=n, touching=touching)
    label = data.members(data.classes(classes, odd))
    return data.x, label, data.candidates((2, 3, 4)), size(draw, *T)


def models(
    x: np.ndarray, label: np.ndarray, candidates: np.ndarray, T: int, perfect: bool
) -> Models:
    problems = ref.one_vs_one_problems(x, label)
    runs = {(a, b): right_runs(x_ab, y, candidates, T) for a, b, x_ab, y in problems}
    require(any(run.perfect for run in runs.values()) == perfect)
    return Models({pair: vars(run) for pair, run in runs.items()})


CUTS = np.array([[threshold, 0, pos] for threshold in (-0.5, 0.5, 1.5) for pos in (1, -1)])
MANY_ROUNDS = np.array([[0.0], [1], [2]]), np.array([0, 1, 0]), CUTS, 24
usual, easy = partial(models, perfect=False), partial(models, perfect=True)
CHECKS = [
    Check(
        "Boosts each pair on its own rows",
        3.5,
        inputs((4, 12, 40), (2, 3, 3), (1, 5, 6)),
        usual,
        cases=6,
        large=1,
        also=[MANY_ROUNDS],
    ),
    Check(
        "Class numbers may be any integers",
        1.5,
        inputs((6, 10), (2, 3), (1, 2), odd=True),
        usual,
        cases=4,
    ),
    Check(
        "One stump may separate a pair, on the threshold too",
        1,
        inputs((5, 11), (3, 5), (1, 2), touching=True),
        easy,
        cases=3,
    ),
]


def train(key: str = "a, b", args: str = "x_ab, y, candidates, T", pairs: str = "x, label") -> str:
    return f"return {{({key}): adaboost({args}) for a, b, x_ab, y in one_vs_one_problems({pairs})}}"


MISTAKES = [
    Mistake("signs-swapped", hints.BACKWARDS, train(args="x_ab, -y, candidates, T")),
    Mistake(
        "keys-swapped", "The keys are (b, a). The smaller class comes first.", train(key="b, a")
    ),
    Mistake(
        "one-against-all",
        "Each model is trained on all the rows. Use only those of its two classes.",
        train(args="x, np.where(label == a, 1, -1), candidates, T"),
    ),
    Mistake(
        "labels-kept",
        "Boosting is given the class numbers. It needs +1 and -1.",
        train(args="x_ab, np.where(y > 0, a, b), candidates, T"),
    ),
    Mistake(
        "own-candidates",
        "The stumps do not come from `candidates`. Use the table that you are given.",
        train(args="x_ab, y, candidate_pool(x_ab), T"),
    ),
    Mistake(
        "rounds-fixed",
        "The number of rounds does not follow `T`.",
        train(args="x_ab, y, candidates, 10"),
        train(args="x_ab, y, candidates, 20"),
    ),
    Mistake(
        "one-round-short",
        "Each model has one round too few.",
        train(args="x_ab, y, candidates, T - 1"),
    ),
    Mistake(
        "classes-numbered",
        hints.NUMBERED,
        train(pairs="x, np.unique(label, return_inverse=True)[1]"),
    ),
    Mistake(
        "first-pair-only",
        "Only the first pair is trained. Is `return` inside the loop?",
        "a, b, x_ab, y = one_vs_one_problems(x, label)[0]\n"
        "return {(a, b): adaboost(x_ab, y, candidates, T)}",
    ),
    Mistake(
        "not-a-dict",
        "The models should come in a dict, under the key (a, b).",
        "return [adaboost(x_ab, y, candidates, T) "
        "for a, b, x_ab, y in one_vs_one_problems(x, label)]",
    ),
    Mistake(
        "weights-of-whole-set",
        "A pair's first weights should sum to 1 over its own rows, not over all the data.",
        """
        models = {}
        for a, b, x_ab, y in one_vs_one_problems(x, label):
            w, h, alpha = np.ones(len(y)) / len(x), [], []
            for _ in range(T):
                row, error = best_weakClassifier(candidates, x_ab, w, y)
                h, alpha = [*h, row], [*alpha, compute_alpha(error)]
                w = update_weights(w, alpha[-1], weakClassifier_predict(*row, x_ab), y)
            models[a, b] = h, alpha
        return models
        """,
    ),
    Mistake(
        "both-orders",
        "Each pair needs one model only, under the key (a, b) with a < b.",
        "return {key: adaboost(x_ab, y, candidates, T) "
        "for a, b, x_ab, y in one_vs_one_problems(x, label) for key in [(a, b), (b, a)]}",
    ),
    Mistake(
        "rounds-capped",
        "Every pair gets T rounds, however few rows it has.",
        train(args="x_ab, y, candidates, min(T, len(y))"),
    ),
]
