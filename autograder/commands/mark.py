"""`boostlab mark`: open the marking page, or write a sheet of the answers."""

import asyncio
import errno
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from tornado import netutil

from autograder import files
from autograder.errors import UserError
from autograder.marking import sheets
from autograder.marking.desk import Desk
from autograder.marking.server import Server
from autograder.marks.remedies import short

PORT = 8765


def sheet(results: Path, assignment: str | None, path: Path, question: str | None) -> list[str]:
    with closing(Desk(results.resolve(), assignment)) as desk:
        return desk.notes + sheets.write(desk.view, path, question)


def serve(
    results: Path,
    assignment: str | None,
    port: int | None,
    browser: bool,
    trust: bool,
    say: Callable[[list[str]], None],
) -> None:
    """Until Ctrl+C."""
    with (
        closing(Desk(results.resolve(), assignment, trust)) as desk,
        tempfile.TemporaryDirectory() as private,
    ):
        sockets = _listen(port)
        port = sockets[0].getsockname()[1]
        server = Server(desk, port)
        say(
            [
                *desk.notes,
                f"Marking {desk.view.assignment.name}, at:",
                f"  {server.address}",
                f"From another machine, first run there: ssh -N -L {port}:127.0.0.1:{port} HOST",
                "Each decision is saved at once. Press Ctrl+C to stop.",
            ]
        )
        if browser:
            _open(server.address, Path(private) / "mark.html")
        with server.worker, suppress(KeyboardInterrupt):
            asyncio.run(server.serve(sockets))
    say([f"Stopped. The marks are in {short(results / 'grades.csv')}."])


def _listen(port: int | None) -> list[socket.socket]:
    """Without a port, the usual one or else any."""
    try:
        return netutil.bind_sockets(PORT if port is None else port, "127.0.0.1")
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        raise UserError(f"Port {port or PORT} cannot be used: {error.strerror}.") from None


def _open(address: str, page: Path) -> None:
    """By way of a private file, as others on this machine can read the browser's command line."""
    link = f'<meta http-equiv="refresh" content="0;url={address}"><a href="{address}">Mark</a>'
    files.write(page, f"<!doctype html>{link}")
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
