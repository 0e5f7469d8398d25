import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake

from . import _hints as hints
from . import ref
from ._data import Data
from .lab.rules import Problems


@st.composite
def inputs(draw: st.DrawFn, odd: bool) -> tuple:
    data = Data(draw, n=(2, 9, 60), dims=(1, 3, 4))
    return data.x, data.members(data.classes((2, min(data.n, 5), 7), odd))


def problems(x: np.ndarray, label: np.ndarray) -> Problems:
    found = ref.one_vs_one_problems(x, label)
    return Problems({(a, b): np.column_stack([x_ab, label_ab]) for a, b, x_ab, label_ab in found})


CHECKS = [
    Check("Makes one problem for each pair of classes", 4.5, inputs(odd=False), problems, large=1),
    Check("Class numbers may be any integers", 1.5, inputs(odd=True), problems, cases=12),
]


def pairs(
    classes: str = "np.unique(label)",
    among: str = "a < b",
    keep: str = "(label == a) | (label == b)",
    signs: str = "np.where(y == a, 1, -1)",
    rows: str = "x[keep]",
) -> str:
    return f"""
        c = list({classes})
        return [
            (a, b, {rows}, {signs})
            for a in c for b in c if {among} for keep in [{keep}] for y in [label[keep]]
        ]
    """


COLLIDE = "Some pairs get one label only. Does a second relabelling catch what the first wrote?"
MISTAKES = [
    Mistake("signs-swapped", hints.BACKWARDS, pairs(signs="np.where(y == a, -1, 1)"), keeps=0.5),
    Mistake(
        "zero-one",
        "The labels of a pair are +1 and -1, not 1 and 0.",
        pairs(signs="1 * (y == a)"),
        keeps=0.5,
    ),
    Mistake(
        "labels-kept",
        "The rows still carry their class numbers. Boosting needs +1 and -1.",
        pairs(signs="y"),
        keeps=0.5,
    ),
    Mistake(
        "relabelling-collides",
        COLLIDE,
        pairs(signs="np.where(np.where(y == a, 1, y) == b, -1, 1)"),
        keeps=0.75,
    ),
    Mistake(
        "relabelling-collides-negative",
        COLLIDE,
        pairs(signs="np.where(np.where(y == b, -1, y) == a, 1, -1)"),
    ),
    Mistake(
        "one-against-all",
        "Every problem keeps all the rows. Keep only those of its two classes.",
        pairs(keep="label == label"),
        keeps=0.25,
    ),
    Mistake(
        "classes-between",
        "The rows of the classes between `a` and `b` are kept too.",
        pairs(keep="(label >= a) & (label <= b)"),
        keeps=0.5,
    ),
    Mistake(
        "both-orders",
        "Each pair appears twice, as (a, b) and as (b, a).",
        pairs(among="a != b"),
        keeps=0.5,
    ),
    Mistake(
        "paired-with-itself",
        "A class is paired with itself. Where should the inner loop start?",
        pairs(among="a <= b"),
        keeps=0.5,
    ),
    Mistake(
        "neighbours-only",
        "Only neighbouring classes are paired. Every class must meet every other.",
        pairs(among="c.index(b) == c.index(a) + 1"),
        keeps=0.25,
    ),
    Mistake(
        "last-class-skipped",
        "The last class is in no pair. Where do your loops end?",
        pairs("np.unique(label)[:-1]"),
        keeps=0.5,
    ),
    Mistake("classes-numbered", hints.NUMBERED, pairs("range(len(set(label)))"), fails=CHECKS[1]),
    Mistake("classes-up-to-max", hints.NUMBERED, pairs("range(label.max() + 1)")),
    Mistake(
        "classes-min-to-max",
        hints.NUMBERED,
        pairs("range(label.min(), label.max() + 1)"),
    ),
    Mistake(
        "classes-unsorted",
        "Some pairs have a > b. Are the classes sorted first?",
        pairs("dict.fromkeys(label)", "c.index(a) < c.index(b)"),
        keeps=0.75,
    ),
    Mistake(
        "classes-from-set",
        "Some pairs have a > b. Do they come from a set, which has no order?",
        pairs("set(label.tolist())", "c.index(a) < c.index(b)"),
    ),
    Mistake(
        "rows-out-of-order",
        "The rows and their labels are not in the same order.",
        pairs(rows="np.vstack([x[label == a], x[label == b]])"),
        keeps=0.5,
    ),
    Mistake(
        "positions-for-classes",
        "`a` and `b` are positions in the list of classes. Give the class numbers.",
        "\n        label = np.unique(label, return_inverse=True)[1]" + pairs(),
    ),
    Mistake(
        "all-rows-kept",
        "The labels are those of the pair, but `x_ab` still has every row.",
        pairs(rows="x"),
        keeps=0.5,
    ),
    Mistake(
        "repeats-dropped",
        "Equal rows occur only once. Each is a point of its own, so keep them all.",
        pairs(
            keep="[i for i in np.unique(np.c_[x, label], axis=0, return_index=True)[1] "
            "if label[i] in (a, b)]"
        ),
        keeps=0.75,
    ),
    Mistake(
        "pairs-leak",
        "The first pair is right, and later ones lack rows. Are `x` and `label` overwritten by "
        "those of one pair?",
        """
        from itertools import combinations
        problems = []
        for a, b in combinations(np.unique(label), 2):
            keep = (label == a) | (label == b)
            x, label = x[keep], label[keep]
            problems.append((a, b, x, np.where(label == a, 1, -1)))
        return problems
        """,
        keeps=0.5,
    ),
]
