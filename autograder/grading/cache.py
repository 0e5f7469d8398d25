"""Results that are slow to find, kept in the user's cache folder. Any may be deleted."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from platformdirs import user_cache_path

from autograder import files

T = TypeVar("T")


def cached(key: str, kind: type[T], find: Callable[[], T], is_valid: Callable[[T], bool]) -> T:
    """Of several processes, one finds it while the others wait. If none can write, each does."""
    folder = Path(os.environ.get("BOOSTLAB_CACHE") or user_cache_path("boostlab"), key)
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(folder):
        with suppress(OSError, msgspec.DecodeError):
            if is_valid(
                kept := msgspec.json.decode((folder / "kept.json").read_bytes(), type=kind)
            ):
                return kept
        found = find()
        with suppress(OSError):
            files.write(folder / "kept.json", msgspec.json.encode(found))
    return found
