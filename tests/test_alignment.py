"""An answer's hash follows all that the answer rests on, and a blank one is truly blank."""

import copy
import json

import pytest
from authoring import asserts, new, task
from kit import LAB, cell, changed, code, here, save, solved
from nbformat import from_dict
from nbgrader.utils import compute_checksum
from term import grade, submit, work

from autograder.assignment import Assignment
from autograder.grading import answer_hashes
from autograder.intake import Attempt, Identity
from autograder.marks.result import BLANK, Result

STUB, UNANSWERED = "# YOUR CODE HERE\nraise NotImplementedError()", "YOUR ANSWER HERE"
QUESTION = "Say in your own words why the mean is not robust."


def prose(text, **more):
    return {"cell_type": "markdown", "source": text, "metadata": {}, **more}


def source_cells(question=QUESTION, intro="Read all of it first."):
    return [
        new("intro", intro, "markdown", locked=True),
        new("mean", "def mean(xs):\n    return sum(xs) / len(xs)", solution=True),
        asserts("on_mean", 1, "assert mean([1, 3]) == 2"),
        new("count", "count = 3", solution=True),
        asserts("on_count", 1, "assert count == 3"),
        new("plot", "print(count)", solution=True, grade=True, points=1),
        new("break", "Part two.", "markdown", locked=True),
        prose(question),
        new("essay", "Outliers.", "markdown", solution=True, grade=True, points=1),
        new("last", "And the median?", "markdown", locked=True),
        new("second", "It is.", "markdown", solution=True, grade=True, points=1),
        new("end", "The end.", "markdown", locked=True),
    ]


def released(cells, stub=UNANSWERED):
    cells = copy.deepcopy(cells)
    for each in (each for each in cells if each["metadata"]):
        if each["metadata"]["nbgrader"]["solution"]:
            each["source"] = STUB if each["cell_type"] == "code" else stub
        each["metadata"]["nbgrader"]["checksum"] = compute_checksum(from_dict(each))
    return cells


def assignment_in(root, cells, stub=UNANSWERED):
    (root / "boostlab.toml").write_text("seed = 1")
    save({"cells": cells}, root / "source/ps/ps.ipynb")
    save({"cells": released(cells, stub)}, root / "checks/ps/given/ps.ipynb")
    (root / "checks/ps/given/report.md").write_text("Write here.")
    return Assignment.at(root, "ps")


@pytest.fixture(scope="module")
def ps(tmp_path_factory):
    return assignment_in(tmp_path_factory.mktemp("ps"), source_cells())


ANSWERS = {
    "mean": "import mystats\ndef mean(xs):\n    return mystats.total(xs) / size(xs)",
    "count": "count = int(open('data/n.txt').read())",
    "plot": "from drawing import bars\nbars()",
    "essay": "Outliers. ![](fig.png)",
    "second": "It is robust.",
}
HELPER = 'def size(xs):\n    """How many there are."""\n    return len(xs)'
FILES = {
    "mystats.py": "from deep.adding import total",
    "deep/adding.py": "total = sum",
    "data/n.txt": "3",
    "drawing.py": "def bars(): open(f'w{1}.csv')",
    "w1.csv": "1",
    "fig.png": "a picture",
}


def cells_of(helper=HELPER, end=(), **answers):
    notebook = {"cells": released(source_cells())}
    for name, text in (ANSWERS | answers).items():
        cell(notebook, name)["source"] = text
    return [code(helper), *notebook["cells"], *end]


def hashes(assignment, cells=None, files=(), name="in/ps.ipynb"):
    folder = name.partition("/")[0]
    handed_in = {
        f"{folder}/{n}".replace(f"{folder}/../", ""): text
        for n, text in (FILES | dict(files)).items()
    }
    handed_in[name] = json.dumps({"cells": cells or cells_of()})
    attempt = Attempt(Identity(), {n: text.encode() for n, text in handed_in.items()}, {})
    return answer_hashes.of(assignment, attempt, {"ps": name})


def rerun(cells):
    return [each | {"outputs": [{"text": "4"}], "execution_count": 7} for each in cells]


