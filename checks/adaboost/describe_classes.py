import numpy as np
from hypothesis import strategies as st

from autograder.declare import Check, Mistake

from . import _hints as hints
from . import ref
from ._data import ALPHAS, Data
from ._votes import TIED
from .lab.rules import Descriptions

NAMES = ["pitch", "attack", "decay", "flux", "centroid", "spread", "crest"]


@st.composite
def inputs(draw: st.DrawFn, odd: bool = False, alphas: list[float] = ALPHAS) -> tuple:
    data = Data(draw, n=(3, 3))
    return data.models(data.classes((2, 4, 6), odd), (1, 4, 4), alphas), NAMES[: data.dims]


def descriptions(models: dict, feature_names: list[str]) -> Descriptions:
    """What the reference says of each row of largest alpha, taken alone."""
    options: dict = {}
    for pair, (h, alpha) in models.items():
        for row in h[alpha == alpha.max()]:
            alone = ref.describe_classes({pair: (row[None], np.ones(1))}, feature_names)
            for c, [(other, *entry)] in alone.items():
                options.setdefault(c, {}).setdefault(other, []).append(tuple(entry))
    return Descriptions(options)


CHECKS = [
    Check(
        "Describes each class against each other class",
        3.5,
        inputs(),
        descriptions,
        cases=10,
        large=1,
    ),
    Check("Class numbers may be any integers", 1, inputs(odd=True), descriptions, cases=4),
    Check(
        "Copes with equal and negative alphas",
        0.5,
        inputs(alphas=[*TIED, -3.0]),
        descriptions,
        cases=5,
    ),
]


def describe(
    row: str = "alpha.argmax()",
    name: str = "feature_names[int(d)]",
    sides: str = "p > 0, p < 0",
    both: str = "2",
    start: str = "np.unique(list(models))",
) -> str:
    return f"""
        found = {{c: [] for c in {start}}}
        for (a, b), (h, alpha) in models.items():
            t, d, p = h[{row}]
            for c, other, above in list(zip((a, b), (b, a), ({sides})))[:{both}]:
                found[c].append((other, {name}, t, ">=" if above else "<"))
        return found
    """


MISTAKES = [
    Mistake(
        "first-row",
        "This describes the first stump. The one of largest alpha may come later.",
        describe("0"),
        keeps=0.25,
    ),
    Mistake(
        "last-row",
        "This describes the last stump, not the one of largest alpha.",
        describe("-1"),
        keeps=0.25,
    ),
    Mistake(
        "smallest-alpha",
        "This describes the stump of smallest alpha.",
        describe("alpha.argmin()"),
        keeps=0.5,
    ),
    Mistake(
        "absolute-alpha",
        "A large negative alpha is chosen. Do you compare the alphas by their size?",
        describe("abs(alpha).argmax()"),
    ),
    Mistake(
        "repeats-summed",
        "The alphas of a repeated stump are added up. Take the single largest row.",
        describe("np.argmax([alpha[(h == r).all(axis=1)].sum() for r in h])"),
        keeps=0.75,
    ),
    Mistake("signs-swapped", hints.BACKWARDS, describe(sides="p < 0, p > 0"), keeps=0.5),
    Mistake(
        "pos-ignored",
        "The side does not depend on `pos`. Who is above the threshold when pos is -1?",
        describe(sides="True, False"),
        keeps=0.5,
    ),
    Mistake(
        "same-side-for-both",
        "Both classes get the same side. If high values speak for `a`, what speaks for `b`?",
        describe(sides="p > 0, p > 0"),
        keeps=0.5,
    ),
    Mistake(
        "only-a-described",
        "Only `a` is described. Each model describes both of its classes.",
        describe(both="1"),
        keeps=0.25,
    ),
    Mistake(
        "dim-for-name",
        "The feature's name is no text. Do you give its number?",
        describe(name="int(d)"),
        keeps=0.25,
    ),
    Mistake(
        "name-off-by-one",
        "Each name is that of the feature before. Do you count dimensions from 1?",
        describe(name="feature_names[int(d) - 1]"),
        keeps=0.75,
    ),
    Mistake("float-dim", hints.FLOAT_DIM, describe(name="feature_names[d]"), raises=True),
    Mistake(
        "classes-numbered",
        hints.NUMBERED,
        describe(start="range(len(np.unique(list(models))))"),
        fails=CHECKS[1],
    ),
    Mistake(
        "threshold-rounded",
        "The threshold is rounded. Return it as it is.",
        *[describe().replace(", t,", f", round(t, {k}),") for k in (2, 1, 3)],
        keeps=0.75,
    ),
    Mistake(
        "one-shared-list",
        "Every class has the entries of all classes. Do they share one list?",
        describe().replace("{c: [] for c in", "{c: shared for shared in [[]] for c in"),
        keeps=0.5,
    ),
    Mistake(
        "entries-overwritten",
        "Each class keeps only its last entry. Do you add to its list, or replace it?",
        describe().replace("found[c].append(", "found[c] = []; found[c].append("),
        keeps=0.5,
    ),
]
