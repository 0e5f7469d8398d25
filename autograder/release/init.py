"""Start a course folder."""

import re
import secrets
from pathlib import Path

from autograder import files
from autograder.course import BUILT_IN, SETTINGS, Course
from autograder.errors import UserError


def init(folder: Path) -> None:
    if folder.exists() and any(path.name not in (".git", ".venv") for path in folder.iterdir()):
        raise UserError(f"{folder} is not empty. Give a new folder.")
    Course(BUILT_IN).copy_to(folder)
    settings = (folder / SETTINGS).read_text("utf-8")
    seed = f"seed = {secrets.randbelow(10**12)}"
    files.write(folder / SETTINGS, re.sub(r"(?m)^seed = \d+", seed, settings))
    workflow = Path(__file__).with_name("templates") / "grade.yml"
    files.write(folder / ".github" / "workflows" / workflow.name, workflow.read_bytes())
    files.write(folder / ".gitignore", "__pycache__/\n.ipynb_checkpoints/\n.venv/\n")
