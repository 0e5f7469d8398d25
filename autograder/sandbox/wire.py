"""Messages between the judge and a child: a one-byte tag, a length, and that many bytes."""

import json
import struct
from contextlib import suppress
from typing import IO, Any

import msgspec

MAX_MESSAGE = 4_000_000  # bytes that the judge reads
MAX_CALL = 32_000_000  # bytes that it only passes on, or sends
_HEAD = struct.Struct("!cI")

RUN = b"R"  # to a child: one of the requests
DONE = b"D"  # the outcomes
ASK = b"A"  # a function's name, a newline, and its arguments
TEST = b"T"  # to a student's child: the same, from an instructor's test
ANSWER = b"a"
IMPORTING = b"I"  # the last moment went on importing a library
REFUSED = b"N"  # it has tried to start a program, or to use the network


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, tag: bytes, body: bytes = b"") -> None:
        self.outgoing.write(_HEAD.pack(tag, len(body)) + body)
        self.outgoing.flush()

    def receive(self) -> tuple[bytes, bytes]:
        head = self.incoming.read(_HEAD.size)
        if len(head) < _HEAD.size:
            raise EOFError
        tag, length = _HEAD.unpack(head)
        if length > (MAX_MESSAGE if tag == DONE else MAX_CALL):
            raise ValueError("message too large")
        if len(body := self.incoming.read(length)) < length:
            raise EOFError
        return tag, body

    def close(self) -> None:
        for stream in (self.incoming, self.outgoing):
            with suppress(OSError):  # the other end may have gone
                stream.close()


encode_text = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def encode(data: Any) -> bytes:
    return encode_text(data).encode()


def stop(reason: str) -> bytes:
    """The answer to a call that ends the caller's run too."""
    return encode({"stop": reason})


def result(value: Any) -> bytes:
    return encode({"result": value})


def has_result(answer: bytes) -> bool:
    return answer.startswith(b'{"result"')


def decode(body: bytes) -> Any:
    try:
        with suppress(msgspec.DecodeError):  # it is several times as quick, but knows no NaN
            return msgspec.json.decode(body)
        return json.loads(body.decode())
    except RecursionError:
        raise ValueError("nested too deeply") from None
