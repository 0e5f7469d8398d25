"""The time limit. It is the same on every system, and holds against a bare `except:`."""

import _thread
import os
import signal
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from functools import cache
from time import process_time, sleep
from types import FrameType
from typing import Any, NoReturn

OUT_OF_TIME = "ran out of time: is there an endless loop?"
TICK = 0.05  # seconds
SIGNAL = signal.SIGABRT  # every system has it, and it is only ever simulated here

_running: list["Clock"] = []


class Stop(BaseException):
    """A limit was hit. It is no Exception, so that `except Exception` lets it through."""


class Clock:
    """Raises Stop once the code in its `with` block has used `seconds` of processor time.

    Time spent in a frame for which `is_free` holds is not counted. Only the main thread is timed.
    """

    def __init__(self, seconds: float, is_free: Callable[[FrameType], bool] | None = None) -> None:
        self.left, self.is_free = seconds, is_free

    def __enter__(self) -> None:
        self.counted, self.owner, self.tracer = process_time(), sys._getframe(1), sys.gettrace()
        if threading.current_thread() is threading.main_thread():
            _start_ticking(os.getpid())
            _running.append(self)

    def __exit__(self, *error: object) -> None:
        if self in _running:
            _running.remove(self)
        if self.left < 0:
            sys.settrace(self.tracer)
        del self.owner

    def tick(self, frame: FrameType) -> None:
        frames = self._timed(frame)
        while frames and process_time() - self.counted >= TICK:
            self.counted += TICK
            if not (self.is_free and any(map(self.is_free, frames))):
                self.charge(TICK)

    def charge(self, seconds: float) -> None:
        self.left -= seconds
        if self.left < 0:
            raise self._stop()

    def _timed(self, innermost: FrameType) -> list[FrameType]:
        """The calls that are under way in the `with` block. There are none once it is ending."""
        frames: list[FrameType] = []
        for frame, _ in traceback.walk_stack(innermost):
            if frame is self.owner:
                return frames
            if frame.f_code is Clock.__exit__.__code__:
                break
            frames.append(frame)
        return []

    def _stop(self) -> Stop:
        """An `except:` that swallows it lets go of it, and the next line then raises another."""
        stop = Stop(OUT_OF_TIME)
        weakref.finalize(stop, self._stop_at_next_line)
        return stop

    def _stop_at_next_line(self) -> None:
        swallower = sys._getframe(1).f_back  # beyond weakref's own call
        if swallower and self in _running and (frames := self._timed(swallower)):
            for frame in frames:
                frame.f_trace = self._raise
            sys.settrace(lambda *event: None)  # without one, no frame's own tracer is called

    def _raise(self, *event: Any) -> NoReturn:
        raise self._stop()


@cache
def _start_ticking(process: int) -> None:
    """Once in each process, as a fork has none of its parent's threads."""
    signal.signal(SIGNAL, _on_signal)
    threading.Thread(target=_signal_each_tick, name="boostlab clock", daemon=True).start()


def _signal_each_tick() -> NoReturn:
    while True:
        sleep(TICK)
        if _running:
            _thread.interrupt_main(SIGNAL)


def _on_signal(number: int, frame: FrameType | None) -> None:
    if _running and frame:
        _running[-1].tick(frame)
