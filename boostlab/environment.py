"""The libraries that the grader has, as requirements.txt lists them, and the student's helpers."""

import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from .lab import OWN_MODULES, home

REQUIREMENTS = "requirements.txt"
_RELEASED = ("boostlab", OWN_MODULES)
_ALWAYS = ("ipython", "matplotlib", "numpy")  # the grader itself runs on these
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
_LEAST = re.compile(r"(\w+)\s*>=\s*([\d.]+)")


def requirements(folder: Path) -> list[str]:
    """The lines that name a library, without their comments."""
    path = folder / REQUIREMENTS
    lines = path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []
    return [re.split(r"\s#", line)[0].strip() for line in lines if _NAME.match(line.lstrip())]


def too_old() -> list[str]:
    """A sentence for each library in use that is older than the list allows."""
    found = []
    for least in filter(None, map(_LEAST.match, requirements(home()))):
        version = getattr(sys.modules.get(least[1]), "__version__", "")
        if version and _numbers(version) < _numbers(least[2]):
            found.append(
                f"You have {least[1]} {version}, but the grader has {least[2]} or later. "
                f"Run `%pip install -r {REQUIREMENTS}`, and restart the kernel."
            )
    return found


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def grader_has(module: str) -> bool:
    """`module` is a top-level name."""
    if module in sys.stdlib_module_names or module in (*_RELEASED, "__main__"):
        return True
    listed = (*_ALWAYS, *map(project_of, requirements(home())))
    if project_of(module) in listed:  # which spares the slow search below
        return True
    projects = _projects_by_module().get(module, [])
    return not _with_dependencies(listed).isdisjoint(map(project_of, projects))


_projects_by_module = cache(metadata.packages_distributions)


@cache
def _with_dependencies(listed: tuple[str, ...]) -> set[str]:
    found = list(listed)
    for project in found:
        try:
            needed = metadata.requires(project) or []
        except metadata.PackageNotFoundError:
            continue
        found += {project_of(each) for each in needed if "extra ==" not in each}.difference(found)
    return set(found)


def project_of(requirement: str) -> str:
    name = re.split(r"[^\w.-]", requirement)[0]
    return re.sub(r"[-_.]+", "-", name).lower()


def helper_files(module: str) -> list[Path]:
    """The files of a top-level module that the student wrote, beside the notebook."""
    if module in _RELEASED or not module.isidentifier():
        return []
    for folder in (Path.cwd(), home()):
        if (folder / f"{module}.py").is_file():
            return [folder / f"{module}.py"]
        if files := sorted(folder.glob(f"{module}/*.py")):
            return files
    return []


def is_helper(file: str) -> bool:
    path = Path(file)
    return path in helper_files(path.stem) or path in helper_files(path.parent.name)
