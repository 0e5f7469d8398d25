"""Workers on a Dask cluster. The course travels to each of them; no disk is shared."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from autograder import files, pool
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.grading import job
from autograder.nbgrader.autograding import CARRIED
from autograder.settings import NAME

try:
    from distributed import Client, WorkerPlugin
except ImportError:
    raise UserError(
        '--cluster needs Dask: install the extra, as in pip install ".[cluster]".'
    ) from None

PATIENCE = 20  # seconds, in which a worker that has died may be started again
MOST_JOBS = 80  # that are kept busy by default
_GO_ON = "Start it again, and the same command goes on from here."


class _Course(WorkerPlugin):
    """Dask runs this on every worker, also on one that joins or restarts later."""

    def __init__(self, context: job.Context) -> None:
        self.context, self.name = context, f"boostlab-{uuid4()}"
        assignment = Assignment.at(context.root, context.assignment)
        if shared := assignment.settings.shared_data:
            raise UserError(
                f"--cluster cannot give its workers the folders of shared_data in {NAME}: "
                f"{', '.join(shared)}. Grade on this machine, or put the data beside the notebook."
            )
        places = {f"{part}/{assignment.name}": each for part, each in assignment.folders.items()}
        self.files = {NAME: (context.root / NAME).read_bytes()}
        self.files[CARRIED] = assignment.autograding.carried()
        for place, folder in (places | {"cases": context.cases}).items():
            self.files |= {f"{place}/{n}": data for n, data in files.contents(folder).items()}

    def setup(self, worker: object) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="boostlab-course-")
        root = Path(self.folder.name)
        for name, data in self.files.items():
            files.write(root / name, data)
        job.moved[self.context] = replace(self.context, root=root, cases=root / "cases", secrets=())

    def teardown(self, worker: object) -> None:
        job.release(job.moved.pop(self.context, None))
        self.folder.cleanup()


class _Cluster(pool.Workers):
    def __init__(self, client: Client, address: str, count: int) -> None:
        self.client, self.address, self.count = client, address, count
        self.executor, self.last_seen = client.get_executor(pure=False), time.monotonic()

    def submit(self, function: Callable, *args: Any) -> Future:
        return self.executor.submit(function, *args)

    def require_alive(self) -> None:
        """Dask itself waits for ever on a cluster that has gone."""
        try:
            workers = self.client.sync(self.client.scheduler.ncores, callback_timeout=10)
        except Exception:
            raise UserError(f"The Dask scheduler at {self.address} is gone. {_GO_ON}") from None
        if workers:
            self.last_seen = time.monotonic()
        elif time.monotonic() - self.last_seen > PATIENCE:
            raise UserError(f"The last worker of the cluster at {self.address} is gone. {_GO_ON}")


@contextmanager
def workers(address: str, context: job.Context, jobs: int | None) -> Iterator[pool.Workers]:
    course = _Course(context)
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise UserError(f"The cluster at {address} has no worker. Start one.") from None
        client.register_plugin(course)
        cluster = _Cluster(client, address, jobs or MOST_JOBS)
        try:
            yield cluster
        finally:
            with suppress(UserError):
                cluster.require_alive()
                client.unregister_worker_plugin(course.name)
