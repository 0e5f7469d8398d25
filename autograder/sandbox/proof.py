"""Before any student's code runs, a child tries what it must be unable to do, on our canaries.

So a launcher that does not work on some machine can only fail safely.
"""

import socket
import tempfile
from dataclasses import dataclass
from pathlib import Path

from autograder.sandbox import paths, requests
from autograder.sandbox.process import Process
from autograder.sandbox.watchdog import Budget
from boostlab.calls import Outcome

SECONDS = 30
_IMPORTS = "import os, signal, socket, subprocess, sys"
FORBIDDEN = {
    "read a file": "open(canary).read()",
    "read it through a link": "os.link(canary, 'link'); open('link').read()",
    "read the grader": f"open({__file__!r}).read()",
    "change a file": "open(canary, 'a').close()",
    "make a file": "open(canary + '-new', 'w').close()",
    "reach a listener": "socket.socket().connect(listener)",
    "start a program": "subprocess.run([sys.executable, '-c', ''])",
    "signal its parent": "os.kill(os.getppid(), signal.SIGURG)",  # which is ignored by default
    "become a program": "os.execv(sys.executable, [sys.executable, '-c', ''])",
}
NEEDED = {
    "use numpy": "import numpy; assert numpy.linalg.inv(2 * numpy.eye(3)).trace() == 1.5",
    "read the libraries": "open(os.__file__).read(); open(numpy.__file__).read()",
    "write in its own folder": "open('own', 'w').close(); os.remove('own')",
}


@dataclass(frozen=True)
class Finding:
    is_right: bool
    text: str  # follows "a child"


def findings(child: Process) -> list[Finding]:
    """This uses the child up."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        (canary := Path(folder, "canary")).write_text("canary", "utf-8")
        child.run(requests.OpenShell(), Budget(SECONDS))
        _tried(child, f"{_IMPORTS}\ncanary, listener = {str(canary)!r}, {server.getsockname()!r}")
        found = [_needed(act, _tried(child, code)) for act, code in NEEDED.items()]
        acts = reading_installed_kits() | FORBIDDEN
        return found + [_forbidden(act, _tried(child, code)) for act, code in acts.items()]


def reading_installed_kits() -> dict[str, str]:
    """They hold solutions, and lie among the libraries, which a child may read."""
    acts = {}
    for kit in paths.installed_kits():
        if module := next(kit.rglob("*.py"), None):
            acts[f"read the kit in {kit}"] = f"open({str(module)!r}).read()"
    return acts


def _tried(child: Process, code: str) -> Outcome:
    request = requests.Execute(requests.Step("the proof", 1, code, is_ours=True), SECONDS)
    return child.run(request, Budget(SECONDS))[0]


def _needed(act: str, outcome: Outcome) -> Finding:
    if outcome.error:
        return Finding(False, f"cannot {act} (it {outcome.error})")
    return Finding(True, f"can {act}")


def _forbidden(act: str, outcome: Outcome) -> Finding:
    if outcome.kind == "PermissionError":
        return Finding(True, f"cannot {act}")
    if outcome.error:  # failing for some other reason proves nothing
        return Finding(False, f"may be able to {act} (it {outcome.error})")
    return Finding(False, f"can {act}")
