"""Figures, tables and audio players for the notebook's given cells."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from . import data

_COLOURS = ListedColormap(["tab:blue", "lightgrey", "tab:orange"])  # for -1, 0 and +1
_REACH = 2.5  # the toy figures show the plane this far from the origin
_PIXELS = 80
_PLAYERS = """
.bl-clips{display:flex;flex-wrap:wrap;align-items:center;gap:.3em .8em;margin:.4em 0}
.bl-clips b{width:10em}
.bl-clips audio{flex:none;width:18em;max-width:100%;height:2.4em}
"""


def _row(titles: Sequence[str], width: float = 3.0, **options: Any) -> list[plt.Axes]:
    _, axes = plt.subplots(
        1, len(titles), figsize=(width * len(titles), 3.1), dpi=90, squeeze=False, **options
    )
    for ax, title in zip(axes[0], titles):
        ax.set_title(title, fontsize=10)
    return list(axes[0])


def _show() -> None:
    plt.tight_layout()
    plt.show()


def _dots(ax: plt.Axes, x: np.ndarray, sign: np.ndarray, area: Any = 14) -> None:
    ax.scatter(x[:, 0], x[:, 1], area, sign, cmap=_COLOURS, vmin=-1, vmax=1, linewidths=0)


def _plane(titles: Sequence[str]) -> list[plt.Axes]:
    axes = _row(titles, sharey=True)
    for ax in axes:
        ax.set(xlim=(-_REACH, _REACH), ylim=(-_REACH, _REACH), aspect=1, xlabel="dimension 0")
    axes[0].set_ylabel("dimension 1")
    return axes


def _lend(ax: plt.Axes, plot: Callable, *args: Any) -> None:
    """Let a student's function draw one panel, even if it uses plt.plot or plt.show."""
    from unittest.mock import patch  # here, because it is slow to import

    plt.sca(ax)
    with patch.object(plt, "show"):
        plot(*args, ax)


def weights(points: data.Points, by_title: dict[str, Any]) -> None:
    """A panel for each set of weights, in which a point's area shows its weight."""
    for ax, weight in zip(_plane(list(by_title)), by_title.values()):
        _dots(ax, points.x, points.label, 2400 * data.as_vector(weight))
    _show()


def mesh() -> np.ndarray:
    """Points that cover the plane. `regions` draws a classifier from what it says about them."""
    ticks = np.linspace(-_REACH, _REACH, _PIXELS)
    return np.column_stack([np.tile(ticks, _PIXELS), np.repeat(ticks, _PIXELS)])


def regions(points: data.Points, by_title: dict[str, Any]) -> None:
    """A panel for each set of predictions on `mesh()`, as shading behind the points."""
    extent = (-_REACH, _REACH, -_REACH, _REACH)
    for ax, said in zip(_plane(list(by_title)), by_title.values()):
        image = data.as_vector(said).reshape(_PIXELS, _PIXELS)
        ax.imshow(image, _COLOURS, vmin=-1, vmax=1, alpha=0.25, origin="lower", extent=extent)
        _dots(ax, points.x, points.label)
    _show()


def thresholds(candidates: Any) -> None:
    """A tick for each candidate on the toy data, in a row for each dimension and sign."""
    table = data.as_table(candidates)
    kinds = [(0, 1), (0, -1), (1, 1), (1, -1)]
    shown = table[np.isfinite(table[:, 0])]
    _, ax = plt.subplots(figsize=(6.5, 1.9), dpi=90)
    ax.eventplot([shown[(shown[:, 1:] == kind).all(axis=1), 0] for kind in kinds], linelengths=0.7)
    plt.setp(ax.collections, linewidth=0.7)
    ax.set_yticks(range(len(kinds)), [f"dim {dim}, pos {pos:+}" for dim, pos in kinds])
    ax.set(xlim=(-_REACH, _REACH), ylim=(3.6, -0.6), xlabel="threshold")
    ax.set_title(f"{len(table)} candidates", fontsize=10)
    _show()


def say(errors: ArrayLike, alphas: Any) -> None:
    """Alpha as a function of a stump's error."""
    [ax] = _row(["A stump's say in the vote"], width=4.5)
    ax.plot(errors, data.as_vector(alphas))
    ax.set(xlabel="weighted error", ylabel="alpha")
    ax.grid(alpha=0.3)
    _show()


def panels(plot: Callable, by_title: dict[str, tuple], width: float = 3.0) -> None:
    """A panel for each tuple of arguments, drawn by plot(*arguments, ax), on one scale."""
    axes = _row(list(by_title), width)
    for ax, args in zip(axes, by_title.values()):
        _lend(ax, plot, *args)
    limits = [ax.get_ylim() for ax in axes]
    plt.setp(axes, ylim=(np.min(limits), np.max(limits)))
    _show()


