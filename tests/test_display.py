"""How a failure is laid out, and that no result, however odd, can break the layout."""

import math
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from kit import LAB, changed, namespace_after

from boostlab import display, examples, needs, selfcheck, tables
from boostlab.calls import Outcome
from boostlab.clock import OUT_OF_TIME, Stop
from boostlab.lab import public_cases
from boostlab.marking import Marking
from boostlab.values import unpack
from boostlab.values.forms import Results, unpack_result
from boostlab.verdict import Verdict

MARKUP = '"><img src=x onerror=alert(1)>'
TAGS = {
    "div",
    "span",
    "b",
    "code",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "svg",
    "path",
    "text",
}
pytestmark = pytest.mark.usefixtures("in_the_lab")


def verdict_of(name, source):
    namespace = namespace_after(source)
    return selfcheck.judge(name, namespace, namespace)


def tags(html):
    parser, found = HTMLParser(), set()
    parser.handle_starttag = lambda tag, attributes: found.add(tag)
    parser.feed(html)
    return found


def test_a_wrong_number_as_text():
    verdict = verdict_of("compute_alpha", changed("compute_alpha", "0.5 *", ""))
    head, check, _, _, _, problem, hint, kept, *rest = display.text(verdict).split("\n")
    error = float(re.fullmatch(r"Try it: compute_alpha\((.*)\)", rest[-1])[1])
    right = math.log((1 - error) / error) / 2
    assert (head, hint[:5]) == ("compute_alpha: 3 / 6", "Hint:")
    assert check == "  [NO] Follows the formula for errors below 1/2"
    assert kept.endswith("keeps 50% of the points.")
    assert problem == f"The result is {2 * right:.6g}, but should be {right:.6g}."
    assert rest[-2].split() == [f"{right:.6g}", f"{2 * right:.6g}", "<-"]


def test_the_disputed_point_is_marked_and_ringed():
    name = "weakClassifier_predict"
    verdict = verdict_of(name, changed(name, ">= threshold, pos", "> threshold, pos"))
    comparison, picture = verdict.example["tables"][-1], verdict.example["picture"]
    threshold = picture["segments"][0][0]
    rings = [mark[:2] for mark in picture["marks"] if mark[3] < 0]
    assert rings == [[threshold, point] for point in comparison["marked"]] != []
    assert re.findall("bl-(yes|no)", display.html(verdict)) == ["yes", "no"]


def test_the_call_to_paste_repeats_the_failure():
    namespace = namespace_after(changed("one_vs_one_vote", "    return", "    return 1 +"))
    example = selfcheck.judge("one_vs_one_vote", namespace, namespace).example
    shown = [int(row[-1]) for row in example["tables"][-1]["rows"]]
    assert list(eval(example["call"], namespace)) == shown
    assert "Who wins each duel." in display.example_html(example)


def test_a_long_result_is_cut_and_counted():
    source = "def weakClassifier_predict(threshold, dim, pos, x):\n    return np.ones(500)"
    example = verdict_of("weakClassifier_predict", source).example
    table = example["tables"][-1]
    assert (len(table["rows"]), table["more"], example["picture"]) == (16, 484, None)


def test_every_row_that_differs_is_shown_before_any_other():
    table = tables.table(["n"], [[n] for n in range(500)], [40, 300, 499])
    assert [table["rows"][place] for place in table["marked"]] == [["40"], ["300"], ["499"]]
    assert len(table["rows"]) == 16


def test_the_grader_s_feedback_has_the_whole_call_however_long():
    cases = public_cases("candidate_pool")
    case = max(cases.cases, key=lambda case: case.size)
    example = examples.of(cases, case, Outcome([]), case.fault(Outcome([])))
    assert len(example["call"]) > display.LONG_CALL
    given = eval(example["call"], {"np": np, "candidate_pool": lambda x: x})
    assert np.array_equal(given, unpack(case.args)[0])


@pytest.mark.parametrize("array", [np.array([[np.inf, -np.inf, np.nan]]), np.zeros((0, 3))])
def test_odd_arrays_can_be_pasted(array):
    assert np.array_equal(eval(examples.source(array), {"np": np}), array, equal_nan=True)


def test_every_field_stays_text():
    verdict = Verdict(MARKUP, 0, 1, "failed", problem=f"`{MARKUP}`", hint=MARKUP, notes=[MARKUP])
    verdict.checks = {MARKUP: False}
    assert tags(display.html(verdict) + display.summary_html([verdict], [MARKUP])) <= TAGS
    assert display.printable("é\x1b[2J\r\u202e") == r"é\x1b[2J\r\u202e"


