"""What the author of a one-notebook lab is told, before a release and by it."""

import json
import textwrap

import inline_labs as labs
import nbformat
import numpy as np
import pytest
from authoring import asserts, editing, handed_in, new
from inline_labs import answer, checked
from kit import cell, code, finals, here, lab_in, result, save
from nbclient import NotebookClient

from autograder import files, importing
from autograder.cases import store
from autograder.cases.making import Maker
from autograder.errors import UserError
from autograder.release import inline
from boostlab import calls, check, lab, needs, summary
from boostlab.clock import Clock
from boostlab.marking import Marking
from boostlab.shell import NotYet
from boostlab.statements import statements
from boostlab.values import unpack

IMPORTS = code("import math\nimport numpy as np\nfrom boostlab import check")
VECTOR = "lambda rng, n: (rng.normal(size=n),)"


def exercise(body, keywords=f"inputs={VECTOR}", name="f"):
    text = f"def {name}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return [answer(text), checked(f"check({name}, {keywords})" if keywords else f"check({name})")]


def cases_of(root, *cells, name="f", **check_files):
    """The hidden cases that a release would store."""
    assignment = lab_in(labs.write(root, "hw", [IMPORTS, *cells]), "hw")
    for module, text in check_files.items():
        files.write(assignment.checks / f"{module}.py", textwrap.dedent(text))
    with importing.working_in(assignment.source):
        for each in assignment.exercises:
            folder = assignment.hidden_cases
            Maker(assignment, each, compare=True).make(store.Target(1, folder, folder))
    return store.read(assignment, assignment.hidden_cases)[name]


def verdict(cases, function):
    outcomes = calls.unpacked(calls.run(function, cases.inputs, {}, Clock(10)))
    return Marking(cases, outcomes).verdict(4, lambda file, line: "")


FLAWS = [
    ("return x[3]", VECTOR, "raised IndexError"),
    ("return x + np.random.default_rng().normal()", VECTOR, "different results for one input"),
    ("return np.random.permutation(x)", VECTOR, "different results for one input"),
    ("return x.max() < 50", VECTOR, "one constant would pass"),
    ("print(x)", VECTOR, "gives None for every input"),
    ("return {'x': slice(x)}", VECTOR, "gives an object of type slice"),
    ("return x", "lambda rng, n: (slice(n),)", "holds an object of type slice"),
]


@pytest.mark.parametrize(
    ("body", "draw", "said"),
    [
        *FLAWS,
        ("return x", "lambda rng: 1", "cannot draw an input with n = 1: TypeError"),
        ("return x", "missing", "cannot use its `inputs`"),
        ("return x", "[1, 2]", "needs a function"),
        ("return np.zeros(9000) + x[0]", VECTOR, "Draw smaller inputs"),
        ("return x / 0", VECTOR, "gives NaN or infinity"),
        ("return x", f"{VECTOR}, driver=lambda g, x: g(f(x))", "uses f, which students write"),
    ],
)
def test_a_release_stops_in_plain_words(tmp_path, body, draw, said):
    with pytest.raises(UserError, match=said):
        cases_of(tmp_path, *exercise(body, f"inputs={draw}"))


