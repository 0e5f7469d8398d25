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
from autograder.sandbox import variables, wire
from autograder.sandbox.requests import Hello, Startup

_BOOT = """
import gc, importlib, json, sys
gc.disable()  # loading makes many objects and little garbage
with open(sys.argv[1], "rb") as file:
    sys.path[:], module, startup = json.load(file)
importlib.import_module(module).main(startup)
"""
_MEMORY_FIELDS = (b"VmHWM", b"RssAnon", b"RssFile", b"VmSwap")


class CannotConfine(UserError):
    ON_LINUX = (
        "Use a kernel with Landlock (Ubuntu 22.04, Debian 12, RHEL 9.6 or later; not gVisor), or "
        "grade as root in the container that the Dockerfile builds, which needs none."
    )
    ELSEWHERE = "Grade on Linux: in WSL2, or in the container that the Dockerfile builds."
    TRUST = "to run their code with your own rights, in separate processes with limits."

    def __init__(self, cause: str, trust: str = "--trust") -> None:
        super().__init__(cause, trust)
        where = self.ON_LINUX if sys.platform == "linux" else self.ELSEWHERE
        self.cause, self.remedy = cause, f"{where} Or add {trust} {self.TRUST}"

    def __str__(self) -> str:
        return f"Cannot confine students' code here: {self.cause}.\n{self.remedy}"


class Handle:
    """A child that is ready for requests."""

    def __init__(self, pid: int, channel: wire.Channel) -> None:
        self.process, self.channel = psutil.Process(pid), channel
        self.most_of_files = 0  # kilobytes of their pages that it has had at once

    def seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system

    def threads(self) -> int:
        return self.process.num_threads()

    def memory(self) -> int:
        """Bytes in use. Linux and Windows keep the peak, so it does not matter when we look."""
        if psutil.LINUX and (peak := self._peak_on_linux()):
            return peak
        about = self.process.memory_info()
        return getattr(about, "peak_wset", about.rss)

    def _peak_on_linux(self) -> int:
        """Without the pages of files, such as a library's code, which a busy system drops."""
        try:
            status = Path(f"/proc/{self.process.pid}/status").read_bytes()
        except OSError:  # it has ended
            return 0
        peak, own, of_files, swapped = (_kilobytes(status, name) for name in _MEMORY_FIELDS)
        self.most_of_files = max(self.most_of_files, of_files)
        return 1024 * max(peak - self.most_of_files, own + swapped)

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

    def launch(self, folder: Path) -> Handle:
        """A child that works in this folder, which lies in its scratch folder."""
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
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-s", "-c", _BOOT, file.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.folder,
                env=variables.for_loading(),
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


def _kilobytes(status: bytes, field: bytes) -> int:
    _, _, rest = status.partition(b"\n" + field + b":")
    return int(rest.split(maxsplit=1)[0]) if rest else 0


def channel_of(python: subprocess.Popen) -> wire.Channel:
    assert python.stdin and python.stdout
    return wire.Channel(python.stdout, python.stdin)
