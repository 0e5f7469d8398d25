"""Filling in the sheets of Canvas and Moodle."""

import csv
import io
import zipfile

import pytest

from autograder.errors import UserError
from autograder.exports.lms import ExportRequest, export
from autograder.intake import Identity, downloads
from autograder.marks.result import Result, student_folder
from autograder.sheet import number

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (7),AdaBoost lab (77310),Final Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,5.00,20.00,(read only)
"Okafor, Mira",4821,S1,mokafor,Lab A,shy,4.00,,80.00
"Núñez, José",4822,S2,jnunez,Lab A,,3.00,12.50,60.00
"Li, Bo",4823,S3,bli,Lab B,,2.00,9.00,40.00
"Ng, Cy",4824,S4,cng,Lab B,,1.00,7.00,20.00
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 4821,Mira Okafor,mokafor@example.edu,Submitted,,20.00,Yes,"Monday, 5 October",-,
Participant 4822,José Núñez,jnunez@example.edu,Submitted,12.50,20.00,Yes,-,-,See me.
Participant 4823,Bo Li,bli@example.edu,Submitted,9.00,20.00,Yes,-,-,
Participant 4824,Cy Ng,cng@example.edu,No submission,7.00,20.00,Yes,-,-,
"""
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
) + MOODLE.partition("\n")[2].replace("Participant ", "Teilnehmer/in")
SHEETS = {"canvas": CANVAS, "moodle": MOODLE}
SCORES = {
    "canvas": {
        "okaformira_LATE_4821_9001_a.ipynb": 87.5,
        "núñezjosé_4822_9002_a.ipynb": 0,
        "libo_4823_9003_a.ipynb": None,
        "gone_9999_9004_a.ipynb": 50,
    },
    "moodle": {
        "Mira Okafor_4821_assignsubmission_file": 87.5,
        "José Núñez_4822_assignsubmission_file_": 0,
        "Bo Li_4823_assignsubmission_file": None,
        "gone_9999_assignsubmission_file": 50,
    },
}


def save_results(results, scores):
    for name, score in scores.items():
        entry = downloads.parse(name, False)
        result = Result(
            entry.student if entry else name,
            "unreadable" if score is None else "graded",
            score,
            100,
            message="a.ipynb is empty",
            identity=entry.identity if entry else Identity(),
            assignment="adaboost",
        )
        result.write(student_folder(results, result.student) / "result.json")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Exports, and returns the rows written and the text printed."""
    monkeypatch.chdir(tmp_path)  # outside any course

    def run(lms, sheet=None, scores=None, column=None, out="out.csv"):
        save_results(tmp_path, scores or SCORES[lms])
        sheet = SHEETS[lms] if sheet is None else sheet
        (tmp_path / "in.csv").write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
        lines = export(ExportRequest(lms, tmp_path, tmp_path / "in.csv", tmp_path / out, column))
        text = (tmp_path / out).read_bytes().decode("utf-8-sig", "replace")
        separator = max(",;\t", key=text.partition("\n")[0].count)
        return list(csv.reader(io.StringIO(text), delimiter=separator)), "\n".join(lines)

    return run


def grades(lms, rows):
    if lms == "canvas":
        return {row[1]: number(row[-1]) for row in rows[2:]}
    column = next(i for i, title in enumerate(rows[0]) if title in ("Grade", "Bewertung"))
    return {row[0][-4:]: float(row[column]) for row in rows[1:]}


