"""On Linux: one server loads the libraries, and forks a confined child on request."""

import os
import socket
from pathlib import Path

from autograder.sandbox import paths, wire
from autograder.sandbox.launchers.launcher import Handle, Launcher, channel_of
from autograder.sandbox.requests import Startup


class Fork(Launcher):
    description = "a fork under Landlock and seccomp"

    def __init__(self, startup: Startup, closed: list[Path]) -> None:
        super().__init__(startup, closed)
        readable, startup.listable = paths.readable(closed)
        startup.readable = [*readable, startup.release, *startup.shared]
        if os.geteuid() == 0:  # only root can do without Landlock
            startup.closed = paths.to_close(closed)
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            startup.control = theirs.fileno()
            self.server = self.start_python("fork_server", keep=[startup.control])
        self.is_ready = False

    def launch(self, folder: Path) -> Handle:
        if not self.is_ready:
            self.greet(channel_of(self.server))
            self.is_ready = True
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        channel = wire.Channel(os.fdopen(our_in, "rb"), os.fdopen(our_out, "wb"))
        try:
            socket.send_fds(self.control, [os.fsencode(folder)], [their_in, their_out])
        finally:
            os.close(their_in)
            os.close(their_out)
        return Handle(self.greet(channel), channel)

    def is_alive(self) -> bool:
        return self.server.poll() is None

    def close(self) -> None:
        self.server.kill()
        self.server.communicate()
        self.control.close()
