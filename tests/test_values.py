"""A value is unpacked just as it was packed, or is refused by name. Results are then forgiven."""

import json
import pickle
import random
import subprocess
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from kit import LAB, ROOT

from boostlab import examples
from boostlab.values import Opaque, Refused, Seeds, pack, unpack
from boostlab.values.codec import READERS, Packer
from boostlab.values.forms import Results, nearest, unpack_result

QUICK = settings(max_examples=150, derandomize=True, database=None, deadline=None)
Point = namedtuple("Point", "x y")


def copied(value):
    return unpack(json.loads(json.dumps(pack(value))))


def forgiven(value):
    return unpack_result(json.loads(json.dumps(Results().pack(value))))


VALUES = [
    *(None, True, 3, -0.0, float("nan"), 2**63, -(7**500), 1 - 2j, "é\ud800" * 5_000, b"\0\xff"),
    *(Fraction(1, 3), Decimal("1.10"), range(2, 9, 3), bytearray(b"a"), Seeds((1, 2))),
    *(date(2020, 2, 29), datetime(2020, 1, 1, 1, tzinfo=UTC), timedelta(-1, 5)),
    *({1, 2}, frozenset({(1, "a")}), (1, [2, ()]), deque([1], 3), {"a": 1}.keys()),
    *(Counter("abb"), OrderedDict(b=1, a=2), defaultdict(list, a=[1])),
    *(dict.fromkeys(range(5_000)), {frozenset({1}): 1, (0, 1): 2, "shape": 3}),
    *(np.True_, np.uint8(3), np.uint64(2**64 - 1), np.float32(0.1), np.float64(0.1)),
    *(np.complex64(1j), np.str_("a"), np.datetime64("2020-01-01"), np.eye(2).view(np.matrix)),
    *(np.array([{1}, [2, 3], None], object), np.array(["a", "bc"], "T"), np.zeros((0, 3), "i1")),
    *(np.array(["a", "bc"]), np.array([1.5], "f4"), np.array(2.5), np.arange(3)),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_keeps_its_type_and_content(value):
    copy = copied(value)
    assert type(copy) is type(value)
    assert repr(copy) == repr(value)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_failing_input_is_shown_as_code_that_makes_it(value):
    if not isinstance(value, Seeds):
        assert repr(eval(examples.source(value), {"np": np, "unpack": unpack})) == repr(value)


@settings(QUICK, max_examples=60)
@given(hnp.arrays(hnp.scalar_dtypes() | hnp.array_dtypes(), hnp.array_shapes(min_dims=0)))
def test_an_array_keeps_its_dtype_shape_and_values(array):
    copy = copied(array.T)
    assert copy.dtype == array.dtype
    assert repr(copy.tolist()) == repr(array.T.tolist())
    assert copy.flags.writeable


@pytest.mark.parametrize("name", ["PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"])
@pytest.mark.parametrize("kind", [np.random.Generator, np.random.RandomState])
def test_a_generator_goes_on_where_it_was(kind, name):
    generator = kind(getattr(np.random, name)(1))
    generator.normal(size=3)
    assert list(copied(generator).normal(size=5)) == list(generator.normal(size=5))


def test_so_does_pythons_own():
    assert copied(random.Random(3)).random() == random.Random(3).random()


DAYS = pd.date_range("2020-03-28", periods=3, name="day")
COLUMNS = {
    "small": np.array([1, 2, 3], "i1"),
    "gaps": [0.5, np.nan, 2],
    "text": ["a", None, "c"],
    "objects": pd.array(["a", "b", "c"], object),
    "mixed": [1, "a", (2, 3)],
    "nullable": pd.array([1, None, 3], "Int16"),
    "category": pd.Categorical(["b", "a", None], ["b", "a", "z"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "when": DAYS,
    "zoned": DAYS.tz_localize("Europe/London").insert(1, pd.NaT)[:3],
    "offset": pd.to_datetime(["2020-01-01T00:00+02:00"] * 3),
    "span": DAYS - DAYS[0],
    "month": DAYS.to_period("M"),
}
FRAME = pd.DataFrame(
    {name: pd.Series(c, dtype=getattr(c, "dtype", None)) for name, c in COLUMNS.items()}
)
FRAMES = {
    "dtypes": FRAME,
    "no rows": FRAME[:0],
    "no columns": FRAME[[]],
    "repeated labels": FRAME.iloc[[2, 0, 0], [0, 0, 1]],
    "dates": FRAME.set_index(DAYS),
    "levels": FRAME.groupby(["text", "small"]).agg({"gaps": ["min", "max"]}),
    **{f"by {name}": FRAME.set_index(name) for name in COLUMNS},
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_dataframe_keeps_its_index_and_dtypes(frame):
    pd.testing.assert_frame_equal(copied(frame), frame, check_index_type=True, check_exact=True)


@pytest.mark.parametrize("name", COLUMNS)
def test_so_does_a_series(name):
    series = FRAME.set_index(DAYS)[name]
    pd.testing.assert_series_equal(copied(series), series, check_index_type=True)


def test_pandas_is_not_imported_for_other_values():
    code = "import sys, boostlab.values as v; v.unpack(v.pack([{1}, 2j])); print(*sys.modules)"
    assert "pandas" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def loop():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    "value, what",
    [
        ([len], "an object of type builtin_function_or_method"),
        (Point(1, 2), "an object of type Point"),
        (np.ma.masked_equal([1, 2], 1), "an object of type MaskedArray"),
        (defaultdict(lambda: 1), "an object of type defaultdict"),
        (np.zeros((3000, 3000)), "a huge array of shape (3000, 3000)"),
        (Decimal("1e999999"), "an object of type Decimal"),
        (range(10**30), "a huge range"),
        (loop(), "a list that is nested too deeply"),
    ],
    ids=range(8),
)
def test_what_cannot_be_carried_is_refused_by_name(value, what):
    with pytest.raises(Refused) as refusal:
        pack(value)
    assert refusal.value.what == what


def test_between_children_a_subclass_passes_as_its_base():
    value = [Point(1, 2), defaultdict(lambda: 1, a=1), {1: 2}.values(), {3}]
    assert unpack(Packer(nearest)(value)) == [(1, 2), {"a": 1}, [2], {3}]


def test_what_format_2_stored_is_packed_as_it_was():
    for path in LAB.hidden_cases.glob("*.json"):
        stored = [
            [case["args"], case["expected"]] for case in json.loads(path.read_bytes())["cases"]
        ]
        assert json.dumps(pack(unpack(stored))) == json.dumps(stored)


def forged_generator(name, change):
    state = getattr(np.random, name)(0).state
    change(state)
    return {"generator": pack(state)}


FORGED = {
    "addresses": {"array": "AAAAAAAAAAA=", "shape": [1], "dtype": "O"},
    "a place beyond a buffer": forged_generator("MT19937", lambda s: s["state"].update(pos=10**6)),
    "a place before one": forged_generator("Philox", lambda s: s.update(buffer_pos=-9)),
    "another of numpy's names": forged_generator("SFC64", lambda s: s.update(bit_generator="seed")),
    "a long range": {"set": {"range": [0, 10**15, 1]}},
    "a long fraction": {"fraction": ["1e999999999", None]},
    "a long decimal": {"int64": {"decimal": "1e999999999"}},
    "many bytes": {"bytearray": 10**12},
    "a pickle": {"named": pack(pickle.dumps(len))},
}


@pytest.mark.parametrize("data", FORGED.values(), ids=FORGED)
def test_forged_data_is_refused(data):
    with pytest.raises(ValueError, match="malformed"):
        unpack(data)


def tagged(inner):
    return st.dictionaries(st.sampled_from([*READERS, "tuple", "dict"]), inner, max_size=1)


LEAVES = st.sampled_from([None, 0, 1, -1, 10**12, 0.5, "", "AAAA", "Int64", pack(np.arange(2))])


@QUICK
@given(tagged(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | tagged(inner))))
def test_any_data_gives_a_value_or_a_value_error(data):
    with suppress(ValueError):
        assert len(repr(type(unpack(data)))) > 0


@pytest.mark.parametrize(
    "result, seen",
    [
        ([np.float32(0.5), np.int8(2), np.True_, True, Fraction(1, 2)], [0.5, 2, 1, True, 0.5]),
        (({3}, range(2), iter([4]), {5: 6}.values()), ([3], [0, 1], [4], [6])),
        (Point(np.str_("a"), Counter([np.int64(1)])), ("a", {1: 1})),
        (pd.Series([1, 2], dtype="u1"), np.array([1, 2])),
        (np.array([[1j * 1j]]).view(np.matrix), np.array([[-1.0]])),
        (np.array(["a"]), ["a"]),
        ([np.array(None), np.array("a"), np.array([1], object)], [None, "a", [1]]),
        (["x" * 5_000, 3**200], ["x" * 5_000, 3**200]),
        (dict.fromkeys(range(5_000)), dict.fromkeys(range(5_000))),
        ([1j, object()], [Opaque("complex numbers"), Opaque("an object of type object")]),
        (2**2_000, Opaque("an integer of 2,001 bits")),
        (iter(int, 1), Opaque("a huge callable_iterator")),
        (np.zeros((2000, 2000)), Opaque("a huge array of shape (2000, 2000)")),
        (np.zeros(200_000, bool), Opaque("a huge array of shape (200000,)")),
        (loop(), Opaque("a list that is nested too deeply")),
    ],
    ids=range(15),
)
def test_a_rule_sees_a_plain_value_or_what_the_result_was(result, seen):
    assert repr(forgiven(result)) == repr(seen)


def test_no_module_of_the_kit_hides_one_of_the_labs_own():
    """Both are imported as in `from boostlab import data`."""
    kit, own = (
        {p.stem for p in at.glob("[a-z]*.py")} for at in (ROOT / "boostlab", LAB.source / "lab")
    )
    assert kit & own == set()
