"""Rules say which results are right for one input. They hold data, and solve nothing.

These suit any subject. An assignment keeps its own in `lab/rules`.
"""

from .base import Fault, Rule
from .figure import AxisLabels, FigureRule
from .numbers import Choices, Numbers, Signed
from .reference import AsReference

__all__ = [
    "AsReference",
    "AxisLabels",
    "Choices",
    "Fault",
    "FigureRule",
    "Numbers",
    "Rule",
    "Signed",
]
