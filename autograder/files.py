"""Read, list, copy, zip and hash files, and write them so that a reader never sees half of one."""

import ast
import hashlib
import importlib.util
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from autograder.errors import UserError

_LITTER = ("__pycache__", ".ipynb_checkpoints", ".DS_Store")
_DRAFT = re.compile(r"\..+\.(?P<pid>\d{1,9})\.part")


def write(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(paths: Iterable[Path]) -> None:
    """Those of them that `write` left when its process was killed."""
    import psutil

    for path in list(paths):
        if (draft := _DRAFT.fullmatch(path.name)) and not psutil.pid_exists(int(draft["pid"])):
            path.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, exclusive: bool = True) -> Iterator[None]:
    """Nothing is written for it. Where folders cannot be locked, as on Windows, nobody waits."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
        yield


def read_python(path: Path) -> str:
    """The text of a course's module, which is known to parse."""
    try:
        text = importlib.util.decode_source(path.read_bytes())
        ast.parse(text, path.name)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} cannot be read: {error}") from None
    return text


def under(folder: Path) -> dict[str, Path]:
    """The files in a folder by their paths from it, without what Python and editors leave."""
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name not in _LITTER]
        kept = [name for name in names if name not in _LITTER and not _DRAFT.fullmatch(name)]
        paths = [Path(parent, name) for name in kept]
        found |= {path.relative_to(folder).as_posix(): path for path in paths}
    return dict(sorted(found.items()))


def matching(folder: Path, pattern: str) -> list[Path]:
    """In the same order on every system. Windows would sort paths without regard to case."""
    return sorted(folder.glob(pattern), key=Path.as_posix)


def contents(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in under(folder).items()}


def copy_folder(source: Path, target: Path) -> None:
    """Without the files' modes, as an installed kit may be read-only. A missing folder is empty."""
    for name, path in under(source).items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / name)


def remove(folder: Path) -> None:
    """Whatever a student's code has made of it."""
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and os.name == "posix":  # deeply nested, or made without read rights
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True, check=False)


def zipped(
    entries: Mapping[str, bytes], executable: Collection[str] = (), compress: bool = True
) -> bytes:
    """The same entries give the same bytes on every day, and uncompressed on every system too."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in entries.items():
            entry, mode = zipfile.ZipInfo(name), 0o100755 if name in executable else 0o100644
            entry.external_attr, entry.create_system = mode << 16, 3
            archive.writestr(entry, data, method)
    return out.getvalue()


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def content_digest(path: Path) -> str:
    return text_digest(path.read_bytes())


def text_digest(data: bytes) -> str:
    """The same whichever line ends a checkout has given the file."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
