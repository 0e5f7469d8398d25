"""Answers in a student's own module get the marks that they would get in the notebook."""

import json
import re
import sys

import pytest
from kit import LAB, ROOT, blank, cell, changed, code

from autograder.grading.ways import WAYS
from autograder.marks.final import hold_of
from boostlab.cells import read_cells
from boostlab.program import Program

ALPHA = "compute_alpha"
ASKED = ["weakClassifier_predict", ALPHA, "update_weights", "adaboost"]
WRONG = f"def {ALPHA}(error):\n    return 1.0"
IMPORTS = {
    "star": "from mine import *",
    "names": f"from mine import {', '.join(LAB.functions)}",
    "aliases": "import mine\n" + "\n".join(f"{name} = mine.{name}" for name in LAB.functions),
    "run": "%run mine.py",
}


def module(alpha=WRONG, head=""):
    answers = [alpha if name == ALPHA else LAB.solution(name) for name in LAB.functions]
    return "\n\n".join([head, "import numpy as np\nimport matplotlib.pyplot as plt", *answers])


def importing(line, keeps_stubs=False):
    """The line is in each answer cell."""
    notebook = blank()
    for name in LAB.functions:
        stub = "".join(cell(notebook, name)["source"]) if keeps_stubs else ""
        cell(notebook, name)["source"] = f"{stub}\n{line}"
    return notebook


def marked(judge, notebook, mine, asked=ASKED):
    program = Program(read_cells("a.ipynb", json.dumps(notebook).encode()), LAB.functions)
    files = {} if mine is None else {"mine.py": mine.encode()}
    return {verdict.name: verdict for verdict in judge.mark(program, asked, files)}


def lost(verdicts):
    assert not any(map(hold_of, verdicts.values()))
    return {name: v.max_score - v.score for name, v in verdicts.items() if v.score < v.max_score}


@pytest.mark.parametrize("keeps_stubs", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("line", IMPORTS.values(), ids=IMPORTS)
def test_one_bug_costs_one_exercise(judge, line, keeps_stubs):
    assert lost(marked(judge, importing(line, keeps_stubs), module())) == {ALPHA: 6}


@pytest.mark.slow
@pytest.mark.parametrize("line", IMPORTS.values(), ids=IMPORTS)
def test_the_whole_lab_gets_94(judge, line):
    assert lost(marked(judge, importing(line), module(), None)) == {ALPHA: 6}


def test_an_import_below_all_the_stubs_counts(judge):
    notebook = blank()
    notebook["cells"].append(code("from mine import *"))
    assert lost(marked(judge, notebook, module())) == {ALPHA: 6}


def test_a_stand_in_is_mentioned_only_where_it_was_called(judge):
    verdicts = marked(judge, importing(IMPORTS["star"]), module())
    assert [name for name, v in verdicts.items() if "stand-in" in v.message] == ["adaboost"]


def test_a_known_mistake_in_a_module_keeps_its_points(judge):
    mine = module(changed(ALPHA, "0.5 * ", ""))
    assert lost(marked(judge, importing(IMPORTS["star"]), mine, [ALPHA])) == {ALPHA: 3}


def test_an_answer_that_crashes_in_a_module_is_not_called_missing(judge):
    mine = module(f"def {ALPHA}(error):\n    return 1 / 0")
    verdict = marked(judge, importing(IMPORTS["run"]), mine, [ALPHA])[ALPHA]
    assert "ZeroDivisionError" in verdict.problem


@pytest.mark.parametrize("line", IMPORTS.values(), ids=IMPORTS)
@pytest.mark.parametrize(
    "mine, needs",
    [(module(head="import no_scipy"), "no_scipy"), (None, "mine")],
    ids=["a library", "the module"],
)
def test_a_stub_above_an_import_that_fails_here_is_held(judge, line, mine, needs):
    assert marked(judge, importing(line, keeps_stubs=True), mine, [ALPHA])[ALPHA].lacks == needs


def test_so_is_a_draft(judge):
    notebook = blank()
    cell(notebook, ALPHA)["source"] = f"{WRONG}\nfrom mine import {ALPHA}"
    assert marked(judge, notebook, "import no_scipy", [ALPHA])[ALPHA].lacks == "no_scipy"


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")
def test_a_module_in_newer_syntax_is_held(judge):
    notebook, mine = importing(IMPORTS["star"], keeps_stubs=True), module(head="type Row = list")
    assert marked(judge, notebook, mine, [ALPHA])[ALPHA].lacks == "Python 3.12"


def test_a_stub_below_a_failed_import_is_not_started(judge):
    notebook = blank()
    notebook["cells"].insert(0, code("from mine import *"))
    assert lost(marked(judge, notebook, "import no_scipy", [ALPHA])) == {ALPHA: 6}


def test_the_manual_lists_the_ways_that_are_tried():
    manual = (ROOT / "docs/grading.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| \d+ \| (.*?) \| (.*?) \| (.*?) \|", manual)
    assert rows == [(way.steps.value, way.replaced.value, way.when.value) for way in WAYS]