def resaved(text, change=lambda cell: cell, **dialect):
    out = io.StringIO()
    rows = ([change(cell) for cell in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def decimal_comma(cell):
    return cell.replace(".", ",") if number(cell) is not None else cell


FORMS = {
    "as downloaded": lambda text: text,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with tabs": lambda text: resaved(text, delimiter="\t").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "CR": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: resaved(text, decimal_comma, delimiter=";"),
    "decimal commas": lambda text: resaved(text, decimal_comma, quoting=csv.QUOTE_ALL),
    "separator line": lambda text: "sep=;\n" + resaved(text, delimiter=";"),
    "title and gaps": lambda text: "Marks, autumn\n\n" + text.replace("\n", ",,\n,,,\n"),
    "padded": lambda text: resaved(text, lambda cell: f" {cell}\xa0"),
    "exponent": lambda text: text.replace("20.00", "2.000E+01"),
    "wide digits": lambda text: text.replace("20.00", "２０．００"),
    "another name": lambda text: text.replace("Okafor", "李\0").replace("Mira", "明"),
    "no decimals": lambda text: text.replace(".00", ""),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("lms", SHEETS)
def test_only_computed_marks_are_written(run, lms, form):
    rows, printed = run(lms, FORMS[form](SHEETS[lms]))
    assert grades(lms, rows) == {"4821": 17.5, "4822": 0}
    for listed in "4824", "a.ipynb is empty", "gone_9999", "becomes 0":
        assert listed in printed


def test_canvas_gets_no_other_column(run, tmp_path):
    assert run("canvas")[0][:3] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "AdaBoost lab (77310)"],
        ["    Points Possible", "", "", "", "", "20.00"],
        ["Okafor, Mira", "4821", "S1", "mokafor", "Lab A", "17.50"],
    ]
    with zipfile.ZipFile(tmp_path / "out-feedback.zip") as archive:
        assert len(archive.namelist()) == 2  # none for the student who is held
        assert b"87.5 / 100" in archive.read("okaformira_LATE_4821_9001_feedback.ipynb")


def test_canvas_lists_the_choices_of_column(run):
    sheet = CANVAS.replace("AdaBoost lab", "Homework 3")
    for column in None, "Homework":
        with pytest.raises(UserError, match=r"Quiz \(7\)\n  Homework 3 \(77310\)$"):
            run("canvas", sheet, column=column)
    for column in "homework 3", "77310", "Homework 3 (77310)":
        assert grades("canvas", run("canvas", sheet, column=column)[0])["4821"] == 17.5


def test_canvas_groups_come_from_a_custom_column(run):
    sheet = CANVAS.replace("Notes", "Group").replace("Lab B,", "Lab B,Team 7")
    rows, _ = run("canvas", sheet, {"team7_4823_9001_a.ipynb": 50})
    assert grades("canvas", rows) == {"4823": 10, "4824": 10}


@pytest.mark.parametrize(
    ("lms", "sheet"),
    [("canvas", CANVAS.replace("12.50", "EX")), ("moodle", MOODLE.replace("Yes,-", "No,-"))],
)
def test_excused_and_locked_grades_stay(run, lms, sheet):
    rows, printed = run(lms, sheet)
    assert grades(lms, rows) == {"4821": 17.5}
    assert "Not to be changed" in printed


@pytest.mark.parametrize("sheet", [MOODLE, resaved(GERMAN, decimal_comma)])
def test_moodle_keeps_comments_and_writes_dots(run, tmp_path, sheet):
    rows, _ = run("moodle", sheet)
    assert (rows[1][4], rows[1][8]) == ("17.50", "-")
    assert rows[2][-1].startswith("See me. Autograder: ")
    assert run("moodle", (tmp_path / "out.csv").read_bytes())[0] == rows
    with zipfile.ZipFile(tmp_path / "out-feedback.zip") as archive:
        assert "José Núñez_4822_assignsubmission_file_/feedback.html" in archive.namelist()


@pytest.mark.parametrize("sheet", [MOODLE, GERMAN])
def test_a_moodle_group_reaches_its_members_and_not_the_participant_with_its_id(run, sheet):
    rows = list(csv.reader(io.StringIO(sheet)))
    for row, group in zip(rows, ["Group", "Team_7: A", "Team 8", "Team_7: A", "Team 8"]):
        row.insert(4, group)
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    scores = {"Team 7 A_4822_assignsubmission_file": 50, "Team 9_4824_assignsubmission_file": 9}
    assert grades("moodle", run("moodle", out.getvalue(), scores)[0]) == {"4821": 10, "4823": 10}


def test_moodle_is_told_the_order_of_the_uploads_and_its_zeros(run):
    printed = run("moodle")[1]
    assert "skip a grade of 0. Check these (1):\n  José Núñez (Participant 4822)" in printed
    assert printed.index("First upload the sheet") < printed.index("Then upload the zip")


def test_moodle_finds_an_address_in_any_column(run):
    sheet = "Identifier,Grade,Maximum grade,Email address\nParticipant 4821,,10.00,mo@example.edu\n"
    assert grades("moodle", run("moodle", sheet, {"mo": 50})[0]) == {"4821": 5}


def test_moodle_blind_marking(run):
    sheet = "Identifier,Status,Grade,Maximum grade\nParticipant 4821,Submitted,,10.00\n"
    rows, _ = run("moodle", sheet, {"Participant_4821_assignsubmission_file": 50})
    assert grades("moodle", rows) == {"4821": 5}


@pytest.mark.parametrize("lms", SHEETS)
def test_other_work_matches_by_login_and_rivals_are_left_out(run, lms):
    rows, printed = run(lms, scores=SCORES[lms] | {"CNg": 100, "mokafor": 10})
    assert grades(lms, rows) == {"4822": 0, "4824": 20}
    assert "Several results" in printed


@pytest.mark.parametrize("lms", SHEETS)
def test_no_cell_is_a_formula(run, lms):
    sheet = SHEETS[lms].replace("Okafor, Mira", "=1+1").replace("Mira Okafor", "=1+1 Okafor")
    rows, _ = run(lms, sheet.replace("See me.", "@SUM(A1)").replace("Lab A", "-A1"))
    assert len(grades(lms, rows)) == 2
    assert not [cell for row in rows for cell in row if cell[1:] and cell[0] in "=+-@"]


@pytest.mark.parametrize(
    ("lms", "sheet", "cause"),
    [
        ("canvas", "", "not a CSV table"),
        ("canvas", b"PK\3\4\0\0,a,b,c", "not a CSV table"),
        ("canvas", MOODLE, "not a Canvas gradebook"),
        ("moodle", CANVAS, "not a Moodle grading worksheet"),
        ("canvas", CANVAS.replace("482", "582"), "None of the 4 results"),
        ("canvas", CANVAS.replace("5.00,20.00", "5.00,0.00"), "not a number above 0"),
        ("canvas", CANVAS.replace("5.00,20.00", "5.00,1.000"), "two ways"),
        ("canvas", CANVAS.replace('"Li, Bo"', "Li, Bo"), "Row 6"),
        ("moodle", MOODLE.replace("20.00", '"Fail\nPass"'), "graded in points"),
    ],
)
def test_a_wrong_sheet_is_explained(run, tmp_path, lms, sheet, cause):
    with pytest.raises(UserError, match=cause):
        run(lms, sheet)
    assert not (tmp_path / "out.csv").exists()


def test_the_sheet_is_never_overwritten(run, tmp_path):
    with pytest.raises(UserError, match="never overwritten"):
        run("canvas", out="students/../in.csv")
    assert (tmp_path / "in.csv").read_bytes() == CANVAS.encode()
