"""Rules say which results are right for one input. They hold data, and solve nothing."""

from .base import Fault, Rule
from .boosting import Converges, Models, Run
from .multiclass import Descriptions, Problems
from .numbers import Choices, Numbers, Signed
from .plots import AxisLabels, Curve, StepClasses, StepLines, StepMarks, StepPoints
from .stumps import Best, Grid, Pool, RandomStumps

__all__ = [
    "AxisLabels",
    "Best",
    "Choices",
    "Converges",
    "Curve",
    "Descriptions",
    "Fault",
    "Grid",
    "Models",
    "Numbers",
    "Pool",
    "Problems",
    "RandomStumps",
    "Rule",
    "Run",
    "Signed",
    "StepClasses",
    "StepLines",
    "StepMarks",
    "StepPoints",
]
