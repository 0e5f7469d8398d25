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

    def __init__(self, door: Path, room: Path) -> None:
        self.door, self.room = door, room
        self.is_alone = False

    @contextmanager
    def together(self) -> Iterator[None]:
        with ExitStack() as inside:
            with _locked(self.door, exclusive=True):
                inside.enter_context(_locked(self.room, exclusive=False))
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Holding the door keeps newcomers out while the room empties."""
        with _locked(self.door, exclusive=True), _locked(self.room, exclusive=True):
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
