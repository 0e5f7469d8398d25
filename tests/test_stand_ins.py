"""One bug costs one exercise, also where the answers pass objects and functions to each other."""

import textwrap
from contextlib import closing

import numpy as np
import pytest
from authoring import asserts, new
from kit import TRUST, save

from autograder import files
from autograder.assignment import Assignment
from autograder.cases import refresh, store
from autograder.grading.judge import Judge
from autograder.marks.final import hold_of
from autograder.sandbox.client import Sandbox
from autograder.sandbox.forms import shaped_like
from boostlab.cells import Cell
from boostlab.program import Program

# For each exercise: its solution, and what its check's driver returns for a number n.
LAB = {
    "Bag": (
        """
        class Bag:
            def __init__(self, weigh=abs):
                self.items, self.seen, self.weigh = [], set(), weigh

            def add(self, item):
                self.items.append(item)
                self.seen.add(item)
                return self

            def add_first(self, items):
                return self.add(items[0])

            def __len__(self):
                return len(self.seen)

            @property
            def weight(self):
                return sum(map(self.weigh, self.items))
        """,
        "answer().add(n).add(-1).weight",
    ),
    "twice": ("def twice(f, x):\n    return f(f(x))", "answer(lambda x: x + n, 1)"),
    "dice": (
        "def dice(n, rng):\n    return rng.integers(6, size=n)",
        "answer(n, np.random.default_rng(n))",
    ),
    "adder": ("def adder(n):\n    return lambda x: x + n", "answer(n)(1)"),
    "filled": (
        """
        def filled(n):
            bag = Bag(lambda item: item * n)
            bag.add(1)
            bag.items.append(5)
            return bag.add(2).add(2).weight, len(bag), isinstance(bag, Bag)
        """,
        "answer(n)",
    ),
    "Sack": (
        """
        class Sack(Bag):
            def add(self, item):
                return super().add(2 * item)
        """,
        "answer().add(n).weight",
    ),
    "four_times": (
        "def four_times(n):\n    return twice(lambda x: twice(lambda y: y * n, x), 1)",
        "answer(n)",
    ),
    "two_throws": (
        """
        def two_throws(n):
            rng = np.random.default_rng(n)
            return dice(3, rng), dice(3, rng)
        """,
        "answer(n)",
    ),
    "plus_two": ("def plus_two(n):\n    return adder(2)(n)", "answer(n)"),
}
SOLUTIONS = {name: textwrap.dedent(source).strip() for name, (source, _) in LAB.items()}
CHECKS = """
from hypothesis import strategies as st

from autograder.declare import Check


def drive(answer, n):
    return {}


CHECKS = [Check("It works", 1, st.tuples(st.integers(2, 30)), driver=drive, cases=2)]
"""
BUGS = {
    "Bag": SOLUTIONS["Bag"].replace("append(item)", "append(0)"),
    "twice": "def twice(f, x):\n    return f(x)",
    "dice": "def dice(n, rng):\n    return rng.integers(7, 9, size=n)",
    "adder": "def adder(n):\n    return lambda x: x - n",
}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    root = tmp_path_factory.mktemp("objects")
    files.write(root / "boostlab.toml", "seed = 1\n[limits]\nseconds = 1")
    files.write(root / "solutions/lab/all.py", "\n\n".join(SOLUTIONS.values()))
    cells = [new("setup", "import numpy as np"), new("kit", "from boostlab import check")]
    for name, (_, call) in LAB.items():
        files.write(root / f"checks/lab/{name}.py", CHECKS.format(call))
        cells += [new(name, "", solution=True), asserts(f"check_{name}", 1, f"check({name})")]
    save({"cells": cells}, root / "source/lab/lab.ipynb")
    lab = Assignment.at(root, "lab")
    refresh.into(lab, lab.seed, lab.hidden_cases)
    with closing(Judge(lab, store.read(lab, lab.hidden_cases), Sandbox(lab, trust=TRUST))) as judge:
        yield judge


def failures(judge, **answers):
    cells = [
        Cell(textwrap.dedent(text), place=name) for name, text in (SOLUTIONS | answers).items()
    ]
    verdicts = judge.mark(Program(cells, judge.assignment.functions))
    return {verdict.name: verdict for verdict in verdicts if verdict.status != "passed"}


