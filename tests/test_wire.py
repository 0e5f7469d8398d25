"""No reply from a child, however malformed or large, can crash or stall the judge."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.sandbox import wire
from autograder.sandbox.process import await_reply, read_outcomes
from autograder.sandbox.watchdog import Budget

QUICK = settings(max_examples=300, derandomize=True, database=None, deadline=None)
KEYS = st.sampled_from(
    ["f", "bytes", "i", "b", "shape", "tuple", "dict", "seeds", "axes", "opaque", "int", "?"]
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
@given(st.lists(st.tuples(st.sampled_from([*b"RDAaTIN?"]), JSON), max_size=4))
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
        '{"int": "0x' + "f" * 100_000 + '"}',
        json.dumps({"dict": [[{"int": hex(n * (2**61 - 1))}, 0] for n in range(40_000)]}),
        json.dumps([{"f": [], "shape": [99_000, 0]}] * 1_000),
        json.dumps({"f": [1], "shape": [1] * 40}),
        '{"range": [0, 5, 1]}',
        '{"array": "AAAAAAAAAAA=", "shape": [1], "dtype": "<M8[s]"}',
    ],
    ids=range(13),
)
def test_bombs_are_refused(value):
    with pytest.raises(ValueError):
        reply(frames((wire.DONE, f'[{{"value": {value}}}]'.encode())))


def test_a_large_reply_is_refused_under_the_tag_of_a_call_too():
    with pytest.raises(ValueError, match="too large"):
        reply(frames((wire.ANSWER, b"[{}]" + b" " * wire.MAX_MESSAGE)))


def test_long_text_among_many_items_never_reaches_a_rule_that_would_pad_them_all():
    body = json.dumps([{"value": ["x" * 200_000, *[1] * 40_000]}]).encode()
    (outcome,) = reply(frames((wire.DONE, body)))
    assert outcome.value.what == "a huge list with long text in it"


@pytest.mark.parametrize(
    "message", [(wire.ASK, b"f\n[]"), (wire.IMPORTING, b""), (wire.REFUSED, b"")]
)
def test_chatter_ends(message):
    with pytest.raises(ValueError, match="unexpected"):
        reply(frames(*[message] * 6_000))


def test_too_few_outcomes_are_refused():
    with pytest.raises(ValueError, match="missing"):
        reply(frames((wire.DONE, b'[{"value": 1}]')), most=2)
