"""Reduce a figure to the data that it shows, so that plots are never judged by pixels."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import StepPatch
from matplotlib.path import Path

from .pictures import MARKERS
from .rules.figure import SEE_THROUGH

SHADING = 400  # an artist with more points than this is background
_spare: list[Any] = []


def prepare(count: int) -> None:
    """Build figures ahead of time. A process that forks pays for them once."""
    for _ in range(count):
        _spare.append(plt.subplots()[0].canvas.manager)
    Gcf.figs.clear()
    _marker_names()


@contextmanager
def new_axes() -> Iterator[Axes]:
    """Empty axes, current in pyplot. All figures opened meanwhile are closed unseen."""
    before, show = set(plt.get_fignums()), plt.show
    plt.show = lambda *args, **kwargs: None
    try:
        if _spare:
            Gcf.set_active(_spare.pop())
        else:
            plt.subplots()
        yield plt.gca()
    finally:
        plt.show = show
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def shown(ax: Axes) -> dict[str, Any]:
    """What is on `ax`, in data coordinates. `rules.figure.Drawing` describes the form."""
    marks, segments, others = [np.empty((0, 8))], [np.empty((0, 5))], set()
    artists: list[Any] = [*ax.lines, *ax.collections, *ax.patches, *ax.texts, *ax.images]
    order = {artist: (artist.zorder, i) for i, artist in enumerate(ax.get_children())}
    for layer, artist in enumerate(sorted(artists, key=order.__getitem__)):
        if not artist.get_visible():
            continue
        if isinstance(artist, Line2D):
            xy = _in_data(ax, artist.get_transform(), artist.get_xydata())
            if artist.get_linestyle() != "None" and artist.get_linewidth() > 0:
                segments.append(_segments(xy, artist.get_color()))
            marks.append(_line_marks(artist, xy, layer))
        elif isinstance(artist, PathCollection):
            marks.append(_scatter_marks(ax, artist, layer))
        elif isinstance(artist, LineCollection):
            colours = to_rgba_array(artist.get_color())
            colour = colours[0] if len(colours) else "grey"
            for xy in artist.get_segments()[:SHADING]:
                segments.append(_segments(_in_data(ax, artist.get_transform(), xy), colour))
        elif isinstance(artist, StepPatch):
            values, edges, _ = artist.get_data()
            xy = np.column_stack([np.repeat(edges, 2)[1:-1], np.repeat(values, 2)])
            segments.append(_segments(xy, "C0"))
        else:
            others.add(type(artist).__name__)
    return {
        "marks": np.vstack(marks),
        "segments": np.vstack(segments),
        "labels": [ax.get_xlabel(), ax.get_ylabel()],
        "others": sorted(others),
    }


def _in_data(ax: Axes, transform: Any, xy: Any) -> np.ndarray:
    xy = np.ma.filled(np.ma.asarray(xy, float), np.nan).reshape(-1, 2)
    if len(xy) > SHADING:
        return xy[:0]
    if transform is ax.transData:
        return xy
    ax.get_xlim()  # settles any pending autoscaling, on which these transforms depend
    return (transform - ax.transData).transform(xy)


def _colours(colours: Any, count: int, alpha: float | None = None) -> np.ndarray:
    """Each colour as 0xRRGGBB, plus SEE_THROUGH unless it is opaque, or -1 for none."""
    rgba = to_rgba_array(colours, alpha)
    codes = np.round(rgba[:, :3] * 255) @ [65536, 256, 1] + SEE_THROUGH * (rgba[:, 3] < 1)
    codes[rgba[:, 3] == 0] = -1
    return np.resize(codes if len(codes) else [-1], count)


def _segments(xy: np.ndarray, colour: Any) -> np.ndarray:
    segments = np.column_stack([xy[:-1], xy[1:], _colours(colour, len(xy[1:]))])
    return segments[(xy[:-1] != xy[1:]).any(axis=1) & (segments[:, 4] >= 0)]


def _marks(xy: np.ndarray, *style: Any) -> np.ndarray:
    marks = np.column_stack([xy, *(np.resize(part, len(xy)) for part in style)])
    face, edge, size = marks[:, 4:7].T
    return marks[((face >= 0) | (edge >= 0)) & (size > 0)]


def _line_marks(line: Line2D, xy: np.ndarray, layer: int) -> np.ndarray:
    if line.get_marker() in ("None", "none", "", " ", None):
        return np.empty((0, 8))
    if isinstance(every := line.get_markevery(), list | slice | np.ndarray) and len(xy):
        xy = xy[every]
    face = _colours(line.get_markerfacecolor(), 1, line.get_alpha())
    edge = _colours(line.get_markeredgecolor(), 1, line.get_alpha())
    marker = _marker(_path(line.get_marker()))
    return _marks(xy, layer, marker, face, edge, line.get_markersize(), line.get_markeredgewidth())


def _scatter_marks(ax: Axes, dots: PathCollection, layer: int) -> np.ndarray:
    xy = _in_data(ax, dots.get_offset_transform(), dots.get_offsets())
    if not len(xy):
        return np.empty((0, 8))
    dots.update_scalarmappable()
    face, edge = _colours(dots.get_facecolor(), len(xy)), _colours(dots.get_edgecolor(), len(xy))
    marker = [_marker(path) for path in dots.get_paths()]
    return _marks(xy, layer, marker, face, edge, np.sqrt(dots.get_sizes()), dots.get_linewidth())


def _path(marker: Any) -> Path:
    style = MarkerStyle(marker)
    return style.get_path().transformed(style.get_transform())


def _outline(path: Path) -> int:
    return zlib.crc32(np.round(np.asarray(path.vertices), 3).tobytes())


@cache
def _marker_names() -> dict[int, int]:
    return {_outline(_path(name)): number for number, name in enumerate(MARKERS)}


def _marker(path: Path) -> int:
    outline = _outline(path)
    return _marker_names().get(outline, outline)
