"""What a new process does: load, wait for its folder, give up its rights, and be the child."""

import os
import sys
import threading
from time import sleep
from typing import Any, NoReturn

import psutil

from autograder.sandbox import child, startup
from autograder.sandbox.launchers import macos, rlimits


def main(fields: dict[str, Any]) -> NoReturn:
    given, channel = startup.begin(fields)
    threading.Thread(target=_end_with_the_judge, args=[given.judge], daemon=True).start()
    setups = startup.load(given, channel)
    try:
        place = startup.Place.of(given, channel.receive()[1])
    except EOFError:  # it was kept warm in vain
        child.leave(0)
    rlimits.apply(given.memory_mb, given.disk_mb)
    if given.profile:
        try:
            macos.confine(given.profile, place.scratch)
        except OSError as error:
            startup.refuse(channel, cannot_confine=str(error))
    startup.become_child(channel, setups, place, is_confined=bool(given.profile))


def _end_with_the_judge(pid: int) -> None:
    if sys.platform == "win32":
        psutil.Process(pid).wait()
    else:
        while os.getppid() == pid:  # Seatbelt lets it look at no other process
            sleep(0.3)
    child.leave(1)
