"""`boostlab doctor` finds what would stop grading, and its remedies work."""

import sys

import pytest
from kit import edit, here, save
from term import grade, work

from autograder import files
from autograder.commands import doctor
from autograder.sandbox import client

pytestmark = pytest.mark.skipif(sys.platform not in client.CONFINING, reason="nothing confines")


@pytest.fixture
def course(short, monkeypatch):
    """Without the proof, which is slow."""
    monkeypatch.setattr(doctor, "_confinement", lambda root: [])
    return short


def test_a_sound_course_is_ready_and_is_left_as_it_was(short):
    before = files.contents(short)
    said = here(short, "doctor")
    assert "It cannot reach a listener." in said
    assert "Ready to grade." in said
    assert files.contents(short) == before


def test_it_works_outside_a_course_and_says_how_to_go_on_unconfined(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "CONFINING", {})
    said = here(tmp_path, "doctor", code=1)
    assert "--trust" in said
    assert "1 fault to put right." in said


@pytest.mark.parametrize(
    ("path", "old", "new", "remedy"),
    [
        ("source/adaboost/requirements.txt", "numpy>=2", "numpy>=99", "pip install -r source"),
        ("solutions/adaboost/boosting.py", "1e-10", "1e-11", "boostlab release adaboost"),
        ("source/adaboost/adaboost.ipynb", "import numpy", "import absent, numpy", "absent"),
        ("source/adaboost/adaboost.ipynb", '"cells"', "cells", "adaboost cannot be graded"),
        ("boostlab.toml", "seed =", "seed", "boostlab.toml"),
    ],
)
def test_a_fault_comes_with_its_remedy(course, path, old, new, remedy):
    edit(course / path, old, new)
    assert remedy in here(course, "doctor", code=1)


def test_an_unhooked_config_and_a_held_student_are_notes(course):
    grade(course, save(work(prose="Because."), course.parent / "ann.ipynb"))
    (course / "nbgrader_config.py").unlink()
    said = here(course, "doctor")
    assert "would run students' code unconfined" in said
    assert "no final mark for 1" in said
    assert "boostlab report --results results" in said
