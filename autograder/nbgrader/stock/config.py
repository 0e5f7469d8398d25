"""A course's settings, as nbgrader's own classes take them."""

from pathlib import Path

from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.nbgrader.settings import QUIET, using


def load(root: Path) -> tuple[CourseDirectory, Config]:
    """As an nbgrader command that is run in `root` finds them."""
    app = NbGrader(log=QUIET, raise_config_file_errors=True)
    with using(root):
        app.load_config_file(suppress_errors=False)
        app.config.CourseDirectory.setdefault("root", str(root))
        return CourseDirectory(config=app.config), app.config
