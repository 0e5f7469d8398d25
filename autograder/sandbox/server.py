"""A clean process with the libraries loaded, which forks a confined child on request.

Where nothing can confine, it is started once for each child, and is that child.
"""

import gc
import importlib
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import matplotlib

from autograder.sandbox import child, shell, wire
from boostlab import calls, figures
from boostlab.values import NewAxes, pack

SPARE_FIGURES = 9


def main(settings: dict[str, Any]) -> None:
    channel = wire.Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    if "control" in settings:
        _fork_on_request(settings, channel)
    threading.Thread(target=_follow, args=[settings["judge"]], daemon=True).start()
    setups = _load(settings, channel)
    _become_child(channel, setups, settings["scratch"], [])


def _load(settings: dict[str, Any], channel: wire.Channel) -> dict[str, Any]:
    """Run each notebook's setup cell, with only the libraries and the release to import from."""
    matplotlib.rcdefaults()
    warnings.simplefilter("ignore")
    tempfile.tempdir = settings["folder"]
    shell.prepare()
    for name in [name for name in sys.modules if name.split(".")[0] in ("autograder", "boostlab")]:
        if name != figures.__name__:  # it holds the spare figures
            del sys.modules[name]
    sys.path[:] = settings["libraries"]
    for name in settings["preload"] if "control" in settings else []:
        with suppress(Exception):  # the cell that imports it will say what is wrong
            importlib.import_module(name)
    sys.path.insert(0, settings["release"])
    sys.dont_write_bytecode = True
    os.chdir(settings["release"])
    setups = {}
    for notebook, source in settings["setups"].items():
        setups[notebook] = {"__name__": "__main__", **calls.NOTEBOOK_NAMES}
        try:
            exec(source, setups[notebook])
        except Exception as error:
            problem = f"The setup cell of {notebook}.ipynb fails: {type(error).__name__}: {error}"
            channel.send(wire.REFUSED, problem.encode())
            child.leave(0)
    shell.silence_checks(setups.values())
    return setups


def _warm_up() -> None:
    """Pay once for what the first figure of every child would load."""

    def draw(ax: Any) -> None:
        ax.scatter([0, 1], [0, 1], c=[0, 1], label="points")
        ax.axvline(0)
        ax.legend()

    calls.run(draw, [[pack(NewAxes())]], {}, calls.Clock(60))
    figures.prepare(SPARE_FIGURES)


def _fork_on_request(settings: dict[str, Any], channel: wire.Channel) -> NoReturn:
    from autograder.sandbox.confine import CannotConfine, Confinement

    try:
        confinement = Confinement(**settings["confinement"])
    except CannotConfine as error:
        channel.send(wire.DONE, str(error).encode())
        child.leave(0)
    matplotlib.rcdefaults()
    _warm_up()
    setups = _load(settings, channel)
    control = socket.socket(fileno=settings["control"])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()
    channel.send(wire.DONE)
    while True:
        scratch, pipes, _, _ = socket.recv_fds(control, 4096, 2)
        if not scratch:  # the judge has gone, and the children die with this process
            shutil.rmtree(settings["folder"], ignore_errors=True)
            child.leave(0)
        if os.fork() == 0:
            for inherited in (control, channel.incoming, channel.outgoing):
                inherited.close()
            channel = wire.Channel(os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))
            try:
                confinement.apply(os.fsdecode(scratch))
            except Exception as error:
                channel.send(wire.DONE, wire.encode([0, str(error)]))
                child.leave(0)
            closed = [] if confinement.landlock else settings["secrets"]
            _become_child(channel, setups, os.fsdecode(scratch), closed)
        for pipe in pipes:
            os.close(pipe)


def _become_child(channel: wire.Channel, setups: dict, scratch: str, closed: list[str]) -> NoReturn:
    """Say hello, before any student code has run: the process id, and any reason not to go on."""
    os.dup2(1, 2)
    for name in [name for name in os.environ if not name.startswith(("OPENBLAS", "OMP", "SYSTEM"))]:
        del os.environ[name]
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
    sys.path[0] = scratch
    problem = ""
    if exposed := [path for path in closed if os.access(path, os.R_OK) or os.access(path, os.X_OK)]:
        problem = (
            f"there is no Landlock, and other users can open {', '.join(exposed[:8])} "
            "(chmod go= closes them)"
        )
    elif closed and not all(os.access(str(m.__file__), os.R_OK) for m in (os, matplotlib)):
        problem = (
            f"there is no Landlock, and other users cannot read Python in {Path(sys.base_prefix)}"
        )
    try:
        os.chdir(scratch)
    except PermissionError:
        problem = f"there is no Landlock, and other users cannot reach {scratch} (set TMPDIR)"
    channel.send(wire.DONE, wire.encode([os.getpid(), problem]))
    child.Child(channel, setups).serve()


def _follow(pid: int) -> None:
    import psutil

    try:
        judge = psutil.Process(pid)
        while judge.is_running() and judge.status() != psutil.STATUS_ZOMBIE:
            threading.Event().wait(0.3)
    finally:
        child.leave(1)
