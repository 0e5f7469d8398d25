"""What this lab's rules share: how close is close enough, and reading a table of stumps."""

from functools import partial
from typing import Any

import numpy as np

from boostlab import rules
from boostlab.tables import number_text

TOLERANCE = 1e-5  # relative, for numbers above 1. The notebook states it too.

close = partial(rules.base.close, tolerance=TOLERANCE)
matches = partial(rules.base.matches, tolerance=TOLERANCE)


class Numbers(rules.Numbers):
    """It takes the place of the general rule of this name."""

    tolerance = TOLERANCE


def stump_text(row: Any) -> str:
    return f"({', '.join(map(number_text, row))})"


def table(value: Any, what: str = "The result") -> np.ndarray:
    """Rows of (threshold, dim, pos)."""
    array = rules.base.numbers(value, what)
    if array.size and (array.squeeze().ndim > 2 or array.squeeze().shape[-1:] != (3,)):
        problem = f"{what} has shape {array.shape}, but should have rows (threshold, dim, pos)."
        raise rules.Fault(problem, "not rows of three")
    return array.reshape(-1, 3)
