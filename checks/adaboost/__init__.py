"""One file for each exercise, named after its function: its CHECKS, then its MISTAKES."""

from typing import Any

ref: Any = None  # this assignment's solutions, as in ref.adaboost; set when the folder is loaded
