"""A roster shows who is missing, and gives partners one mark."""

import csv
import re

import msgspec
import pytest
from kit import finals, here, save
from term import WRONG, adjust, download, grade, report_of, shown_mark, to_canvas, work
from test_attempts import remedies
from test_lms import CANVAS, GERMAN, MOODLE, SHEETS, grades

from autograder import rosters
from autograder.errors import UserError
from autograder.intake import Identity, downloads
from autograder.marks import roster
from autograder.marks.people import Person
from autograder.marks.result import Result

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


def test_a_dash_is_nobody_s_id(tmp_path):
    people = read(tmp_path, "id,name\n-,Ann\n-,Bo\n---,\n")
    assert [person.student for person in people] == ["Ann", "Bo"]


def test_a_spreadsheet_s_total_is_no_student(tmp_path):
    (tmp_path / "roster.csv").write_text("student,group\nann,7\nbo,7\nTotal,14\n")
    assert [person.student for person in rosters.read(tmp_path / "roster.csv")] == ["ann", "bo"]


def read(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, "utf-8")
    return rosters.read(tmp_path / "roster.csv")


def marked_by(people, name):
    """Those who get the mark of the work that was handed in under this name."""
    entry = downloads.parse(name, False)
    student, who = (entry.student, entry.identity) if entry else (name, Identity())
    groups = roster.match(people, [Result(student, "graded", 1, 1, identity=who)]).groups
    return [person.student for group in groups if group.results for person in group.people]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("1.1", "11"), ("A+", "A-"), ("1 2", "12"), ("1.1", "1.10"), ("1.100", "1100"), ("C", "C#")],
)
def test_groups_that_differ_in_punctuation_are_different(tmp_path, ours, theirs):
    people = read(tmp_path, f"student,group\nann,{ours}\nbo,{theirs}\ncy,{ours}\n")
    assert marked_by(people, "ann") == ["ann", "cy"]
    assert marked_by(people, theirs) == ["bo"]


@pytest.mark.parametrize(("ours", "same"), [("Team 7", "team7"), ("7", "7.0"), ("7", "07")])
def test_a_group_may_be_typed_in_two_ways(tmp_path, ours, same):
    people = read(tmp_path, f"student,group\nann,{ours}\nbo,{same}\n")
    assert marked_by(people, "ann") == ["ann", "bo"]


@pytest.mark.parametrize(
    "cell",
    [
        *("?", "\u2014", "TBD", "t.b.a.", "#N/A", "#NV", "#REF!", "#DIV/0!", "N/A", "NaN"),
        *("(none)", "No group", "Unassigned", "solo", "FALSE", "to be confirmed", "keine"),
    ],
)
def test_a_placeholder_is_no_group(tmp_path, cell):
    assert marked_by(read(tmp_path, f"student,group\nann,{cell}\nbo,{cell}\n"), "ann") == ["ann"]


@pytest.mark.parametrize("cell", ["0", "-1", "ohne Gruppe", "x", "later"])
def test_what_may_be_a_placeholder_is_asked_about(tmp_path, cell):
    with pytest.raises(UserError, match=f"in the group '{cell}'"):
        read(tmp_path, f"student,group\nann,{cell}\nbo,{cell}\ncy,1\ndi,2\n")


@pytest.mark.parametrize(
    ("text", "name", "marked"),
    [
        ("login\nann.lee\nannlee\n", "ann.lee", ["ann.lee"]),
        ("login\nann.lee\nannlee\n", "annlee", ["annlee"]),
        ("login\nann.lee\nannlee\n", "ann-lee", []),
        ("login\nann.lee\nbo\n", "Ann_Lee", ["ann.lee"]),
        ("id\ns1-23\nbo\n", "s12-3", []),
        ("name\nLi Wei\nWei Li\n", "Wei Li_5_assignsubmission_file", ["Wei Li"]),
        ("name\nLi Wei\nWei Li\n", "liwei_11_9001_a.ipynb", []),
        ("name\nJo van der Berg\n", "vanderbergjo_11_9001_a.ipynb", ["Jo van der Berg"]),
        ("id,name\n11,Bo Li\n12,Mira Okafor\n", "okaformira_11_9001_a.ipynb", []),
        ("id,group\nann,A+\nbo,A+\n", "A-", []),
        ("id,group\nann,Team 7\nbo,Team 7\n", "team-7", ["ann", "bo"]),
        ("id,group\nann,Team 1.1\nbo,Team 11\n", "team11_11_9001_a.ipynb", []),
        ("id,group\nann,1/1\nbo,11\n", "11_5_assignsubmission_file", []),
        (MOODLE, "Owls_4821_assignsubmission_file", []),
    ],
)
def test_work_is_matched_only_where_nobody_else_fits(tmp_path, text, name, marked):
    assert marked_by(read(tmp_path, text), name) == marked


@pytest.mark.parametrize(
    ("name", "marked"), [("okaformira_11_9001_a.ipynb", ["mo", "jl"]), ("2026-001", ["bo"])]
)
def test_a_roster_that_was_stored_with_its_keys_alone(name, marked):
    stored = [
        {"student": "mo", "identity": {}, "keys": ["mo", "okaformira"], "group": "7"},
        {"student": "jl", "identity": {}, "keys": ["jl"], "group": "7"},
        {"student": "bo", "identity": {}, "keys": ["bo", "2026001"], "group": "TBD"},
        {"student": "cy", "identity": {}, "keys": ["cy"], "group": "TBD"},
    ]
    assert marked_by(msgspec.convert(stored, list[Person]), name) == marked


UPLOADS = {
    "canvas": "okaformira_4821_9001_hw",
    "moodle": "Mira Okafor_4821_assignsubmission_file_a",
}


def exported_with_zeros(root, lms, text):
    """Mira uploads. Returns the marks of an export from a sheet in which nobody has one."""
    with_roster(root, text, download(root / "d.zip", **{UPLOADS[lms]: work()}))
    sheet = re.sub(r"12\.50|9\.00|7\.00", "", SHEETS[lms])
    (root / "sheet.csv").write_text(sheet, "utf-8")
    where = ["--results", "results", "--sheet", "sheet.csv", "--out", "up.csv"]
    here(root, "export", lms, *where, "--zero-missing")
    return grades(lms, list(csv.reader((root / "up.csv").read_text("utf-8").splitlines())))


@pytest.mark.parametrize(
    ("lms", "text"),
    [
        ("canvas", "name,group\nMira Okafor,1\nJosé Núñez,1\n"),
        ("moodle", "id,email,name,group\nu1,,Mira Okafor,1\nu2,jnunez@example.edu,Pepe,1\n"),
    ],
)
def test_a_partner_is_found_in_the_sheet_by_anything_on_the_roster(short, lms, text):
    marks = exported_with_zeros(short, lms, text)
    assert marks["4822"] == marks["4821"] > 0
    assert marks["4823"] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,group\nMira Okafor,1\nPepe,1\n", "no row: Pepe"),
        ("name,group\nMimi,1\nJosé Núñez,1\n", "nobody on the roster: okaformira_4821"),
    ],
)
def test_no_0_is_given_while_a_partner_is_not_found(short, text, cause):
    with pytest.raises(AssertionError, match=cause):
        exported_with_zeros(short, "canvas", text)
