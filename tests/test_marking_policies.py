"""Markers, undoing, totals, marks for everyone and the late policy, from the terminal."""

import re
import shutil

import pytest
from kit import finals, here, save
from term import (
    WRONG,
    ZERO,
    adjust,
    column,
    configure,
    download,
    enter,
    fail_in_the_solutions_too,
    grade,
    made_once,
    nbgrader_export,
    set_due,
    set_points,
    sql,
    submit,
    to_canvas,
    work,
)

from autograder.marks.decisions import Item, points_for


@made_once
def root(booked):
    """Ann has a wrong compute_alpha and an essay. Bo is right. Cy's file is empty."""
    save(work(WRONG, "Because."), booked / "in/ann.ipynb")
    save(work(), booked / "in/bo.ipynb")
    (booked / "in/cy.ipynb").touch()
    grade(booked, "in")
    adjust(booked, "ann", "essay", 3, "--comment", "Say why.", "--marker", "kim")


def run(root, *args, code=0):
    return here(root, *args, "--results", "results", code=code)


def undo(root, said, code=0):
    return run(root, "undo", re.search(r"boostlab undo (\w+)", said)[1], code=code)


def marks(root):
    return finals(root / "results")


def test_a_second_mark_says_what_it_replaced_and_gives_it_back(root):
    said = adjust(root, "ann", "essay", 5, "--comment", "Good.", "--marker", "lee")
    assert re.search(r'Replaced: ann, essay: 3 "Say why.", by kim at 20\d\d-', said)
    assert "ann: 9 -> 7" in undo(root, said)
    assert '3 "Say why.", by kim' in adjust(root, "ann", "essay", "auto")


@pytest.mark.slow
def test_the_history_names_each_marker(root, monkeypatch):
    monkeypatch.setenv("BOOSTLAB_MARKER", "lee")
    adjust(root, "bo", "extra", 1)
    assert re.findall(r"by (\w+) at", run(root, "history")) == ["kim", "lee"]
    assert "bo, extra: nothing -> 1" in run(root, "history", "bo")
    assert "ann" not in run(root, "history", "bo")


def test_the_same_mark_again_replaces_nothing(root):
    assert "undo" not in adjust(root, "ann", "essay", 3)


def test_a_mark_from_formgrader_is_not_replaced_unseen(root):
    enter(root, "ann", "essay", manual_score=4, extra_credit=1)
    said = adjust(root, "ann", "essay", "auto")
    assert '4 with 1 of extra credit "Say why.", in formgrader' in said
    undo(root, said)
    assert marks(root)["ann"] == 9


def test_undoing_leaves_a_later_mark_alone(root):
    said = adjust(root, "--everyone", "extra", 1)
    adjust(root, "bo", "extra", 0, "--marker", "lee")
    assert "Not undone, as it is now 0, by lee" in undo(root, said)
    assert marks(root) == {"ann": 7, "bo": 10, "cy": None}
    assert "Nothing was undone." in undo(root, said, code=2)


@pytest.mark.slow
def test_a_mark_that_is_put_back_is_still_for_its_own_answer(root):
    grade(root, save(work(WRONG, "Another reason."), root / "in/ann.ipynb"))
    assert "essay got 3 for an earlier answer" in undo(root, adjust(root, "ann", "essay", 3))


def test_a_test_s_comment_outlasts_one_on_the_answer_above_it(root):
    adjust(root, "ann", "extra", 1, "--comment", "Half.")
    assert "Replaced" not in adjust(root, "ann", "compute_alpha", 3, "--comment", "Close.")
    assert ("Close.\nextra: Half.",) in sql(root, "select manual_comment from comment")


def test_one_mark_for_everyone(root):
    adjust(root, "--everyone", "compute_alpha", 6)
    assert marks(root) == {"ann": 13, "bo": 12, "cy": None}


def test_a_total_settles_an_empty_file_until_another_comes(root):
    assert "boostlab adjust cy all POINTS --results results" in run(root, "report")
    adjust(root, "cy", "all", 0)
    assert to_canvas(root, "cy") == {"cy": 0}
    assert "got 0 for an earlier answer" in grade(root, save(work(), root / "in/cy.ipynb"))
    adjust(root, "cy", "all", "auto")
    assert marks(root)["cy"] == 12


@pytest.mark.slow
def test_a_total_counts_in_place_of_the_questions_in_nbgrader_too(root):
    adjust(root, "ann", "all", 10)
    assert "ann has a total, which counts in place of essay" in adjust(root, "ann", "essay", 4)
    assert nbgrader_export(root)["ann"] == 10
    automatic = column(root, "ann")
    assert sum(automatic[name] for name in automatic if name != "essay") == pytest.approx(6)
    adjust(root, "ann", "all", "auto")
    assert marks(root)["ann"] == 8


@pytest.mark.slow
def test_a_total_rests_on_the_assignment_s_points(root):
    adjust(root, "bo", "all", 10)
    set_points(root, "essay", 8)
    assert "got 10 when it carried 17, and now carries 20" in grade(root)


