"""What was decided stays right as students arrive, leave and change partners."""

import re
import shutil
from contextlib import chdir

import pytest
from authoring import asserts, editing, essay
from kit import cell, finals, here, save
from term import (
    WRONG,
    adjust,
    fail_in_the_solutions_too,
    grade,
    made_once,
    nbgrader_export,
    page_of,
    set_due,
    set_points,
    sql,
    submit,
    text_of,
    work,
)
from test_marking_policies import marks, run, set_late, undo
from test_nbgrader import nbgrader
from test_rosters import with_roster
from test_takeover import notebook

PAIRED, ALONE = "student,group\nann,1\nbo,1\n", "student,group\nann,\nbo,\n"


@made_once
def root(booked):
    """Ann has a wrong compute_alpha, and 3 for her essay."""
    grade(booked, save(work(WRONG, "Because."), booked / "in/ann.ipynb"))
    adjust(booked, "ann", "essay", 3)


def arrives(root, student, alpha=WRONG):
    return grade(root, save(work(alpha), root / "in" / f"{student}.ipynb"))


def choose(root, student):
    grade(root, next(root.glob(f"results/students/{student}/attempts/*")))


def nbgrader_feedback(root):
    """The score at the head of each page that `nbgrader generate_feedback` writes."""
    from nbgrader.apps import GenerateFeedbackApp

    with chdir(root):
        app = GenerateFeedbackApp()
        app.initialize(["adaboost"])
        app.start()
    pages = {path.parts[-3]: path.read_text() for path in root.glob("feedback/*/*/adaboost.html")}
    return {id: float(re.search(r"\(Score: (\S+)", page)[1]) for id, page in pages.items()}


def test_a_mark_for_everyone_reaches_those_who_come_later(root):
    said = adjust(root, "--everyone", "compute_alpha", 6, "--comment", "Our fault.")
    arrives(root, "bo")
    assert nbgrader_export(root) == {"ann": 13, "bo": 10}
    assert "Our fault." in text_of(page_of(root, "bo"))
    undo(root, said)
    assert marks(root) == {"ann": 7, "bo": 4}


@pytest.mark.slow
def test_one_who_came_later_can_be_excepted_and_that_undone(root):
    adjust(root, "--everyone", "compute_alpha", 6)
    arrives(root, "bo")
    assert "bo: 10 -> 4" in (said := adjust(root, "bo", "compute_alpha", "auto"))
    assert "bo: 4 -> 10" in undo(root, said)


@pytest.mark.slow
def test_a_mark_for_everyone_rests_on_the_points(root):
    adjust(root, "--everyone", "extra", 2)
    set_points(root, "extra", 4)
    assert "bo (held: marked before the points changed)" in arrives(root, "bo")
    adjust(root, "bo", "extra", 2)
    assert marks(root)["bo"] == 6


@pytest.mark.slow
def test_a_total_for_everyone_is_given_to_later_work_until_it_is_withdrawn(root):
    adjust(root, "--everyone", "all", 17)
    arrives(root, "bo")
    assert marks(root) == {"ann": 17, "bo": 17}
    adjust(root, "--everyone", "all", "auto")
    arrives(root, "cy")
    assert marks(root) == {"ann": 7, "bo": 4, "cy": 4}


def test_a_total_does_not_hide_work_that_a_partner_hands_in_later(root):
    adjust(root, "ann", "all", 0)
    with_roster(root, PAIRED, save(work(), root / "in/bo.ipynb"))
    assert marks(root) == {"ann": None, "bo": None}
    choose(root, "bo")
    assert "boostlab adjust ann all auto --results results" in run(root, "report")


def test_nobody_keeps_the_work_of_one_who_was_not_their_partner(short):
    save(work(), short / "in/ann.ipynb")
    save(work(WRONG), short / "in/bo.ipynb")
    with_roster(short, PAIRED, "in")
    choose(short, "ann")
    assert "bo: 12 -> 4" in with_roster(short, ALONE)
    assert "Chose" in run(short, "history", "ann")


@pytest.mark.slow
def test_a_partner_s_late_work_is_late_for_both(booked):
    submit(booked, "ann", work(WRONG))
    submit(booked, "bo", work(), time="2027-03-03 09:00:00 UTC")
    with_roster(booked, PAIRED, "submitted")
    run(booked, "export", "nbgrader")
    set_due(booked)
    set_late(booked, "percent_per_day = 10")
    (on_time,) = booked.glob("results/students/ann/attempts/*")
    choose(booked, "bo")
    assert marks(booked) == {"ann": 10.3, "bo": 10.3}
    grade(booked, on_time)
    assert marks(booked) == {"ann": 4, "bo": 4}


