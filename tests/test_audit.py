"""`boostlab audit` finds the changes to a notebook's solutions that still get full marks."""

import re

import numpy as np
import pytest
from authoring import asserts, essay, new
from kit import LAB, code, here, save

from autograder.audit import probe, regions
from autograder.audit.answers import in_files
from autograder.audit.harmless import is_harmless
from autograder.audit.mutants import mutants
from autograder.course import Course


def answer(grade_id, head, *lines, **flags):
    region = ["### BEGIN SOLUTION", *lines, "### END SOLUTION"]
    indent = "    " if head else ""
    return new(grade_id, "\n".join([head, *(indent + s for s in region)]), solution=True, **flags)


def course(root, name="week", **notebooks):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for stem, cells in notebooks.items():
        notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
        save(notebook | {"nbformat": 4, "nbformat_minor": 5}, root / f"source/{name}/{stem}.ipynb")
    (root / "boostlab.toml").write_text("seed = 1\n")
    return root


def changes(source):
    return {mutant.change[1]: mutant for mutant in mutants(source)}


HIDDEN = "### BEGIN HIDDEN TESTS\nassert twice(5) == 10\n### END HIDDEN TESTS"
FIRST = [
    answer("area", "def area(w, h):\n    scale = 1", "return scale * (w * h)"),
    asserts("on_area", 1, "assert area(2, 2) == 4"),
    answer("twice", "def twice(x):", "return x * 2"),
    asserts("on_twice", 1, "assert twice(2) == 4\n" + HIDDEN),
    answer("larger", "def larger(a, b):", "return a if a > b else b"),
    asserts("on_larger", 1, "assert larger(1, 2) == larger(2, 1) == 2"),
    essay(),
]
SECOND = [
    answer("speed", "", "%config Completer.use_jedi = False", "speed = 100.0"),
    asserts("on_speed", 1, "assert abs(speed - 100) < 5"),
    answer("broken", "def broken():", "return 1"),
    asserts("on_broken", 1, "assert broken() == 2"),
    answer("height", "def height(point):", "x, y, z = point", "return z + 1"),
    asserts("on_height", 1, "assert height([1, 2, 3]) > 0"),
    answer("sketch", "", "print(1 + 2)", grade=True, points=2),
]


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    return course(tmp_path_factory.mktemp("audit"), first=FIRST, second=SECOND)


@pytest.fixture(scope="module")
def said(week):
    return here(week, "audit", "--jobs=1", code=1)  # as the solutions fail a test


def test_a_surviving_change_is_shown_with_its_cell_and_line(said):
    assert "area, in first.ipynb, cell 1 (area)\n  Full marks, with other results:" in said
    assert "line 4: return scale * (w * h)  =>  return scale * (w + h)" in said


def test_an_input_shows_that_it_is_wrong(said):
    shown = re.search(r"area\((\d), (\d)\) gives (\d+); with the solution it gives (\d+)", said)
    w, h, wrong, right = map(int, shown.groups())
    assert wrong == w + h
    assert right == w * h


def test_the_suggested_check_draws_arguments_like_the_tests(said):
    line = re.search(r"check\(area, .*", said)[0]
    draw = eval(line, {"area": None, "check": lambda function, inputs: inputs})
    assert list(map(type, draw(np.random.default_rng(0), 3))) == [int, int]


def test_it_keeps_a_shape_that_the_solution_needs(said):
    assert "check(height, inputs=lambda rng, n: (rng.integers(1, 10, size=3).tolist(),))" in said


def test_hidden_tests_count(said):
    assert "twice" not in said


def test_a_change_that_alters_nothing_is_no_weakness(said):
    assert "larger" not in said
    assert "Changes that cannot alter a result: 1" in said


def test_a_loose_tolerance_is_shown_by_the_variable(said):
    assert "speed is 101.0; with the solution it is 100.0" in said


def test_a_test_that_the_solutions_fail_judges_nothing(said):
    assert "no change was judged by them:\n  second/on_broken: " in said
    assert "left unanswered:\n  second.ipynb, cell 3 (broken)" in said


def test_cells_marked_by_hand_are_left_out(said):
    assert "sketch" not in said
    assert "Cells marked by hand: 1" in said


def test_an_unknown_exercise_is_refused(week):
    assert "called volume" in here(week, "audit", "--exercise=volume", code=2)


def test_an_nbgrader_course_is_not_taken_for_the_built_in_lab(tmp_path):
    (course(tmp_path, first=FIRST) / "boostlab.toml").unlink()
    assert "boostlab init ." in here(tmp_path, "audit", code=2)


def test_only_the_solution_regions_change(week):
    (area,) = regions.answer_cells(Course(week).assignment(), [], "area")
    assert {change.line for change in area.changes} == {4}


def test_a_course_s_own_delimiters_mark_the_regions(tmp_path):
    course(tmp_path, first=[new("a", "a = 1\n# START\nb = 2\n# STOP\nc = 3", solution=True)])
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearSolutions.begin_solution_delimeter = 'START'\n"
        "c.ClearSolutions.end_solution_delimeter = 'STOP'\n"
    )
    (found,) = regions.answer_cells(Course(tmp_path).assignment(), [])
    assert {change.line for change in found.changes} == {3}


