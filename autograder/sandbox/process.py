"""One child, as the judge sees it. Nothing that it sends is believed, and a watchdog ends it."""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import psutil

from autograder.sandbox import requests, wire
from autograder.sandbox.turns import Stalled, Turns
from autograder.settings import Limits
from boostlab.calls import OUT_OF_MEMORY, OUT_OF_TIME, Outcome
from boostlab.values import unpack

TICK = 0.1  # seconds between the watchdog's looks
GRACE = 0.4  # seconds past its limit in which a child can still say where it was
WALL = 30  # the backstop, in times the limit
# Calls to another child are limited by a count, which is the same on every run.
TRAFFIC = 100_000_000  # bytes of them, for each second of the limit
CALL_BYTES = 2_000  # that each counts for, beyond its own
BYTE_SECONDS = 2e-7  # that a child gets back for each byte: several times what one costs it
COMMON = 100_000  # bytes in a reply that is worth remembering
MAX_FILES = 1_000
MAX_THREADS = 256
CRASHED = "crashed Python, or ended it"
GARBLED = "interfered with the grader's messages"


@dataclass
class Allowance:
    """What is left to one submission as a whole."""

    importing: float = 30  # seconds that are off the clock
    running: float = 40  # times the limit; after that, each attempt gets only a short one


@dataclass
class Talk:
    """One request, until its reply."""

    seconds: float
    answer: Callable[[bytes], bytes] | None = None  # for the child's calls to another
    allowance: Allowance = field(default_factory=Allowance)
    most_traffic: float | None = None  # where it does not follow from `seconds`
    used: float = 0  # the child's own processor time
    idle: float = 0  # seconds in which it seemed to wait, and not for us
    traffic: int = 0
    waiting: bool = True  # for the child, and not the child for us


class Process:
    def __init__(
        self,
        pid: int,
        channel: wire.Channel,
        scratch: Path,
        limits: Limits,
        turns: Turns,
        unconfined: subprocess.Popen | None,
    ) -> None:
        self.process, self.channel, self.scratch = psutil.Process(pid), channel, scratch
        self.limits, self.turns, self.unconfined = limits, turns, unconfined
        self.given = _usage(scratch)  # the files that it starts with are not the child's doing
        self.talk: Talk | None = None
        self.cause = ""  # why it was ended
        self.stalled = False  # it was ended by the wall clock
        self.closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def run(self, request: requests.Request, talk: Talk, most: int = 1) -> list[Outcome]:
        """From 1 to `most` outcomes. If the child is lost, one fatal outcome says why."""
        try:
            reply = self.exchange(wire.RUN, requests.encode(request), talk)
            outcomes = (_read_once if len(reply) < COMMON else read_outcomes)(reply, most)
            if not self._over_disk():
                return outcomes
            cause = self.cause
        except (OSError, EOFError):
            cause = self.cause or CRASHED
        except ValueError:
            cause = self.cause or GARBLED
        self.cause = cause
        self.close()
        return [Outcome(error=cause, fatal=True)]

    def relay(self, tag: bytes, question: bytes, talk: Talk) -> bytes:
        """Put another child's call to this one. If this one is lost, the caller is told to stop."""
        try:
            return self.exchange(tag, question, talk)
        except (OSError, EOFError, ValueError):
            self.close()
            return wire.encode(["Stop", self.cause or CRASHED])

    def exchange(self, tag: bytes, body: bytes, talk: Talk) -> bytes:
        self.talk = talk
        try:
            self.channel.send(tag, body)
            return converse(self.channel, talk)
        finally:
            self.talk = None
            if self.stalled and not self.turns.is_alone:
                self.close()
                raise Stalled

    def _watch(self) -> None:
        before, watched, ticks, traffic = 0.0, None, 0, 0
        with suppress(psutil.Error):
            while not self.closed.wait(TICK):
                spent = sum(self.process.cpu_times()[:2]) - before
                before += spent
                if not (talk := self.talk):
                    continue
                if talk is not watched:
                    watched, ticks, spent = talk, 0, 0
                is_silent = talk.waiting and traffic == talk.traffic
                traffic, ticks = talk.traffic, ticks + 1
                if is_silent and not spent and self.process.status() in ("sleeping", "stopped"):
                    talk.idle += TICK
                talk.used += spent
                talk.allowance.running -= spent / max(talk.seconds, self.limits.seconds)
                self.cause = self._excess(talk) or self._backstop(talk, ticks * TICK)
                if self.cause or self._over_disk():
                    self._kill()
                    return

    def _excess(self, talk: Talk) -> str:
        if talk.used - talk.traffic * BYTE_SECONDS > talk.seconds + GRACE:
            return OUT_OF_TIME
        if self.unconfined and self.process.memory_info().rss >> 20 > self.limits.memory_mb + 150:
            return OUT_OF_MEMORY
        if self.process.num_threads() > MAX_THREADS:
            return f"started more than {MAX_THREADS} threads"
        return ""

    def _backstop(self, talk: Talk, wall: float) -> str:
        """A child that waits for ever uses no processor time, so the wall clock has to end it."""
        self.stalled = talk.idle > talk.seconds + GRACE or wall > WALL * (talk.seconds + 2)
        if not self.stalled:
            return ""
        talk.allowance.running -= 1
        return OUT_OF_TIME

    def _over_disk(self) -> bool:
        used, count = _usage(self.scratch, most_files=self.given[1] + MAX_FILES)
        used, count = used + self._nameless_bytes() - self.given[0], count - self.given[1]
        if over := used > self.limits.disk_mb * 2**20 or count > MAX_FILES:
            self.cause = f"wrote more than {self.limits.disk_mb:g} MB or {MAX_FILES} files"
        return over

    def _nameless_bytes(self) -> int:
        """The size of the files that are deleted, but still open."""
        sizes = {}
        with suppress(OSError), os.scandir(f"/proc/{self.process.pid}/fd") as entries:
            for entry in entries:
                with suppress(OSError):
                    about = entry.stat()
                    sizes[about.st_ino] = 0 if about.st_nlink else about.st_size
        return sum(sizes.values())

    def _kill(self) -> None:
        with suppress(psutil.Error):
            others = self.process.children(recursive=True) if self.unconfined else []
            for process in [self.process, *others]:
                process.kill()

    def close(self) -> None:
        if self.closed.is_set():
            return
        self.closed.set()
        self._kill()
        for stream in (self.channel.incoming, self.channel.outgoing):
            with suppress(OSError):
                stream.close()
        if self.unconfined:
            self.unconfined.wait()
        remove(self.scratch)


