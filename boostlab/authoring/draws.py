"""Draw one input with the author's function."""

from collections.abc import Callable
from contextlib import redirect_stdout

import numpy as np
from matplotlib.axes import Axes

from ..calls import Silence
from ..values import NewAxes, plots

LARGEST = 12  # size. A solution may take time that doubles with each step of it


def arguments(draw: Callable, seed: int, size: int) -> tuple:
    """What is no tuple is the only argument."""
    with plots.own_figures(), redirect_stdout(Silence()):
        drawn = draw(np.random.default_rng(seed), size)
    args = drawn if type(drawn) is tuple else (drawn,)
    return tuple(NewAxes() if isinstance(arg, Axes) else arg for arg in args)
