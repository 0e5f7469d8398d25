"""From files, folders, zips and LMS downloads to each student's attempts."""

from autograder.intake.attempt import Attempt, Identity
from autograder.intake.choice import Ambiguous, Copy, GradedFiles, choose
from autograder.intake.handouts import Handout
from autograder.intake.ids import id_key, student_id
from autograder.intake.lms import with_original_names
from autograder.intake.search import Intake, Scan, Submission, one_student
from autograder.intake.splitting import divide

__all__ = [
    "Ambiguous",
    "Attempt",
    "GradedFiles",
    "Copy",
    "Handout",
    "Identity",
    "Intake",
    "Scan",
    "Submission",
    "choose",
    "divide",
    "id_key",
    "one_student",
    "student_id",
    "with_original_names",
]
