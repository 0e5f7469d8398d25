"""The judge's side of the sandbox: start the server, and get children from it."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import boostlab
from autograder.assignment import PARTS, Assignment
from autograder.errors import UserError
from autograder.sandbox import paths, preloading, wire, workspace
from autograder.sandbox.process import Process, remove
from autograder.sandbox.turns import Turns

_KIT = Path(__file__).resolve().parents[1]
_START = (
    "import json, sys; settings = json.load(open(sys.argv[1]));"
    "sys.path[:] = settings['path']; from autograder.sandbox.server import main; main(settings)"
)
_PASSED_ON = (
    "HOME",
    "USERPROFILE",
    "SYSTEMROOT",
    "XDG_CACHE_HOME",
    "MPLCONFIGDIR",
    "LD_LIBRARY_PATH",
    "OPENBLAS_",
)


class CannotConfine(UserError):
    def __str__(self) -> str:
        return (
            f"Cannot confine students' code here: {self.args[0]}.\n"
            "Grade in the container that the Dockerfile builds, or add --trust to run their code "
            "with your own rights, in separate processes with time limits."
        )


class Sandbox:
    """It starts loading at once. `secrets` are closed to children, wherever they lie."""

    def __init__(
        self, assignment: Assignment, secrets: Iterable[Path] = (), trust: bool = False
    ) -> None:
        if not trust and sys.platform != "linux":
            raise CannotConfine("that needs Linux")
        self.limits, self.server, self.ready = assignment.limits, None, False
        self.folder = Path(tempfile.mkdtemp(prefix="boostlab-"))
        self.folder.chmod(0o711)
        self.workspace = workspace.Workspace(assignment.given, self.folder / "release")
        self.turns = Turns(assignment.root, assignment.source)
        libraries = [str(path) for path in paths.libraries()]
        self.settings = {
            "path": [str(_KIT.parent), str(Path(boostlab.__file__).parents[1]), *sys.path],
            "libraries": libraries,
            "release": str(self.workspace.release),
            "preload": preloading.imported_by(assignment),
            "setups": {name: notebook.setup for name, notebook in assignment.notebooks.items()},
            "folder": str(self.folder),
        }
        if trust:
            return
        own = [assignment.root / name for name in PARTS]
        closed = [path.resolve() for path in [_KIT, *paths.installed_kits(), *own, *secrets]]
        readable, listable = paths.readable([assignment.root, *closed])
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.server = self._start(
                theirs.fileno(),
                control=theirs.fileno(),
                secrets=[] if os.geteuid() else paths.to_close([assignment.root, *closed]),
                confinement={
                    "readable": [*readable, self.settings["release"]],
                    "listable": listable,
                    "memory_mb": self.limits.memory_mb,
                    "disk_mb": self.limits.disk_mb,
                },
            )

    @classmethod
    def for_own_code(cls, assignment: Assignment) -> "Sandbox":
        """For the course's own answers, which may run unconfined where nothing can confine."""
        sandbox = None
        try:
            (sandbox := cls(assignment)).child().close()
        except CannotConfine:
            if sandbox:
                sandbox.close()
            return cls(assignment, trust=True)
        return sandbox

    def _start(self, *keep: int, **settings: object) -> subprocess.Popen:
        """A new Python that knows nothing of this one's environment."""
        text = json.dumps(self.settings | settings)
        environment = {k: v for k, v in os.environ.items() if k.startswith(_PASSED_ON)}
        environment |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
        environment |= {"MPLBACKEND": "agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
            file.write(text)
        with (self.folder / "log").open("wb") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-s", "-c", _START, file.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.folder,
                env=environment,
                pass_fds=keep,
                start_new_session=True,
            )

    def _hello(self, channel: wire.Channel) -> bytes:
        try:
            tag, body = channel.receive()
        except EOFError:
            log = (self.folder / "log").read_text(errors="replace")[-1500:]
            raise RuntimeError(f"the sandbox did not start. {log}") from None
        if tag == wire.REFUSED:
            raise UserError(body.decode())
        return body

    def child(self, handed_in: Mapping[str, bytes] | None = None) -> Process:
        """`handed_in` are the student's files, by their paths from the notebook."""
        scratch, started = Path(tempfile.mkdtemp(dir=self.folder)), None
        self.workspace.fill(scratch, handed_in or {})
        if self.server:
            if not self.ready and (problem := self._hello(_channel(self.server))):
                raise CannotConfine(problem.decode())
            self.ready = True
            (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
            channel = wire.Channel(os.fdopen(our_in, "rb"), os.fdopen(our_out, "wb"))
            try:
                socket.send_fds(self.control, [os.fsencode(scratch)], [their_in, their_out])
            finally:
                os.close(their_in)
                os.close(their_out)
        else:
            started = self._start(scratch=str(scratch), judge=os.getpid())
            channel = _channel(started)
        pid, problem = wire.decode(self._hello(channel))
        if problem:
            channel.outgoing.close()
            raise CannotConfine(problem)
        return Process(pid, channel, scratch, self.limits, self.turns, started)

    def is_alive(self) -> bool:
        return self.server is None or self.server.poll() is None

    def close(self) -> None:
        if self.server:
            self.server.kill()
            self.server.communicate()
            self.control.close()
        remove(self.folder)


def _channel(process: subprocess.Popen) -> wire.Channel:
    assert process.stdin and process.stdout
    return wire.Channel(process.stdout, process.stdin)
