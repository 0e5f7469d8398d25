"""Questions and students' answers, as markers and students read them."""

import json

import pytest
from authoring import asserts, new, task
from kit import LAB, code, lab_in
from term import text_of

from autograder import files
from autograder.intake import Attempt, Identity
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result
from autograder.reports import questions
from autograder.reports.answers import HandedIn

WHY, PLOT, TEST = "cell-9f3a", "cell-77b0", "cell-01c2"
FIGURE = {"output_type": "display_data", "data": {"image/png": "AAAA"}, "metadata": {}}


def prose(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def cells(mean, why, plot, hidden="", scheme=""):
    return [
        prose("# Homework\nRead all of it."),
        prose("## 1. The *mean*\nWrite `mean`."),
        new("mean", mean, solution=True),
        prose("Test it."),
        asserts(TEST, 2, "assert mean([2]) == 2" + hidden),
        prose("Why is $x^2$ never negative?"),
        new(WHY, why, "markdown", grade=True, solution=True, points=3),
        prose("---\n## 2. A plot"),
        new(PLOT, plot, grade=True, solution=True, points=1),
        task() | {"source": "Draw it." + scheme},
    ]


STUBS = "raise NotImplementedError()", "YOUR ANSWER HERE", "# YOUR CODE HERE"


def as_file(cells):
    return json.dumps({"cells": cells, "metadata": {}}).encode()


@pytest.fixture
def homework(tmp_path):
    answers = "def mean(x):\n    return np.mean(x)", "Signs cancel.", "plot(model)"
    scheme = task()["source"].removeprefix("Draw it.")
    source = cells(*answers, "\nassert mean([1, 2]) == 1.5", scheme)
    for folder, content in [("source/hw", source), ("checks/hw/given", cells(*STUBS))]:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "hw.ipynb").write_bytes(as_file(content))
    (tmp_path / "boostlab.toml").write_bytes((LAB.root / "boostlab.toml").read_bytes())
    return lab_in(tmp_path, "hw")


def answers_in(homework, cells, **others):
    folder = ResultsFolder(homework.root / "results", "hw")
    ledger = folder.ledger("ann")
    ledger.choose(ledger.add(Attempt(Identity(), {"hw.ipynb": as_file(cells), **others}, {})))
    handed_in = HandedIn(homework, folder, Result("ann", "graded", 0, 8, files={"hw": "hw.ipynb"}))
    return {question.name: handed_in.answer(question) for question in homework.questions}


def test_titles(homework):
    assert {name: prompt.title for name, prompt in questions.prompts(homework).items()} == {
        TEST: "1. The mean",
        WHY: "Why is x^2 never negative?",
        PLOT: "2. A plot",
        "sketch": "sketch",
    }


def test_a_question_s_text_is_what_students_were_given(homework):
    assert {name: text_of(prompt.text) for name, prompt in questions.prompts(homework).items()} == {
        TEST: "Write mean . Test it.",
        WHY: "Why is x 2 never negative?",
        PLOT: "",
        "sketch": "Draw it.",
    }


def test_model_answers(homework):
    assert {name: text_of(each.model) for name, each in questions.prompts(homework).items()} == {
        TEST: "def mean(x): return np.mean(x) assert mean([2]) == 2 assert mean([1, 2]) == 1.5",
        WHY: "Signs cancel.",
        PLOT: "plot(model)",
        "sketch": "Two for axes.",
    }


def test_a_checked_exercise():
    prompt = questions.prompts(LAB)["weakClassifier_predict"]
    assert prompt.title == "Exercise 1: what a stump says"
    assert "def weakClassifier_predict" in prompt.model


def test_each_kind_of_answer(homework):
    work = [*cells("def mean(x): return 2", "It is **a square**.", "plot(1)"), prose("Drawn.")]
    work[8]["outputs"] = [FIGURE]
    shown = answers_in(homework, work)
    assert {name: answer.text for name, answer in shown.items()} == {
        TEST: "def mean(x): return 2",
        WHY: "It is **a square**.",
        PLOT: "plot(1)",
        "sketch": "Drawn.",
    }
    assert "<strong>a square</strong>" in shown[WHY].html
    assert "data:image/png;base64,AAAA" in shown[PLOT].html


def test_an_answer_outside_its_cell(homework):
    work = [*cells(*STUBS), code("# because it is a square")]
    shown = answers_in(homework, work, **{"essay.pdf": b"%PDF"})[WHY]
    assert shown.html == ""
    assert text_of(shown.elsewhere) == "In cell 11 # because it is a square In essay.pdf"
    assert shown.documents == {"essay.pdf": b"%PDF"}


def test_an_answer_in_a_module(homework):
    work = cells("from mine import mean", *STUBS[1:])
    assert "def mean" in answers_in(homework, work, **{"mine.py": b"def mean(x): ..."})[TEST].html


def test_a_stored_file_that_is_gone_is_said_to_be(homework, monkeypatch):
    monkeypatch.setattr(files, "write", lambda path, content: None)
    assert "missing or damaged" in answers_in(homework, cells(*STUBS))[WHY].elsewhere
