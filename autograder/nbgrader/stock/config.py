"""A course's nbgrader configuration."""

import logging
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.errors import UserError

QUIET = logging.Logger(__name__, logging.ERROR)


@contextmanager
def using(root: Path) -> Iterator[None]:
    """While the config is read or its plugins are made, which may be modules of the course's."""
    sys.path.append(str(root))
    try:
        with chdir(root):
            yield
    except Exception as error:
        raise UserError(f"{root / 'nbgrader_config.py'} cannot be used: {error!r}") from None
    finally:
        sys.path.remove(str(root))


def load(root: Path) -> tuple[CourseDirectory, Config]:
    """As an nbgrader command that is run in `root` finds it."""
    app = NbGrader(log=QUIET, raise_config_file_errors=True)
    with using(root):
        app.load_config_file(suppress_errors=False)
        app.config.CourseDirectory.setdefault("root", str(root))
        return CourseDirectory(config=app.config), app.config
