"""Call an answer, and read the curves, points, bars and images that it draws."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch

from .markers import Drawn, NewAxes

MOST_VERTICES = 400  # of one curve; a finer one is thinned
_GAP = np.full((1, 2), np.nan)  # between two curves
_SKIPPED: list[tuple[Any, str]] = [(plt, name) for name in ("show", "close", "savefig")]
_SKIPPED += [(Figure, name) for name in ("savefig", "tight_layout")]


def watched(call: Callable[[list], Any], args: list) -> Drawn:
    """It may draw on axes that it is given, on pyplot's, or on a figure of its own."""
    with own_figures():
        value = call([plt.gca() if isinstance(arg, NewAxes) else arg for arg in args])
        figures = [manager.canvas.figure for _, manager in sorted(Gcf.figs.items())]
        if isinstance(value, Figure) and value not in figures:
            figures.append(value)
        used = [ax for figure in figures for ax in figure.axes if _has_content(ax)]
        panels = [_panel(ax) for ax in used]
    return Drawn(None if panels and _holds_artists(value) else value, panels)


@contextmanager
def own_figures() -> Iterator[None]:
    """Meanwhile pyplot has no other figures. Those that are opened are closed unseen, unsaved."""
    others, skipped = Gcf.figs.copy(), {place: getattr(*place) for place in _SKIPPED}
    Gcf.figs.clear()
    for place in skipped:
        setattr(*place, lambda *args, **kwargs: None)
    try:
        yield
    finally:
        for place, function in skipped.items():
            setattr(*place, function)
        Gcf.destroy_all()
        Gcf.figs.update(others)


def _has_content(ax: Axes) -> bool:
    return ax.has_data() and ax.get_label() != "<colorbar>"


def _holds_artists(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        value = value.tolist()
    if isinstance(value, list | tuple):
        return any(map(_holds_artists, value))
    return isinstance(value, Artist)


def _panel(ax: Axes) -> dict[str, Any]:
    """In data coordinates. `rules.plots.Panel` describes the form."""
    curves, points, on_curves, zero_lines = (list[np.ndarray]() for _ in range(4))
    others = set()
    bars = {bar: each for each in ax.containers if isinstance(each, BarContainer) for bar in each}
    for line in filter(Artist.get_visible, ax.lines):
        xy, is_joined = _in_data(ax, line, line.get_path().vertices), line.get_linestyle() != "None"
        if is_joined:
            curves.append(xy)
        if _is_zero_line(ax, line):
            zero_lines.append(xy.ravel())
        if line.get_marker() not in ("None", "none", "", " ", None):
            (on_curves if is_joined else points).append(_in_data(ax, line, line.get_xydata()))
    for artist in filter(Artist.get_visible, [*ax.collections, *ax.patches]):
        if isinstance(artist, PathCollection):
            points.append(_floats(artist.get_offsets()))
        elif isinstance(artist, LineCollection):
            curves += [_in_data(ax, artist, xy) for xy in artist.get_segments()]
        elif isinstance(artist, StepPatch):
            curves.append(_floats(artist.get_path().vertices))
        elif artist not in bars:
            others.add(type(artist).__name__)
    return {
        "curves": np.vstack([_GAP[:0], *(np.vstack([_thinned(xy), _GAP]) for xy in curves)]),
        "points": np.vstack([_GAP[:0], *points]),
        "points_on_curves": np.vstack([_GAP[:0], *on_curves]),
        "bars": np.array([_spine(bar, of.orientation) for bar, of in bars.items()], float),
        "images": [np.asarray(image.get_array(), float) for image in ax.images],
        "others": sorted(others),
        **({"zero_lines": np.array(zero_lines)} if zero_lines else {}),
    }


def _is_zero_line(ax: Axes, line: Line2D) -> bool:
    """As `axhline(0)` and `axvline(0)` draw."""
    xy = _floats(line.get_xydata())
    across = [ax.get_xaxis_transform(), ax.get_yaxis_transform()]
    return len(xy) == 2 and any(
        line.get_transform() is transform and not xy[:, axis].any()
        for axis, transform in enumerate(across)
    )


def _floats(xy: Any) -> np.ndarray:
    return np.ma.filled(np.ma.array(xy, float, copy=True), np.nan).reshape(-1, 2)


def _in_data(ax: Axes, artist: Artist, xy: Any) -> np.ndarray:
    """A line across the axes, as `axhline` draws, spans the data, whatever the axes' limits."""
    xy = _floats(xy)
    is_in_data = artist.get_transform().contains_branch_seperately(ax.transData)
    for axis, (low, high) in enumerate([ax.dataLim.intervalx, ax.dataLim.intervaly]):
        if not is_in_data[axis] and low < high:
            xy[:, axis] = low + xy[:, axis] * (high - low)
    return xy


def _thinned(xy: np.ndarray) -> np.ndarray:
    return xy[np.linspace(0, len(xy) - 1, min(len(xy), MOST_VERTICES)).round().astype(int)]


def _spine(bar: Any, orientation: str | None) -> list[float]:
    """From the middle of its foot to the middle of its top. Its width is a matter of style."""
    (x, y), width, height = bar.get_xy(), bar.get_width(), bar.get_height()
    if orientation == "horizontal":
        return [x, y + height / 2, x + width, y + height / 2]
    return [x + width / 2, y, x + width / 2, y + height]
