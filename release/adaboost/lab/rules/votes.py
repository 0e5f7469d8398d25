"""Predictions, errors and weights. The general rules judge them; these know how to show them."""

from typing import Any

import numpy as np

from boostlab import pictures, tables
from boostlab.pictures import Picture
from boostlab.rules import Choices, Fault
from boostlab.rules.base import vector
from boostlab.tables import Table

from . import show
from .base import Numbers, close


class StumpSays(Numbers):
    """A stump's prediction for each point."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        *_, x = args.values()
        return [show.points(x)]

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture | None:
        threshold, dim, pos, x = args.values()
        if not fault.at:  # where the shape is wrong, no picture helps
            return None
        return show.stump((threshold, dim, pos), x, self.expected, "The right answer", fault.at)


class StumpError(Numbers):
    """A stump's weighted error."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        *_, x, weight, label = args.values()
        return [show.points(x, weight, label)]

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture | None:
        threshold, dim, pos, x, weight, label = args.values()
        difference = abs(vector(value, 1)[0] - self.expected)
        disputed = _explaining(weight, x[:, dim] == threshold, difference)
        return show.stump((threshold, dim, pos), x, label, "The label", disputed)


def _explaining(weight: np.ndarray, on_line: np.ndarray, difference: float) -> list[int]:
    """The point, or the two on the line, whose weight alone explains a difference."""
    fits = close(weight, difference)
    fits = fits & on_line if fits.sum() > 1 else fits
    if fits.sum() == 1:
        return np.flatnonzero(fits).tolist()
    two = weight[on_line]
    explains = len(two) == 2 and close(np.array([two.sum(), np.ptp(two)]), difference).any()
    return np.flatnonzero(on_line).tolist() if explains else []


class Weights(Numbers):
    """The points' weights for the next round."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        weight, _, prediction, label = args.values()
        columns = {"weight": weight, "prediction": prediction, "label": label}
        return [tables.numbered("point", columns)]


class Vote(Choices):
    """An ensemble's answer for each point."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        h, alpha, x = args.values()
        return [show.ensemble(h, alpha), show.points(x)]


class ErrorCurve(Numbers):
    """An ensemble's error after each round."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        h, alpha, x, label = args.values()
        return [show.ensemble(h, alpha), show.points(x, label=label)]

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture | None:
        curves = {"yours": vector(value), "expected": vector(self.expected)}
        return pictures.curves(curves, ["round", "error"])
