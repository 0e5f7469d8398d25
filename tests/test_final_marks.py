"""Each student has one final mark, on every page and in every export, or is held."""

import json
import re
import zipfile
from contextlib import chdir

import nbformat
import pytest
from kit import ROOT, finals, here, save
from term import (
    RIGHT_TOO,
    WRONG,
    ZERO,
    adjust,
    column,
    configure,
    download,
    enter,
    grade,
    made_once,
    page_of,
    report_of,
    set_due,
    set_points,
    shown_mark,
    sql,
    submit,
    text_of,
    to_canvas,
    work,
)

ESSAY = "Because."


@made_once
def root(booked):
    """Ann has a wrong compute_alpha and an essay. Bo is right, and left the essay blank."""
    save(work(WRONG, ESSAY), booked / "in/ann.ipynb")
    save(work(), booked / "in/bo.ipynb")
    grade(booked, "in")


def resubmit(root, notebook):
    save(notebook, root / "in/ann.ipynb")
    return grade(root, "in")


def test_an_essay_holds_its_student_and_a_blank_one_does_not(root):
    assert finals(root / "results") == {"ann": None, "bo": 12}
    assert to_canvas(root, "ann", "bo") == {"bo": 12}
    assert "4 / 17 so far" in text_of(page_of(root, "ann"))
    assert "boostlab mark --results results" in report_of(root)


@pytest.mark.linux
def test_an_answer_that_confinement_stops_is_left_out_until_a_person_has_marked_it(root):
    in_a_pool = f"import multiprocessing\npool = multiprocessing.Pool(1)\n{RIGHT_TOO}"
    said = resubmit(root, work(in_a_pool.replace("    return", "    pool.close()\n    return")))
    assert "ann (held: cannot be judged confined): compute_alpha" in said
    assert to_canvas(root, "ann", "bo") == {"bo": 12}
    assert "judged confined): extra" in adjust(root, "ann", "compute_alpha", 6)  # it calls that too
    adjust(root, "ann", "extra", 2)
    assert finals(root / "results")["ann"] == 12


def test_the_first_adjust_makes_the_gradebook(short):
    grade(short, save(work(prose=ESSAY), short / "ann.ipynb"))
    assert "ann: held -> 16" in adjust(short, "ann", "essay", "4")
    assert column(short, "ann", "manual_score")["essay"] == 4


def test_one_number_everywhere(root):
    adjust(root, "ann", "essay", "3.5", "--comment", "Say <why>.")
    adjust(root, "ann", "compute_alpha", "3", "--comment", "Close.")
    adjust(root, "ann", "extra", "1", "--comment", "Half.")
    assert finals(root / "results")["ann"] == 11.5
    assert shown_mark(root, "ann") == 11.5
    assert to_canvas(root, "ann")["ann"] == 11.5
    assert "ann 11.5" in report_of(root)
    assert "Nothing. Everyone has a final mark." in report_of(root)
    page = text_of(page_of(root, "ann"))
    assert "compute_alpha marked by hand, 3 / 6" in page
    assert "0 / 6" not in page
    assert "Comment on essay: Say <why>." in page
    assert "Comment on compute_alpha: Close. extra: Half." in page
    assert "0 / 6" not in (root / "autograded/ann/adaboost/adaboost.ipynb").read_text()


def test_marks_from_formgrader_reach_the_pages(root):
    here(root, "export", "nbgrader", "--results", "results")
    enter(root, "ann", "essay", manual_score=3, extra_credit=0.5)
    here(root, "report", "--results", "results")
    assert shown_mark(root, "ann") == 7.5


def test_a_mark_stands_while_its_own_answer_does(root):
    adjust(root, "ann", "essay", "3")
    resubmit(root, work(prose=f"{ESSAY}  \n"))
    assert finals(root / "results")["ann"] == 15


def test_marks_on_changed_answers_hold_until_they_are_given_again(root):
    adjust(root, "ann", "essay", "3")
    adjust(root, "ann", "compute_alpha", "3")
    said = resubmit(root, work(prose="Another reason."))
    assert "compute_alpha got 3 for an earlier answer" in said
    assert "essay got 3 for an earlier answer" in said
    assert to_canvas(root, "ann", "bo") == {"bo": 12}
    assert shown_mark(root, "ann") is None
    adjust(root, "ann", "compute_alpha", "auto")
    enter(root, "ann", "essay", manual_score=3)
    assert to_canvas(root, "ann") == {"ann": 15}


def test_a_mark_counts_again_when_its_answer_comes_back(root):
    adjust(root, "ann", "essay", "3")
    resubmit(root, work(prose="Another reason."))
    resubmit(root, work(RIGHT_TOO, ESSAY))
    assert finals(root / "results")["ann"] == 15


