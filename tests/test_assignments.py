"""A course with several assignments, and an assignment with several notebooks."""

import ast
import json
import shutil
from graphlib import TopologicalSorter

import pytest
from authoring import asserts, editing, essay, handed_in, new
from kit import ROOT, cell, edit, finals, here, lab_in, result, save, solved
from term import adjust, column, work

from autograder import files

ONE_ROUND = """
    class KMeans:
        def __init__(self, start, rounds=20):
            self.centres = start

        def fit(self, x):
            self.centres = move_centres(x, assign(x, self.centres), self.centres)
            return self

        def predict(self, x):
            return assign(x, self.centres)
"""
MISTAKES = """
from autograder.declare import Mistake

ONE_ROUND = '''
    def fit(self, x):
        self.centres = move_centres(x, assign(x, self.centres), self.centres)
        return self
'''
MISTAKES = [Mistake("one-round", "Is `return` inside the loop?", ONE_ROUND, keeps=0.25)]
"""
READS_THE_DATA = """
    def spread(x, centres):
        assert len(np.loadtxt("points.csv", delimiter=",")) == len(customers)
        return ((x[:, None] - centres) ** 2).sum(axis=2).min(axis=1).sum()
"""


def grade(root, *args, out="results", code=0):
    return here(root, "grade", *args, "--out", out, "--jobs", 1, code=code)


def verdicts(root, student, out="results"):
    return {each["name"]: each for each in result(root / out, student)["exercises"]}


@pytest.fixture(scope="module")
def both(released_short_course, tmp_path_factory):
    root = shutil.copytree(released_short_course, tmp_path_factory.mktemp("both") / "course")
    here(root, "new", "groups")
    files.write(root / "checks/groups/KMeans.py", MISTAKES)
    here(root, "release", "groups")
    return root


@pytest.fixture
def root(both, tmp_path):
    return shutil.copytree(both, tmp_path / "course")


def test_the_template_is_graded_with_no_code_of_its_own(root):
    save(handed_in(root, "groups", spread=READS_THE_DATA), root / "in/right.ipynb")
    save(handed_in(root, "groups", KMeans=ONE_ROUND), root / "in/once.ipynb")
    blank = "def assign(x, centres):\n    raise NotImplementedError()"
    save(handed_in(root, "groups", assign=blank), root / "in/blank.ipynb")
    grade(root, "in")
    assert result(root / "results", "right")["assignment"] == "groups"
    assert finals(root / "results")["right"] == 16
    assert finals(root / "results")["blank"] == 13
    wrong = verdicts(root, "once")["KMeans"]
    assert wrong["mistake"] == "one-round"
    assert wrong["example"]["call"].startswith("def fit_then_predict(KMeans")
    assert not list((root / "source/groups").rglob("*.py"))


def test_the_template_s_audit_is_perfect(both):
    said = here(both, "audit", "--quick", "--assignment", "groups")
    assert "Changes that still get full marks: 0 of" in said


def test_results_refuse_another_assignment_s_work(root):
    grade(root, save(work(), root / "a/ann.ipynb"))
    other = save(handed_in(root, "groups"), root / "b/ann.ipynb")
    assert "holds the results of adaboost, not of groups" in grade(root, other, code=2)
    assert "is work for groups" in grade(root, other, "--assignment", "adaboost", code=2)
    save(handed_in(root, "groups"), root / "c/ann/groups.ipynb")
    save(handed_in(root, "groups"), root / "c/bo/groups.ipynb")
    assert "is work for groups" in grade(root, "c", "--assignment", "adaboost", code=2)
    assert finals(root / "results") == {"ann": 12}


def test_one_gradebook_serves_both(root, empty_gradebook):
    shutil.copy(empty_gradebook, root)
    save(work(), root / "submitted/ann/adaboost/adaboost.ipynb")
    save(handed_in(root, "groups"), root / "submitted/ann/groups/groups.ipynb")
    assert "Say with --assignment" in grade(root, "submitted", code=2)
    for name, question in [("adaboost", "essay"), ("groups", "choosing_k")]:
        grade(root, "submitted", "--assignment", name, out=name)
        here(root, "adjust", "ann", question, 1, "--results", name)
    assert finals(root / "adaboost") == {"ann": 13}
    assert finals(root / "groups") == {"ann": 17}


def test_an_export_for_gradescope_holds_one_assignment(root):
    assert "Say with --assignment" in here(root, "export", "gradescope", "-o", "a.zip", code=2)
    said = here(root, "export", "gradescope", "-o", "a.zip", "--assignment", "groups")
    assert "16 autograder points, and 4 more" in said


@pytest.mark.parametrize(("name", "cause"), [("Groups", "exists already"), ("../x", "cannot name")])
def test_a_name_that_cannot_be_used(root, name, cause):
    assert cause in here(root, "new", name, code=2)


APPLY = '''
def twice(function, x):
    """Returns function(function(x))."""
    ### BEGIN SOLUTION
    return function(function(x))
    ### END SOLUTION
'''
CHECKS = """
from hypothesis import strategies as st

from autograder.declare import Check


def with_a_line(twice, slope, x):
    return twice(lambda value: slope * value + 1, x)


INPUTS = st.tuples(st.integers(2, 5), st.integers(0, 9))
CHECKS = [Check("Applies it twice", 1, INPUTS, driver=with_a_line)]
"""


