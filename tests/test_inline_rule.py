"""The default rule: a result is compared with the reference's, part by part."""

import json
from collections import Counter, namedtuple
from datetime import date, datetime, timedelta

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from boostlab import calls
from boostlab.cases import call_input
from boostlab.clock import Clock
from boostlab.marking import behaviour
from boostlab.rules import AsReference
from boostlab.values.forms import unpack_result
from boostlab.values.markers import Drawn, Labelled

NAN, X = float("nan"), np.arange(4.0)
SERIES = pd.Series([1.5, NAN], index=["a", "b"])
FRAME = pd.DataFrame({"n": [1, 2], "word": ["x", "y"]}, index=[7, 5])


def seen(function):
    (outcome,) = calls.run(function, [call_input([], None, is_whole=True)], {}, Clock(30))
    assert not outcome.error
    return unpack_result(json.loads(json.dumps(outcome.value)))


def fault(right, got):
    return AsReference(seen(lambda: right)).fault(seen(lambda: got))


@pytest.mark.parametrize(
    ("right", "got"),
    [
        (1 / 3, np.float32(1 / 3)),
        (3, np.array([3.0])),
        (True, np.True_),
        (np.array([1.0, NAN, np.inf]), [1, NAN, np.inf]),
        (X, X[:, None]),
        (X, pd.Series(X, index=list("abcd"))),
        (np.zeros((0, 2)), []),
        (["a", "b"], np.array(["a", "b"])),
        ([1, 2], iter([1, 2])),
        ((X, 2.0), namedtuple("Fit", "w loss")(list(X), 2)),
        ({1, 2}, [2, 1]),
        ({(0.3, "a")}, {(0.1 + 0.2, "a")}),
        ({frozenset("ab"): 1}, {frozenset("ba"): 1}),
        ({"a": 2, "b": 1}, Counter("baa")),
        ({"b": NAN, "a": 1.5}, SERIES),
        (SERIES, {"b": None, "a": 1.5}),
        (SERIES, SERIES.astype("Float64").rename("other")),
        (pd.Series(X), X),
        (FRAME, FRAME[["word", "n"]].astype({"n": float, "word": "category"})),
        (FRAME.groupby(["n", "word"]).size(), {(1, "x"): 1, (2, "y"): 1}),
        (pd.Timestamp("2026-03-01"), date(2026, 3, 1)),
        (np.array(["2026-03-01T09"], "M8[ns]"), [datetime(2026, 3, 1, 9)]),
        (pd.Timedelta(hours=30), timedelta(days=1, hours=6)),
        (np.fft.fft(X), [6, -2 + 2j, -2, -2 - 2j]),
        (X, np.fft.ifft(np.fft.fft(X))),
    ],
)
def test_another_form_of_the_same_content_is_right(right, got):
    assert fault(right, got) is None


@pytest.mark.parametrize(
    ("right", "got", "said"),
    [
        (2.0, None, "The result is None, but should be 2. Is a `return` missing?"),
        (2.0, NAN, "The result is nan, but should be 2."),
        (np.inf, 1e300, "should be inf"),
        (10**9, 10**9 + 1, "is 1000000001, but should be 1000000000"),
        (np.array([10**9]), np.array([10**9 + 1]), "`result[0]` is 1000000001"),
        (2, "2", "is text"),
        (None, 0, "but should be None"),
        (np.eye(2), np.ones((2, 2)), "`result[0, 1]` is 1, but should be 0."),
        (X < 0, X > 0, "`result[1]` is True, but should be False."),
        (X < 0, 2 * X, "`result[1]` is 2, but should be False."),
        (X, X[:3], "has shape (3,), but should have shape (4,)"),
        ([1, 2], {1, 2}, "is a set, but should be a list of length 2"),
        (["a", "b"], "ab", "is text"),
        ((X, {"loss": 1.0}), (X, {"loss": 2.0}), "`result[1]['loss']` is 2, but should be 1."),
        ("a" * 300 + "b", "a" * 300 + "c", "`result[270:330]` is"),
        ({1, 2}, {1}, "lacks the item 2"),
        ({1}, [1, 1], "has 2 items"),
        ({"a": 1}, {"a": 1, "b": 0}, "has the key 'b'"),
        (SERIES, SERIES.to_numpy(), "should be a Series"),
        (SERIES, SERIES.fillna(0), "`result.loc['b']` is 0, but should be nan."),
        (FRAME, FRAME.reset_index(drop=True), "lacks the row 5"),
        (FRAME, FRAME.sort_index(), "rows in another order"),
        (FRAME, FRAME[["n"]], "lacks the column 'word'"),
        (FRAME, FRAME.assign(word="x"), "`result.loc[5, 'word']` is 'x', but should be 'y'."),
        (FRAME, FRAME["n"], "is a Series, but should be a DataFrame"),
        (1j, -1j, "`result.imag` is -1"),
    ],
)
def test_the_first_part_that_differs_is_named(right, got, said):
    assert said in fault(right, got).problem


