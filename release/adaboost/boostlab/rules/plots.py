"""Rules for figures, judged by the data that they show."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from .base import Fault, Rule, close, matches, number_text

MARKERS = "o.s^v<>Ddx+X*Pph"
SEE_THROUGH = 1 << 24
X, Y, LAYER, MARKER, FACE, EDGE, SIZE, WIDTH = range(8)


@dataclass
class Drawing:
    marks: np.ndarray  # a row for each marker, with the columns above; colours are 0xRRGGBB or -1
    segments: np.ndarray  # a row (x0, y0, x1, y1, colour) for each straight piece of line
    labels: list[str]
    others: list[str]  # the kinds of any other artists

    @classmethod
    def read(cls, value: Any) -> "Drawing":
        try:
            marks, segments = value["marks"].reshape(-1, 8), value["segments"].reshape(-1, 5)
            x_label, y_label = (label.strip() for label in value["labels"])
            others = [kind.strip() for kind in value["others"]]
        except (TypeError, ValueError, LookupError, AttributeError):
            raise Fault("The figure holds far too much to be read.") from None
        finite = [rows[np.isfinite(rows).all(axis=1)].astype(float) for rows in (marks, segments)]
        return cls(finite[0], finite[1], [x_label, y_label], others)

    def fault(self, problem: str, evidence: Any) -> Fault:
        """A figure made of artists that the rules do not read goes to a person."""
        if self.others:
            flag = f"the figure uses {', '.join(self.others[:5])}, which the grader cannot read"
            return Fault(f"{problem} Note that {flag}.", evidence, flag=flag)
        if not len(self.marks) and not len(self.segments):
            return Fault("Nothing was drawn on `ax`.")
        return Fault(problem, evidence)

    def has(self, points: np.ndarray) -> bool:
        drawn = np.vstack([self.marks[:, :2], self.segments[:, :2], self.segments[:, 2:4]])
        return bool(matches(drawn, points).any(axis=0).all())

    def on(self, x: np.ndarray) -> list[list[tuple]]:
        """The styles drawn on each point. A layer that lies mostly elsewhere is background."""
        hits = matches(self.marks[:, :2], x)
        _, layer = np.unique(self.marks[:, LAYER], return_inverse=True)
        share = np.bincount(layer, hits.any(axis=1)) / np.bincount(layer)
        hits &= (share[layer] > 0.5)[:, None]
        return [[tuple(mark) for mark in self.marks[hit, MARKER:].tolist()] for hit in hits.T]

    def has_line(self, threshold: float, dim: int) -> bool:
        start, end = self.segments[:, :2], self.segments[:, 2:4]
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
        marker, face, _, size, _ = cover
        if 0 <= face < SEE_THROUGH and marker in (MARKERS.index("o"), MARKERS.index("s")):
            styles = [
                [m for i, m in enumerate(marks) if cover not in marks[i + 1 :] or m[3] > size]
                for marks in styles
            ]
    return styles


def _points(mask: np.ndarray) -> set[int]:
    return set(np.flatnonzero(mask).tolist())


@dataclass
class Curve(Rule):
    errors: np.ndarray

    def check(self, value: Any) -> None:
        drawing, errors = Drawing.read(value), self.errors
        rounds = np.arange(len(errors))

        def shows(across: np.ndarray, up: np.ndarray, axes: int = 1) -> bool:
            return any(
                drawing.has(np.column_stack([across + start, up][::axes])) for start in (0, 1)
            )

        in_percent = "%" in drawing.labels[1] or "percent" in drawing.labels[1].lower()
        if shows(rounds, errors) or in_percent and shows(rounds, 100 * errors):
            return
        instead = {
            "has the errors across and the rounds up": shows(rounds, errors, -1),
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


@dataclass
class AxisLabels(Rule):
    def check(self, value: Any) -> None:
        missing = [axis for axis, label in zip("xy", Drawing.read(value).labels) if not label]
        if missing:
            raise Fault(f"The {' and the '.join(missing)} axis should be labelled.", "no label")


@dataclass
class StepPoints(Rule):
    x: np.ndarray

    def check(self, value: Any) -> None:
        drawing = Drawing.read(value)
        styles = drawing.on(self.x)
        if not all(styles):
            if all(drawing.on(self.x[:, ::-1])):
                raise Fault("Dimension 0 should go across, and dimension 1 up.")
            point = self.x[styles.index([])]
            evidence = "some missing" if any(styles) else "all missing"
            raise drawing.fault(f"The point {tuple(point.tolist())} is not drawn.", evidence)


@dataclass
class StepClasses(Rule):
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
            raise drawing.fault(problem, "all alike" if alike else "not by label")


@dataclass
class StepLines(Rule):
    h: np.ndarray

    def check(self, value: Any) -> None:
        drawing = Drawing.read(value)
        stumps = [(threshold, int(dim)) for threshold, dim, _ in self.h]
        right = [drawing.has_line(threshold, dim) for threshold, dim in stumps]
        across = [drawing.has_line(threshold, 1 - dim) for threshold, dim in stumps]
        if not all(right):
            threshold, dim = stumps[right.index(False)]
            way = ["vertical", "horizontal"][dim]
            problem = f"There is no {way} line at {number_text(threshold)}."
            raise drawing.fault(problem, [right, across])
        if len(stumps) > 1 and all(across):
            raise Fault("Every stump is drawn both as a vertical and as a horizontal line.")


@dataclass
class StepMarks(Rule):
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
        raise drawing.fault(problem, counts > 1)
