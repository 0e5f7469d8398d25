"""The Python and the libraries that grade. A mark rests on them."""

import os
import platform
import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path

from autograder import files
from autograder.assignment import Assignment
from boostlab.environment import project_of, requirements

_ALWAYS = ("numpy", "matplotlib")


def digest() -> str:
    """Of all that is installed, as an answer may import any of it. Listing names is quick."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    installed = {path.name for folder in folders for path in folder.glob("*.*-info")}
    return files.digest(platform.python_version(), sorted(installed))


def cache_folder() -> Path:
    return Path(os.environ.get("BOOSTLAB_CACHE") or user_cache_path("boostlab"))


def imported(assignment: Assignment) -> list[str]:
    """For an assignment that has no list: the installed libraries that its code imports."""
    code = [source for notebook in assignment.notebooks.values() for source in notebook.code]
    modules = [path for path in assignment.supporting_files.values() if path.suffix == ".py"]
    code += [path.read_text("utf-8", "replace") for path in modules]
    names = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", "\n".join(code)))
    providers = metadata.packages_distributions()
    return sorted({name for module in names for name in providers.get(module, [])} - {"boostlab"})


def versions(assignment: Assignment) -> dict[str, str]:
    """Of Python, and of each listed library that is installed."""
    listed = map(project_of, requirements(assignment.source))
    found = {name: version(name) for name in [*_ALWAYS, *listed]}
    return {"python": platform.python_version()} | {name: n for name, n in found.items() if n}


@cache
def version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""
