"""No reply from a child, however malformed or large, can crash or stall the judge."""

import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.sandbox import wire
from autograder.sandbox.process import await_reply, read_outcomes
from autograder.sandbox.watchdog import Budget
from boostlab.values import Opaque, pack, unpack

QUICK = settings(max_examples=300, derandomize=True, database=None, deadline=None)
KEYS = st.sampled_from(
    ["f", "bytes", "i", "b", "shape", "tuple", "dict", "seeds", "axes", "opaque", "?"]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12
)


def frames(*messages):
    out = io.BytesIO()
    for tag, body in messages:
        wire.Channel(out, out).send(tag, body)
    return out.getvalue()


def reply(stream, most=1):
    channel = wire.Channel(io.BytesIO(stream), io.BytesIO())
    return read_outcomes(await_reply(channel, Budget(0.1), lambda question: b"[0]"), most)


def survives(stream):
    try:
        outcomes = reply(stream)
    except (ValueError, EOFError):
        return True
    return len(outcomes) == 1 and isinstance(outcomes[0].error, str)


@QUICK
@given(st.binary(max_size=40))
def test_any_bytes(stream):
    assert survives(stream)


@QUICK
@given(st.lists(st.tuples(st.sampled_from([*b"RDAaTI?"]), JSON), max_size=4))
def test_any_messages(messages):
    assert survives(frames(*[(bytes([tag]), json.dumps(body).encode()) for tag, body in messages]))


@QUICK
@given(JSON)
def test_any_value(value):
    assert survives(frames((wire.DONE, json.dumps([{"value": value}]).encode())))


@pytest.mark.parametrize(
    "value",
    [
        "[" * 100_000,
        "9" * 100_000,
        '{"f": [], "shape": [1000000000, 0]}',
        '{"f": [1, 2], "shape": [-1, 1, 1, 1, 1, 1, 1, 1, 1, 1]}',
        '{"i": [1e400], "shape": [1]}',
        '{"dict": [[{"dict": []}, 1]]}',
        '"' + "x" * wire.MAX_MESSAGE + '"',
    ],
    ids=range(7),
)
def test_bombs_are_refused(value):
    with pytest.raises(ValueError):
        reply(frames((wire.DONE, f'[{{"value": {value}}}]'.encode())))


@pytest.mark.parametrize("message", [(wire.ASK, b"f\n[]"), (wire.IMPORTING, b"")])
def test_chatter_ends(message):
    with pytest.raises(ValueError, match="unexpected"):
        reply(frames(*[message] * 6_000))


def test_too_few_outcomes_are_refused():
    with pytest.raises(ValueError, match="missing"):
        reply(frames((wire.DONE, b'[{"value": 1}]')), most=2)


def test_values_keep_their_form():
    value = {(0, 1): (np.zeros((0, 3)), [np.float32(0.5), np.int8(2), "a", None])}
    ((key, (h, rest)),) = unpack(json.loads(json.dumps(pack(value)))).items()
    assert (key, h.shape, rest) == ((0, 1), (0, 3), [0.5, 2, "a", None])


def test_endless_and_huge_values_are_cut_off():
    loop = []
    loop.append(loop)
    assert "far too much" in repr(unpack(pack(loop)))
    assert unpack(pack(iter(int, 1)))[-1] == Opaque("far too much data")
    assert unpack(pack(np.zeros((2000, 2000)))) == Opaque("a huge array of shape (2000, 2000)")
