"""Watch what a child uses, and end it once that is too much."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import psutil

from autograder.sandbox.launchers.launcher import Handle
from autograder.sandbox.workspace import entries
from autograder.settings import Limits
from boostlab.calls import OUT_OF_MEMORY
from boostlab.clock import OUT_OF_TIME

TICK = 0.1  # seconds between its looks
MEMORY_LOOKS = 5  # in each tick, as memory can be taken very quickly
GRACE = 0.4  # seconds past its limit in which a child can still say where it was
WALL = 30  # the backstop, in times the limit
BYTE_SECONDS = 2e-7  # that a child gets back for each byte of a call: several times its cost
MAX_FILES = 1_000
MAX_THREADS = 256


@dataclass
class Allowance:
    """The time of one submission as a whole."""

    imported: float = 0  # seconds that it has spent on importing libraries
    running: float = 40  # times the limit are left; after that, each attempt gets only a short one


@dataclass
class Budget:
    """What one request may use until its reply, and what it has used."""

    seconds: float
    allowance: Allowance = field(default_factory=Allowance)
    most_traffic: float | None = None  # where it does not follow from `seconds`
    used: float = 0  # the child's own processor time
    idle: float = 0  # seconds in which it seemed to wait, and not for us
    traffic: int = 0  # bytes of its calls to another child
    is_childs_turn: bool = True
    refusals: int = 0  # attempts to start a program or to use the network


class Watchdog:
    def __init__(self, handle: Handle, scratch: Path, limits: Limits) -> None:
        self.handle, self.scratch, self.limits = handle, scratch, limits
        # The files that it starts with are not the child's doing.
        self.given_bytes, self.given_files = _usage(scratch)
        self.given_memory = handle.memory()
        self.budget: Budget | None = None  # of the request that is under way
        self.cause = ""  # why the child was ended
        self.is_stalled = False  # it was ended by the wall clock
        self.fault: Exception | None = None  # it was ended as it could not be watched
        self.stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        try:
            self.cause = self._first_excess()
        except psutil.NoSuchProcess:
            pass
        except Exception as error:
            self.fault = error
        if not self.stopped.is_set():
            self.handle.kill()

    def _first_excess(self) -> str:
        before, watched, ticks, traffic = 0.0, None, 0, 0
        while not self.stopped.is_set():
            if cause := self._wait_a_tick():
                return cause
            spent = self.handle.seconds() - before
            before += spent
            if not (budget := self.budget):
                continue
            if budget is not watched:
                watched, ticks, spent = budget, 0, 0
            is_silent = budget.is_childs_turn and traffic == budget.traffic
            traffic, ticks = budget.traffic, ticks + 1
            if is_silent and not spent and not self.handle.wants_a_processor():
                budget.idle += TICK
            budget.used += spent
            budget.allowance.running -= spent / max(budget.seconds, self.limits.seconds)
            if cause := self._excess(budget) or self._backstop(budget, ticks * TICK):
                return cause
        return ""

    def _wait_a_tick(self) -> str:
        """Memory is watched between requests too, as a child's threads go on."""
        for _ in range(MEMORY_LOOKS):
            if self.stopped.wait(TICK / MEMORY_LOOKS):
                break
            if cause := self.memory_excess():
                return cause
        return ""

    def _excess(self, budget: Budget) -> str:
        if budget.used - budget.traffic * BYTE_SECONDS > budget.seconds + GRACE:
            return OUT_OF_TIME
        if self.handle.threads() > MAX_THREADS:
            return f"started more than {MAX_THREADS} threads"
        return self.disk_excess()

    def _backstop(self, budget: Budget, wall: float) -> str:
        """A child that waits for ever uses no processor time, so the wall clock has to end it."""
        if budget.idle <= budget.seconds + GRACE and wall <= WALL * (budget.seconds + 2):
            return ""
        self.is_stalled = True
        budget.allowance.running -= 1
        return OUT_OF_TIME

    def memory_excess(self) -> str:
        used = self.handle.memory() - self.given_memory
        return OUT_OF_MEMORY if used > self.limits.memory_mb * 2**20 else ""

    def disk_excess(self) -> str:
        used, count = _usage(self.scratch, most_files=self.given_files + MAX_FILES)
        written = used + self.handle.nameless_bytes() - self.given_bytes
        if written > self.limits.disk_mb * 2**20 or count - self.given_files > MAX_FILES:
            return f"wrote more than {self.limits.disk_mb:g} MB or {MAX_FILES} files"
        return ""


def _usage(folder: Path, most_files: int = 10**6) -> tuple[int, int]:
    """The bytes and the files in a folder. Counting stops once there are too many."""
    used, count = 0, 0
    try:
        for entry in islice(entries(folder), most_files + 1):
            with suppress(FileNotFoundError):
                used, count = used + entry.stat(follow_symlinks=False).st_size, count + 1
    except OSError:  # too deep, or closed to us
        count = most_files + 1
    return used, count
