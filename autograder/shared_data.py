"""The folders that `shared_data` in boostlab.toml lets students' code read."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder import environment, files, settings
from autograder.assignment import Assignment
from autograder.errors import UserError

_PRIVATE_IN_A_COURSE = (".git", "submitted", "autograded", "feedback", "solution")


def folders(assignment: Assignment) -> dict[str, Path]:
    """By their entries. Links are not followed, as students' code gives the path as it is here."""
    return {
        entry: Path(os.path.normpath(assignment.root.absolute() / Path(entry).expanduser()))
        for entry in assignment.settings.shared_data
    }


def course_folders(assignment: Assignment) -> list[Path]:
    """source/, solutions/, checks/ and release/, under the names that they have here."""
    own = assignment.folders.values()
    return [*own, *(each.parent for each in own if not assignment.root.is_relative_to(each.parent))]


def require_harmless(assignment: Assignment, secrets: Iterable[Path] = ()) -> None:
    """`secrets` are what else is known to be private, such as the work that is being graded."""
    root = assignment.root.resolve()
    private = [*secrets, *course_folders(assignment), *(root / n for n in _PRIVATE_IN_A_COURSE)]
    private = [path.resolve() for path in [*private, environment.cache_folder()]]
    for entry, path in folders(assignment).items():
        if problem := _problem(path.resolve(), root, private):
            raise UserError(
                f'shared_data in {root / settings.NAME} names "{entry}", but {path} {problem}. '
                "Students' code may read all that it names, so name a folder that has only data."
            )


def _problem(folder: Path, root: Path, private: list[Path]) -> str:
    if not folder.is_dir():
        return "is not a folder"
    for path in private:
        if folder.is_relative_to(path):
            return "is private" if folder == path else f"lies in {path}"
    # Other students' scratch folders are made among the temporary files.
    for path in [root, *private, Path(tempfile.gettempdir()).resolve()]:
        if path.is_relative_to(folder):
            return f"holds {path}"
    if results := next(filter(_is_results, folder.parents), None):
        return f"lies in {results}"
    return next((f"holds {path}" for path in _marks_and_courses(folder)), "")


def _is_results(folder: Path) -> bool:
    return (folder / "folder.json").is_file() and (folder / "students").is_dir()


def _marks_and_courses(folder: Path) -> Iterator[Path]:
    """Those of other runs and other terms, of which this run is told nothing."""
    for parent, _, names in os.walk(folder):
        if "folder.json" in names and _is_results(Path(parent)):
            yield Path(parent)
        yield from (Path(parent, name) for name in (settings.NAME, "gradebook.db") if name in names)


def fingerprint(assignment: Assignment) -> list[tuple]:
    """It changes when a file does. A corpus may be too large to read on every run."""
    found = []
    for entry, folder in folders(assignment).items():
        about = {name: path.stat() for name, path in files.under(folder).items() if path.exists()}
        found.append((entry, [(name, it.st_size, it.st_mtime_ns) for name, it in about.items()]))
    return found