def _usage(folder: Path, most_files: int = 10**6) -> tuple[int, int]:
    """The bytes and the files in a folder. Counting stops once there are too many."""
    used, count, folders = 0, 0, [str(folder)]
    try:
        while folders and count <= most_files:
            with suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    used, count = used + entry.stat(follow_symlinks=False).st_size, count + 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    except OSError:  # too deep, or closed to us
        count = most_files + 1
    return used, count


def converse(channel: wire.Channel, talk: Talk) -> bytes:
    """Serve a child until it replies. Each kind of message is limited in number."""
    most, stopped = talk.most_traffic or TRAFFIC * talk.seconds, False
    while True:
        tag, body = channel.receive()
        if tag in (wire.DONE, wire.ANSWER):
            return body
        if tag == wire.ASK and talk.answer and not stopped:
            talk.waiting, stopped = False, talk.traffic > most
            reply = wire.encode(["Stop", OUT_OF_TIME]) if stopped else talk.answer(body)
            talk.traffic += CALL_BYTES + len(body) + len(reply)
            talk.waiting = True
            channel.send(wire.ANSWER, reply)
        elif tag == wire.IMPORTING and talk.allowance.importing > -60:
            talk.allowance.importing -= 0.05
            if talk.allowance.importing > 0:
                talk.used -= 0.05
        else:
            raise ValueError("unexpected message")


def read_outcomes(body: bytes, most: int) -> list[Outcome]:
    """Raises ValueError unless the reply has `most` outcomes, or ends early on a fatal one."""
    rows: Any = wire.decode(body)
    if type(rows) is not list or not 0 < len(rows) <= most:
        raise ValueError("not a list of outcomes")
    outcomes = []
    for row in rows:
        match row:
            case [value, str(error), str(file), int(line), bool(fatal)] if error or not fatal:
                outcomes.append(Outcome(unpack(value), error[:200], file[:100], line, fatal))
            case _:
                raise ValueError("not an outcome")
    if len(outcomes) < most and not outcomes[-1].fatal:
        raise ValueError("outcomes are missing")
    return outcomes


# Answers that differ in every line still tend to give the same results, byte for byte. Such a
# reply is decoded once, and its outcomes remember how they were judged.
_read_once = lru_cache(maxsize=400)(read_outcomes)


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and os.name == "posix":  # deeply nested, or made without read rights
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True, check=False)
