"""Take turns at a results folder with other commands, and read it again only if it has changed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder import files, publishing, settings
from autograder.course import CONFIG
from autograder.marks import attempts, following
from autograder.marks.folder import RECORD, locked
from autograder.publishing import Publisher

_State = list[tuple[int, int, int] | None]


class FolderTurns:
    def __init__(self, results: Path, assignment: str | None) -> None:
        self.results, self.assignment = results, assignment
        self._publisher: Publisher | None = None
        self._left: _State = []  # as the last turn left it

    def has_changed(self) -> bool:
        """Whether anyone else has written to the results, the gradebook or the assignment."""
        return not self._publisher or _state(self._publisher) != self._left

    @contextmanager
    def take(self) -> Iterator[Publisher]:
        """The folder is locked meanwhile. After a change, the publisher is a new one."""
        with locked(self.results):
            if self._publisher and self._publisher.book and not self.has_changed():
                with self._publisher.book:
                    yield self._publisher
                self._left = _state(self._publisher)
                return
        self._publisher = None
        with publishing.opened(self.results, self.assignment, needs_gradebook=True) as publisher:
            yield publisher
            self._publisher, self._left = publisher, _state(publisher)


def _state(publisher: Publisher) -> _State:
    results, assignment, book = publisher.folder.path, publisher.assignment, publisher.book
    paths: list[Path | str] = [results / name for name in (RECORD, following.NAME, "grades.csv")]
    paths += [assignment.root / settings.NAME, assignment.root / CONFIG]
    paths += [*assignment.source.glob("*.ipynb"), *assignment.checks.glob("*.py")]
    paths += files.under(assignment.solution_folder).values()
    if book and book.file:
        paths.append(book.file)
    for student in os.scandir(results / "students"):
        paths += [f"{student.path}/result.json", f"{student.path}/{attempts.NAME}"]
    return [_stamp(path) for path in paths]


def _stamp(path: Path | str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116, as thousands of Paths are slow to make
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
