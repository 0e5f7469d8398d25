"""A process that outlives the server, and writes the pages if it was killed before it could."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

STALE, FRESH = b"s", b"f"


class AfterKill:
    def __init__(self, results: Path) -> None:
        command, quiet = [sys.executable, "-P", "-m", __name__, str(results)], subprocess.DEVNULL
        self._process = subprocess.Popen(
            command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )

    def tell(self, state: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # marking goes on without it
            self._process.stdin.write(state)

    def close(self) -> None:
        self._process.communicate()


if __name__ == "__main__" and sys.stdin.buffer.read().endswith(STALE):
    from autograder import publishing

    with publishing.opened(Path(sys.argv[1])) as publisher:
        publisher.publish()
