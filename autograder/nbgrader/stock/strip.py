"""Have nbgrader take the solutions out, under the course's own configuration."""

import io
import logging
from contextlib import chdir
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.nbgrader.stock.config import load
from autograder.nbgrader.stock.schema import UpgradeMetadata

_STRUCTURE = str(Path("{nbgrader_step}", "{student_id}", "{assignment_id}"))


def generate(stage: Assignment, course: Path) -> None:
    """From the source to the release of a copy of an assignment. The gradebook is left alone."""
    directory, config = load(course)
    config.pop("Boostlab", None)  # with it, this step would call `boostlab release`
    config.SaveCells.enabled = False
    directory.assignment_id = stage.name
    directory.root, directory.directory_structure = str(stage.root), _STRUCTURE
    directory.source_directory, directory.release_directory = "source", "release"

    class Generate(GenerateAssignment):
        def convert_notebooks(self) -> None:
            with chdir(course):  # a header, a footer and autotests.yml are found from there
                super().convert_notebooks()

    log = logging.Logger(__name__, logging.ERROR)
    log.addHandler(logging.StreamHandler(errors := io.StringIO()))
    step = Generate(directory, config=config, log=log, no_database=True, force=True)
    step.preprocessors = [UpgradeMetadata, *step.preprocessors]
    step.pre_convert_hook = step.post_convert_hook = None  # they are for the real folders
    try:
        step.start()
    except NbGraderException:
        lines = errors.getvalue().replace(str(stage.root), str(course)).splitlines()
        said = "\n".join(line for line in lines if not line.startswith((" ", "Traceback")))
        raise UserError(f"nbgrader cannot generate {stage.name}:\n{said[-1500:]}") from None
    for path in stage.release.glob("*.ipynb"):  # nbgrader ends lines as the system does
        files.write(path, path.read_text("utf-8"))
