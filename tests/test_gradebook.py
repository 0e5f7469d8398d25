"""What people decided cannot vanish with a gradebook that is lost, swapped or old."""

import shutil
import sqlite3
import subprocess
import sys

import pytest
from kit import finals, here, save
from sqlalchemy import Engine, event
from term import (
    WRONG,
    ZERO,
    adjust,
    enter,
    grade,
    made_once,
    nbgrader_export,
    page_of,
    set_due,
    sql,
    submit,
    text_of,
    to_canvas,
    work,
)

REPORT = ["report", "--results", "results"]


@made_once
def root(booked):
    """Ann's essay has a hand mark. old.db is the gradebook from before that."""
    save(work(WRONG, "Because."), booked / "in/ann.ipynb")
    save(work(), booked / "in/bo.ipynb")
    grade(booked, "in")
    adjust(booked, "bo", "extra", "1")
    shutil.copy(booked / "gradebook.db", booked / "old.db")
    adjust(booked, "ann", "essay", "3", "--comment", "Say why.")


@pytest.mark.parametrize(
    "command",
    [
        ["adjust", "bo", "essay", "1", "--results", "results"],
        ["grade", "in", "--out", "results"],
        ["export", "nbgrader", "--results", "results"],
        ["extend", "bo", "--until", "2027-03-05"],
    ],
    ids=lambda command: command[0],
)
def test_a_missing_gradebook_stops_the_command_and_names_the_marks(root, command):
    (root / "gradebook.db").rename(root / "aside.db")
    assert "ann, essay: mark 3" in here(root, *command, code=2)
    assert not (root / "gradebook.db").exists()
    (root / "aside.db").rename(root / "gradebook.db")
    assert to_canvas(root, "ann", "bo") == {"ann": 7, "bo": 11}


def test_an_older_copy_of_the_course_is_refused_even_after_further_marking_there(root, tmp_path):
    older = shutil.copytree(root, tmp_path / "older", ignore=shutil.ignore_patterns("results"))
    (older / "old.db").replace(older / "gradebook.db")
    grade(older, "in")
    for points in (1, 2):
        adjust(older, "bo", "essay", points)
    said = here(older, "report", "--results", root / "results", code=2)
    assert "These would be lost:\n  ann, essay: mark 3\n  ann, essay: comment Say why." in said
    assert "These would be new:\n  bo, essay: mark 2" in said
    assert finals(root / "results") == {"ann": 7, "bo": 11}


def test_an_older_gradebook_does_not_bring_back_a_mark_that_was_withdrawn(root):
    shutil.copy(root / "gradebook.db", root / "old.db")
    adjust(root, "bo", "extra", "auto")
    (root / "old.db").replace(root / "gradebook.db")
    assert "bo, extra: mark 1" in here(root, *REPORT, code=2)


def test_a_mark_that_is_cleared_in_formgrader_is_no_loss(root):
    enter(root, "bo", "extra", manual_score=None)
    assert to_canvas(root, "bo") == {"bo": 12}


def test_all_that_was_decided_can_be_entered_again(root, empty_gradebook):
    set_due(root, ZERO)
    for student in ("cy", "di", "ed"):
        submit(root, student, work(prose="One."), time="2027-03-03 10:00:00 UTC")
    grade(root, "submitted")
    (root / "marks.csv").write_text("student,question,points\ncy,essay,4\ndi,essay,4\ned,essay,4")
    adjust(root, "--from", "marks.csv")
    here(root, "extend", "cy", "--until", "2027-03-04")
    enter(root, "cy", "essay", extra_credit=0.5)
    of_di = "assignment_id = (select id from submitted_assignment where student_id = 'di')"
    sql(root, f"update submitted_notebook set late_submission_penalty = 2 where {of_di}")
    grade(root, submit(root, "ed", work(prose="Two."), time="2027-03-04 10:00:00 UTC"))
    before = finals(root / "results")
    assert before == {"ann": 7, "bo": 11, "cy": 16.5, "di": 14, "ed": None}

    shutil.copy(empty_gradebook, root)
    assert "report --results results --restore" in here(root, *REPORT, code=2)
    assert "essay got 4 for an earlier answer" in here(root, *REPORT, "--restore")
    assert finals(root / "results") == before
    assert "Comment on essay: Say why." in text_of(page_of(root, "ann"))
    assert nbgrader_export(root) == {"ann": 7, "bo": 11, "cy": 16.5, "di": 14}


def test_another_gradebook_can_be_accepted_and_what_was_lost_is_kept(root):
    (root / "old.db").replace(root / "gradebook.db")
    here(root, *REPORT, "--accept-gradebook")
    assert to_canvas(root, "ann", "bo") == {"bo": 11}
    assert "Say why." in (root / "results/history/decisions-1.json").read_text()


def test_nbgrader_s_export_stops_for_a_replaced_gradebook(root, empty_gradebook):
    shutil.copy(empty_gradebook, root)
    with pytest.raises(SystemExit, match="ann, essay: mark 3"):
        nbgrader_export(root)


def test_nbgrader_s_export_follows_a_renamed_folder(root):
    (root / "results").rename(root / "week1")
    assert nbgrader_export(root) == {"ann": 7, "bo": 11}


def test_nbgrader_s_export_gives_no_0_for_marks_that_were_never_exported(booked, tmp_path, capfd):
    here(booked, "grade", save(work(), booked / "ann.ipynb"), "--out", tmp_path / "outside")
    sql(booked, "insert into student (id) values ('ann')")
    sql(booked, "insert into assignment (id, name, course_id) values ('1', 'adaboost', 'boostlab')")
    assert nbgrader_export(booked) == {}
    assert "To add them: boostlab export nbgrader --results" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("nbgrader_config.py", 'c.CourseDirectory.db_url = "sqlite:///marks.db"'),
        ("nbgrader_config.json", '{"CourseDirectory": {"db_url": "sqlite:///marks.db"}}'),
        ("jupyter_config.py", 'c.NbGrader.db_url = "sqlite:///marks.db"'),
    ],
)
def test_a_gradebook_that_jupyter_s_config_names(booked, tmp_path, monkeypatch, name, text):
    (tmp_path / name).write_text(text)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    grade(booked, save(work(), booked / "ann.ipynb"))
    (booked / "gradebook.db").rename(booked / "marks.db")
    adjust(booked, "ann", "extra", "0.25")
    assert to_canvas(booked, "ann") == {"ann": 10.25}


def test_the_settings_are_read_without_importing_nbgrader(short):
    check = """if True:
        import pathlib, sys
        from autograder.nbgrader import settings
        assert not settings.may_have_gradebook(pathlib.Path.cwd())
        assert "nbgrader" not in sys.modules"""
    subprocess.run([sys.executable, "-P", "-c", check], cwd=short, check=True)


def test_a_full_disk_is_named(root):
    def fill(connection: sqlite3.Connection, record):
        connection.execute("pragma max_page_count = 1")  # no more pages than it has

    event.listen(Engine, "connect", fill)
    try:
        said = adjust(root, "ann", "essay", "2", "--comment", "x" * 99_999, code=2)
    finally:
        event.remove(Engine, "connect", fill)
    assert "The disk is full" in said
    assert to_canvas(root, "ann") == {"ann": 7}
