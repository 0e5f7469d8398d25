"""Folders on disk and in zips, listed in one form and without their clutter."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from autograder.errors import UserError
from autograder.intake import limits, names

TOO_DEEP = (
    f"is past the limit of {limits.MAX_DEPTH} folders within folders, or its path is too long"
)
_NOT_A_FILE = "is a pipe or device, not a file"


class NotRead(Exception):
    """A file is not read. The message says why, and follows the file's name."""

    wasted = 0  # the bytes that may have been unpacked before the fault showed


@dataclass(frozen=True)
class File:
    name: str
    path: str  # absolute, with forward slashes, and leading on through zips
    disk: Path
    members: tuple[int, ...] = ()  # its position in each zip, outermost first
    problem: str = ""  # why it is not read
    unsafe: bool = False  # a zip entry that is a link, or points outside the zip
    content: bytes | None = field(default=None, compare=False, repr=False)  # if already in memory


@dataclass
class Folder:
    name: str
    path: str
    files: list[File] = field(default_factory=list)
    folders: list["Folder"] = field(default_factory=list)
    checkout: bool = False  # it holds .git or the release's package

    def walk(self) -> Iterator[File]:
        yield from self.files
        for folder in self.folders:
            yield from folder.walk()

    def items(self) -> list["Item"]:
        return [*self.files, *self.folders]

    def child(self, name: str) -> "Folder | None":
        return next((sub for sub in self.folders if sub.name.lower() == name.lower()), None)


Item = File | Folder


def scan(path: Path, skip: Path | None) -> Item:
    """List a path that the user gave. It may be a link; links inside it are not followed."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a closed folder)
        raise UserError(f"{path} does not exist, or is in a folder that you cannot read.")
    shown = Path(_utf8(os.path.normpath(path.absolute())))
    disk = path.resolve()
    if not disk.is_dir():
        return File(shown.name, shown.as_posix(), disk)
    folder = Folder(shown.name, shown.as_posix())
    _fill(folder, disk, skip.resolve() if skip else None, 0)
    return folder


def _fill(folder: Folder, disk: Path, skip: Path | None, depth: int) -> str:
    """List `disk` into `folder`. Returns what it is instead, if it is nobody's work."""
    try:
        if depth > limits.MAX_DEPTH:
            raise NotRead(TOO_DEEP)
        entries = {_utf8(entry.name): entry for entry in os.scandir(disk)}
    except (OSError, NotRead) as error:
        folder.files.append(File(folder.name, folder.path, disk, problem=cause(error)))
        return ""
    if depth and names.is_our_package(folder.name, entries):
        return "package"
    if depth and names.is_environment(entries):
        return "environment"
    is_results = disk == skip or {"students", "grades.csv", "report.html"} <= entries.keys()
    if depth and is_results:
        return "results"
    folder.checkout = ".git" in entries
    for name, entry in sorted(entries.items()):
        if names.is_clutter(name) or (
            is_results and name in ("students", "grades.csv", "report.html")
        ):
            continue
        path = f"{folder.path}/{name}"
        if not entry.is_dir(follow_symlinks=False):
            problem = "is a link, and links are not followed" if entry.is_symlink() else ""
            folder.files.append(File(name, path, disk / entry.name, problem=problem))
        elif kind := _fill(child := Folder(name, path), disk / entry.name, skip, depth + 1):
            folder.checkout |= kind == "package"
        else:
            folder.folders.append(child)
    return ""


def _utf8(name: str) -> str:
    """So that ids do not depend on the locale."""
    return os.fsencode(name).decode(errors="surrogateescape")


def open_plain(disk: Path) -> BinaryIO:
    """Open a regular file. Anything else is refused without waiting on it."""
    if not stat.S_ISREG(disk.lstat().st_mode):
        raise NotRead(_NOT_A_FILE)
    return disk.open("rb")


def cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read ({error.strerror})"
    return str(error)
