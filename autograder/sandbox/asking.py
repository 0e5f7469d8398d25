"""A call from one child to a function in another. The judge passes it on, and reads none of it."""

import builtins
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.sandbox import wire
from autograder.sandbox.copies import Copier
from boostlab.clock import Stop

# From a function's name and its encoded arguments to its encoded result.
Serve = Callable[[str, bytes], Any]


def ask(channel: wire.Channel, name: str, body: bytes, serve: Serve | None = None) -> Any:
    """What the call raises there is raised here. Meanwhile, `serve` takes calls the other way."""
    channel.send(wire.ASK, name.encode() + b"\n" + body)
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
        if len(reply) > wire.MAX_MESSAGE:
            raise ValueError("the result is too large to pass on")
    except (Exception, SystemExit) as error:
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return wire.encode({"error": kind.__name__, "text": str(error)[:200]})
    return reply


def effects_of(function: Callable, args: tuple, keywords: dict, copier: Copier) -> dict:
    """Call it, and encode its result and the arguments that it has changed."""

    def state(arg: Any) -> list | None:
        with suppress(TypeError):  # a list may hold what is not data
            if copier.is_mutable(arg):
                return copier.encode(arg)
        return None

    given = [*args, *keywords.values()]
    before = [state(arg) for arg in given]
    result = function(*args, **keywords)
    after = [state(arg) for arg in given]
    changed = [[index, new] for index, new in enumerate(after) if new != before[index]]
    for index, arg in enumerate(given):
        if arg is result:
            return {"argument": index, "changed": changed}
    return {"value": copier.encode(result), "changed": changed}


def take_effect(effects: dict, args: tuple, keywords: dict, copier: Copier) -> Any:
    """The caller's side: make those changes to its own arguments too, and return the result."""
    given = [*args, *keywords.values()]
    for index, state in effects["changed"]:
        copier.overwrite(given[index], copier.decode(state))
    return given[effects["argument"]] if "argument" in effects else copier.decode(effects["value"])
