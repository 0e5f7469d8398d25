"""One file for each exercise, named after its function or class: its CHECKS, then its MISTAKES."""

from typing import Any

ref: Any = None  # this assignment's solutions, as in ref.assign; set when the folder is loaded