@pytest.mark.parametrize("name", ["Bag", "twice", "dice"])
def test_a_bug_costs_its_own_exercise_alone(judge, name):
    assert list(failures(judge, **{name: BUGS[name]})) == [name]


@pytest.mark.parametrize("source", ["class Bag:\n    def add(self:", ""], ids=["broken", "missing"])
def test_a_class_that_is_not_there_is_stood_in_for(judge, source):
    assert list(failures(judge, Bag=source)) == ["Bag"]


def test_a_second_bug_is_charged_and_holds_nobody(judge):
    found = failures(judge, Bag=BUGS["Bag"], filled=SOLUTIONS["filled"].replace("5", "6"))
    assert list(found) == ["Bag", "filled"]
    assert not any(map(hold_of, found.values()))


def with_own(addition, in_add="pass"):
    """The wrong Bag, with more in its __init__."""
    bag = BUGS["Bag"].replace("weigh=abs", "weigh=abs, start=0")
    bag = bag.replace("set(), weigh", f"set(), weigh\n        {addition}")
    return bag.replace("self.seen.add(item)", f"self.seen.add(item)\n        {in_add}")


FILLED = SOLUTIONS["filled"]
OWN_ADDITIONS = {
    "an attribute": (
        with_own("self.count = 0"),
        FILLED.replace("bag.add(1)", "bag.add(1 + bag.count)"),
    ),
    "a keyword": (with_own("pass"), FILLED.replace("item * n", "item * n, start=0")),
    "a further argument": (with_own("pass"), FILLED.replace("item * n", "item * n, 0")),
    "a counter that stays at its default": (
        with_own("pass", "self.count += 1") + "\n    count = 0",
        FILLED.replace("append(5)", "append(5 * bag.count)"),
    ),
}


@pytest.mark.parametrize("bag, filled", OWN_ADDITIONS.values(), ids=OWN_ADDITIONS)
def test_an_answer_that_uses_more_of_a_wrong_class_than_ours_has_is_held(judge, bag, filled):
    assert "it uses Bag" in failures(judge, Bag=bag, filled=filled)["filled"].doubt


def test_an_addition_that_the_later_answer_does_not_use_holds_nobody(judge):
    found = failures(judge, Bag=with_own("self.count = 0"), filled=FILLED.replace("5", "6"))
    assert not any(map(hold_of, found.values()))


def test_what_cannot_be_stood_in_for_holds_the_student(judge):
    found = failures(judge, adder=BUGS["adder"])
    assert [name for name, verdict in found.items() if hold_of(verdict)] == ["plus_two"]
    assert "it uses adder" in found["plus_two"].doubt


def test_a_reply_that_rests_on_a_callback_is_not_remembered(judge):
    wrong = "def four_times(n):\n    return twice(lambda x: 0, 1)"
    assert list(failures(judge, twice=BUGS["twice"], four_times=wrong)) == ["twice", "four_times"]
    assert list(failures(judge, twice=BUGS["twice"])) == ["twice"]


@pytest.mark.parametrize(
    "line", ["while True: pass", "return twice(step, x)", "import ctypes; ctypes.string_at(0)"]
)
def test_a_disaster_in_a_callback_costs_that_exercise_alone(judge, line):
    source = f"def four_times(n):\n    def step(x):\n        {line}\n    return twice(step, n)"
    found = failures(judge, twice=BUGS["twice"], dice=BUGS["dice"], four_times=source)
    assert list(found) == ["twice", "dice", "four_times"]
    assert not any(map(hold_of, found.values()))


def test_a_stand_in_cannot_put_a_later_solution_to_work(judge):
    source = """
        class Sack(Bag):
            def add(self, item):
                return self.add_first([item])
    """
    assert list(failures(judge, Bag=BUGS["Bag"], Sack=source)) == ["Bag", "Sack"]


def test_a_stack_of_images_and_an_optional_argument_reach_the_reference_whole():
    images, scale = shaped_like([np.ones((3, 4, 5)).tolist(), 0.5], (np.zeros((1, 2, 2)),))
    assert images.shape == (3, 4, 5)
    assert scale == 0.5