def test_the_summary_waits_for_an_endless_loop_once(capsys):
    calls_made = []

    def endless():
        calls_made.append(1)
        raise Stop(OUT_OF_TIME)

    namespace = namespace_after("def compute_alpha(error):\n    endless()")
    del namespace["describe_classes"]
    namespace["endless"] = endless
    exec("summary()", namespace)
    out = capsys.readouterr().out
    assert len(calls_made) == 1
    assert re.findall(r"(\w+) +waiting for exercise 7", out) == ["adaboost", "train_one_vs_one"]
    assert re.search("describe_classes +its cell has not been run", out)
    assert re.search(r"Points so far +73 / 100", out)
    with pytest.raises(selfcheck.NotYet, match="Come back when"):
        needs(namespace["adaboost"])
    exec(LAB.solution("compute_alpha"), namespace)
    selfcheck.check(namespace["adaboost"])
    assert (capsys.readouterr().out, len(calls_made)) == ("adaboost: 10 / 10\n", 1)


numbers = (
    st.sampled_from([0, 1, -1, 0.5, math.nan, math.inf, -math.inf, 1e308, 2**62, 2**999])
    | st.floats()
)
texts = st.sampled_from([MARKUP, "\ud800", ">=", "1"]) | st.text(max_size=3)
shapes = array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
leaves = (
    numbers
    | texts
    | st.sampled_from([None, True, 1j, len])
    | arrays(st.sampled_from([float, np.int64, bool]), shapes)
)
keys = numbers | texts | st.tuples(st.integers(0, 2), st.integers(0, 2))
anything = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.lists(inner, max_size=4).map(tuple)
        | st.dictionaries(keys, inner, max_size=3)
    ),
    max_leaves=8,
)


@st.composite
def spoilt(draw, value):
    """The right result with one part changed, which gets past the checks of type and shape."""
    if draw(st.integers(0, 5)) == 5:
        return draw(anything)
    if isinstance(value, np.ndarray) and value.size:
        value = value.astype(float)
        if value.ndim and draw(st.booleans()):
            return np.resize(value, (draw(st.sampled_from([0, 1, 2, 50])), *value.shape[1:]))
        value.flat[draw(st.slices(value.size))] = draw(numbers)
        return value
    if isinstance(value, dict) and value:
        key = draw(st.sampled_from(list(value)))
        return value | {key: draw(spoilt(value[key]))}
    if isinstance(value, list | tuple) and value:
        at = draw(st.integers(0, len(value) - 1))
        return type(value)([*value[:at], draw(spoilt(value[at])), *value[at + 1 :]])
    return draw(numbers | texts)


def assert_shown(cases, values):
    """`values` holds the result of some calls, by index. The others give the right result."""
    right = dict(zip(cases.calls, (case.expected for case in cases.cases)))
    replies = [
        Outcome(unpack_result(Results().pack(values[call]) if call in values else right[call]))
        for call in range(len(cases.inputs))
    ]
    verdict = Marking(cases, replies).verdict(10, lambda file, line: "")
    html = display.html(verdict)
    assert tags(html) <= TAGS
    assert len(html) < 150_000 and len(display.text(verdict)) < 30_000
    assert not re.search(r'"[^"<>]*\b(nan|inf)\b[^"<>]*"/>', html)
    return verdict


def any_result(name, data):
    cases = public_cases(name)
    call, case = data.draw(st.sampled_from(list(zip(cases.calls, cases.cases))))
    value = data.draw(spoilt(unpack(case.expected)))
    everywhere = data.draw(st.booleans())
    assert_shown(cases, dict.fromkeys(cases.calls if everywhere else [call], value))


@pytest.mark.parametrize("name", LAB.exercises)
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_any_result_can_be_shown(name, data):
    any_result(name, data)


@pytest.mark.slow
@pytest.mark.parametrize("name", LAB.exercises)
@settings(max_examples=400, deadline=None, database=None)
@given(st.data())
def test_many_more_results_can_be_shown(name, data):
    any_result(name, data)


HUGE = {
    "flat": np.arange(99_000.0),
    "rows": np.ones((30_000, 3)),
    "wide": np.ones((300, 300)),
    "model": (np.ones((20_000, 3)), np.ones(20_000)),
    "nested": dict.fromkeys(range(300), ["x" * 30] * 9),
}


@pytest.mark.parametrize("name", LAB.exercises)
def test_a_huge_result_gives_a_small_explanation(name):
    for value in HUGE.values():
        assert assert_shown(public_cases(name), {0: value}).status == "failed"
