"""A clean process with the libraries loaded, which forks a confined child on request."""

import os
import shutil
import signal
import socket
from typing import Any, NoReturn

from autograder.sandbox import child, startup, wire
from autograder.sandbox.launchers.linux import Confinement, Unavailable
from boostlab import figures

SPARE_FIGURES = 9


def main(fields: dict[str, Any]) -> NoReturn:
    given, channel = startup.begin(fields)
    try:
        confinement = Confinement(given)
    except Unavailable as error:
        startup.refuse(channel, cannot_confine=str(error))
    if given.draws:
        _warm_up()
    setups = startup.load(given, channel)
    control = socket.socket(fileno=given.control)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    startup.say_hello(channel)
    while True:
        folder, pipes, _, _ = socket.recv_fds(control, 4096, 2)
        if not folder:  # the judge has gone, and the children die with this process
            shutil.rmtree(given.folder, ignore_errors=True)
            child.leave(0)
        if os.fork() == 0:
            control.close()
            channel.close()
            own = wire.Channel(os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))
            place = startup.Place.of(given, folder)
            try:
                confinement.apply(place.scratch)
            except Exception as error:
                startup.refuse(own, cannot_confine=str(error))
            startup.become_child(own, setups, place, is_confined=True)
        for pipe in pipes:
            os.close(pipe)


def _warm_up() -> None:
    """Pay once for what the first figure of every child would load."""
    with figures.new_axes() as ax:
        ax.scatter([0, 1], [0, 1], c=[0, 1], label="points")
        ax.axvline(0)
        ax.legend()
        figures.shown(ax)
    figures.prepare(SPARE_FIGURES)
