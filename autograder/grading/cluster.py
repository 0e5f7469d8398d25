"""Dask distributed as the executor. The course travels to each worker; no disk is shared."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from autograder import files
from autograder.assignment import PARTS
from autograder.errors import UserError
from autograder.grading import job
from autograder.settings import NAME

try:
    from distributed import Client, WorkerPlugin
except ImportError:
    raise UserError(
        '--cluster needs Dask: install the extra, as in pip install ".[cluster]".'
    ) from None


class _Course(WorkerPlugin):
    """Dask runs this on every worker, also on one that joins or restarts later."""

    def __init__(self, settings: job.Settings) -> None:
        self.settings, self.name = settings, f"boostlab-{uuid4()}"
        folders = [f"{part}/{settings.assignment}" for part in PARTS]
        places = {folder: settings.root / folder for folder in folders} | {"cases": settings.cases}
        self.files = {NAME: (settings.root / NAME).read_bytes()}
        for place, folder in places.items():
            self.files |= {f"{place}/{n}": data for n, data in files.contents(folder).items()}

    def setup(self, worker: object) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="boostlab-course-")
        root = Path(self.folder.name)
        for name, data in self.files.items():
            files.write(root / name, data)
        job.moved[self.settings] = replace(
            self.settings, root=root, cases=root / "cases", secrets=()
        )

    def teardown(self, worker: object) -> None:
        job.release(job.moved.pop(self.settings, None))
        self.folder.cleanup()


@contextmanager
def executor(address: str, settings: job.Settings) -> Iterator[Executor]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise UserError(f"The cluster at {address} has no worker. Start one.") from None
        client.register_plugin(course := _Course(settings))
        try:
            yield client.get_executor(pure=False)
        finally:
            client.unregister_worker_plugin(course.name)
