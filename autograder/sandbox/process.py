"""One child, as the judge sees it. Nothing that it sends is believed."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import msgspec
import psutil

from autograder import files
from autograder.sandbox import requests, wire
from autograder.sandbox.launchers.launcher import Handle
from autograder.sandbox.turns import Stalled, Turns
from autograder.sandbox.watchdog import Budget, Watchdog
from autograder.settings import Limits
from boostlab import clock
from boostlab.calls import Outcome
from boostlab.values.forms import unpack_result

# Calls to another child are limited by a count, which is the same on every run.
TRAFFIC = 100_000_000  # bytes of them, for each second of the limit
CALL_BYTES = 2_000  # that each counts for, beyond its own
COMMON = 100_000  # bytes in a reply that is worth remembering
FREE_IMPORTING = 30  # seconds of one submission's imports that are off the clock
MAX_IMPORTING = 90  # seconds, beyond which its claims to be importing are taken for a flood
MAX_REFUSALS = 1_000  # a child tells of one in each request, or its threads of one each
CRASHED = "crashed Python, or ended it"
GARBLED = "interfered with the grader's messages"
Answerer = Callable[[bytes], bytes]  # for a child's calls to another


class Process:
    """It may write in `scratch`, and its working `folder` lies in that."""

    def __init__(
        self, handle: Handle, scratch: Path, folder: Path, limits: Limits, turns: Turns
    ) -> None:
        self.handle, self.scratch, self.folder, self.turns = handle, scratch, folder, turns
        self.watchdog = Watchdog(handle, scratch, limits)
        self.is_closed = False
        self.cause = ""  # why it was lost

    def run(
        self,
        request: requests.Request,
        budget: Budget,
        answer: Answerer | None = None,
        most: int = 1,
    ) -> list[Outcome]:
        """From 1 to `most` outcomes. If the child is lost, one fatal outcome says why."""
        outcomes = self._run(request, budget, answer, most)
        if budget.refusals:  # these outcomes may be another student's too, so they are copied
            return [replace(outcome, is_refused=True) for outcome in outcomes]
        return outcomes

    def _run(
        self, request: requests.Request, budget: Budget, answer: Answerer | None, most: int
    ) -> list[Outcome]:
        try:
            reply = self._exchange(wire.RUN, requests.encode(request), budget, answer)
            read = _read_once if len(reply) < COMMON else read_outcomes
            outcomes = read(reply, most)
            if not (cause := self.watchdog.memory_excess() or self.watchdog.disk_excess()):
                return outcomes
        except (OSError, EOFError, psutil.NoSuchProcess):
            cause = CRASHED
        except ValueError:
            cause = GARBLED
        return [Outcome(error=self._lose(cause), fatal=True)]

    def relay(
        self, tag: bytes, question: bytes, budget: Budget, answer: Answerer | None = None
    ) -> bytes:
        """Put another child's call to this one. If this one is lost, the caller is told to stop."""
        try:
            return self._exchange(tag, question, budget, answer)
        except (OSError, EOFError, ValueError):
            return wire.stop(self._lose(CRASHED))

    def call_back(self, question: bytes, answer: Answerer) -> bytes:
        """Like `relay`, while this child waits on a call of its own. It is the child's time."""
        budget = self.watchdog.budget
        assert budget
        budget.is_childs_turn = True
        reply = self.relay(wire.ASK, question, budget, answer)
        budget.is_childs_turn = False
        budget.traffic += CALL_BYTES + len(question) + len(reply)
        return reply

    def _exchange(self, tag: bytes, body: bytes, budget: Budget, answer: Answerer | None) -> bytes:
        outer, self.watchdog.budget = self.watchdog.budget, budget
        try:
            self.handle.channel.send(tag, body)
            return await_reply(self.handle.channel, budget, answer)
        finally:
            self.watchdog.budget = outer
            if self.watchdog.is_stalled and not self.turns.is_alone:
                self.close()
                raise Stalled

    def _lose(self, cause: str) -> str:
        self.cause = self.cause or self.watchdog.cause or cause
        self.close()
        if self.watchdog.fault:
            raise RuntimeError("a child could not be watched") from self.watchdog.fault
        return self.cause

    def end_within_limits(self) -> bool:
        """End it, but keep its files. Returns whether they are within the limits."""
        self.handle.kill()
        self.handle.channel.incoming.read()  # until it has gone
        return not self.watchdog.disk_excess()

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self.watchdog.stopped.set()
            self.handle.close()
            files.remove(self.scratch)


def await_reply(channel: wire.Channel, budget: Budget, answer: Answerer | None) -> bytes:
    """Serve a child until it replies. Each kind of message is limited in number."""
    most, is_stopped = budget.most_traffic or TRAFFIC * budget.seconds, False
    while True:
        tag, body = channel.receive()
        if tag in (wire.DONE, wire.ANSWER):
            return body
        if tag == wire.ASK and answer and not is_stopped:
            budget.is_childs_turn, is_stopped = False, budget.traffic > most
            reply = wire.stop(clock.OUT_OF_TIME) if is_stopped else answer(body)
            budget.traffic += CALL_BYTES + len(body) + len(reply)
            budget.is_childs_turn = True
            channel.send(wire.ANSWER, reply)
        elif tag == wire.IMPORTING and budget.allowance.imported < MAX_IMPORTING:
            budget.allowance.imported += clock.TICK
            if budget.allowance.imported < FREE_IMPORTING:
                budget.used -= clock.TICK
        elif tag == wire.REFUSED and budget.refusals < MAX_REFUSALS:
            budget.refusals += 1
        else:
            raise ValueError("unexpected message")


def read_outcomes(body: bytes, most: int) -> list[Outcome]:
    """Raises ValueError unless the reply has `most` outcomes, or ends early on a fatal one."""
    if len(body) > wire.MAX_MESSAGE:
        raise ValueError("message too large")
    try:
        replies = msgspec.convert(wire.decode(body), list[requests.Reply])
    except msgspec.ValidationError:
        raise ValueError("not a list of outcomes") from None
    if not 0 < len(replies) <= most or any(each.fatal and not each.error for each in replies):
        raise ValueError("not a list of outcomes")
    if len(replies) < most and not replies[-1].fatal:
        raise ValueError("outcomes are missing")
    return [_outcome(reply) for reply in replies]


def _outcome(reply: requests.Reply) -> Outcome:
    outcome = Outcome(**msgspec.structs.asdict(reply))
    outcome.value = unpack_result(reply.value)
    outcome.error, outcome.file = reply.error[:200], reply.file[:100]
    outcome.kind = reply.kind if reply.error else ""
    return outcome


# Answers that differ in every line still tend to give the same results, byte for byte. Such a
# reply is decoded once, and its outcomes remember how they were judged.
_read_once = lru_cache(maxsize=400)(read_outcomes)
