"""Tables and pictures of points, stumps and models, for the rules to choose from."""

from itertools import zip_longest
from typing import Any

import numpy as np

from boostlab import tables
from boostlab.pictures import BLUE, GREY, MARKERS, ORANGE, RED, Picture, picture
from boostlab.tables import MAX_READ, Table, exact, numbered, text

STUMP = ["threshold", "dim", "pos"]
MAX_POINTS = 40  # in a picture


def points(
    x: np.ndarray, weight: np.ndarray | None = None, label: np.ndarray | None = None
) -> Table:
    given = {"weight": weight, "label": label}
    columns = {name: column for name, column in given.items() if column is not None}
    return numbered("point", {**exact(x, "x"), **columns})


def candidates(rows: np.ndarray) -> Table:
    return numbered("candidate", exact(rows, *STUMP))


def ensemble(h: np.ndarray, alpha: np.ndarray) -> Table:
    return numbered("stump", exact(h, *STUMP) | exact(alpha, "alpha"))


def models(by_pair: dict) -> Table:
    rows = [[pair, *row, a] for pair, (h, alpha) in by_pair.items() for row, a in zip(h, alpha)]
    return tables.table(["pair", *STUMP, "alpha"], rows)


def rounds(value: Any) -> list[str]:
    """A line for each round of a model (h, alpha), or of a dict of them."""
    if isinstance(value, dict):
        items = sorted(value.items(), key=lambda item: text(item[0]))
        return [f"{text(pair)}: {row}" for pair, model in items for row in rounds(model)][:MAX_READ]
    if isinstance(value, tuple) and len(value) == 2 and all(map(tables.is_sequence, value)):
        pairs = zip_longest(value[0][:MAX_READ], value[1][:MAX_READ], fillvalue="none")
        return [f"{text(row)}, alpha {text(alpha)}" for row, alpha in pairs]
    return tables.rows_of(value)


def stump(
    row: tuple, x: np.ndarray, signs: np.ndarray, meaning: str, disputed: list[int]
) -> Picture | None:
    """The points along the stump's dimension. `meaning` says what their `signs` are."""
    threshold, dim, pos = row
    across = x[:, dim]
    if len(across) > MAX_POINTS:
        return None
    looks = {1: (0, ORANGE, ORANGE, 9), -1: (MARKERS.index("s"), BLUE, BLUE, 9)}
    marks = [(at, point, *looks[sign]) for point, (at, sign) in enumerate(zip(across, signs))]
    marks += [(across[point], point, 0, -1, RED, 20) for point in disputed]
    line = [(threshold, -0.5, threshold, len(across) - 0.5, GREY)]
    caption = (
        f"The stump says {pos:+} on the line and to its right. "
        f"{meaning} is +1 for circles and -1 for squares."
    )
    if disputed:
        caption += " Disputed points are ringed."
    height = min(70 + 24 * len(across), 190)
    return picture(marks, line, [f"x[:, {dim}]", "point"], caption, height=height, whole="y")
