"""Have nbgrader take the solutions out, under the course's own configuration."""

import io
import logging
from contextlib import chdir

from autograder.assignment import Assignment
from autograder.errors import UserError


def generate(assignment: Assignment, stage: Assignment) -> None:
    """From the stage's source to the stage's release. The gradebook is left alone."""
    from nbgrader.converters import GenerateAssignment, NbGraderException  # slow to import

    from autograder.gradebook.config import load
    from autograder.gradebook.schema import UpgradeMetadata

    directory, config = load(assignment.root)
    config.pop("Boostlab", None)  # with it, this step would call `boostlab release`
    config.SaveCells.enabled = False
    directory.assignment_id = assignment.name
    directory.source_directory = str(stage.source.parent)
    directory.release_directory = str(stage.release.parent)
    steps = [UpgradeMetadata, *GenerateAssignment(directory, config=config).preprocessors]
    log = logging.Logger(__name__, logging.ERROR)
    log.addHandler(logging.StreamHandler(errors := io.StringIO()))
    try:
        with chdir(assignment.root):
            GenerateAssignment(
                directory, config=config, log=log, no_database=True, preprocessors=steps
            ).start()
    except NbGraderException:
        lines = errors.getvalue().replace(str(stage.root), str(assignment.root)).splitlines()
        said = "\n".join(line for line in lines if not line.startswith((" ", "Traceback")))
        raise UserError(f"nbgrader cannot generate {assignment.name}:\n{said[-1500:]}") from None
