from functools import partial
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake, require, size

from . import _hints as hints
from . import ref
from ._data import Data
from ._runs import is_full, right_runs
from .lab.rules import Models, Run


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


def after_an_early_stop(x: np.ndarray, label: np.ndarray, candidates: np.ndarray, T: int) -> Models:
    """A perfect pair is followed by one that needs all its rounds, so what it leaves shows."""
    rule = models(x, label, candidates, T, perfect=True)
    runs = [Run(**fields) for fields in rule.pairs.values()]
    require(any(first.perfect and is_full(second) for first, second in pairwise(runs)))
    return rule


CUTS = np.array([[threshold, 0, pos] for threshold in (-0.5, 0.5, 1.5) for pos in (1, -1)])
MANY_ROUNDS = np.array([[0.0], [1], [2]]), np.array([0, 1, 0]), CUTS, 24
usual, easy = partial(models, perfect=False), partial(models, perfect=True)
CHECKS = [
    Check(
        "Boosts each pair on its own rows",
        4,
        inputs((4, 12, 40), (2, 3, 3), (1, 5, 6)),
        usual,
        cases=6,
        large=1,
        also=[MANY_ROUNDS],
    ),
    Check(
        "Class numbers may be any integers",
        1,
        inputs((6, 10), (2, 3), (1, 2), odd=True),
        usual,
        cases=4,
    ),
    Check(
        "One stump may separate a pair, on the threshold too",
        0.5,
        inputs((5, 11), (3, 5), (1, 2), touching=True),
        easy,
        cases=3,
    ),
    Check(
        "Each pair starts afresh",
        0.5,
        inputs((7, 11), (3, 4), (3, 3)),
        after_an_early_stop,
        cases=3,
    ),
]
STEPS = ["adaboost", "one_vs_one_problems"]


def train(key: str = "a, b", args: str = "x_ab, y, candidates, T", pairs: str = "x, label") -> str:
    return f"return {{({key}): adaboost({args}) for a, b, x_ab, y in one_vs_one_problems({pairs})}}"


def in_turn(before: str, each: str) -> str:
    """`each` boosts one pair, and `before` sets what the pairs should not share."""
    return f"""
        models = {{}}
        {before}
        for a, b, x_ab, y in one_vs_one_problems(x, label):
            {each}
        return models
    """


MISTAKES = [
    Mistake("signs-swapped", hints.BACKWARDS, train(args="x_ab, -y, candidates, T"), keeps=0.5),
    Mistake(
        "keys-swapped",
        "The keys are not the pairs (a, b). Does the smaller class come first?",
        train(key="b, a"),
        keeps=0.25,
    ),
    Mistake(
        "one-against-all",
        "Each model is that of `a` against all other rows. Is it trained on its two classes alone?",
        train(args="x, np.where(label == a, 1, -1), candidates, T"),
        keeps=0.25,
    ),
    Mistake(
        "labels-kept",
        "The models are those of other labels than +1 and -1. Is boosting given the class numbers?",
        train(args="x_ab, np.where(y > 0, a, b), candidates, T"),
        keeps=0.25,
    ),
    Mistake(
        "own-candidates",
        "The stumps are not rows of `candidates`. Do you make a table of your own?",
        train(args="x_ab, y, candidate_pool(x_ab), T"),
        keeps=0.25,
    ),
    Mistake(
        "rounds-fixed",
        "The number of rounds does not follow `T`.",
        train(args="x_ab, y, candidates, 10"),
        train(args="x_ab, y, candidates, 20"),
        keeps=0.5,
    ),
    Mistake(
        "one-round-short",
        "Each model has one round too few.",
        train(args="x_ab, y, candidates, T - 1"),
        keeps=0.75,
    ),
    Mistake(
        "classes-numbered",
        hints.NUMBERED,
        train(pairs="x, np.unique(label, return_inverse=True)[1]"),
        fails=CHECKS[1],
    ),
    Mistake(
        "first-pair-only",
        "Only the first pair is trained. Is `return` inside the loop?",
        "a, b, x_ab, y = one_vs_one_problems(x, label)[0]\n"
        "return {(a, b): adaboost(x_ab, y, candidates, T)}",
        keeps=0.25,
    ),
    Mistake(
        "not-a-dict",
        "The result is no dict. Is each model stored under the key (a, b)?",
        "return [adaboost(x_ab, y, candidates, T) "
        "for a, b, x_ab, y in one_vs_one_problems(x, label)]",
    ),
    Mistake(
        "weights-of-whole-set",
        "Each pair's first error is too small. Do its first weights sum to 1 over its own rows?",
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
        keeps=0.5,
    ),
    Mistake(
        "both-orders",
        "There are twice as many keys as pairs. Does each occur as (a, b) and as (b, a)?",
        "return {key: adaboost(x_ab, y, candidates, T) "
        "for a, b, x_ab, y in one_vs_one_problems(x, label) for key in [(a, b), (b, a)]}",
        keeps=0.25,
    ),
    Mistake(
        "rounds-capped",
        "A pair with few rows gets fewer than T rounds. Is T cut to their number?",
        train(args="x_ab, y, candidates, min(T, len(y))"),
        keeps=0.75,
    ),
    Mistake(
        "weights-leak",
        "The first pair is right, and a later one is not. Do the weights carry over?",
        """
        models, weight = {}, np.ones(len(x))
        for a, b, x_ab, y in one_vs_one_problems(x, label):
            keep, h, alpha = (label == a) | (label == b), [], []
            w = weight[keep] / weight[keep].sum()
            for _ in range(T):
                row, error = best_weakClassifier(candidates, x_ab, w, y)
                h, alpha = [*h, row], [*alpha, compute_alpha(error)]
                w = update_weights(w, alpha[-1], weakClassifier_predict(*row, x_ab), y)
            models[a, b], weight[keep] = (h, alpha), w * len(y)
        return models
        """,
        keeps=0.5,
    ),
    Mistake(
        "lists-leak",
        "A model holds the rounds of other pairs too. Do `h` and `alpha` start empty for each?",
        *[
            in_turn(
                "h, alpha = [], []",
                "new = adaboost(x_ab, y, candidates, T); h += [*new[0]]; alpha += [*new[1]]; "
                f"models[a, b] = {model}",
            )
            for model in ("h, alpha", "h[:], alpha[:]")
        ],
        keeps=0.5,
    ),
    Mistake(
        "arrays-shared",
        "Every pair has the model of the last one. Do they all write into the same arrays?",
        in_turn("", "models = dict.fromkeys([*models, (a, b)], adaboost(x_ab, y, candidates, T))"),
        keeps=0.5,
    ),
    Mistake(
        "stop-leaks",
        "A pair goes wrong after one that stops early. Does that stop change T, or set a flag?",
        in_turn("", "models[a, b] = h, alpha = adaboost(x_ab, y, candidates, T); T = len(h)"),
        fails=CHECKS[3],
    ),
    Mistake("negative-alpha", keeps=0.75),
    Mistake(
        "no-guard",
        "It is right until one stump separates a pair, or a point lies on a threshold. What does "
        "your alpha do at an error of 0? Does that point get `pos`?",
        fails=CHECKS[2],
    ),
]
