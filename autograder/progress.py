"""Show that a long step is under way. Where there is no terminal, nothing is shown."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
DELAY = 0.5  # seconds; a shorter step shows nothing


def bar(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    with _line(doing, total=len(items) if isinstance(items, Sized) else total) as count_one:
        for item in items:
            yield item
            count_one()


@contextmanager
def timer(doing: str) -> Iterator[None]:
    """For a step that has no parts to count."""
    with _line(doing, bar_format="{desc}: {elapsed}"):
        yield


@contextmanager
def _line(doing: str, **look: Any) -> Iterator[Callable[[], object]]:
    """Its clock runs on, even while a single part takes minutes."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    done = threading.Event()

    def keep_time() -> None:
        while not done.wait(DELAY):
            line.update(0)

    with tqdm(desc=doing, leave=False, delay=DELAY, miniters=0, smoothing=0, **look) as line:
        (thread := threading.Thread(target=keep_time, daemon=True)).start()
        try:
            yield line.update
        finally:
            done.set()
            thread.join()
