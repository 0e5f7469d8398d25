"""Find each student's work in files, folders, zips and LMS downloads."""

from autograder.intake.choice import Chosen, choose
from autograder.intake.search import Intake, find
from autograder.intake.work import Submission, Work

__all__ = ["Chosen", "Intake", "Submission", "Work", "choose", "find"]
