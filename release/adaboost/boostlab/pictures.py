"""Small pictures of a failing case. A picture is data; `svg` draws it."""

from typing import Any

import numpy as np

MARKERS = "o.s^v<>Ddx+X*Pph"
ORANGE, BLUE, RED, GREY = 0xE8820C, 0x2F81C7, 0xE5484D, 0x8B8B8B
Picture = dict[str, Any]


def picture(marks: Any, segments: Any, labels: list[str], caption: str, **look: Any) -> Picture:
    """Marks are (x, y, marker, face, edge, size), and segments (x0, y0, x1, y1, colour).

    `look` may give a `height`, white `paper`, and the axis, "x" or "y", whose ticks are `whole`.
    """
    marks, segments = np.reshape(marks, (-1, 6))[:200], np.reshape(segments, (-1, 5))[:400]
    return {
        "marks": marks[(np.abs(marks) < 1e12).all(axis=1)].tolist(),
        "segments": segments[(np.abs(segments) < 1e12).all(axis=1)].tolist(),
        "labels": labels,
        "caption": caption,
        **look,
    }


def curves(by_name: dict[str, np.ndarray], labels: list[str]) -> Picture | None:
    """Two curves over 1, 2, 3 and so on. A single point makes no picture."""
    marks, segments = [], []
    for values, colour, size in zip(by_name.values(), (RED, BLUE), (7, 4)):
        points = list(enumerate(values[:100], 1))
        marks += [(*point, 0, colour, colour, size) for point in points]
        segments += [(*a, *b, colour) for a, b in zip(points, points[1:])]
    if not segments:
        return None
    red, blue = by_name
    return picture(marks, segments, labels, f"Red: {red}. Blue: {blue}.", whole="x")
