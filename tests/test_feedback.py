"""A failed plain test explains itself, and a hidden one gives away only its message."""

import ast
import base64
import io
import json
import re
from dataclasses import replace

import matplotlib.pyplot as plt
import pytest
from authoring import asserts, new, task
from kit import cell, code
from test_plain import answer, as_notebook, course, given, hidden

from autograder.grading import messages
from autograder.grading.runner import Runner
from autograder.notebook import outputs
from boostlab.cells import read_cells
from boostlab.program import Program

PLOT = "plt.plot([1, 4, 9])\nprint('drawn')"
CELLS = [
    given("start", "import numpy as np\nimport matplotlib.pyplot as plt"),
    answer("mean", "def mean(xs):\n    return sum(xs) / len(xs)"),
    asserts(
        "on_mean",
        2,
        "assert mean([2]) == 2"
        + hidden(
            'assert mean([271, 272]) == 271.5, "Think of halves."\n'
            'assert mean([-314]) == -314, f"Signs: {mean([-314])} is wrong"'
        ),
    ),
    answer("spread", "def spread(xs):\n    return max(xs) - min(xs)"),
    asserts("on_spread", 1, "# A test\nx = [1, 3]\nassert np.isclose(\n    spread(x), 2\n)"),
    answer("bump", "n = 0\ndef bump():\n    global n\n    n += 1\n    return n"),
    # pytest's rewriting would read `n` late, not stop the chain early, and add names.
    asserts(
        "on_bump",
        1,
        "assert n + 1 == bump() and n < bump()\nassert not (1 < 0 < bump())\nassert n == 2\n"
        "assert all(name.isidentifier() for name in list(globals()))",
    ),
    new("plot", PLOT, grade=True, solution=True, points=2),
    given("shows", "print(spread([0, 7]))"),
    new("why", "Because.", "markdown", grade=True, solution=True, points=1),
    answer("upto", "upto = [*range(99)]"),
    asserts("on_upto", 1, "assert upto == list(range(99))"),
    task(),
]


def release():
    notebook = as_notebook(CELLS)
    for each in notebook["cells"]:
        each["source"] = re.sub(r"(?s)\n(### BEGIN HIDDEN|=== BEGIN MARK).*", "", each["source"])
        if each["metadata"]["nbgrader"]["solution"]:
            each["source"] = "raise NotImplementedError()"
    return notebook


def work(**sources):
    """The tested answers are right, and those that are marked by hand are not started."""
    notebook = release()
    right = {
        each["id"]: each["source"]
        for each in CELLS
        if each["id"] in ("mean", "spread", "bump", "upto")
    }
    for grade_id, source in (right | sources).items():
        cell(notebook, grade_id)["source"] = source
    return notebook


def mean(body):
    return f"def mean(xs):\n    return {body}"


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    notebooks = {"hw": (as_notebook(CELLS), release())}
    with course(tmp_path_factory.mktemp("feedback"), notebooks, "cell_seconds = 5") as judge:

        def marked(notebook=None, **sources):
            cells = read_cells("hw.ipynb", json.dumps(notebook or work(**sources)).encode())
            return {verdict.name: verdict for verdict in judge.mark(Program(cells, ()))}

        marked()
        yield marked


@pytest.fixture
def steps(marked, monkeypatch):
    real, ran = Runner._execute, []
    monkeypatch.setattr(Runner, "_execute", lambda *a: ran.append(a[1]) or real(*a))
    return ran


def for_students(verdicts):
    return str([vars(replace(verdict, for_staff="")) for verdict in verdicts.values()])


def test_a_visible_assert_shows_its_values(marked):
    verdict = marked(spread="def spread(xs):\n    return max(xs)")["on_spread"]
    assert verdict.problem.split("\n") == [
        "The test failed at `assert np.isclose( spread(x), 2 )`",
        "assert np.False_",
        "  where np.False_ = numpy.isclose(3, 2)",
        "  where 3 = spread([1, 3])",
    ]


def test_long_values_that_look_equal_show_where_they_differ(marked):
    verdict = marked(upto="upto = [*range(98), 0]")["on_upto"]
    assert "at [98]: 0 != 98" in verdict.problem


def test_so_does_one_beside_hidden_ones(marked):
    assert "where 0 = mean([2])" in marked(mean=mean("0"))["on_mean"].problem


def test_explaining_a_failure_changes_no_later_mark(marked):
    assert marked(spread="spread = max")["on_bump"].status == "passed"


def test_nothing_is_run_again_for_work_that_passes(marked, steps):
    marked()
    assert not any(step.explains or step.records for step in steps)


def test_a_hidden_failure_is_run_once_more(marked, steps):
    marked(mean=mean("sum(xs) // len(xs)"))
    assert sum(step.explains and "mean([2])" in step.source for step in steps) == 1


def test_a_hidden_assert_s_message_is_for_the_student_and_the_rest_for_staff(marked):
    verdicts = marked(mean=mean("sum(xs) // len(xs)"))
    assert verdicts["on_mean"].message == "A hidden test failed.\nHint: Think of halves."
    assert "where 271 = mean([271, 272])" in verdicts["on_mean"].for_staff
    assert verdicts["on_mean"].code == mean("sum(xs) // len(xs)")
    assert "271" not in for_students(verdicts)


