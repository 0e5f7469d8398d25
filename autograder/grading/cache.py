"""Results that are slow to find, kept in the user's cache folder. Any may be deleted."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from autograder import environment, files

T = TypeVar("T")


def cached(key: str, kind: type[T], find: Callable[[], T], is_valid: Callable[[T], bool]) -> T:
    """Of several processes, one finds it while the others wait. If none can write, each does."""
    folder = environment.cache_folder() / key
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
