"""A call from one child to a function in another. The judge passes it on, and reads none of it."""

import builtins
from collections.abc import Callable
from typing import Any

from autograder.sandbox import wire
from boostlab.clock import Stop

# From a function's name and its encoded arguments to its encoded result.
Serve = Callable[[str, bytes], Any]


def ask(channel: wire.Channel, name: str, body: bytes, serve: Serve | None = None) -> Any:
    """What the call raises there is raised here. Meanwhile, `serve` takes calls the other way."""
    question = name.encode() + b"\n" + body
    if len(question) > wire.MAX_CALL:
        raise ValueError(f"the arguments of {name} are too large to pass on")
    channel.send(wire.ASK, question)
    tag, reply = channel.receive()
    while tag == wire.ASK and serve:
        channel.send(wire.ANSWER, answer(reply, serve))
        tag, reply = channel.receive()
    match wire.decode(reply):
        case {"result": result}:
            return result
        case {"stop": str(reason)}:
            raise Stop(reason)
        case {"error": str(kind_name), "text": str(text)}:
            kind = getattr(builtins, kind_name, None)
            if isinstance(kind, type) and issubclass(kind, Exception):
                raise kind(text)
    raise RuntimeError("the answer could not be read")


def answer(question: bytes, serve: Serve) -> bytes:
    name, _, body = question.partition(b"\n")
    try:
        reply = wire.result(serve(name.decode(), body))
        if len(reply) > wire.MAX_CALL:
            raise ValueError("the result is too large to pass on")
    except (Exception, SystemExit) as error:
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return wire.encode({"error": kind.__name__, "text": str(error)[:200]})
    return reply
