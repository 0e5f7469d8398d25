"""Hints for the errors that Python and numpy raise in any subject."""

import collections
import itertools
import re
import sys

import numpy as np

LIBRARIES = {"numpy", "matplotlib", "scipy", "sklearn", "pandas", "pd", *sys.stdlib_module_names}
STAR = "After `from numpy import *`, `{}` are numpy's and not Python's. Do you have that line?"

# An id, a pattern in the error's text, and a hint.
ERRORS = [
    (
        "float-for-int",
        r"'(numpy\.)?float\d*' object cannot be interpreted as an integer",
        "A float arrives where a whole number is needed. Is it a size, or the end of a `range`? "
        + STAR.format("max` and `min"),
    ),
    (
        "no-such-axis",
        r"AxisError",
        "An array is asked for an axis that it does not have. Is it flat? "
        + STAR.format("max` and `min"),
    ),
    ("numpy-star", r"np\.sum\(generator\)", STAR.format("sum`, `max` and `min")),
    (
        "float-index",
        r"only integers, slices|indices must be integers.*float",
        "An index is not a whole number. Does it come from an array of floats?",
    ),
    (
        "array-as-condition",
        r"truth value of an array",
        "A whole array is used as one condition. Do you need `np.where`, or `&` and `|`?",
    ),
    (
        "shapes-differ",
        r"could not be broadcast|could not broadcast|not aligned|mismatch in its core dimension",
        "Two arrays of different shapes meet. Which shape has each of them on that line?",
    ),
    (
        "ints-in-place",
        r"Cannot cast ufunc",
        "Floats are written into an array of ints. Which dtype was that array made with?",
    ),
    (
        "gone-from-numpy",
        r"module 'numpy' has no attribute|was removed in the NumPy",
        "This numpy has no such name. Is it misspelt, or from an older version?",
    ),
    (
        "division-by-zero",
        r"ZeroDivisionError|math domain error|expected a positive input",
        "A divisor is 0, or a logarithm or root is out of its range. Which value needs a guard?",
    ),
]


def find(errors: list[str]) -> tuple[str, str] | None:
    """The id and the hint that suit all of these errors."""
    if all("NameError" in error for error in errors):
        quoted = re.search(r"'(\w+)'", errors[0])
        return _undefined(quoted[1] if quoted else "")
    for name, pattern, hint in ERRORS:
        if all(re.search(pattern, error) for error in errors):
            return name, hint
    return None


def _undefined(name: str) -> tuple[str, str]:
    if name in LIBRARIES:
        return "missing-import", f"`{name}` has no value. Is its `import` missing, or deleted?"
    if callable(vars(np).get(name)):
        return "missing-import", f"`{name}` has no value. Do you mean `np.{name}`?"
    for module in (itertools, collections):
        if callable(vars(module).get(name)):
            line = f"from {module.__name__} import {name}"
            return "missing-import", f"`{name}` has no value. Is `{line}` missing?"
    return "undefined-name", "A name has no value. Is it misspelt, or set in a deleted cell?"
