"""What the launchers share: starting a clean Python, and the handle on a child."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import msgspec
import psutil

import autograder
import boostlab
from autograder.errors import UserError
from autograder.sandbox import wire
from autograder.sandbox.requests import Hello, Startup

_BOOT = """
import gc, importlib, json, sys
gc.disable()  # loading makes many objects and little garbage
with open(sys.argv[1], "rb") as file:
    sys.path[:], module, startup = json.load(file)
importlib.import_module(module).main(startup)
"""
_PASSED_ON = (
    "HOME",
    "USERPROFILE",
    "SYSTEMROOT",
    "XDG_CACHE_HOME",
    "MPLCONFIGDIR",
    "LD_LIBRARY_PATH",
    "OPENBLAS_",
)
_ALWAYS = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


class CannotConfine(UserError):
    WAYS_OUT = (
        "Grade on Linux: in WSL2, or in the container that the Dockerfile builds. Or add {trust} "
        "to run their code with your own rights, in separate processes with limits."
    )

    def __init__(self, cause: str, trust: str = "--trust") -> None:
        super().__init__(cause, trust)
        self.cause, self.remedy = cause, self.WAYS_OUT.format(trust=trust)

    def __str__(self) -> str:
        return f"Cannot confine students' code here: {self.cause}.\n{self.remedy}"


class Handle:
    """A child that is ready for requests."""

    def __init__(self, pid: int, channel: wire.Channel) -> None:
        self.process, self.channel = psutil.Process(pid), channel

    def seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system

    def threads(self) -> int:
        return self.process.num_threads()

    def is_over_memory(self) -> bool:
        """For systems that do not refuse the memory themselves."""
        return False

    def wants_a_processor(self) -> bool:
        """Only Linux tells a child that is kept waiting from one that waits."""
        return psutil.LINUX and self.process.status() not in ("sleeping", "stopped")

    def nameless_bytes(self) -> int:
        """The size of the files that are deleted, but still open. Only Linux shows them."""
        sizes = {}
        with suppress(OSError), os.scandir(f"/proc/{self.process.pid}/fd") as entries:
            for entry in entries:
                with suppress(OSError):
                    about = entry.stat()
                    sizes[about.st_ino] = 0 if about.st_nlink else about.st_size
        return sum(sizes.values())

    def kill(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()

    def close(self) -> None:
        self.kill()
        self.channel.close()


class Launcher:
    """It starts loading at once. `closed` are the paths that no child may read."""

    description: ClassVar[str]
    confines: ClassVar[bool] = True

    def __init__(self, startup: Startup, closed: list[Path]) -> None:
        self.startup, self.folder = startup, Path(startup.folder)

    def launch(self, scratch: Path) -> Handle:
        raise NotImplementedError

    def is_alive(self) -> bool:
        """False if children may have died with it, through no fault of theirs."""
        return True

    def close(self) -> None:
        raise NotImplementedError

    def start_python(self, module: str, keep: Collection[int] = ()) -> subprocess.Popen:
        """A new Python that knows nothing of this one's environment, and calls `module.main`."""
        homes = [str(Path(package.__path__[0]).parent) for package in (autograder, boostlab)]
        boot = [[*homes, *sys.path], f"{__package__}.{module}", msgspec.to_builtins(self.startup)]
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
            json.dump(boot, file)
        inherited = {k: v for k, v in os.environ.items() if k.startswith(_PASSED_ON)}
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-s", "-c", _BOOT, file.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.folder,
                env=inherited | _ALWAYS,
                pass_fds=keep,
                start_new_session=True,
            )

    def greet(self, channel: wire.Channel) -> int:
        """The id of the process at the other end, once it is ready."""
        try:
            hello = msgspec.json.decode(channel.receive()[1], type=Hello)
        except EOFError:
            log = (self.folder / "log").read_text("utf-8", "replace")[-1500:]
            raise RuntimeError(f"the sandbox did not start. {log}") from None
        if hello.cannot_confine:
            raise CannotConfine(hello.cannot_confine)
        if hello.cannot_start:
            raise UserError(hello.cannot_start)
        return hello.pid


def channel_of(python: subprocess.Popen) -> wire.Channel:
    assert python.stdin and python.stdout
    return wire.Channel(python.stdout, python.stdin)
