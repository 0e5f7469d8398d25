"""From a clean Python to a child: load the libraries, run the setup cells, and move in."""

import gc
import importlib
import os
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import matplotlib
import msgspec

from autograder.sandbox import attempts, child, shell, substitutes, variables, wire
from autograder.sandbox.requests import Hello, Startup
from boostlab import calls, figures
from boostlab.values import plots

Setups = dict[str, dict[str, Any]]  # by notebook: what its setup cell defines


class Place(NamedTuple):
    scratch: str  # all that the child may write to, and its home
    folder: str  # where it works

    @classmethod
    def of(cls, given: Startup, message: bytes) -> "Place":
        folder = Path(os.fsdecode(message))
        return cls(str(Path(given.folder, folder.relative_to(given.folder).parts[0])), str(folder))


def begin(fields: dict[str, Any]) -> tuple[Startup, wire.Channel]:
    """The standard streams become the channel, so that nothing is printed into it."""
    channel = wire.Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    matplotlib.rcdefaults()
    warnings.simplefilter("ignore")
    return msgspec.convert(fields, Startup), channel


def load(given: Startup, channel: wire.Channel) -> Setups:
    """Run each notebook's setup cell, with only the libraries and the release to import from."""
    tempfile.tempdir = given.folder
    shell.prepare()
    for name in [name for name in sys.modules if name.split(".")[0] in ("autograder", "boostlab")]:
        if name not in (figures.__name__, plots.__name__):  # the child imports these late
            del sys.modules[name]
    sys.path[:] = given.libraries
    for name in given.preload:
        with suppress(Exception):  # the cell that imports it will say what is wrong
            importlib.import_module(name)
    sys.path.insert(0, given.release)
    os.chdir(given.release)
    with suppress(Exception):  # the setup cell will say what is wrong
        shell.silence_checks()
    setups = {}
    for notebook, source in given.setups.items():
        setups[notebook] = {"__name__": "__main__", **calls.NOTEBOOK_NAMES}
        try:
            exec(source, setups[notebook])
        except Exception as error:
            problem = f"The setup cell of {notebook}.ipynb fails: {type(error).__name__}: {error}"
            refuse(channel, cannot_start=problem)
    gc.freeze()  # collecting would touch, and in a fork copy, all that the libraries hold
    gc.enable()
    return setups


def become_child(
    channel: wire.Channel, setups: Setups, place: Place, is_confined: bool
) -> NoReturn:
    os.dup2(1, 2)
    sys.dont_write_bytecode = True
    variables.move_in(place.scratch)
    attempts.watch(channel, place.scratch, is_confined)
    if is_confined:
        substitutes.install(place.scratch)
    sys.path[0], tempfile.tempdir = place.folder, place.scratch
    os.chdir(place.folder)
    say_hello(channel)
    child.Child(channel, setups).serve()


def say_hello(channel: wire.Channel, **problem: str) -> None:
    """No student's code has run yet, so this one message is believed."""
    channel.send(wire.DONE, msgspec.json.encode(Hello(os.getpid(), **problem)))


def refuse(channel: wire.Channel, **problem: str) -> NoReturn:
    say_hello(channel, **problem)
    child.leave(0)