def test_grading_into_another_folder_leaves_the_gradebook_alone(root):
    adjust(root, "ann", "essay", "3")
    here(root, "grade", save(work(prose="New."), root / "ann.ipynb"), "--out", "scratch")
    assert finals(root / "scratch") == {"ann": None}
    assert to_canvas(root, "ann") == {"ann": 7}


def test_a_mark_above_the_question_s_points_holds(root):
    adjust(root, "ann", "essay", "5")
    set_points(root, "essay", 4)
    assert "essay got 5, and carries 4" in grade(root)
    assert finals(root / "results")["ann"] is None


def test_a_mark_never_goes_to_a_student_whose_id_only_looks_alike(root):
    grade(root, save(work(), root / "s11.ipynb"))
    assert "has no student s1.1" in adjust(root, "s1.1", "extra", "1", code=2)
    assert "s11: 12 -> 11" in adjust(root, "S11", "Extra", "1")


def test_a_mark_rests_on_its_question_s_points(root):
    adjust(root, "ann", "essay", "3")
    adjust(root, "ann", "compute_alpha", "6")
    set_points(root, "check_compute_alpha", 10)
    assert "compute_alpha got 6 when it carried 6, and now carries 10" in grade(root)
    assert finals(root / "results")["ann"] is None
    set_points(root, "check_compute_alpha", 6)
    assert to_canvas(root, "ann") == {"ann": 13}


def test_moves_are_told_in_final_marks(root):
    adjust(root, "bo", "compute_alpha", "1")
    adjust(root, "ann", "essay", "3")
    adjust(root, "ann", "extra", "2")
    set_points(root, "check_weakClassifier_predict", 8)
    assert "bo: 7 -> 11 (weakClassifier_predict 4 -> 8), as the points changed" in grade(root)
    assert "ann: 13 -> held" in resubmit(root, work(WRONG, "Another reason."))


def test_a_mark_given_under_stock_nbgrader_stays_with_its_answer(root):
    here(root, "export", "nbgrader", "--results", "results")
    enter(root, "ann", "essay", manual_score=3)
    sql(root, "delete from boostlab_stamp")
    assert to_canvas(root, "ann") == {"ann": 7}
    resubmit(root, work(WRONG, "Another reason."))
    assert finals(root / "results")["ann"] is None


def test_unreadable_work_can_be_marked_wholly_by_hand(root):
    (root / "in/ann.ipynb").write_text("{")
    grade(root, "in")
    for name in ("weakClassifier_predict", "compute_alpha", "extra"):
        adjust(root, "ann", name, "2")
        assert finals(root / "results")["ann"] is None
    adjust(root, "ann", "essay", "2")
    assert shown_mark(root, "ann") == 8


def test_a_command_from_elsewhere_finds_the_gradebook_or_stops(root, tmp_path):
    adjust(root, "ann", "essay", "3")
    assert to_canvas(tmp_path, "ann", results=root / "results") == {"ann": 7}
    moved = (root / "results").rename(tmp_path / "results")
    assert "gradebook is not here" in here(tmp_path, "report", "--results", moved, code=2)


@pytest.mark.parametrize(
    "text",
    [
        "student,question,points,comment\nann,essay,2.5,Fine\nbo,essay,,\n",
        "\ufeffMarks\r\n\r\nQuestion;Student;Score\r\nessay;Ann;2,5\r\n",
    ],
)
def test_a_sheet_of_marks(root, text):
    (root / "marks.csv").write_text(text, "utf-8", newline="")
    adjust(root, "--from", "marks.csv")
    assert finals(root / "results") == {"ann": 6.5, "bo": 12}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"anne,essay,2", "Row 3 of marks.csv: results has no student anne. Did you mean ann?"),
        (b"ann,esay,2", "no question esay. Did you mean essay?"),
        (b"ann,essay,6", "from 0 to 5"),
        (b"ann,essay,3/5", "from 0 to 5"),
        (b"bo,essay,2", "an earlier row marks essay of bo otherwise"),
        (b"zo\xeb,essay,2", "Row 3 of marks.csv is not UTF-8"),
    ],
)
def test_a_sheet_with_a_bad_row_enters_nothing(root, row, cause):
    (root / "marks.csv").write_bytes(b"student,question,points\nbo,essay,1\n" + row)
    assert cause in adjust(root, "--from", "marks.csv", code=2)
    assert sql(root, "select * from grade where manual_score is not null") == []


@made_once
def strict(booked):
    """Late work earns 0, and the gradebook knows the due date, but no student yet."""
    grade(booked, save(work(), booked / "bo.ipynb"))
    here(booked, "export", "nbgrader", "--results", "results")
    set_due(booked, ZERO)
    submit(booked, "ann", work(), time="2027-03-03 10:00:00 UTC")


