"""A child's working folder: it looks like the folder that the student worked in."""

import os
import shutil
from pathlib import Path

from boostlab.lab import OWN_MODULES

PACKAGES = ("boostlab", OWN_MODULES)  # released code, which nobody writes to
LARGE = 1_000_000  # bytes


class Workspace:
    """Copying for each child takes time, so packages and large files are read-only links."""

    def __init__(self, release: Path) -> None:
        self.release = release

    def fill(self, folder: Path) -> None:
        for entry in self.release.iterdir():
            self._place(entry, folder / entry.name)

    def _place(self, source: Path, target: Path) -> None:
        is_package = source.name in PACKAGES and (source / "__init__.py").is_file()
        may_link = os.name == "posix"  # Windows needs special rights for it
        if may_link and (is_package or source.stat().st_size > LARGE):
            target.symlink_to(source)
        elif source.is_dir():
            target.mkdir()
            for entry in source.iterdir():
                self._place(entry, target / entry.name)
        else:
            shutil.copyfile(source, target)
