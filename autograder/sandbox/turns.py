"""Let one grader have the machine to itself, while the others of the same course wait."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


class Stalled(Exception):
    """The wall clock ended a child while others were at work, so the load may be to blame."""


class Turns:
    """Any two folders that the graders share serve as the locks. Nothing is written to them."""

    def __init__(self, start_lock: Path, work_lock: Path) -> None:
        self.start_lock, self.work_lock = start_lock, work_lock
        self.is_alone = False

    @contextmanager
    def together(self) -> Iterator[None]:
        with ExitStack() as working:
            with _locked(self.start_lock, exclusive=True):
                working.enter_context(_locked(self.work_lock, exclusive=False))
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other grader starts while this one waits for those at work to finish."""
        with _locked(self.start_lock, exclusive=True), _locked(self.work_lock, exclusive=True):
            self.is_alone = True
            try:
                yield
            finally:
                self.is_alone = False


@contextmanager
def _locked(folder: Path, exclusive: bool) -> Iterator[None]:
    """Where folders cannot be locked, as on Windows and NFS, nobody waits."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
        yield