def test_solutions_in_files_are_left_to_the_table():
    assert regions.answer_cells(LAB, in_files(LAB)) == []


def test_a_sample_takes_from_each_cell_in_turn(week):
    found = regions.answer_cells(Course(week).assignment(), [])
    assert [cell for cell, _ in regions.in_turn(found, None)[: len(found)]] == found


@pytest.mark.parametrize(
    ("source", "changed", "harmless"),
    [
        ("y = len(x) == 0", "y = len(x) <= 0", True),
        ("y = len(x) == 1", "y = len(x) <= 1", False),
        ("y = x == 0", "y = x <= 0", False),
        ("y = x % 2 != 0", "y = x % 2 > 0", True),
        ("y = x % 2 == 1", "y = x % 2 >= 1", True),
        ("y = x % 3 == 1", "y = x % 3 >= 1", False),
        ("y = x + 0", "y = x - 0", True),
        ("if x > best:\n    best = x", "if x >= best:", True),
        ("if x > best:\n    best = x", "if x < best:", False),
        ("if x > best:\n    best, at = x, i", "if x >= best:", False),
        ("y = x.reshape(-1, 1)", "y = x.reshape(-2, 1)", True),
        ("y = x.reshape(-1, 1)", "y = x.reshape(-1, 2)", False),
        ("def f():\n    unused = 1\n    return 5", "unused = 2", True),
        ("def f():\n    used = 1\n    return used", "used = 2", False),
        ("def f():\n    global g\n    g = 1", "g = 2", False),
        ("def f(x):\n    unused = x.pop(1)\n    return x", "unused = x.pop(2)", False),
    ],
)
def test_what_cannot_alter_a_result(source, changed, harmless):
    assert is_harmless(changes(source)[changed]) is harmless


def test_arguments_with_the_same_rows_are_drawn_with_the_same_size(monkeypatch):
    monkeypatch.setattr(probe, "calls", [(np.ones(3), np.ones((5, 3)), [0, 1, 1, 0, 1], "ab")])
    names = {"rng": np.random.default_rng(0), "n": 7}
    w, x, y, text = (
        eval(code, names) for code in probe.arguments(keep_shapes=False, keep_values=False)
    )
    assert w.shape == (3,)
    assert x.shape == (7, 3)
    assert sorted(set(y)) == [0, 1]
    assert len(text) == 7


@pytest.mark.slow
def test_an_endless_loop_is_stopped_and_the_work_is_bounded(tmp_path):
    loop = answer("down", "def down(n):", "while n:", "    n -= 1", "return n")
    course(tmp_path, first=[*FIRST, loop, asserts("on_down", 1, "assert down(3) == 0")])
    assert "counted as caught: 4" in here(tmp_path, "audit", "--exercise=down", "--jobs=1")
    assert "of 2 tried" in here(tmp_path, "audit", "--changes=2", "--jobs=1")


@pytest.mark.slow
def test_autotests_count(tmp_path):
    course(tmp_path, first=[FIRST[0], asserts("on_area", 1, "### AUTOTEST area(2, 2)")])
    (tmp_path / "autotests.yml").write_text(
        "python3:\n  setup: ''\n  hash: '{{snippet}}'\n  dispatch: 'type({{snippet}})'\n"
        "  normalize: 'str({{snippet}})'\n  success: 'print(1)'\n"
        '  check: \'assert {{snippet}} == """{{value}}""", """{{message}}"""\'\n'
        "  templates:\n    default:\n      - test: '{{snippet}}'\n        fail: 'wrong'\n"
    )
    assert "full marks: 1 of 4 tried" in here(tmp_path, "audit", "--jobs=1")


@pytest.mark.slow
def test_the_suggested_check_closes_the_gap_beside_plain_tests_and_kept_answers(said, tmp_path):
    imports = code("from boostlab import check") | {"id": "imports"}
    check = asserts("on_area", 1, re.search(r"check\(area, .*", said)[0])
    course(tmp_path, first=[imports, FIRST[0], check, *FIRST[2:]])
    assert "boostlab release" in here(tmp_path, "audit", code=2)
    here(tmp_path, "release")
    assert "full marks: 0 of" in here(tmp_path, "audit", "--jobs=1")

    (kept := tmp_path / "checks/week/answers").mkdir()
    (kept / "wrong.toml").write_text(
        '[[answer]]\nid = "same"\nexercise = "area"\ncode = "def area(w, h): return h * w"'
    )
    both = here(tmp_path, "audit", "--quick", "--jobs=1", code=1)
    assert "not others caught: area same" in both
    assert "full marks: 0 of" in both


def test_the_order_of_a_dict_is_no_difference(monkeypatch):
    monkeypatch.setattr(probe, "names", {"one": {"a": 1, "b": 2}, "other": {"b": 2, "a": 1}})
    assert probe.variable("one")[1] == probe.variable("other")[1]


@pytest.mark.slow
def test_a_stub_that_passes_is_found_though_changes_are_caught(tmp_path):
    given = code("total = 6") | {"id": "given"}
    cells = [given, answer("sum", "", "total = 6"), asserts("on_sum", 1, "assert total == 6")]
    said = here(course(tmp_path, first=cells), "audit", "--jobs=1")
    assert "left unanswered:\n  first.ipynb, cell 2 (sum)" in said
