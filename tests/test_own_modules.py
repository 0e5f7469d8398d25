"""A stand-in takes its place in the student's own modules too, and leaves no trace there."""

from contextlib import closing

import pytest

from autograder.sandbox import requests, wire
from autograder.sandbox.requests import Signature
from autograder.sandbox.watchdog import Budget

MINE = b"""
def compute_alpha(error):
    return -1.0

def twice(error):
    return 2 * compute_alpha(error)

def alpha(error):
    return -2.0

def thrice(error):
    return 3 * alpha(error)

class Bag:
    def size(self):
        return -1

class Sack(Bag):
    pass
"""
ALPHA = requests.Replace({"compute_alpha": Signature(["error"])})


@pytest.fixture
def run(judge):
    """Carry out requests and statements in one child, and return the errors."""

    def run(*steps):
        errors = []
        for step in [requests.Reset("adaboost"), *steps]:
            if isinstance(step, str):
                step = requests.Execute(requests.Step("cell", 1, step), 10)
            (outcome,) = child.run(step, Budget(10), answer)
            errors += filter(None, [outcome.error])
        return errors

    def answer(question):
        if question.startswith(b"Bag.size"):
            return wire.result({"value": 7, "changed": []})
        return judge.reference.answer(question, answer)

    with closing(judge.sandbox.child({"mine.py": MINE})) as child:
        yield run


@pytest.mark.parametrize(
    "steps",
    [
        [ALPHA, "from mine import twice", "assert twice(0.1) > 0"],
        ["from mine import *", ALPHA, "assert twice(0.1) > 0"],
        [ALPHA, "assert __import__('mine').twice(0.1) > 0"],
    ],
    ids=["before the import", "after it", "in one step with it"],
)
def test_a_module_calls_the_stand_in(run, steps):
    assert run(*steps) == []


def test_so_does_a_file_that_was_run(run):
    assert run(requests.OpenShell(), ALPHA, "%run mine.py", "assert twice(0.1) > 0") == []
    assert run(requests.OpenShell(), "%run mine.py", ALPHA, "assert twice(0.1) > 0") == []


def test_an_answer_may_have_another_name_in_its_module(run):
    imports = "from mine import alpha as compute_alpha, thrice"
    assert run(ALPHA, imports, "assert thrice(0.1) > 0") == []
    assert run("import mine", "assert mine.thrice(0.1) == -6") == []


def test_it_is_taken_out_under_every_name(run):
    imports = "from mine import compute_alpha, compute_alpha as alpha, twice"
    own = "assert compute_alpha(0.1) == alpha(0.1) == twice(0.1) / 2 == -1"
    assert run(ALPHA, imports, requests.Replace({}), own) == []


def test_a_child_that_is_reset_has_the_students_own_again(run):
    run(ALPHA, "import mine")
    assert run("import mine", "assert mine.twice(0.1) == -2") == []


def test_a_subclass_in_the_module_follows_the_stand_in_and_comes_back(run):
    bag = requests.Replace({"Bag": Signature(methods=["size"])})
    assert run(bag, "from mine import Sack", "assert Sack().size() == 7") == []
    assert run("from mine import Sack", "assert Sack().size() == -1") == []


def test_libraries_and_released_packages_are_left_alone(run):
    replace = requests.Replace(dict.fromkeys(["rgb_to_hls", "pack"], Signature()))
    imports = "import colorsys, importlib, boostlab.values as kit; importlib.reload(colorsys)"
    untouched = "assert colorsys.rgb_to_hls.__code__ and kit.pack.__code__"
    assert run(replace, imports, untouched) == []