def pasted(cells):
    cell({"cells": cells}, "essay")["attachments"] = {"a.png": {"image/png": "AAAA"}}
    return cells


def inserted(cells, after, added):
    cells.insert(cells.index(cell({"cells": cells}, after)) + 1, added)
    return cells


BY_HAND = {"plot", "essay", "second"}
CHANGES = {
    "a module": ({"files": {"mystats.py": "total = sum"}}, {"on_mean"}),
    "a module's module": ({"files": {"deep/adding.py": "total = max"}}, {"on_mean"}),
    "data": ({"files": {"data/n.txt": "4"}}, {"on_count"}),
    "a module's data": ({"files": {"w1.csv": "2"}}, {"plot"}),
    "a helper cell": ({"cells": cells_of(helper="size = len")}, {"on_mean"}),
    "one answer": (
        {"cells": cells_of(count="count = len(open('data/n.txt').read())")},
        {"on_count"},
    ),
    "one essay": ({"cells": cells_of(second="It is not.")}, {"second"}),
    "a shown picture": ({"files": {"fig.png": "another"}}, {"essay"}),
    "a pasted picture": ({"cells": pasted(cells_of())}, {"essay"}),
    "a cell that goes on": ({"cells": inserted(cells_of(), "essay", prose("More."))}, {"essay"}),
    "a last cell": ({"cells": cells_of(end=[prose("More.")])}, BY_HAND),
    "a document": ({"files": {"answers.pdf": "%PDF"}}, BY_HAND),
    "outputs": ({"cells": rerun(cells_of())}, set()),
    "the notebook's name": ({"name": "other/ps (1).ipynb"}, set()),
    "a scratch cell": ({"cells": cells_of(end=[code("print(mean([1]))")])}, set()),
    "unrelated files": ({"files": {"old.py": "x = 1", "data/m.json": "1"}}, set()),
    "a released file": ({"files": {"report.md": "Write here."}}, set()),
}


@pytest.mark.parametrize("change, moved", CHANGES.values(), ids=CHANGES)
def test_a_change_moves_the_hashes_of_the_answers_that_rest_on_it(ps, change, moved):
    before, after = hashes(ps), hashes(ps, **change)
    assert {name for name in before if before[name] != after[name]} == moved


def test_files_that_canvas_renames_on_a_second_upload_move_no_hash(ps):
    def uploaded(suffix):
        handed_in = {f"n{suffix}.txt": b"3", f"answers{suffix}.pdf": b"%PDF"}
        cells = cells_of(count="count = int(open('n.txt').read())")
        handed_in["ps.ipynb"] = json.dumps({"cells": cells}).encode()
        attempt = Attempt(Identity(lms="canvas"), handed_in, {})
        return answer_hashes.of(ps, attempt, {"ps": "ps.ipynb"})

    assert uploaded("-1") == uploaded("")


def test_the_answer_to_a_last_task_is_no_part_of_an_essay(tmp_path):
    with_task = assignment_in(tmp_path, [*source_cells(), task()])
    blank, first, second = (
        hashes(with_task, cells_of(end=[*released([task()]), prose(text)]))
        for text in ("", "A.", "B.")
    )
    assert {name for name in first if first[name] != second[name]} == {"sketch"}
    assert blank["essay"] == first["essay"]


def test_code_that_is_marked_by_hand_rests_on_the_answers_that_it_uses(ps):
    cells = cells_of(plot="print(mean([1]))")
    assert hashes(ps, cells)["plot"] != hashes(ps, cells, {"deep/adding.py": ""})["plot"]


@pytest.mark.parametrize("line", ["from mine import half", "from mine import *", "%run mine.py"])
def test_a_checked_answer_rests_on_its_module(line):
    notebook = solved(compute_alpha=f"{line}\n" + changed("compute_alpha", "0.5 * ", "half() * "))

    def alpha(mine):
        handed_in = {"a.ipynb": json.dumps(notebook).encode(), "mine.py": mine}
        attempt = Attempt(Identity(), handed_in, {})
        return answer_hashes.of(LAB, attempt, {"adaboost": "a.ipynb"})["compute_alpha"]

    assert alpha(b"half = lambda: 1") != alpha(b"half = lambda: 0.5")