def test_any_result_gets_a_verdict_from_any_rule():
    samples = [None, 1, NAN, "a", X, [X, [1]], [], {1: 2}, {1}, SERIES, FRAME, 1j, [1j], object()]
    results = [seen(lambda each=each: each) for each in samples] + [seen(lambda: plt.plot(X))]
    forged = [Labelled(1, 2, 3), Labelled([[{}]], None, []), Drawn(1, [{}]), Drawn(1, 2)]
    for right in results:
        assert behaviour([AsReference(right).fault(got) for got in results + forged])


def own_figure():
    figure, ax = plt.subplots()
    ax.plot(X[::-1], 2 * X[::-1], "r--o")
    plt.show()
    plt.close(figure)


@pytest.mark.parametrize(
    ("right", "got", "said"),
    [
        (lambda: plt.plot(X, 2 * X), own_figure, None),
        (lambda: plt.scatter(X, X), lambda: plt.plot(X, X, "x"), None),
        (lambda: plt.hist(X, [0, 2, 4]), lambda: plt.bar([1, 3], [2, 2]), None),
        (lambda: plt.plot(X), lambda: (plt.axhline(0), plt.plot(X), plt.axvline(0)), None),
        (lambda: plt.bar(X, X - 2), lambda: (plt.bar(X, X - 2), plt.axhline(0)), None),
        (lambda: (plt.plot(X), plt.axhline(0)), lambda: (plt.plot(X), plt.axhline(0)), None),
        (lambda: (plt.plot(X), plt.axhline(0)), lambda: plt.plot(X), "lacks the curve"),
        (lambda: plt.plot(X), lambda: (plt.plot(X), plt.axhline(1)), "stray curve"),
        (lambda: plt.plot(X), lambda: (plt.plot(X), plt.plot(0 * X)), "stray curve"),
        (lambda: plt.vlines(X[1:], 0, 1), lambda: plt.vlines(X, 0, 1), "stray curve"),
        (lambda: plt.plot(X), lambda: None, "Nothing was drawn."),
        (lambda: plt.plot(X), lambda: plt.scatter(X, X), "lacks the curve through (0, 0)"),
        (lambda: plt.plot(X), lambda: plt.plot(X + 1, X), "lacks the curve"),
        (lambda: plt.scatter(X, X), lambda: plt.plot(X, "o-"), "stray curve"),
        (lambda: plt.bar(X, X), lambda: plt.bar(X, X**2), "lacks the bar from (2, 0) to (2, 2)"),
        (lambda: plt.imshow(np.eye(2)), lambda: plt.imshow(-np.eye(2)), "images[0][0, 0]"),
    ],
)
def test_a_figure_is_its_curves_points_and_bars(right, got, said):
    found = AsReference(seen(right)).fault(seen(got))
    assert found is None if said is None else said in found.problem


def test_a_figure_that_is_read_is_not_saved(tmp_path):
    seen(lambda: (plt.plot(X), plt.savefig(tmp_path / "solution.png")))
    assert not list(tmp_path.iterdir())


def test_reading_a_figure_leaves_the_notebook_s_own_alone():
    figure = plt.figure()
    seen(lambda: plt.plot(X))
    assert plt.gcf() is figure
    assert not figure.axes
    plt.close(figure)
