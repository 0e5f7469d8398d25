"""Rules for figures, which are judged by the data that they show."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..pictures import Picture, picture
from ..tables import Table
from .base import Fault, Rule, matches

SEE_THROUGH = 1 << 24
SHADING = frozenset({"QuadContourSet", "TriContourSet", "QuadMesh", "PolyQuadMesh", "AxesImage"})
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

    def fault(self, problem: str, evidence: Any, shading: frozenset[str] = SHADING) -> Fault:
        """A figure with artists that the rules do not read goes to a person, unless they shade."""
        if unread := [kind for kind in self.others if kind not in shading]:
            flag = f"the figure uses {', '.join(unread[:5])}, which the grader cannot read"
            return Fault(f"{problem} Note that {flag}.", evidence, flag=flag)
        if not (len(self.marks) or len(self.segments) or self.others):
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


class FigureRule(Rule):
    """For what is drawn on `NewAxes`. A wrong figure is shown as it was read."""

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        return []

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture:
        drawing = Drawing.read(value)
        marks = drawing.marks[:, [X, Y, MARKER, FACE, EDGE, SIZE]]
        # Its colours were chosen for white paper.
        return picture(marks, drawing.segments, drawing.labels, "Your figure, redrawn.", paper=True)


@dataclass
class AxisLabels(FigureRule):
    def check(self, value: Any) -> None:
        missing = [axis for axis, label in zip("xy", Drawing.read(value).labels) if not label]
        if missing:
            raise Fault(f"The {' and the '.join(missing)} axis should be labelled.", "no label")
