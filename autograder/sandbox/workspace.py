"""A child's working folder: it looks like the folder that the student worked in."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from autograder import files
from autograder.errors import is_disk_full
from boostlab.lab import OWN_MODULES

PACKAGES = ("boostlab", OWN_MODULES)  # released code, which nobody writes to
LARGE = 1_000_000  # bytes


class Workspace:
    """Copying for each child takes time, so packages and large files may be links.

    That is only for confined children, who cannot write through them.
    """

    def __init__(self, release: Path, copy: Path, may_link: bool) -> None:
        files.copy_folder(release, copy)
        copy.mkdir(exist_ok=True)
        _keep_former_paths(copy)
        for path in [copy, *copy.rglob("*")]:
            path.chmod(0o755)
        self.release, self.may_link = copy, may_link

    def fill(self, folder: Path, handed_in: Mapping[str, bytes]) -> None:
        """Where the student has a file of the release's, the release's counts, as in nbgrader."""
        for entry in self.release.iterdir():
            self._place(entry, folder / entry.name)
        for name, data in handed_in.items():
            is_bulky_notebook = name.endswith(".ipynb") and len(data) > LARGE
            if not is_bulky_notebook and not is_package(self.release / name.partition("/")[0]):
                _add(folder, name, data)

    def _place(self, source: Path, target: Path) -> None:
        if source.name == "__pycache__":  # a child that is starting may be writing to it
            return
        is_tooling = source.name.startswith(".") and source.is_dir()  # such as .github
        if self.may_link and (is_package(source) or is_tooling or source.stat().st_size > LARGE):
            target.symlink_to(source)
        elif source.is_dir():
            target.mkdir()
            for entry in source.iterdir():
                self._place(entry, target / entry.name)
        else:
            shutil.copyfile(source, target)


def is_package(path: Path) -> bool:
    return path.name in PACKAGES and (path / "__init__.py").is_file()


def _keep_former_paths(release: Path) -> None:
    """A notebook that was begun on a release of format 1 finds the lab's data in boostlab/."""
    kit, own = (release / name for name in PACKAGES)
    if is_package(kit) and is_package(own):
        for entry in own.iterdir():
            if entry.is_dir() and not (kit / entry.name).exists():
                files.copy_folder(entry, kit / entry.name)


def _add(folder: Path, name: str, data: bytes) -> None:
    try:
        target = (folder / name).resolve()
        if target.is_relative_to(folder.resolve()) and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    except ValueError:
        pass  # no file can have this name
    except OSError as error:  # nor one that is too long, or a file's name as its folder
        if is_disk_full(error):
            raise
