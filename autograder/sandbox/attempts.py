"""Tell the judge of each attempt to start a program or to use the network, as it is made.

The error may be swallowed, and `os.system` raises none. This defends nothing: the launcher does
the refusing. It only keeps work that needs these from failing unnoticed.
"""

import ctypes.util
import os
import platform
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any

from autograder.sandbox import wire

_WATCHED = {
    os: "system fork forkpty posix_spawn posix_spawnp execv execve",
    subprocess.Popen: "__init__",
    BaseProcess: "start",
    socket: "getaddrinfo gethostbyname gethostbyname_ex gethostbyaddr",
}
# These ask a program about the machine, and do without the answer.
_PROBES = (platform.__name__, ctypes.util.__name__, "uuid")

_channel: wire.Channel | None = None
_own_folder = ""
_is_told = False  # during this request


def watch(channel: wire.Channel, own_folder: str, is_confined: bool) -> None:
    """Wrappers cost nothing until they are called, whereas an audit hook slows all code."""
    global _channel, _own_folder
    _channel, _own_folder = channel, own_folder
    if not is_confined:
        return
    for owner, names in _WATCHED.items():
        for name in names.split():
            setattr(owner, name, _noting(getattr(owner, name)))
    socket.socket.__init__ = _noting_refusal(socket.socket.__init__)  # type: ignore[method-assign]


def begin_request() -> None:
    global _is_told
    _is_told = False


def note() -> None:
    global _is_told
    if _channel and not _is_told and not _is_a_librarys_probe(sys._getframe(1)):
        _is_told = True
        _channel.send(wire.REFUSED)


def _noting(function: Callable) -> Callable:
    @wraps(function)
    def noted(*args: Any, **keywords: Any) -> Any:
        note()
        return function(*args, **keywords)

    return noted


def _noting_refusal(function: Callable) -> Callable:
    """A pair of sockets within the process is allowed, and asyncio needs one."""

    @wraps(function)
    def noted(*args: Any, **keywords: Any) -> Any:
        try:
            return function(*args, **keywords)
        except PermissionError:
            note()
            raise

    return noted


def _is_a_librarys_probe(innermost: FrameType) -> bool:
    """Many libraries look round as they are imported. One that cannot go on raises an error."""
    for frame, _ in traceback.walk_stack(innermost):
        module, file = frame.f_globals.get("__name__"), frame.f_globals.get("__file__")
        if module == "__main__" or str(file).startswith(_own_folder):
            return False
        if module in _PROBES or (file and frame.f_code.co_name == "<module>"):
            return True
    return False