@pytest.mark.parametrize("essay", ["Outliers.", UNANSWERED])
def test_the_instructor_s_edits_move_no_hash(ps, tmp_path, essay):
    edited = source_cells(QUESTION.replace("robust.", "robust to outliers."), "Start at the top.")
    later = assignment_in(tmp_path, edited, stub="Write your answer here.")
    cells = cells_of(essay=f"{essay}\n" if essay != UNANSWERED else essay)
    files = {"fig.png": ""}
    assert hashes(later, cells, files) == hashes(ps, cells, files)


def skipped(**more):
    return cells_of(essay=UNANSWERED, second="![](fig.png)", **more)


def without(cells, name):
    return [each for each in cells if each.get("id") != name]


def answered_in(cells, text):
    return [c | {"source": f"{text} Outliers."} if c["source"] == text else c for c in cells]


TIDY = {
    "untouched": {"cells": skipped()},
    "emptied": {"cells": cells_of(essay="", second="![](fig.png)")},
    "deleted": {"cells": without(skipped(), "essay")},
    "no metadata": {"cells": [each | {"metadata": {}, "id": ""} for each in skipped()]},
    "a name": {"cells": [prose("Ann Smith, 4711"), code('NAME = "Ann Smith"'), *skipped()]},
    "scratch cells": {"cells": skipped(end=[code("print(mean([1]))"), code("")])},
    "a released file": {"cells": skipped(), "files": {"report.md": "Write here."}},
    "an export": {"cells": skipped(), "files": {"ps.html": '<body class="jp-Notebook">'}},
}
ELSEWHERE = {
    "a last cell": {"cells": skipped(end=[prose("Outliers.")])},
    "a first cell": {"cells": [prose("It follows the outliers."), *skipped()]},
    "a comment": {"cells": skipped(end=[code("# Outliers.")])},
    "a string": {"cells": skipped(end=[code("print('It follows outliers.')")])},
    "prose as code": {"cells": skipped(end=[code("It follows outliers.")])},
    "the question's cell": {"cells": answered_in(skipped(), QUESTION)},
    "a locked cell": {"cells": answered_in(skipped(), "The end.")},
    "a copy of another essay": {"cells": skipped(end=[cells_of()[-2]])},
    "a photo that a cell shows": {
        "cells": skipped(end=[code("Image('p.jpg')")]),
        "files": {"p.jpg": "a"},
    },
    "a released file, filled in": {"cells": skipped(), "files": {"report.md": "Outliers."}},
    **{
        name: {"cells": skipped(), "files": {name: "Outliers."}}
        for name in ["answers.pdf", "Essay.DOCX", "notes/a.md", "IMG_1.HEIC", "../answers.pdf"]
    },
}


@pytest.mark.parametrize("work", TIDY.values(), ids=TIDY)
def test_a_skipped_essay_is_blank(ps, work):
    assert hashes(ps, **work)["essay"] == BLANK


@pytest.mark.parametrize("work", ELSEWHERE.values(), ids=ELSEWHERE)
def test_an_essay_that_may_be_elsewhere_is_not(ps, work):
    assert hashes(ps, **work)["essay"] != BLANK


def test_formgrader_says_where_the_essay_may_be(booked):
    notebook = work()
    notebook["cells"].insert(0, prose("Because of the weights."))
    path = submit(booked, "ann", notebook)
    path.with_name("answers.pdf").write_bytes(b"%PDF")
    grade(booked, "submitted")
    here(booked, "export", "nbgrader", "--results", "results")
    shown = (booked / "autograded/ann/adaboost/adaboost.ipynb").read_text()
    assert r"may be in: cell 1, which begins \"Because of the weights.\"; answers.pdf." in shown

    result = Result.read(booked / "results/students/ann/result.json")
    attempt = Attempt(Identity(), {path.name: path.read_bytes(), "answers.pdf": b"%PDF"}, {})
    lab = Assignment.at(booked, "adaboost")
    assert answer_hashes.of(lab, attempt, result.files) == result.answers
