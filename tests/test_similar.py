"""Similar work is listed for a person, and changes no mark."""

import random

import pytest
from kit import LAB, finals, here, save, solved
from term import report_of

from autograder.similarity import pairs, works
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
    assert "100% ann and last-year/old" in report_of(tmp_path)
    assert "last-year/other" not in report_of(tmp_path)
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "<mark>" in page
    assert "<img" not in page
    assert marks["ann"] is not None