def test_totals_markers_and_withdrawals_are_restored(root):
    adjust(root, "bo", "extra", 1)
    shutil.copy(root / "gradebook.db", root / "old.db")
    adjust(root, "bo", "extra", "auto")
    adjust(root, "cy", "all", 2, "--marker", "lee")
    before = run(root, "history")
    (root / "old.db").replace(root / "gradebook.db")
    assert "cy, all questions: nothing -> 2, by lee" in run(root, "report", code=2)
    run(root, "report", "--restore")
    assert marks(root) == {"ann": 7, "bo": 12, "cy": 2}
    assert run(root, "history") == before


def test_one_step_accepts_a_test_that_the_solutions_fail(root, empty_gradebook):
    assert "Nobody fails extra" in run(root, "accept", "extra", code=2)
    fail_in_the_solutions_too(root, "ann", "extra")
    assert "boostlab accept extra --results results" in run(root, "report")
    assert marks(root)["ann"] is None
    said = run(root, "accept", "extra")
    shutil.copy(empty_gradebook, root)
    run(root, "report", "--restore")
    assert marks(root)["ann"] == 7
    assert "ann: 7 -> held" in undo(root, said)


def test_tests_that_fail_for_one_cause_are_accepted_in_one_step(root):
    fail_in_the_solutions_too(root, "ann", "compute_alpha", "extra")
    assert "boostlab accept compute_alpha extra --results" in run(root, "report")
    assert "ann: held -> 7" in run(root, "accept", "compute_alpha", "extra")


@pytest.mark.parametrize(
    ("values", "points"),
    [([2, 1], 3), ([-1, -2], 2), ([0], 0), ([0, -1], 4), ([4, -1], 3), ([4, 4], 5)],
)
def test_what_rubric_items_add_up_to(values, points):
    assert points_for([Item("", "", value) for value in values], most=5) == points


def set_late(root, *lines):
    text = (root / "boostlab.toml").read_text().partition("\n[late]")[0]
    (root / "boostlab.toml").write_text("\n".join([text, "[late]", *lines]))


@made_once
def due(booked):
    """Work is due on 2 March at 10:00 UTC. Blackboard has Ann's at 06:00, and Bo's a day before."""
    names = {
        f"Lab_{s}_attempt_2027-03-0{d}-06-00-00_hw": work() for s, d in [("ann", 2), ("bo", 1)]
    }
    grade(booked, download(booked / "bb.zip", **names))
    run(booked, "export", "nbgrader")
    set_due(booked)


@pytest.mark.parametrize(
    ("time", "final"),
    [("02 10:00:00", 12), ("02 10:00:01", 10.3), ("03 10:00:01", 8.6), ("22 10:00:00", 0)],
)
def test_each_day_begun_costs_a_share_of_the_maximum(due, time, final):
    set_late(due, "percent_per_day = 10")
    grade(due, submit(due, "cy", work(), time=f"2027-03-{time} UTC"))
    assert marks(due)["cy"] == final


def test_a_time_with_no_zone_holds_only_where_the_penalty_depends_on_it(due):
    assert to_canvas(due, "ann", "bo") == {"ann": 12, "bo": 12}
    configure(due, ZERO)
    assert 'timezone = "Europe/Paris"' in run(due, "report")
    assert marks(due) == {"ann": None, "bo": 12}


def test_an_early_extension_counts_whatever_the_case_of_the_id(due):
    set_late(due, "percent_per_day = 10")
    here(due, "extend", "Cy", "--until", "2027-03-05")
    grade(due, submit(due, "cy", work(), time="2027-03-04 10:00:00 UTC"))
    assert marks(due)["cy"] == 12


def test_setting_the_zone_says_which_marks_moved(due):
    set_late(due, "percent_per_day = 10", 'timezone = "UTC"')
    assert to_canvas(due, "ann") == {"ann": 12}
    set_late(due, "percent_per_day = 10", 'timezone = "America/New_York"')
    assert "ann: 12 -> 10.3, as the settings under [late] changed" in run(due, "report")
    assert sql(due, "select sum(late_submission_penalty) from submitted_notebook") == [(1.7,)]
    assert "until 2027-03-02 11:30:00 UTC" in here(
        due, "extend", "ann", "--until", "2027-03-02 06:30"
    )
    assert marks(due)["ann"] == 12


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('timezone = "Paris"', "Paris is no time zone"),
        ("percent_per_day = 110", "late.percent_per_day"),
        ("percent_per_day = 10", "two late policies"),
    ],
)
def test_a_late_policy_that_cannot_be_followed_is_refused(due, line, cause):
    configure(due, ZERO)
    set_late(due, line)
    assert cause in run(due, "report", code=2)


def test_a_late_policy_with_no_due_date_is_not_silent(root):
    set_late(root, "percent_per_day = 10")
    assert "adaboost has no due date" in run(root, "report")
