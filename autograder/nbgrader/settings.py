"""Read a course's nbgrader settings from all the files that nbgrader reads, without importing it.

Importing nbgrader takes seconds, and most courses set nothing that calls for it.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from jupyter_core.application import JupyterApp
from traitlets.config import Application, Config

from autograder.errors import UserError

QUIET = logging.Logger(__name__, logging.ERROR)
_NAME = "nbgrader_config"
_MOVE_THE_GRADEBOOK = {"db_url", "root", "course_directory"}  # in whichever section


@contextmanager
def using(root: Path) -> Iterator[None]:
    """While the config is read or its plugins are made, which may be modules of the course's."""
    sys.path.append(str(root))
    try:
        with chdir(root):
            yield
    except Exception as error:
        raise UserError(
            f"{root / _NAME}.py cannot be used, or one in Jupyter's config folders: {error!r}"
        ) from None
    finally:
        sys.path.remove(str(root))


def read(root: Path) -> Config:
    """Jupyter's config folders, and last the course's own file."""
    app = JupyterApp(config_file_name=_NAME, log=QUIET, raise_config_file_errors=True)
    root = root.absolute()
    with using(root if root.is_dir() else Path.cwd()):  # a new course has no folder yet
        app.load_config_file(suppress_errors=False)
        Application.load_config_file(app, _NAME, str(root))
    return app.config


def may_have_gradebook(root: Path) -> bool:
    """Whether there is one in the default place, or the settings could put it in another."""
    if (root / "gradebook.db").exists():
        return True
    sections = [section for section in read(root).values() if isinstance(section, Config)]
    return any(_MOVE_THE_GRADEBOOK.intersection(section) for section in sections)
