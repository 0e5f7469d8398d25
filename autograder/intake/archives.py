"""List zips and read files, in memory and within the limits."""

import io
import os
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from autograder.intake import limits, names
from autograder.intake.tree import TOO_DEEP, File, Folder, Refused, cause, open_plain

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_TOO_MANY = f"is past the limit of {limits.MAX_ENTRIES:,} files in a zip"
# zipfile reports damage in all of these ways.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError),
    *(RuntimeError, OverflowError, IndexError),
)


def read(file: File, limit: int) -> bytes:
    """The content of a file, on disk or in a zip. Raises Refused."""
    with _refusing(file):
        if file.members:
            return _member(_archive(file.disk, file.members[:-1]), file.members[-1], limit)
        with open_plain(file.disk) as stream:
            if (size := os.fstat(stream.fileno()).st_size) > limit:
                raise Refused(limits.past(limit))
            return stream.read(size)


def weight(file: File) -> int:
    """The bytes that are unpacked to open this zip. Raises Refused."""
    if not file.members:
        return 0
    with _refusing(file):
        return _archive(file.disk, file.members[:-1]).infolist()[file.members[-1]].file_size


def unzip(file: File) -> Folder:
    """List a zip as a folder. Raises Refused."""
    with _refusing(file):
        entries = _archive(file.disk, file.members).infolist()
    root = Folder(names.stem(file.name), file.path)
    folders = {file.path: root}
    for position, entry in enumerate(entries):
        parts, problem = _place(entry)
        is_folder = entry.orig_filename.endswith(("/", "\\")) and not problem
        folder = root
        for depth, name in enumerate(parts, 1):
            path = f"{folder.path}/{name}"
            is_last = depth == len(parts)
            if names.is_clutter(name) and not (is_last and problem and "/" in name):
                folder.checkout |= name == ".git"
                break
            if is_last and not is_folder:
                members = (*file.members, position)
                folder.files.append(File(name, path, file.disk, members, problem, bool(problem)))
                break
            if path not in folders:
                folders[path] = Folder(name, path)
                folder.folders.append(folders[path])
            folder = folders[path]
    _prune(root)
    return root


def _place(entry: zipfile.ZipInfo) -> tuple[list[str], str]:
    """Where an entry lies, and what is wrong with it. A bad path stays whole as the last part."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
        name = entry.orig_filename.encode("cp437").decode(errors="surrogateescape")
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    outside = "points outside the zip"
    if parts and re.match(r"/|[A-Za-z]:/", name):
        return [name], outside
    if ".." in parts[: limits.MAX_DEPTH]:
        up = parts.index("..")
        return [*parts[:up], "../" + "/".join(parts[up + 1 :])], outside
    if len(parts) > limits.MAX_DEPTH:
        return [parts[0], f"\u2026/{parts[-1]}"], TOO_DEEP
    return parts, "is a link" if stat.S_ISLNK(entry.external_attr >> 16) else ""


def _prune(folder: Folder) -> None:
    """Drop the folders that only their content shows to be clutter."""
    kept = []
    for child in folder.folders:
        inside = [file.name for file in child.files] + [sub.name for sub in child.folders]
        if names.is_our_package(child.name, inside):
            folder.checkout = True
        elif not names.is_environment(inside):
            _prune(child)
            kept.append(child)
    folder.folders = kept


@contextmanager
def _refusing(file: File) -> Iterator[None]:
    if file.problem:
        raise Refused(file.problem)
    try:
        yield
    except OSError as error:
        raise Refused(cause(error)) from None
    except _DAMAGE as error:
        raise Refused(f"is cut short or damaged ({str(error)[:200]})") from None


def _archive(disk: Path, members: tuple[int, ...]) -> zipfile.ZipFile:
    if len(members) >= limits.MAX_NESTING:
        raise Refused(f"is past the limit of {limits.MAX_NESTING} zips within zips")
    status = disk.stat()
    return _open(disk, members, (os.getpid(), status.st_ino, status.st_size, status.st_ctime_ns))


class _OwningZip(zipfile.ZipFile):
    """Closes the stream that it was given."""

    def close(self) -> None:
        stream = self.fp
        super().close()
        if stream:
            stream.close()


@lru_cache(maxsize=limits.MAX_NESTING)
def _open(disk: Path, members: tuple[int, ...], version: tuple[int, ...]) -> zipfile.ZipFile:
    """Cached, so that a class's zip is not indexed again for every student."""
    stream: BinaryIO
    if members:
        stream = io.BytesIO(_member(_archive(disk, members[:-1]), members[-1], limits.MAX_WORK))
    else:
        stream = open_plain(disk)
    try:
        _check_size(stream)
        archive = _OwningZip(stream)
        if len(archive.infolist()) > limits.MAX_ENTRIES:
            raise Refused(_TOO_MANY)
    except Exception:
        stream.close()
        raise
    return archive


def _check_size(stream: BinaryIO) -> None:
    """Judge by the record that ends a zip, because indexing a million entries takes seconds."""
    size = stream.seek(0, os.SEEK_END)
    if size > limits.MAX_ARCHIVE:
        raise Refused(limits.past(limits.MAX_ARCHIVE))
    stream.seek(max(0, size - 70_000))
    tail = stream.read()
    if (end := tail.rfind(b"PK\5\6")) < 0:
        raise Refused("is cut short, damaged or not a zip" if size else "is empty")
    count, index = struct.unpack_from("<HL", tail, end + 10)
    if end >= 76 and tail.startswith(b"PK\6\6", end - 76):  # zip64
        count, index = struct.unpack_from("<QQ", tail, end - 76 + 32)
    if count > limits.MAX_ENTRIES or index > limits.MAX_INDEX:
        raise Refused(_TOO_MANY)


def _member(archive: zipfile.ZipFile, position: int, limit: int) -> bytes:
    entry = archive.infolist()[position]
    if entry.file_size > limit:
        raise Refused(limits.past(limit))
    if entry.flag_bits & _ENCRYPTED:
        raise Refused("is protected by a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound what the other methods unpack to.
        raise Refused("is compressed in an unusual way; zip it again with the default settings")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)
