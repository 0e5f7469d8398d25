"""Each child is a new Python. The next one loads its libraries while this one works."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox import paths, wire
from autograder.sandbox.launchers import macos
from autograder.sandbox.launchers.launcher import Handle, Launcher, channel_of
from autograder.sandbox.requests import Startup


class NewProcess(Launcher):
    description = "a new process with limits only"
    confines = False

    def __init__(self, startup: Startup, closed: list[Path]) -> None:
        super().__init__(startup, closed)
        startup.judge = os.getpid()
        self.warm = self.start_python("new_child")

    def launch(self, folder: Path) -> Handle:
        python, self.warm = self.warm, self.start_python("new_child")
        channel = channel_of(python)
        try:
            with suppress(OSError):  # if it has ended, its greeting says why
                channel.send(wire.RUN, os.fsencode(folder))
            return _Handle(self.greet(channel), python)
        except BaseException:
            _end(python)
            raise

    def close(self) -> None:
        _end(self.warm)


class Seatbelt(NewProcess):
    description = "a new process under Seatbelt"
    confines = True

    def __init__(self, startup: Startup, closed: list[Path]) -> None:
        readable = [
            *paths.roots(),
            *paths.system_data(),
            *map(Path, [startup.release, *startup.shared]),
        ]
        startup.profile = macos.profile(readable, closed)
        super().__init__(startup, closed)


class _Handle(Handle):
    """In a virtual environment on Windows, `python` only starts the process that has `pid`."""

    def __init__(self, pid: int, python: subprocess.Popen) -> None:
        super().__init__(pid, channel_of(python))
        self.python = python

    def kill(self) -> None:
        _kill_family(self.python)

    def close(self) -> None:
        _end(self.python)


def _kill_family(python: subprocess.Popen) -> None:
    if python.poll() is None:
        with suppress(psutil.Error):
            for descendant in psutil.Process(python.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        python.kill()


def _end(python: subprocess.Popen) -> None:
    _kill_family(python)
    channel_of(python).close()
    python.wait()
