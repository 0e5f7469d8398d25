"""A roster shows who is missing, and gives partners one mark."""

import pytest
from kit import finals, here, save
from term import WRONG, adjust, download, grade, report_of, shown_mark, to_canvas, work
from test_attempts import remedies
from test_lms import CANVAS, GERMAN, MOODLE

from autograder import rosters
from autograder.errors import UserError

PAIRS = "student,group\nann,1\nbo,1\ncy,\ndi,\n"


def with_roster(root, text, *paths):
    (root / "roster.csv").write_text(text, "utf-8")
    return grade(root, *paths, "--roster", "roster.csv")


def test_the_missing_and_the_unmatched_are_listed_from_then_on(short):
    with_roster(short, "Email\nann@x.edu\nbo@x.edu\n", save(work(), short / "Ann.ipynb"))
    said = grade(short, save(work(), short / "stranger.ipynb"))
    assert "Handed nothing in:\n  bo\n" in said
    assert "Work that matches nobody on the roster:\n  stranger\n" in said
    assert "1 Handed nothing in." in report_of(short)


@pytest.mark.parametrize(
    ("sheet", "entry", "missing"),
    [
        (CANVAS, "okaformira_4821_9001_hw", ["jnunez", "bli", "cng"]),
        (MOODLE, "Mira Okafor_4821_assignsubmission_file_hw", ["José Núñez_4822", "Bo Li_4823"]),
        (GERMAN, "Mira Okafor_4821_assignsubmission_file_hw", ["José Núñez_4822", "Bo Li_4823"]),
        ("First name,Last name\nMira,Okafor\nBo,Li\n", "okaformira_4821_9001_hw", ["Bo Li"]),
    ],
    ids=["canvas", "moodle", "german", "names"],
)
def test_the_lms_s_own_sheet_is_a_roster(short, sheet, entry, missing):
    said = with_roster(short, sheet, download(short / "d.zip", **{entry: work()}))
    assert "\n  ".join(["Handed nothing in:", *missing]) in said
    assert "matches nobody" not in said


def test_the_missing_get_0_only_on_request(short):
    (short / "cy.ipynb").write_text("{")
    grade(short, save(work(), short / "ann.ipynb"), "cy.ipynb")
    assert to_canvas(short, "ann", "bo", "cy") == {"ann": 12}
    assert to_canvas(short, "ann", "bo", "cy", options=["--zero-missing"]) == {"ann": 12, "bo": 0}


def test_no_0_is_given_while_work_may_be_that_student_s(short):
    grade(short, save(work(), short / "ann.ipynb"), save(work(), short / "bob.ipynb"))
    with pytest.raises(AssertionError, match="No zeros are given while work matches no row: bob"):
        to_canvas(short, "ann", "bo", options=["--zero-missing"])


def test_a_partner_gets_the_mark_of_the_one_who_uploaded(booked):
    with_roster(booked, PAIRS, save(work(prose="Ours."), booked / "ann.ipynb"))
    adjust(booked, "bo", "essay", "4")
    assert finals(booked / "results") == {"ann": 16, "bo": 16}
    assert shown_mark(booked, "bo") == 16
    assert to_canvas(booked, "ann", "bo", "cy") == {"ann": 16, "bo": 16}


def test_partners_who_upload_different_work_are_held_until_one_is_chosen(short):
    save(work(WRONG), short / "in/ann.ipynb")
    save(work(), short / "in/bo.ipynb")
    save(work(WRONG), short / "in/cy.ipynb")
    save(work(), short / "in/di.ipynb")
    said = with_roster(short, PAIRS, "in")
    assert finals(short / "results") == {"ann": None, "bo": None, "cy": 4, "di": 12}
    here(short, *remedies(said)[1])
    grade(short, "in")
    assert finals(short / "results") == {"ann": 12, "bo": 12, "cy": 4, "di": 12}


def test_partners_who_upload_the_same_work_are_not_held(short):
    save(work(), short / "in/ann.ipynb")
    save(work() | {"nbformat_minor": 4}, short / "in/bo.ipynb")
    with_roster(short, PAIRS, "in")
    assert finals(short / "results") == {"ann": 12, "bo": 12}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "no column that names"),
        ("id\n", "lists no student"),
        ("id\n1\n1\n", "2 times"),
    ],
)
def test_a_wrong_roster_is_explained(tmp_path, text, cause):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        rosters.read(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    "text",
    ["student,\nann,\nbo,\n", "Class list\n\nstudent\nann\nbo\n", "sep=;\nstudent\nann\nbo\n"],
)
def test_a_roster_of_one_column_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text)
    assert [person.student for person in rosters.read(tmp_path / "roster.csv")] == ["ann", "bo"]


def test_a_spreadsheet_s_total_is_no_student(tmp_path):
    (tmp_path / "roster.csv").write_text("student,group\nann,7\nbo,7\nTotal,14\n")
    assert [person.student for person in rosters.read(tmp_path / "roster.csv")] == ["ann", "bo"]
