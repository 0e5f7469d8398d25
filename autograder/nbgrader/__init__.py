"""nbgrader's autograde step, gradebook and formgrader, on top of our engine."""

import os
import sysconfig
from pathlib import Path
from typing import Any


def configure(config: Any) -> None:
    """For nbgrader_config.py. Every nbgrader command runs this, so it imports none of the engine.

    nbgrader's own settings reach only its preprocessors, and a renamed or damaged file never gets
    as far as those. So `Autograde.start` is wrapped, for the configs that call this.
    """
    from nbgrader.converters import Autograde

    find_alembic()
    config.Boostlab.autograde = True
    if hasattr(Autograde, "stock_start"):
        return

    def start(app: Any) -> None:
        if "Boostlab" not in app.config:  # another course on the same server
            return app.stock_start()
        from autograder.nbgrader import autograde

        return autograde.start(app)

    Autograde.stock_start, Autograde.start = Autograde.start, start


def find_alembic() -> None:
    """nbgrader runs it from PATH to make a gradebook, which fails unless the venv is activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([path, scripts])


def gradebook_of(root: Path) -> Path | None:
    """Where a course's gradebook is by default, if it has one there or its config names one."""
    default, config = root / "gradebook.db", root / "nbgrader_config.py"
    lines = config.read_bytes().splitlines() if config.is_file() else []
    is_named = any(b"db_url" in line.partition(b"#")[0] for line in lines)
    return default if is_named or default.exists() else None
