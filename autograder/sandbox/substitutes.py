"""Ordinary calls that confinement would refuse, done another way, and with no more rights."""

import errno
import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import wraps
from multiprocessing import synchronize
from pathlib import Path
from typing import Any


def install(own_folder: str) -> None:
    synchronize.SemLock.__init__ = _lock_between_threads  # type: ignore[method-assign, assignment]
    os.rename, os.replace = _across_folders(os.rename), _across_folders(os.replace)
    for name in ("chmod", "utime"):
        setattr(os, name, _skipped_within(own_folder, getattr(os, name)))
    shutil.copymode = shutil.copystat = _nothing


def _nothing(*args: Any, **keywords: Any) -> None:
    return None


def _lock_between_threads(lock: Any, kind: int, value: int, *args: Any, **keywords: Any) -> None:
    """multiprocessing's own pool of threads asks for locks in shared memory."""
    is_recursive = kind == vars(synchronize)["RECURSIVE_MUTEX"]
    lock._semlock = threading.RLock() if is_recursive else threading.Semaphore(value)
    lock._make_methods()


def _across_folders(rename: Callable) -> Callable:
    """Before Linux 5.19, Landlock lets nothing move from one folder to another."""

    @wraps(rename)
    def move(src: Any, dst: Any, **keywords: Any) -> None:
        try:
            rename(src, dst, **keywords)
        except OSError as error:
            if error.errno != errno.EXDEV or keywords:
                raise
            _move_by_copying(Path(os.fsdecode(src)), Path(os.fsdecode(dst)), rename)

    return move


def _move_by_copying(source: Path, target: Path, rename: Callable) -> None:
    """The copy is renamed within the target's folder, so that it replaces what a move would."""
    draft = Path(tempfile.mktemp(dir=target.parent))
    if source.is_dir():
        shutil.copytree(source, draft)
        rename(draft, target)
        shutil.rmtree(source)
    else:
        shutil.copyfile(source, draft)
        rename(draft, target)
        source.unlink()


def _skipped_within(folder: str, function: Callable) -> Callable:
    """Landlock does not cover a file's mode and times, so no child may change any."""

    @wraps(function)
    def skipped(path: Any, *args: Any, **keywords: Any) -> None:
        if isinstance(path, int):
            return
        if not Path(os.fsdecode(path)).resolve(strict=True).is_relative_to(folder):
            function(path, *args, **keywords)

    return skipped
