"""Show that a long step is under way. Where there is no terminal, nothing is shown."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
DELAY = 0.5  # seconds; a shorter step shows nothing


def bar(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, doing, total, leave=False, delay=DELAY)


@contextmanager
def timer(doing: str) -> Iterator[None]:
    """For a step that has no parts to count."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    done = threading.Event()

    def show() -> None:
        with tqdm(desc=doing, leave=False, delay=DELAY, bar_format="{desc}: {elapsed}") as line:
            while not done.wait(DELAY):
                line.update()

    (thread := threading.Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
