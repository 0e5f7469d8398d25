"""Inputs arrive as they were made: in checks, at stand-ins, and in tests that are confirmed."""

import json
from contextlib import closing

import pytest
from authoring import asserts, new
from kit import TRUST, save

from autograder import files, importing
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.cases.making import Maker
from autograder.errors import UserError
from autograder.grading.judge import Judge
from autograder.marks.final import hold_of
from autograder.sandbox.client import Sandbox
from boostlab import display
from boostlab.cells import Cell, read_cells
from boostlab.program import Program

HEAD = """
import numpy as np
import pandas as pd
from hypothesis import strategies as st

from autograder.declare import Check
from .lab.rules import Same
"""
SAME = """
from dataclasses import dataclass
from boostlab.rules import Fault, Rule

@dataclass
class Same(Rule):
    expected: object

    def check(self, value):
        if repr(value) != repr(self.expected):
            raise Fault("It differs.")
"""
# For each exercise: its solution, and its arguments for a number n.
LAB = {
    "spent": (
        "def spent(table):\n    return float(table.loc['b':, 'price'].sum())",
        "pd.DataFrame({'price': [1, n, 2], 'name': list('xyz')}, list('abc')),",
    ),
    "shout": (
        "def shout(text, words):\n    return text.upper() + min(words & {'a', 'b'})",
        "'ab' * 200 + str(n), {'a', 'c'}",
    ),
    "throws": (
        "def throws(n, rng):\n    return rng.integers(1000, size=n).tolist()",
        "n, np.random.Generator(np.random.MT19937(n))",
    ),
    "summary_of": (
        """
def summary_of(n):
    import pandas as pd
    rng = np.random.Generator(np.random.MT19937(1))
    table = pd.DataFrame({'price': throws(n, rng) + throws(1, rng)}).rename({0: 'a', 1: 'b'})
    return spent(table), shout('x' * 300, {'b'})
        """,
        "n,",
    ),
}
SOLUTIONS = {name: source.strip() for name, (source, _) in LAB.items()}
TESTS = {
    "many": (
        "def many(n):\n    return np.arange(n) / 7",
        "assert len(many(200_000)) == 200_000 and many(8)[7] == 1",
    ),
    "counts": (
        "def counts(words):\n    return {word: words.count(word) for word in words}",
        "assert counts(list('abb'))['b'] == 2 and 'a' in counts(['a'])",
    ),
    "doubled": (
        "def doubled(table):\n    return table.assign(b=2 * table.a)",
        "import pandas as pd\nassert list(doubled(pd.DataFrame({'a': [1, 2]})).b) == [2, 4]",
    ),
}


def write_check(root, name, args):
    inputs = f"st.integers(2, 9).map(lambda n: ({args}))"
    text = f"{HEAD}\nRULE = Same\nCHECKS = [Check('It works', 1, {inputs}, cases=2)]"
    files.write(root / f"checks/lab/{name}.py", text)


def course(root, names):
    files.write(root / "boostlab.toml", "seed = 1")
    files.write(root / "solutions/lab/all.py", "\n\n".join(SOLUTIONS[name] for name in names))
    files.write(root / "source/lab/lab/rules/__init__.py", SAME)
    cells = [new("setup", "import numpy as np"), new("kit", "from boostlab import check")]
    for name in names:
        write_check(root, name, LAB[name][1])
        cells += [new(name, "", solution=True), asserts(f"check_{name}", 1, f"check({name})")]
    save({"cells": cells}, root / "source/lab/lab.ipynb")
    return Assignment.at(root, "lab")


def make_cases(lab):
    with importing.working_in(lab.source):
        for name in lab.exercises:
            Maker(lab, name, False).make(store.Target(1, lab.hidden_cases, lab.hidden_cases))


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    make_cases(lab := course(tmp_path_factory.mktemp("exact"), LAB))
    with closing(Judge(lab, store.read(lab, lab.hidden_cases), Sandbox(lab, trust=TRUST))) as judge:
        yield judge


def failures(judge, **answers):
    cells = [Cell(text, place=name) for name, text in (SOLUTIONS | answers).items()]
    verdicts = judge.mark(Program(cells, judge.assignment.functions))
    return {verdict.name: verdict for verdict in verdicts if verdict.status != "passed"}


def test_the_solutions_pass(judge):
    assert failures(judge) == {}


BUGS = {
    "spent": "def spent(table):\n    return float(table['price'].sum())",
    "shout": "def shout(text, words):\n    return text.upper()[:-1] + '?'",
    "throws": "def throws(n, rng):\n    return [0] * n",
}


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_found_and_costs_its_own_exercise_alone(judge, name):
    assert list(failures(judge, **{name: BUGS[name]})) == [name]


def test_a_failing_dataframe_is_shown_as_a_table(judge):
    text = display.text(failures(judge, spent=BUGS["spent"])["spent"])
    assert ["a", "1", "x"] in [line.split() for line in text.splitlines()]


def test_an_input_that_cannot_be_stored_is_refused_by_name(tmp_path):
    lab = course(tmp_path, ["shout"])
    write_check(tmp_path, "shout", "np.ma.array([n]), {'a'}")
    with pytest.raises(UserError, match='"It works" holds an object of type MaskedArray'):
        make_cases(lab)


def test_results_that_format_2_cut_are_made_again_on_the_same_inputs(tmp_path):
    make_cases(lab := course(tmp_path, ["shout"]))
    old = store.Stored.read(lab.hidden_cases, "shout")
    for case in old.content["cases"]:
        case["expected"] = case["spec"]["expected"] = case["expected"][:200]
    store.write(lab.hidden_cases, old.content | {"format": 2}, old.made_from)
    assert "cut short" in store.stale(lab, 1, lab.hidden_cases)["shout"]
    make_cases(lab)
    assert store.stale(lab, 1, lab.hidden_cases) == {}
    assert store.Stored.read(lab.hidden_cases, "shout").inputs() == old.inputs()


def notebook(**answers):
    cells = [new("imports", "import numpy as np", locked=True)]
    for name, (solution, test) in TESTS.items():
        cells += [new(name, answers.get(name, solution), solution=True)]
        cells += [asserts(f"on_{name}", 1, test)]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    files.write(root / "boostlab.toml", "seed = 1")
    for folder in ("source/ps", "checks/ps/given"):
        save(notebook(), root / folder / "ps.ipynb")
    assignment = Assignment.at(root, "ps")
    with closing(Judge(assignment, {}, Sandbox(assignment, trust=TRUST))) as judge:
        yield judge


def test_these_tests_are_confirmed_apart(plain):
    assert set(plain.protection().values()) == {True}


def test_right_answers_of_other_forms_and_sizes_are_not_held(plain):
    work = notebook(
        many="def many(n):\n    return [np.float64(i) / 7 for i in range(n)]",
        counts="from pandas import *\ndef counts(words):\n    return Series(words).value_counts()",
        doubled="def doubled(table):\n    table['b'] = table.a * 2\n    return table",
    )
    verdicts = plain.mark(Program(read_cells("a.ipynb", json.dumps(work).encode()), ()))
    assert [verdict.score for verdict in verdicts] == [1, 1, 1]
    assert not any(map(hold_of, verdicts))
