"""Choose a picture for a failing case. A picture is data; `svg` draws it."""

from typing import Any

import numpy as np

from .rules import Fault
from .rules.base import close, vector
from .rules.plots import MARKERS, Drawing
from .values import NewAxes

ORANGE, BLUE, RED, GREY = 0xE8820C, 0x2F81C7, 0xE5484D, 0x8B8B8B
MAX_POINTS = 40


def of(args: dict[str, Any], expected: Any, value: Any, fault: Fault) -> dict | None:
    try:
        if any(isinstance(arg, NewAxes) for arg in args.values()):
            drawing = Drawing.read(value)
            marks, caption = drawing.marks[:, [0, 1, 3, 4, 5, 6]], "Your figure, redrawn."
            # Its colours were chosen for white paper.
            return _picture(marks, drawing.segments, drawing.labels, caption) | {"paper": True}
        if "curve" in fault.extras:
            return _curves(fault.extras["curve"])
        if "threshold" in args and "x" in args:
            return _stump(args, expected, value, fault)
        if "label" in args and "weight" not in args and isinstance(expected, np.ndarray):
            return _curves({"yours": vector(value), "expected": vector(expected)})
    except Fault:  # the result is too far off to be drawn
        pass
    return None


def _picture(marks: Any, segments: Any, labels: list[str], caption: str) -> dict:
    """Marks are (x, y, marker, face, edge, size), and segments (x0, y0, x1, y1, colour)."""
    marks, segments = np.reshape(marks, (-1, 6))[:200], np.reshape(segments, (-1, 5))[:400]
    return {
        "marks": marks[(np.abs(marks) < 1e12).all(axis=1)].tolist(),
        "segments": segments[(np.abs(segments) < 1e12).all(axis=1)].tolist(),
        "labels": labels,
        "caption": caption,
    }


def _curves(curves: dict[str, np.ndarray]) -> dict | None:
    marks, segments = [], []
    for values, colour, size in zip(curves.values(), (RED, BLUE), (7, 4)):
        points = list(enumerate(values[:100], 1))
        marks += [(*point, 0, colour, colour, size) for point in points]
        segments += [(*a, *b, colour) for a, b in zip(points, points[1:])]
    red, blue = curves
    caption = f"Red: {red}. Blue: {blue}."
    return _picture(marks, segments, ["round", "error"], caption) if segments else None


def _stump(args: dict[str, Any], expected: Any, value: Any, fault: Fault) -> dict | None:
    across, threshold = args["x"][:, args["dim"]], args["threshold"]
    if len(across) > MAX_POINTS:
        return None
    signs, disputed = args.get("label", expected), fault.at
    got = vector(value, np.size(expected))  # where the shape is wrong, no picture helps
    if "weight" in args:
        disputed = _explaining(args["weight"], across == threshold, abs(got[0] - expected))
    looks = {1: (0, ORANGE, ORANGE, 9), -1: (MARKERS.index("s"), BLUE, BLUE, 9)}
    marks = [(at, point, *looks[sign]) for point, (at, sign) in enumerate(zip(across, signs))]
    marks += [(across[point], point, 0, -1, RED, 20) for point in disputed]
    line = [(threshold, -0.5, threshold, len(across) - 0.5, GREY)]
    caption = (
        f"The stump says {args['pos']:+} on the line and to its right. "
        f"{'The label' if 'label' in args else 'The right answer'} is +1 for circles and -1 for "
        f"squares.{' Disputed points are ringed.' * bool(disputed)}"
    )
    picture = _picture(marks, line, [f"x[:, {args['dim']}]", "point"], caption)
    return picture | {"height": min(70 + 24 * len(across), 190)}


def _explaining(weight: np.ndarray, on_line: np.ndarray, difference: float) -> list[int]:
    """The point, or the two on the line, whose weight alone explains a difference."""
    fits = close(weight, difference)
    fits = fits & on_line if fits.sum() > 1 else fits
    if fits.sum() == 1:
        return np.flatnonzero(fits).tolist()
    two = weight[on_line]
    explains = len(two) == 2 and close(np.array([two.sum(), np.ptp(two)]), difference).any()
    return np.flatnonzero(on_line).tolist() if explains else []
