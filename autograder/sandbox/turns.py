"""Let one grader have the machine to itself, while the others of the same course wait."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autograder import files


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
            with files.locked(self.start_lock, exclusive=True):
                working.enter_context(files.locked(self.work_lock, exclusive=False))
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other grader starts while this one waits for those at work to finish."""
        with (
            files.locked(self.start_lock, exclusive=True),
            files.locked(self.work_lock, exclusive=True),
        ):
            self.is_alone = True
            try:
                yield
            finally:
                self.is_alone = False