def test_a_value_in_a_hidden_message_is_left_out(marked):
    verdicts = marked(mean=mean("abs(sum(xs)) / len(xs)"))
    assert verdicts["on_mean"].hint == "Signs: … is wrong"
    assert "Signs: 314.0 is wrong" in verdicts["on_mean"].for_staff


@pytest.mark.parametrize("line", ["assert len(xs) < 2, xs", "if xs[1:]: raise ValueError(xs)"])
def test_the_student_s_own_error_on_a_hidden_input_is_for_staff(marked, line):
    verdicts = marked(mean=f"def mean(xs):\n    {line}\n    return 2")
    assert verdicts["on_mean"].message == "A hidden test failed."
    assert "assert mean([271, 272])" in verdicts["on_mean"].for_staff
    assert f"At cell 2, line 2: `{line}`" in verdicts["on_mean"].for_staff


def test_outputs_come_from_a_run_that_saw_no_hidden_test(marked):
    keeps = "seen = []\ndef mean(xs):\n    seen.append(xs)\n    return sum(xs) // len(xs)"
    verdicts = marked(mean=keeps, plot="print(seen, In)")
    assert "[[2]]" in str(verdicts["plot"].outputs)
    assert "271" not in for_students(verdicts)


def test_different_bugs_are_different_groups(marked):
    bugs = ["sum(xs) // len(xs)", "xs[0]", "sum(xs)"]  # the first two give the same value
    assert len({marked(mean=mean(bug))["on_mean"].behaviour for bug in bugs}) == 3


def test_names_comments_and_addresses_do_not_split_a_group(marked):
    other = 'def mean(numbers):\n  """Mine."""\n  return map(abs, numbers)  # lazily'
    first, second = (marked(mean=each)["on_mean"] for each in (mean("map(abs, xs)"), other))
    assert first.behaviour == second.behaviour


MESSAGES = {
    'assert f(7) == 1, "Plain."': "Plain.",
    'assert f(7) == 1, f"Got {f(7)!r:>9}, not {1}"': "Got …, not …",
    "assert f(7) == 1, f\"Wrong: {f( 7, 'a' ) = }\"": "Wrong: …",
    'assert f(7) == 1, "Got %d, 100%%" % f(7)': "Got …, 100%",
    'assert f(7) == 1, "Got {:.2f}".format(f(7))': "Got …",
    'assert f(7) == 1, "Got " + str(f(7))': "Got …",
    "assert f(7) == 1, f(7)": "",
    "assert f(7) == 1": "",
    'msg = "First."\nassert f(6), msg\nmsg = "Second."\nassert f(7), msg': "Second.",
    'expected = "secret"\nassert f(7) == expected, expected': "",
    'raise AssertionError("It must raise.")': "It must raise.",
    'assert_equal(f(7), "secret")': "",
    'assert_equal(f(7), "secret", "Third.")': "Third.",
    'assert_maps(f, "secret", "secret")': "",
    'np.testing.assert_allclose(f(7), 1, err_msg="By keyword.")': "By keyword.",
}


@pytest.mark.parametrize("source", MESSAGES)
def test_a_message_is_the_instructor_s_words_alone(source):
    assert messages.of(ast.parse(source).body[-1], source) == MESSAGES[source]


def kinds(shown):
    return [each.get("text") or next(iter(each["data"])) for each in shown]


def test_a_plot_that_was_saved_without_outputs_has_its_figure(marked):
    assert {place: kinds(each) for place, each in marked(plot=PLOT)["plot"].outputs.items()} == {
        "cell 8": ["drawn\n", "image/png"],
        "the given cell shows": ["7\n"],
    }


def test_outputs_keep_their_order(marked):
    source = "figure = plt.subplots()[0]\nplt.show()\ndisplay('a', figure)\n6 * 7"
    shown = marked(plot=source)["plot"].outputs["cell 8"]
    assert kinds(shown) == ["image/png", "'a'\n", "image/png", "42\n"]


def test_the_answer_to_a_task_is_run(marked):
    notebook = work()
    notebook["cells"].append(code("print('mine')"))
    assert kinds(marked(notebook)["sketch"].outputs["cell 14"]) == ["mine\n"]


def test_outputs_are_bounded(marked):
    source = "print('x' * 10**7)\nplt.figure(figsize=(300, 30)).gca()"
    text, figure, remark = marked(plot=source)["plot"].outputs["cell 8"]
    assert len(text["text"]) <= outputs.MAX_TEXT
    assert plt.imread(io.BytesIO(base64.b64decode(figure["data"]["image/png"]))).shape[1] < 1_500
    assert remark["text"] == outputs.LEFT_OUT


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("print('ours')", ["ours\n"]),
        ("pass", [f"{outputs.AS_SAVED}\n", "saved"]),
        (
            "exit()",
            [
                "In the grader's run, this cell tried to exit Python\n",
                f"{outputs.AS_SAVED}\n",
                "saved",
            ],
        ),
    ],
)
def test_a_saved_output_is_shown_as_such_where_our_run_gives_none(marked, source, shown):
    notebook = work(plot=source)
    cell(notebook, "plot")["outputs"] = [{"output_type": "stream", "text": "saved"}]
    ran = marked(notebook)["plot"].outputs
    assert kinds(outputs.shown(json.dumps(notebook).encode(), [ran])["cell 8"]) == shown
