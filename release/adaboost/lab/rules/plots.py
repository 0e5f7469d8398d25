"""Rules for the two figures."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from boostlab.pictures import MARKERS
from boostlab.rules import Fault, FigureRule
from boostlab.rules.figure import EDGE, FACE, MARKER, SEE_THROUGH, SHADING, SIZE, WIDTH, Drawing
from boostlab.tables import Table, number_text

from . import show
from .base import close

# Besides meshes and images, `axvspan` and `fill_between` can shade a stump's side.
REGIONS = SHADING | {"Rectangle", "Polygon", "PolyCollection", "FillBetweenPolyCollection"}


def _has_line(drawing: Drawing, threshold: float, dim: int) -> bool:
    start, end = drawing.segments[:, :2], drawing.segments[:, 2:4]
    at = close(start[:, dim], threshold) & close(end[:, dim], threshold)
    return bool((at & (start[:, 1 - dim] != end[:, 1 - dim])).any())


def _groups(styles: list[list[tuple]], columns: list[int]) -> list[set[int]]:
    """Each set of points that some look, made of these columns, picks out."""
    groups: dict[tuple, set[int]] = {}
    for count in range(1, len(columns) + 1):
        for some in combinations(columns, count):
            for point, marks in enumerate(styles):
                for mark in marks:
                    look = tuple([mark[column - MARKER] for column in some])
                    groups.setdefault((some, look), set()).add(point)
    return list(groups.values())


def _uncovered(styles: list[list[tuple]]) -> list[list[tuple]]:
    """Leave out what lies under an opaque mark that every point has."""
    for cover in set.intersection(*map(set, styles)):
        marker, face, *_ = cover
        if 0 <= face < SEE_THROUGH and marker in (MARKERS.index("o"), MARKERS.index("s")):
            styles = [_visible(marks, cover) for marks in styles]
    return styles


def _visible(marks: list[tuple], cover: tuple) -> list[tuple]:
    """Those of one point's marks that are larger than the cover, or do not lie under it."""
    size = SIZE - MARKER
    return [
        mark
        for layer, mark in enumerate(marks, 1)
        if mark[size] > cover[size] or cover not in marks[layer:]
    ]


def _points(mask: np.ndarray) -> set[int]:
    return set(np.flatnonzero(mask).tolist())


@dataclass
class Curve(FigureRule):
    errors: np.ndarray

    def check(self, value: Any) -> None:
        drawing, errors = Drawing.read(value), self.errors
        rounds = np.arange(len(errors))

        def shows(when: np.ndarray, values: np.ndarray, sideways: bool = False) -> bool:
            """The rounds may be counted from 0 or from 1."""
            curves = [np.column_stack([when + start, values]) for start in (0, 1)]
            return any(drawing.has(np.fliplr(curve) if sideways else curve) for curve in curves)

        in_percent = "%" in drawing.labels[1] or "percent" in drawing.labels[1].lower()
        if shows(rounds, errors) or in_percent and shows(rounds, 100 * errors):
            return
        instead = {
            "has the errors across and the rounds up": shows(rounds, errors, sideways=True),
            "shows 1 - error": shows(rounds, 1 - errors),
            "shows the errors times 100": shows(rounds, 100 * errors),
            "shows the errors in reverse": shows(rounds, errors[::-1]),
            "shows the errors sorted": any(shows(rounds, np.sort(errors)[::k]) for k in (1, -1)),
            "shows the least error so far": shows(rounds, np.minimum.accumulate(errors)),
            "shows the sum of the errors so far": shows(rounds, errors.cumsum()),
            "lacks the last round": shows(rounds[:-1], errors[:-1]),
            "lacks the first round": shows(rounds[:-1], errors[1:]) | shows(rounds[1:], errors[1:]),
            "does not show each error at its round": True,
        }
        what = next(what for what, fits in instead.items() if fits)
        raise drawing.fault(f"The figure {what}.", what)

    @property
    def telling(self) -> bool:
        return len(self.errors) > 4


class _Step(FigureRule):
    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        h, alpha, x, label, _ = args.values()
        return [show.ensemble(h, alpha), show.points(x, label=label)]


@dataclass
class StepPoints(_Step):
    x: np.ndarray

    def check(self, value: Any) -> None:
        drawing = Drawing.read(value)
        styles = drawing.on(self.x)
        if not all(styles):
            if all(drawing.on(self.x[:, ::-1])):
                raise Fault("Dimension 0 should go across, and dimension 1 up.")
            point = self.x[styles.index([])]
            evidence = "some missing" if any(styles) else "all missing"
            raise drawing.fault(
                f"The point {tuple(point.tolist())} is not drawn.", evidence, REGIONS
            )


@dataclass
class StepClasses(_Step):
    x: np.ndarray
    label: np.ndarray

    def check(self, value: Any) -> None:
        drawing = Drawing.read(value)
        styles = _uncovered(drawing.on(self.x))
        groups = _groups(styles, [MARKER, FACE, EDGE])
        if not any(_points(self.label == sign) in groups for sign in (1, -1)):
            looks = [{mark[: SIZE - MARKER] for mark in marks} for marks in styles]
            alike = set.intersection(*looks)
            problem = "No colour or marker tells the two classes of `label` apart."
            raise drawing.fault(problem, "all alike" if alike else "not by label", REGIONS)


@dataclass
class StepLines(_Step):
    h: np.ndarray

    def check(self, value: Any) -> None:
        drawing = Drawing.read(value)
        stumps = [(threshold, int(dim)) for threshold, dim, _ in self.h]
        right = [_has_line(drawing, threshold, dim) for threshold, dim in stumps]
        across = [_has_line(drawing, threshold, 1 - dim) for threshold, dim in stumps]
        if not all(right):
            threshold, dim = stumps[right.index(False)]
            way = ["vertical", "horizontal"][dim]
            problem = f"There is no {way} line at {number_text(threshold)}."
            raise drawing.fault(problem, [right, across], REGIONS)
        if len(stumps) > 1 and all(across):
            raise Fault("Every stump is drawn both as a vertical and as a horizontal line.")


@dataclass
class StepMarks(_Step):
    x: np.ndarray
    label: np.ndarray
    missed: np.ndarray

    def check(self, value: Any) -> None:
        drawing = Drawing.read(value)
        styles, missed = drawing.on(self.x), _points(self.missed)
        counts = np.array([len(marks) for marks in styles])
        # One class may be drawn over all the points, so count from the plainest of each class.
        plainest = np.array([counts[self.label == sign].min() for sign in self.label])
        marked = _points(counts > plainest)
        if marked == missed or missed in _groups(styles, [MARKER, FACE, EDGE, SIZE, WIDTH]):
            return
        point = min(marked ^ missed)
        problem = "is wrong, but has no further mark" if point in missed else "is right, but marked"
        problem = f"The point {tuple(self.x[point].tolist())} {problem}."
        raise drawing.fault(problem, counts > 1, REGIONS)