def test_an_extension_that_is_given_before_any_grading_counts(strict):
    assert "new to the gradebook" in here(strict, "extend", "ann", "--until", "2027-03-05")
    grade(strict, "submitted")
    assert to_canvas(strict, "ann") == {"ann": 12}


def test_an_extension_reaches_the_pages_at_once(strict):
    grade(strict, "submitted")
    assert shown_mark(strict, "ann") == 0
    here(strict, "extend", "ann", "--until", "2027-03-03 10:30 +01:00")
    assert shown_mark(strict, "ann") == 0
    here(strict, "extend", "ann", "--until", "2027-03-03 10:30 UTC")
    assert shown_mark(strict, "ann") == 12


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_file_with_no_time_is_as_late_as_the_attempt_that_it_replaces(strict, is_exported):
    grade(strict, "submitted")
    if is_exported:
        here(strict, "export", "nbgrader", "--results", "results")
    grade(strict, save(work(RIGHT_TOO), strict / "ann.ipynb"))
    assert shown_mark(strict, "ann") == 0


def test_an_attempt_that_is_chosen_again_is_not_as_late_as_the_one_exported(strict):
    grade(strict, save(work(RIGHT_TOO), strict / "ann.ipynb"))
    (first,) = strict.glob("results/students/ann/attempts/*")
    grade(strict, "submitted")
    here(strict, "export", "nbgrader", "--results", "results")
    grade(strict, first)
    assert shown_mark(strict, "ann") == 12


@pytest.mark.parametrize(
    ("until", "cause"), [("03/04/2027", "takes a time such as"), ("2027-03-01", "before the due")]
)
def test_a_bad_extension_is_refused(strict, until, cause):
    assert cause in here(strict, "extend", "ann", "--until", until, code=2)


def test_penalties_follow_the_course_s_plugin_and_a_typed_one_stands(strict):
    (strict / "hourly.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Tenths(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return score * seconds / 864_000\n"
    )
    configure(strict, 'c.AssignLatePenalties.plugin_class = "hourly.Tenths"')
    grade(strict, "submitted")
    adjust(strict, "ann", "essay", "3")
    assert shown_mark(strict, "ann") == 13.5
    assert sql(strict, "select sum(late_submission_penalty) from submitted_notebook") == [(1.5,)]
    sql(strict, "update submitted_notebook set late_submission_penalty = 4")
    assert to_canvas(strict, "ann") == {"ann": 11}
    assert to_canvas(strict, "ann") == {"ann": 11}


def test_a_damaged_gradebook_or_config_stops_the_export(root):
    (root / "gradebook.db").write_text("not a database, but long enough to be looked at" * 9)
    assert "gradebook.db cannot be used" in here(root, "report", "--results", "results", code=2)
    (root / "nbgrader_config.py").write_text("c.Late = oops")
    assert "config.py cannot be used" in here(root, "report", "--results", "results", code=2)


def test_canvas_gets_feedback_of_the_kind_that_was_uploaded(booked):
    path = download(booked / "d.zip", ann_101_9001_hw=work(WRONG + "  # ```\n"))
    with zipfile.ZipFile(path, "a") as archive:
        archive.write(download(booked / "own.zip", adaboost=work()), "bo_102_9002_all.zip")
    grade(booked, "d.zip")
    adjust(booked, "101", "compute_alpha", "1", "--comment", "See me.")
    to_canvas(booked, "ann", "bo")
    with zipfile.ZipFile(booked / "up-feedback.zip") as archive:
        notebook = json.loads(archive.read("ann_101_9001_feedback.ipynb"))
        assert zipfile.ZipFile(archive.open("bo_102_9002_feedback.zip")).namelist() == [
            "feedback.html"
        ]
    nbformat.validate(notebook)
    texts = [cell["source"] for cell in notebook["cells"]]
    assert texts[0] == "# Final mark: 5 / 17"
    assert "See me." in texts[1]
    assert all(text.startswith("```") for text in texts[1:])


def test_work_that_canvas_never_had_gets_no_zip_and_is_told_where_its_pages_are(root):
    to_canvas(root, "ann", "bo")
    said = here(root, "export", "canvas", "--results=results", "--sheet=sheet.csv", "-o", "up.csv")
    assert not (root / "up-feedback.zip").exists()
    assert "results/students/<id>/feedback.html" in said
    assert "Re-Upload" not in said


def test_the_page_on_adding_an_export_works(short, tmp_path):
    page = (ROOT / "docs/development.md").read_text("utf-8")
    exec(re.findall(r"(?s)```python\n(.*?)```", page)[0], module := {})
    save(work(), short / "class/ann.ipynb")
    save(work(prose="Because."), short / "class/bo.ipynb")
    grade(short, "class")
    with chdir(short):
        (said,) = module["export"](short / "results", tmp_path / "out.csv")
    assert said.endswith("1 of 2 students.")
    assert (tmp_path / "out.csv").read_text() == "ann,12.0\n"