@pytest.fixture
def unreleased(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    lab.previewed.clear()


@pytest.mark.parametrize(("body", "draw", "said"), FLAWS)
def test_the_author_s_notebook_says_so_first(unreleased, body, draw, said):
    exec(f"def f(x):\n    {body}", names := {"np": np})
    with pytest.raises(NotYet, match=said):
        check(names["f"], inputs=eval(draw))


def test_the_author_s_notebook_runs_before_any_release(unreleased, capsys):
    check(sum, inputs=lambda rng, n: [1] * n)
    needs("sum")(lambda: print("shown"))
    summary()
    printed = capsys.readouterr().out
    assert "the arguments are `[1, 1, 1]`, and the result is `3`" in printed
    assert "shown" in printed


def test_an_input_with_no_defined_result_is_passed_over(tmp_path):
    cases = cases_of(tmp_path, *exercise("return x.var(ddof=1)"))
    assert verdict(cases, lambda x: float(sum((x - x.mean()) ** 2)) / (len(x) - 1)).score == 4


def test_an_input_on_which_rounding_decides_is_passed_over(tmp_path):
    draw = "inputs=lambda rng, n: rng.integers(1, 3, size=2) / 10"
    cases = cases_of(tmp_path, *exercise("return x.sum() > 0.3", draw))
    assert {round(unpack(case.args)[0].sum(), 1) for case in cases.cases} == {0.2, 0.4}


def test_a_driver_takes_the_imports_and_helpers_that_it_uses(tmp_path):
    helper = code("SCALE = 3\n\ndef scaled(x):\n    return math.sqrt(SCALE) * x")
    keywords = f"inputs={VECTOR}, driver=lambda f, x: f(scaled(x))"
    cases = cases_of(tmp_path, helper, *exercise("return x.sum()", keywords))
    assert verdict(cases, sum).score == 4


def test_the_parameters_of_a_function_named_top_are_its_own():
    assert statements("def top(table): return len(table)")[0].reads == {"len"}


MISTAKES = """
    import statistics

    from autograder.declare import Mistake

    def middle(x):
        return statistics.median(x)

    MISTAKES = [
        Mistake("median", "The middle?", middle, keeps=0.5),
        Mistake("sum", "Do you divide?", lambda x: x.sum()), Mistake("top", "", lambda x: x.max()),
    ]
"""


def test_a_mistake_may_be_a_function(tmp_path):
    cases = cases_of(tmp_path, *exercise("return x.mean()"), f=MISTAKES)
    named = [verdict(cases, wrong).mistake for wrong in (np.median, sum, max)]
    assert named == ["median", "sum", "top"]


def test_steps_are_worked_out_from_the_solution_s_calls(tmp_path):
    cells = [*exercise("return x.mean()"), *exercise("return x - f(x)", name="g")]
    cases = cases_of(tmp_path, *cells, name="g", f=MISTAKES)
    assert verdict(cases, lambda x: x - np.median(x)).mistake == "median"


def test_a_mistake_that_only_crashes_is_refused_unless_it_says_so(tmp_path):
    text = 'from autograder.declare import Mistake\nMISTAKES = [Mistake("a", "", "return x.men()")]'
    with pytest.raises(UserError, match="It only raised AttributeError"):
        cases_of(tmp_path, *exercise("return x.mean()"), f=text)
    text = text.replace(")]", ", raises=True)]")
    assert "a" in cases_of(tmp_path, *exercise("return x.mean()"), f=text).mistakes


CHECKS = """
    from hypothesis import strategies as st

    from autograder.declare import Check

    words = st.tuples(st.text("ab ", min_size=1))
    CHECKS = [Check("Splits", 1, words, driver=lambda f, text: (f(text), math.sqrt(len(text))))]
"""


def test_a_file_of_checks_needs_no_rule_and_no_module_of_solutions(tmp_path):
    cases = cases_of(tmp_path, *exercise("return set(x.split())", ""), f=CHECKS)
    assert verdict(cases, lambda text: sorted({*text.split()})).score == 4
    assert verdict(cases, lambda text: set(text.split(" "))).score == 0


def test_checks_in_both_places_are_refused(tmp_path):
    with pytest.raises(UserError, match="both CHECKS"):
        cases_of(tmp_path, *exercise("return x"), f=CHECKS)


@pytest.mark.parametrize(
    "stray", [code(f"check(f, inputs={VECTOR})"), checked(f"check(a.f, inputs={VECTOR})")]
)
def test_a_check_that_would_earn_no_points_is_refused(tmp_path, stray):
    root = labs.write(tmp_path, "hw", [IMPORTS, exercise("return x")[0], stray])
    with pytest.raises(UserError, match="cell 3 would earn no points"):
        inline.require_questions(lab_in(root, "hw"))


@pytest.mark.parametrize(
    ("old", "new", "is_stale"),
    [("size=n", "size=n + 1", True), ("SCALE = 3", "SCALE = 4", True), ("Hello", "Bye", False)],
)
def test_cases_are_stale_when_what_they_rest_on_changes(tmp_path, old, new, is_stale):
    cases_of(tmp_path, code("SCALE = 3\nprint('Hello')"), *exercise("return SCALE * x"))
    path = tmp_path / "source/hw/hw.ipynb"
    path.write_text(path.read_text().replace(old, new))
    assignment = lab_in(tmp_path, "hw")
    assert bool(store.stale(assignment, 1, assignment.hidden_cases)) == is_stale


@pytest.mark.slow
def test_a_draw_among_the_hidden_tests_is_refused(tmp_path):
    hidden = f"### BEGIN HIDDEN TESTS\ndraw = {VECTOR}\n### END HIDDEN TESTS\ncheck(f, inputs=draw)"
    root = labs.write(tmp_path, "hw", [IMPORTS, exercise("return x")[0], checked(hidden)])
    assert "needs draw, which is not released" in here(root, "release", code=2)


@pytest.mark.slow
def test_a_course_that_was_taken_over_turns_one_test_into_a_check(tmp_path):
    squares = exercise("return [number**2 for number in range(1, x + 1)]", name="squares")[0]
    total = exercise("return sum(squares(x))", name="total")[0]
    hint = new("hint", "Try `[number**2 for number in range(1, x + 1)]`.", "markdown", locked=True)
    tests = [
        asserts("a", 1, "assert squares(2) == [1, 4]"),
        asserts("b", 2, "assert total(1) == 1"),
    ]
    root = labs.write(tmp_path / "course", "hw", [hint, squares, tests[0], total, tests[1]])
    for file in ("boostlab.toml", "nbgrader_config.py"):
        (root / file).unlink()
    here(root, "init", ".")
    here(root, "release")
    lazy = {"cell-total": "def total(x):\n    return 1"}
    save(handed_in(root, "hw", **lazy), root / "in/lazy.ipynb")
    save(handed_in(root, "hw", **{"cell-squares": "squares = range"}), root / "in/slip.ipynb")
    here(root, "grade", "in", "--out", "out")
    assert finals(root / "out") == {"lazy": 3, "slip": 0}
    with editing(root, "hw") as notebook:
        line = "check(total, inputs=lambda rng, n: (n,))"
        cell(notebook, "b")["source"] = f"from boostlab import check\n{line}"
    assert "boostlab release" in here(root, "grade", "in", "--out", "out", code=2)
    here(root, "release")
    here(root, "grade", "in", "--out", "out")
    assert finals(root / "out") == {"lazy": 1, "slip": 2}
    assert "should be 5" in result(root / "out", "lazy")["exercises"][1]["message"]


@pytest.mark.slow
def test_run_all_reaches_the_summary_of_a_new_lab(own_course):
    here(own_course, "new", "groups")
    here(own_course, "release", "groups")
    notebook = handed_in(own_course, "groups", spread="def spread(x, centres):\n    return 1")
    model = cell(notebook, "KMeans")
    model["source"] = model["source"].replace("return assign(x,", "raise NotImplementedError(x,")
    ran = nbformat.reads(json.dumps(notebook), 4)
    NotebookClient(ran).execute(cwd=own_course / "release/groups")
    assert "`predict` is not written" in cell(ran, "check_KMeans").outputs[0].data["text/plain"]
    assert "Exercise 4: how good is it?" in ran.cells[-1].outputs[0].data["text/plain"]
