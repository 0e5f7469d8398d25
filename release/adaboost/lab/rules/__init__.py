"""This lab's rules. `check` and the grader both load them from here, and find each by its name."""

from .base import Numbers
from .boosting import Converges, Models, Run
from .multiclass import Descriptions, Problems, Tournament, TournamentCurve
from .plots import Curve, StepClasses, StepLines, StepMarks, StepPoints
from .stumps import Best, Grid, Pool, RandomStumps
from .votes import ErrorCurve, StumpError, StumpSays, Vote, Weights

__all__ = [
    "Best",
    "Converges",
    "Curve",
    "Descriptions",
    "ErrorCurve",
    "Grid",
    "Models",
    "Numbers",
    "Pool",
    "Problems",
    "RandomStumps",
    "Run",
    "StepClasses",
    "StepLines",
    "StepMarks",
    "StepPoints",
    "StumpError",
    "StumpSays",
    "Tournament",
    "TournamentCurve",
    "Vote",
    "Weights",
]