@pytest.mark.slow
def test_several_notebooks_a_callback_and_no_setup_cell(root, empty_gradebook):
    shutil.copy(empty_gradebook, root)
    (root / "solutions/adaboost/more.py").write_text(APPLY)
    (root / "checks/adaboost/twice.py").write_text(CHECKS)
    cells = [new("imports", "from boostlab import check", locked=True)]
    cells += [new("twice", "", solution=True), asserts("check_twice", 3, "check(twice)")]
    cells += [asserts("extra", 1, "assert twice(abs, -1) == 1"), essay()]
    save(solved() | {"cells": cells}, root / "source/adaboost/second.ipynb")
    here(root, "release", "adaboost")

    second = json.loads((root / "release/adaboost/second.ipynb").read_bytes())
    cell(second, "twice")["source"] = APPLY
    for student in ("ann", "bo", "cy"):
        save(work(), root / f"in/{student}/part one.ipynb")
    save(second, root / "in/ann/part two.ipynb")
    (root / "in/cy/second.ipynb").write_text("{")
    grade(root, "in")
    assert list(verdicts(root, "ann"))[-4:] == [
        "adaboost/essay",
        "twice",
        "second/extra",
        "second/essay",
    ]
    assert finals(root / "results") == {"ann": 16, "bo": 12, "cy": None}
    assert "could be adaboost/essay or second/essay" in adjust(root, "ann", "essay", 2, code=2)
    adjust(root, "ann", "second/essay", 2)
    assert finals(root / "results")["ann"] == 18
    assert column(root, "ann")["check_twice"] == 3


def split(root, name, first, last):
    """Keep the cells from one id up to another, the first and last, and earlier answers."""
    with editing(root, name) as notebook:
        cells, ids = notebook["cells"], [each["id"] for each in notebook["cells"]]
        start, end = ids.index(first), ids.index(last)
        answers = [c for c in cells[:start] if c["metadata"]["nbgrader"]["solution"]]
        opening = cells[: ids.index("setup") + 1]
        notebook["cells"] = opening + answers + cells[max(start, len(opening)) : end]
        notebook["cells"] += cells[ids.index("hand_in") :]


@pytest.mark.slow
def test_the_lab_under_another_name(own_course):
    root = own_course
    here(root, "new", "hw3", "--from", "adaboost")
    for part in ("source", "solutions", "checks", "release"):
        shutil.rmtree(root / part / "adaboost")
    here(root, "release")
    assert "adaboost.zip" not in (root / "release/hw3/hw3.ipynb").read_text("utf-8")
    grade(root, save(handed_in(root, "hw3"), root / "ann.ipynb"))
    assert finals(root / "results") == {"ann": 100}


@pytest.mark.slow
def test_the_lab_over_two_weeks(own_course):
    root = own_course
    for name, first, last in [("week1", "setup", "audio"), ("week2", "audio", "hand_in")]:
        here(root, "new", name, "--from", "adaboost")
        split(root, name, first, last)
    for part in ("source", "solutions", "checks", "release"):
        shutil.rmtree(root / part / "adaboost")
    here(root, "release")
    released = b"".join(files.contents(root / "release").values())
    assert b"updated / updated.sum()" not in released

    save(handed_in(root, "week1"), root / "one/ann.ipynb")
    save(handed_in(root, "week2"), root / "two/ann.ipynb")
    stubs = json.loads((root / "release/week2/week2.ipynb").read_bytes())
    earlier = {
        name: "".join(cell(stubs, name)["source"]) for name in lab_in(root, "week1").exercises
    }
    save(handed_in(root, "week2", **earlier), root / "two/bo.ipynb")
    grade(root, "one", out="first")
    grade(root, "two", out="second")
    assert finals(root / "first") == {"ann": 72}
    assert finals(root / "second") == {"ann": 28, "bo": 28}


@pytest.mark.slow
def test_next_year(booked, tmp_path):
    root, last = booked, tmp_path / "last-year"
    grade(root, save(work(), root / "submitted/ann/adaboost/adaboost.ipynb"))
    adjust(root, "ann", "essay", 3)
    shutil.copytree(root, last)
    for name in ("results", "submitted", "autograded"):
        shutil.rmtree(root / name)
    (root / "gradebook.db").unlink()
    edit(root / "boostlab.toml", "seed = 2", "seed = 3")
    here(root, "release")
    grade(root, save(work(), root / "ann.ipynb"), "--against", last / "results")
    assert finals(root / "results") == {"ann": 12}
    here(last, "report", "--results", "results")
    assert finals(last / "results") == {"ann": 15}
    old, new = (
        json.loads((c / "checks/adaboost/cases/compute_alpha.json").read_bytes())
        for c in (last, root)
    )
    assert old["cases"] != new["cases"]


ENGINE = [*ROOT.glob("boostlab/**/*.py"), *ROOT.glob("autograder/**/*.py")]


def test_the_engine_knows_no_stump():
    knowing = [path.name for path in ENGINE if "stump" in path.read_text("utf-8").lower()]
    assert knowing == ["imports.py"]  # the upgrade, which names the lab's rules


def test_imports_run_one_way():
    def name(path):
        return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    modules, graph = set(map(name, ENGINE)), {}
    for path in ROOT.glob("autograder/**/*.py"):
        froms = [n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.ImportFrom)]
        named = [(node.module, f"{node.module}.{a.name}") for node in froms for a in node.names]
        graph[name(path)] = {inner if inner in modules else outer for outer, inner in named}
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)
