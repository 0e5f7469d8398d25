"""nbgrader's gradebook, which holds all that people decide. Its modules take seconds to import."""

import os
import sysconfig
from pathlib import Path


def may_exist(root: Path) -> bool:
    """Whether a course has a gradebook in the default place, or its config names one."""
    config = root / "nbgrader_config.py"
    lines = config.read_bytes().splitlines() if config.is_file() else []
    is_named = any(b"db_url" in line.partition(b"#")[0] for line in lines)
    return is_named or (root / "gradebook.db").exists()


def find_alembic() -> None:
    """nbgrader runs it from PATH to make a gradebook, which fails unless the venv is activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([path, scripts])
