"""Compare a figure with the reference's: the same curves, points and bars, in any style."""

from dataclasses import dataclass

import numpy as np

from ..pictures import BLUE, RED, Picture, picture
from ..tables import number_text
from .base import Fault, matches
from .parts import compare as compare_parts

NEAR = 0.005  # of the figure's width or height. A curve may be drawn through more or fewer points
BATCH = 200  # points that are measured against all others at once


@dataclass
class Panel:
    """What is drawn on one pair of axes."""

    curves: np.ndarray  # a row (x0, y0, x1, y1) for each straight piece
    points: np.ndarray  # markers that no line joins
    points_on_curves: np.ndarray
    bars: np.ndarray  # a row (x0, y0, x1, y1) for each, from its foot to its top
    images: list
    others: list[str]  # the kinds of any other artists
    zero_lines: np.ndarray  # the curves that only mark an axis, and so are never stray

    @classmethod
    def read(cls, parts: dict) -> "Panel":
        def rows(array: np.ndarray, width: int) -> np.ndarray:
            array = array.reshape(-1, width).astype(float)
            return array[np.isfinite(array).all(axis=1)]

        def with_length(lines: np.ndarray) -> np.ndarray:
            return lines[(lines[:, :2] != lines[:, 2:]).any(axis=1)]

        return cls(
            with_length(rows(np.hstack([parts["curves"][:-1], parts["curves"][1:]]), 4)),
            rows(parts["points"], 2),
            rows(parts["points_on_curves"], 2),
            with_length(rows(parts["bars"], 4)),
            parts["images"],
            [kind[:40] for kind in parts["others"]],
            with_length(rows(parts.get("zero_lines", np.zeros(0)), 4)),
        )

    @property
    def markers(self) -> np.ndarray:
        return np.vstack([self.points, self.points_on_curves])

    @property
    def data_curves(self) -> np.ndarray:
        zero_lines = set(map(tuple, self.zero_lines.tolist()))
        return self.curves[[tuple(piece) not in zero_lines for piece in self.curves.tolist()]]

    @property
    def places(self) -> np.ndarray:
        return np.vstack([self.markers, self.curves.reshape(-1, 2)])


def compare(right: list[dict], got: list[dict]) -> None:
    """Raises a Fault, whose `panels` are the first two that differ."""
    if not got:
        raise Fault("Nothing was drawn.")
    if len(got) != len(right):
        raise Fault(f"The figure has {len(got)} plots, but should have {len(right)}.")
    for number, panels in enumerate(zip(map(Panel.read, right), map(Panel.read, got)), 1):
        due, yours = panels
        if difference := _difference(due, yours):
            problem = f"{f'Plot {number}' if len(right) > 1 else 'The plot'} {difference}."
            unread = ", ".join([kind for kind in yours.others if kind not in due.others][:5])
            flag = f"the figure uses {unread}, which the grader cannot read" if unread else ""
            raise Fault(problem, panels=panels, flag=flag)
        compare_parts(due.images, yours.images, ".images")


def _difference(right: Panel, got: Panel) -> str:
    span = np.ptp(right.places, axis=0) if len(right.places) else np.ones(2)
    scale = np.where(span > 1e-9, span, 1)
    for what, rows in [
        ("lacks the point {}", _unmatched(right.points, got.markers)),
        ("lacks the bar from {} to {}", _unmatched(right.bars, got.bars)),
        ("lacks the curve through {}", _off_curves(right.curves, got.curves, scale)),
        ("has a point at {}, which should not be there", _unmatched(got.points, right.places)),
        ("has a bar from {} to {}, which should not be there", _unmatched(got.bars, right.bars)),
        ("has a stray curve through {}", _off_curves(got.data_curves, right.curves, scale)),
    ]:
        if len(rows):
            places = rows[0].reshape(-1, 2)
            return what.format(*(f"({number_text(x)}, {number_text(y)})" for x, y in places))
    return ""


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]


def _unmatched(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The first few rows that are not among the others."""
    for batch in _batches(rows):
        if len(lost := batch[~matches(batch, among).any(axis=1)]):
            return lost
    return rows[:0]


def _off_curves(pieces: np.ndarray, others: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The first few ends and middles of these pieces that lie on none of the others."""
    if np.array_equal(pieces, others):
        return pieces[:0]
    starts, ends = pieces[:, :2], pieces[:, 2:]
    origin, step = others[:, :2] / scale, (others[:, 2:] - others[:, :2]) / scale
    for batch in _batches(np.vstack([starts, ends, (starts + ends) / 2])):
        offset = batch[:, None] / scale - origin
        along = np.clip((offset * step).sum(axis=2) / (step**2).sum(axis=1), 0, 1)
        distance = np.linalg.norm(offset - along[..., None] * step, axis=2)
        if len(lost := batch[~(distance <= NEAR).any(axis=1)]):
            return lost
    return pieces[:0]


def overlaid(right: Panel, got: Panel) -> Picture:
    marks, segments = [], []
    for panel, colour, size in [(got, RED, 7), (right, BLUE, 4)]:
        dots = np.vstack([panel.markers, panel.bars[:, 2:]])[:100]
        marks += [(*dot, 0, colour, colour, size) for dot in dots]
        lines = np.vstack([panel.bars, panel.curves])
        segments += [(*line, colour) for line in lines[:: len(lines) // 200 + 1]]
    return picture(marks, segments, ["", ""], "Red: yours. Blue: expected.")