def test_students_who_are_taken_back_leave_the_gradebook(booked):
    save(work(), booked / "in/ann/first.ipynb")
    save(work(WRONG), booked / "in/ann/second.ipynb")
    save(work(), booked / "in/bo/hw.ipynb")
    grade(booked, "in")
    attempt = next(booked.glob("results/students/ann/attempts/*"))
    grade(booked, attempt, "--layout", "files")
    run(booked, "export", "nbgrader")
    grade(booked, attempt, "--layout", "folders")
    assert nbgrader_export(booked) == {"ann": 12, "bo": 12}
    assert sql(booked, "select id from student order by id") == [("ann",), ("bo",)]


@pytest.mark.slow
def test_a_former_partner_gets_no_feedback_and_no_mark_is_lost(root):
    with_roster(root, PAIRED)
    adjust(root, "ann", "essay", 4)
    with_roster(root, ALONE)
    assert nbgrader_feedback(root) == {"ann": 8}
    assert nbgrader_export(root) == {"ann": 8}
    with_roster(root, PAIRED)
    assert nbgrader_export(root) == {"ann": 8, "bo": 8}


@pytest.mark.slow
def test_nbgrader_s_feedback_shows_a_total_whatever_the_questions_have(root):
    for question in ("weakClassifier_predict", "compute_alpha", "extra"):
        adjust(root, "ann", question, 2)
    adjust(root, "ann", "all", 5)
    assert nbgrader_feedback(root) == {"ann": 5}
    nbgrader_export(root)
    assert ",5.0,0.0,5.0,17.0" in (root / "grades.csv").read_text()


def test_restoring_from_a_stale_folder_keeps_the_later_mark(root, empty_gradebook):
    shutil.copytree(root / "results", root / "copy")
    adjust(root, "ann", "essay", 5)
    shutil.copy(empty_gradebook, root)
    run(root, "report", "--restore")
    here(root, "report", "--results", "copy", "--restore")
    assert finals(root / "copy") == {"ann": 9}


@pytest.mark.slow
def test_nbgrader_s_export_tells_of_another_attempt_in_another_folder(root, capfd):
    here(root, "grade", save(work(), root / "late/ann.ipynb"), "--out", "late-results")
    assert nbgrader_export(root) == {"ann": 7}
    assert "late-results has other work for 1 student" in capfd.readouterr().err


@pytest.mark.slow
def test_a_renamed_folder_is_followed_though_its_name_is_used_again(root):
    (root / "results").rename(root / "week1")
    save(notebook(asserts("test", 1, "assert True")), root / "source/ps1/p.ipynb")
    save(notebook(asserts("test", 1, "assert True")), root / "submitted/ann/ps1/p.ipynb")
    here(root, "release", "ps1")
    grade(root, "submitted", "--assignment", "ps1")
    here(root, "report", "--results", "week1")
    assert nbgrader_export(root) == {"ann": 7}


@pytest.mark.slow
def test_a_mark_on_an_earlier_answer_still_holds_when_a_notebook_is_added(root):
    grade(root, save(work(WRONG, "Another reason."), root / "in/ann.ipynb"))
    save(notebook(essay()), root / "source/adaboost/more.ipynb")
    here(root, "release")
    assert "essay got 3 for an earlier answer" in grade(root)


@pytest.mark.slow
def test_nbgrader_autograde_tells_a_shared_hold_once_with_its_remedy(booked):
    for student in ("ann", "bo"):
        submit(booked, student, work(WRONG))
    grade(booked, "submitted")
    run(booked, "export", "nbgrader")
    for student in ("ann", "bo"):
        fail_in_the_solutions_too(booked, student, "extra")
    said = nbgrader(booked, "autograde", "adaboost")
    assert said.count("the solutions fail too") == 1
    assert "boostlab accept extra --results results" in said


def rename(root, old, new):
    with editing(root) as source:
        cell(source, old)["metadata"]["nbgrader"]["grade_id"] = new


def test_marks_come_back_with_a_question_that_was_renamed_by_mistake(root):
    adjust(root, "ann", "extra", 1)
    rename(root, "extra", "bonus")
    assert "no longer count" in run(root, "report")
    rename(root, "bonus", "extra")
    assert "ann: 7 -> 8" in run(root, "report")


@pytest.mark.slow
def test_a_mark_that_comes_back_is_still_for_its_own_answer(root):
    rename(root, "essay", "why")
    grade(root, save(work(WRONG, "Another reason."), root / "in/ann.ipynb"))
    rename(root, "why", "essay")
    assert "essay got 3 for an earlier answer" in run(root, "report")


@pytest.mark.slow
def test_a_notebook_that_is_taken_out_leaves_nbgrader_s_feedback(root):
    path = save(notebook(essay()), root / "source/adaboost/more.ipynb")
    here(root, "release")
    grade(root)
    path.unlink()
    here(root, "release")
    assert nbgrader_feedback(root) == {"ann": 7}


@pytest.mark.slow
def test_a_new_partner_does_not_bring_back_the_mark_for_everyone(root):
    adjust(root, "--everyone", "extra", 2)
    adjust(root, "ann", "extra", 1)
    with_roster(root, PAIRED)
    assert marks(root) == {"ann": 8, "bo": 8}
