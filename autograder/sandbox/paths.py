"""Work out what a child may read: Python and its libraries, less anything secret among them."""

import importlib.util
import mimetypes
import sys
from collections.abc import Iterable
from pathlib import Path

OURS = ("autograder", "solutions")
_PACKAGES = ("site-packages", "dist-packages")
# Those that a system lacks are passed over.
_SYSTEM_LIBRARIES = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/System/Library", "/System/Cryptexes/OS", "/opt/homebrew/Cellar", "/usr/local/Cellar"),
]
_SYSTEM_DATA = [
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/Library/Fonts",
    "/usr/share/fonts",
    "/usr/share/matplotlib",
    "/usr/share/zoneinfo",
    *mimetypes.knownfiles,
]


def libraries() -> list[Path]:
    """The folders of sys.path that hold Python and its packages. A checkout is not one."""
    specs = [importlib.util.find_spec(name) for name in ("numpy", "matplotlib")]
    homes = {Path(str(spec.origin)).resolve().parents[1] for spec in specs if spec}
    prefixes = [Path(prefix).resolve() for prefix in (sys.base_prefix, sys.base_exec_prefix)]
    own = [prefix / name for prefix in prefixes for name in ("lib", "lib64", "Lib", "DLLs")]
    return [
        path
        for path in dict.fromkeys(Path(entry).resolve() for entry in sys.path if entry)
        if path in homes or path.name in _PACKAGES or any(map(path.is_relative_to, own))
    ]


def roots() -> list[Path]:
    own = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    paths = [*libraries(), *own, *map(Path, _SYSTEM_LIBRARIES)]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def system_data() -> list[Path]:
    return [path.resolve() for path in map(Path, _SYSTEM_DATA) if path.exists()]


def installed_kits() -> list[Path]:
    """Every copy of the grader among the libraries, whichever Python it belongs to."""
    places = ["", "*-packages/", "python*/*-packages/"]
    patterns = [place + name for place in places for name in OURS]
    return [path for root in roots() for pattern in patterns for path in root.glob(pattern)]


def readable(secrets: Iterable[Path]) -> tuple[list[str], list[str]]:
    """What may be read whole, and the folders that may only be listed.

    Landlock only grants, so a folder that holds a secret is granted entry by entry.
    """
    secret = {path.resolve() for path in secrets}
    above = {parent for path in secret for parent in path.parents}
    whole, listed = set[Path](), set[Path]()
    pending = roots() + system_data()
    while pending:
        path = pending.pop()
        if path in above and path not in listed:
            listed.add(path)
            pending += [e for e in path.iterdir() if e not in secret and not e.is_symlink()]
        elif path not in above and path not in secret and path.exists():
            whole.add(path)
    outermost = [str(path) for path in whole if whole.isdisjoint(path.parents)]
    return outermost, [str(path) for path in listed]


def to_close(secrets: Iterable[Path]) -> list[str]:
    """What other users must be unable to open, where there is no Landlock.

    A folder that holds Python has to stay open, so its other entries stand for it.
    """
    python = {*roots(), *(Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix))}
    above = {parent for path in python for parent in path.parents}
    closed, pending = set[Path](), [path.resolve() for path in secrets]
    for path in pending:
        if path in above and path not in python:
            pending += [entry for entry in path.iterdir() if not entry.is_symlink()]
        elif path not in python:
            closed.add(path)
    return sorted(str(path) for path in closed if closed.isdisjoint(path.parents))
