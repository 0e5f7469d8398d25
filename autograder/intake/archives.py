"""List zips and read files, in memory and within the limits."""

import io
import os
import re
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from autograder.intake import limits, names
from autograder.intake.tree import TOO_DEEP, File, Folder, NotRead, cause, open_plain

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_TOO_MANY = f"is past the limit of {limits.MAX_ENTRIES:,} files in a zip"
# zipfile reports damage in all of these ways.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError),
    *(RuntimeError, OverflowError, IndexError),
)


# The zip that was opened last at each depth, so that a class's is not indexed for every student.
_opened: dict[int, tuple[object, zipfile.ZipFile]] = {}


def size(file: File) -> int:
    """Raises NotRead."""
    with _refusing(file):
        if file.content is not None:
            return len(file.content)
        if file.members:
            return _archive(file.disk, file.members[:-1]).infolist()[file.members[-1]].file_size
        return file.disk.lstat().st_size


def head(file: File, count: int) -> bytes:
    """The first bytes of a file, on disk or in a zip. Raises NotRead."""
    if file.content is not None:
        return file.content[:count]
    with _refusing(file), _stream(file.disk, file.members) as stream:
        return stream.read(count)


def read(file: File, limit: int) -> bytes:
    """Raises NotRead."""
    length = size(file)
    if length > limit:
        raise NotRead(limits.past(limit))
    try:
        return head(file, length + 1)
    except NotRead as refusal:
        refusal.wasted = length
        raise


def text(file: File) -> str:
    """Of a small file in which nbgrader or an LMS records a hand-in. Empty if it is unreadable."""
    try:
        return read(file, limits.MB).decode("utf-8-sig", errors="replace")
    except NotRead:
        return ""


def weight(file: File) -> int:
    """The bytes that are unpacked to open this zip. Raises NotRead."""
    return size(file) if file.members else 0


def count_entries(file: File) -> int:
    """Of a zip, clutter included. Raises NotRead."""
    with _refusing(file):
        return len(_archive(file.disk, file.members).infolist())


def unzip(file: File) -> Folder:
    """List a zip as a folder. Raises NotRead."""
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
            if len(folders) > limits.MAX_FOLDERS:
                raise NotRead(f"is past the limit of {limits.MAX_FOLDERS:,} folders in a zip")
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
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    outside = "points outside the zip"
    if parts and re.match(r"/|[A-Za-z]:/", name):
        return [name], outside
    if ".." in parts[: limits.MAX_DEPTH]:
        up = parts.index("..")
        return [*parts[:up], "../" + "/".join(parts[up + 1 :])], outside
    if len(parts) > limits.MAX_DEPTH or (parts and len(name) > limits.MAX_PATH):
        return [parts[0][:255], f"\u2026/{parts[-1][-255:]}"], TOO_DEEP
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
        raise NotRead(file.problem)
    try:
        yield
    except OSError as error:
        raise NotRead(cause(error)) from None
    except _DAMAGE as error:
        raise NotRead(f"is cut short or damaged ({str(error)[:200]})") from None


def _archive(disk: Path, members: tuple[int, ...]) -> zipfile.ZipFile:
    if len(members) >= limits.MAX_NESTING:
        raise NotRead(f"is past the limit of {limits.MAX_NESTING} zips within zips")
    status = disk.stat()
    key = (disk, members, os.getpid(), status.st_ino, status.st_size, status.st_ctime_ns)
    depth = len(members)
    known = _opened.get(depth)
    if known and known[0] == key:
        return known[1]
    del known  # its memory is needed for the next
    for deeper in range(depth, limits.MAX_NESTING):
        _opened.pop(deeper, None)
    archive = _open(disk, members)
    _opened[depth] = (key, archive)
    return archive


class _OwningZip(zipfile.ZipFile):
    """Closes the stream that it was given."""

    def close(self) -> None:
        stream = self.fp
        super().close()
        if stream:
            stream.close()


def _open(disk: Path, members: tuple[int, ...]) -> zipfile.ZipFile:
    stream = _unpacked(disk, members) if members else open_plain(disk)
    try:
        _check_size(stream)
        archive = _OwningZip(stream)
        if len(archive.infolist()) > limits.MAX_ENTRIES:
            raise NotRead(_TOO_MANY)
    except Exception:
        stream.close()
        raise
    return archive


def _unpacked(disk: Path, members: tuple[int, ...]) -> IO[bytes]:
    limit = limits.MAX_INNER if len(members) == 1 else limits.MAX_INNERMOST
    if _archive(disk, members[:-1]).infolist()[members[-1]].file_size > limit:
        raise NotRead(limits.past(limit))
    memory = io.BytesIO()
    with _stream(disk, members) as stream:
        shutil.copyfileobj(stream, memory)
    return memory


def _check_size(stream: IO[bytes]) -> None:
    """Judge by the record that ends a zip, because indexing a million entries takes seconds."""
    size = stream.seek(0, os.SEEK_END)
    if size > limits.MAX_ARCHIVE:
        raise NotRead(limits.past(limits.MAX_ARCHIVE))
    stream.seek(max(0, size - 70_000))
    tail = stream.read()
    if (end := tail.rfind(b"PK\5\6")) < 0:
        raise NotRead("is cut short, damaged or not a zip" if size else "is empty")
    count, index = struct.unpack_from("<HL", tail, end + 10)
    if end >= 76 and tail.startswith(b"PK\6\6", end - 76):  # zip64
        count, index = struct.unpack_from("<QQ", tail, end - 76 + 32)
    if count > limits.MAX_ENTRIES or index > limits.MAX_INDEX:
        raise NotRead(_TOO_MANY)


def _stream(disk: Path, members: tuple[int, ...]) -> IO[bytes]:
    if not members:
        return open_plain(disk)
    archive = _archive(disk, members[:-1])
    entry = archive.infolist()[members[-1]]
    if entry.flag_bits & _ENCRYPTED:
        raise NotRead("is protected by a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound what the other methods unpack to.
        raise NotRead("is compressed in an unusual way; zip it again with the default settings")
    return archive.open(entry)
