"""Similar work is listed for a person, and changes no mark."""

import inspect
import json
import random
import re

import pytest
from classes import failed, graded
from kit import LAB, code, finals, here, save, solved
from term import report_of, text_of

from autograder import files, reports
from autograder.intake import Attempt, Identity
from autograder.marks import standings
from autograder.marks.folder import ResultsFolder
from autograder.similarity import evidence, pairs, works
from autograder.similarity.pairs import Work
from benchmarks.similar import independent, renamed, written_answers

REMARKS = """
# first we look at every single column in turn
# this took me the whole of sunday evening
# do not ask why the sign goes here
"""


@pytest.fixture
def students():
    return independent(written_answers(LAB), 12, random.Random(1))


def listed(everyone):
    found = pairs.find(everyone, works.handout(LAB), works.reference(LAB))
    return [(pair.first, pair.second) for pair in found]


def copy_of(work, **fields):
    return Work("copy", [renamed(cell, LAB) for cell in work.cells], **fields)


def test_a_copy_with_other_names_is_found_and_independent_work_is_not(students):
    assert listed([*students, copy_of(students[3])]) == [("s3", "copy")]


def test_partners_are_not_listed(students):
    students[3].team = "ours"
    assert listed([*students, copy_of(students[3], team="ours")]) == []


def test_what_many_have_is_not_evidence(students):
    for work in students[:8]:
        work.cells += [*students[11].cells, REMARKS]
    assert listed(students) == []


def test_the_handout_is_not_evidence(students):
    for work in students[:2]:
        work.cells += [f"{cell}\n" for cell in works.handout(LAB).cells]
    assert listed(students) == []


def test_shared_comments_and_shared_unnamed_failures(students):
    for work in students[:2]:
        work.cells.append(REMARKS)
    for work in students[4:6]:
        work.failures = ["f 1", "g 2", "h 3"]
    assert listed(students) == [("s0", "s1"), ("s4", "s5")]


def test_the_reference_is_found_however_many_have_it():
    copies = [Work(f"s{n}", copy_of(works.reference(LAB)).cells) for n in range(9)]
    assert listed(copies) == [(work.name, works.REFERENCE) for work in copies]


def test_one_shared_function_is_a_small_share_of_the_work(students):
    usual, unusual = students[0].cells, inspect.getsource(renamed)
    everyone = [Work(f"s{n}", [*usual, unusual] if n < 2 else usual) for n in range(12)]
    (pair,) = pairs.find(everyone, works.handout(LAB), works.reference(LAB))
    assert pair.share < 0.2


@pytest.fixture
def results(students, tmp_path):
    """A folder in which "copy" has copied s3, and shares a mistake with them and with s4."""
    folder = ResultsFolder(tmp_path, "adaboost")
    for work in [*students, copy_of(students[3])]:
        notebook = {"cells": [code(cell) for cell in work.cells]}
        ledger = folder.ledger(work.name)
        ledger.choose(
            ledger.add(Attempt(Identity(), {"a.ipynb": json.dumps(notebook).encode()}, {}))
        )
        behaviour = "alike" if work.name in ("s3", "s4", "copy") else work.name
        verdict = failed("compute_alpha", 4.25, 6, behaviour=behaviour, problem="Too small.")
        folder.put(graded(work.name, verdict, files={"adaboost": "a.ipynb"}), {})
    return folder


def published(folder, assignment=LAB):
    """The text of each pair's page."""
    students = standings.of(folder, {})
    reports.write(folder, students, evidence.similar(folder, assignment, students), assignment)
    return [text_of(path.read_text("utf-8")) for path in folder.path.glob("similar/*.html")]


def test_a_pair_s_page_has_every_copied_answer_and_tells_of_nobody_else(results):
    (page,) = published(results)
    assert [name for name in LAB.exercises if page.count(f"def {name}(") < 2] == []
    assert "In no other work" in page
    assert "compute_alpha Too small. 1 other student" in page
    assert set(re.findall(r"\bs\d+\b", page)) == {"s3"}
    assert "4.25" not in page


def test_a_page_that_is_deleted_comes_back_and_one_that_no_longer_holds_goes(results):
    published(results)
    next(results.path.glob("similar/*.html")).unlink()
    assert len(published(results)) == 1
    del results.results["copy"]
    assert published(results) == []


def test_pairs_of_format_1_open_without_the_course_and_are_found_afresh_with_it(results):
    cells = [[[["x = 1", True]], [["y = 1", True]]]]
    old = {
        "first": "s1",
        "second": "s2",
        "share": 1.0,
        "comments": 0,
        "failures": 0,
        "cells": cells,
    }
    stored = {"format": 1, "made_from": "a", "count": 1, "listed": [old]}
    files.write(results.path / "similar/pairs.json", json.dumps(stored))
    (page,) = published(results, assignment=None)
    assert "s1 x = 1 s2 y = 1" in page
    (page,) = published(results)
    assert "copy and s3" in page


@pytest.mark.slow
def test_last_year_s_work_is_shown_side_by_side_from_then_on(students, tmp_path):
    def hand_in(work, path):
        return save(solved(**dict(zip(LAB.exercises, work.cells))), tmp_path / path)

    students[0].cells[0] += "\n# <img src=x> is what I wrote here"
    hand_in(students[0], "last-year/old.ipynb")
    hand_in(students[1], "last-year/other.ipynb")
    ann = hand_in(Work("", students[0].cells), "ann.ipynb")
    here(tmp_path, "grade", ann, "--out", "results", "--against", "last-year")
    marks = finals(tmp_path / "results")
    here(tmp_path, "grade", "--out", "results")
    assert "% ann and last-year/old" in report_of(tmp_path)
    (page,) = (tmp_path / "results/similar").glob("*.html")
    assert "&lt;img src=x&gt; is what I wrote here" in page.read_text("utf-8")
    assert marks["ann"] is not None