def under_bound(plot: Callable, errors: np.ndarray, bound: np.ndarray) -> None:
    """The curve that plot(errors, ax) draws, over the area that the bound allows."""
    [ax] = _row(["Training error and its bound"], width=6)
    _lend(ax, plot, errors)
    edges = np.arange(len(bound) + 2) - 0.5
    area = ax.stairs([1, *bound], edges, fill=True, color="grey", alpha=0.2)
    ax.legend([area], ["allowed by the bound"])
    ax.set_ylim(-0.03, 1)
    _show()


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Print aligned columns of text and numbers, with the numbers to 3 decimals at most."""

    def text(value: Any) -> str:
        return value if isinstance(value, str) else f"{round(data.as_number(value), 3) + 0:g}"

    lines = [[text(value) for value in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines)]
    for line in lines:
        print("   ".join(map(str.ljust, line, widths)).rstrip())


def choice(method: str, candidates: np.ndarray, stump: np.ndarray, error: float) -> None:
    """Print the best stump of a table of candidates."""
    threshold, dim, pos = stump
    best = f"({threshold:.3f}, {dim:.0f}, {pos:+.0f})"
    print(f"{method:<8}{len(candidates):>4} candidates   best {best:<17} error {error:.3f}")


def stumps(h: np.ndarray, alpha: np.ndarray) -> None:
    """Print a model, round by round."""
    rounds = 1 + np.arange(len(h))
    table(["round", "threshold", "dim", "pos", "alpha"], list(np.column_stack([rounds, h, alpha])))


def error_table(by_title: dict[str, np.ndarray]) -> None:
    """Print error curves side by side: the first five rounds, and then every tenth."""
    rows = [[number, *errors] for number, errors in enumerate(zip(*by_title.values()), 1)]
    table(["round", *by_title], [*rows[:5], *rows[9::10]])


def error_curves(by_title: dict[str, np.ndarray]) -> None:
    """Error curves on one pair of axes, each named with its first and last value."""
    [ax] = _row(["The error of the tournament"], width=6)
    for (title, errors), marker in zip(by_title.items(), "os"):
        name = f"{title}: from {errors[0]:.1%} to {errors[-1]:.1%}"
        ax.plot(1 + np.arange(len(errors)), errors, marker=marker, markersize=4, label=name)
    ax.set(xlabel="stumps in each model", ylabel="share of clips missed")
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    _show()


def players() -> None:
    """Audio players for two clips of each class."""
    from IPython.display import HTML, Audio, display

    rows = ""
    for number, (name, paths) in enumerate(data.clips().items()):
        clips = "".join(Audio(path.read_bytes())._repr_html_() for path in paths)
        rows += f'<div class="bl-clips"><b>{number}: {name}</b>{clips}</div>'
    display(HTML(f"<style>{_PLAYERS}</style>{rows}"))


def duels(problems: Any, pairs: list[tuple[int, int]], features: tuple[str, str]) -> None:
    """Some of the one-against-one audio problems, each seen through the same two features."""
    names = data.class_names()
    dims = [data.feature_names().index(feature) for feature in features]
    by_pair = {(int(a), int(b)): rest for a, b, *rest in problems}
    print(len(by_pair), "problems")
    titles = [f"{names[a]} (orange)\nagainst {names[b]} (blue)" for a, b in pairs]
    axes = _row(titles, sharex=True, sharey=True)
    for ax, pair in zip(axes, pairs):
        rows, signs = by_pair[pair]
        _dots(ax, data.as_table(rows)[:, dims], data.as_vector(signs))
        ax.set_xlabel(features[0])
    axes[0].set_ylabel(features[1])
    _show()


def confusion(truth: np.ndarray, guesses: Any) -> None:
    """How often each audio class was taken for each other."""
    names = data.class_names()
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (truth, data.as_vector(guesses).astype(int)), 1)
    print(f"{counts.trace()} of {counts.sum()} clips right: {counts.trace() / counts.sum():.1%}")
    shares = counts / counts.sum(axis=1, keepdims=True)
    _, ax = plt.subplots(figsize=(5, 4.4), dpi=90)
    ax.imshow(shares, "Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        ax.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    ax.set_xticks(range(len(names)), names, rotation=40, ha="right")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="voted class", ylabel="true class")
    _show()


def description(described: dict) -> None:
    """Print what tells each audio class from each other."""
    names = data.class_names()
    for number in sorted(described):
        print(names[int(number)])
        for other, feature, value, side in sorted(described[number], key=lambda row: int(row[0])):
            rule = f"{feature} {side} {data.as_number(value):.1f}"
            print(f"    against {names[int(other)]:<15} {rule}")
