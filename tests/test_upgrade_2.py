"""A course in mid-term, as boostlab 2.0.0 left it.

The lab was graded from Canvas, with a roster and partners, resubmissions, a chosen attempt and a
settled layout. A plain assignment came through `nbgrader autograde`, with a handed-in module, late
work, an extension and a typed penalty. Both have hand marks and comments.
"""

import json
import shutil
import tarfile
import zipfile

import pytest
from kit import ROOT, cell, edit, finals, here, save
from term import page_of, set_points, text_of
from test_marking_policies import set_late

LAB = {"ann_101": 10.5, "bo_102": 16.5, "cy_103": None, "di_104": 17, "ed": 17}
LAB |= {"fay_106": 12, "gus_107": 12, "hal_108": None}
PLAIN = {"jo": 7, "kim": 9, "lee": 0, "max": 6.5}
REPORT = ["report", "--results", "results"]


@pytest.fixture
def root(tmp_path):
    with tarfile.open(ROOT / "tests/data/course-format-2.tar.xz") as archive:
        archive.extractall(tmp_path / "course", filter="data")
    return tmp_path / "course"


def grade(root, *paths, out="results"):
    return here(root, "grade", *paths, "--out", out, "--jobs", 1)


def attempts(root):
    return {path: path.read_bytes() for path in root.glob("results/**/attempts/*/*")}


def test_it_opens_with_every_attempt_mark_comment_and_extension(root):
    before = attempts(root)
    assert "up to date" in here(root, "upgrade")
    here(root, "export", "canvas", "--results=results", "--sheet=sheet.csv", "--out=again.csv")
    assert (root / "again.csv").read_bytes() == (root / "uploaded.csv").read_bytes()
    assert finals(root / "results") == LAB
    assert "Comment on essay: Say why." in text_of(page_of(root, "ann_101"))
    here(root, "report", "--results", "results/nbgrader")
    assert finals(root / "results/nbgrader") == PLAIN
    assert attempts(root) == before


def test_a_regrade_of_the_same_downloads_moves_no_mark(root):
    said = grade(root, "first.zip", "second.zip")
    assert finals(root / "results") == LAB
    assert "Resubmissions" not in said
    assert " -> " not in said


def test_marks_stay_with_their_answers_through_a_first_resubmission(root):
    for student in ("jo", "kim"):
        folder = root / "submitted" / student / "ps1"
        (folder / "timestamp.txt").write_text("2027-03-02 09:00:00 UTC")
    (root / "submitted/jo/ps1/mystats.py").write_text(
        "def spread(xs):\n    return max(xs) - min(xs)"
    )
    with zipfile.ZipFile(root / "first.zip") as archive:
        notebook = json.loads(archive.read("di_104_9004_hw.ipynb"))
    cell(notebook, "compute_alpha")["source"] = "def compute_alpha(error):\n    return 0"
    grade(root, save(notebook, root / "di_104_9204_hw.ipynb"))
    assert finals(root / "results") == LAB | {"di_104": 9, "ed": 9}
    assert "t2 got 1 for an earlier answer" in grade(root, "submitted", out="results/nbgrader")
    assert finals(root / "results/nbgrader") == PLAIN | {"jo": None}


def test_its_marks_rest_on_the_points_that_they_were_given_under(root):
    set_points(root, "essay", 10)
    assert "essay got 3.5 when it carried 5" in here(root, *REPORT)


def test_its_gradebook_is_missed_before_it_was_ever_opened(root, empty_gradebook):
    shutil.copy(empty_gradebook, root)
    said = here(root, *REPORT, code=2)
    assert "is another gradebook" in said
    assert "ann_101: final 10.5, automatic 4" in said
    assert "no copy of the marks" in here(root, *REPORT, "--restore", code=2)


@pytest.fixture
def blackboard(root):
    """As if the plain assignment had come from Blackboard. Lee was an hour late, if it was UTC."""
    for path in root.glob("results/nbgrader/students/lee/*.json"):
        edit(path, '"lms": "nbgrader"', '"lms": "blackboard"')
        edit(path, '"time": "2027-03-03T10:00:00+00:00"', '"time": "2027-03-02T11:00:00"')
    return root


@pytest.mark.slow
def test_a_time_that_was_taken_for_utc_holds_nobody(blackboard):
    said = grade(blackboard, out="results/nbgrader")
    assert finals(blackboard / "results/nbgrader") == PLAIN
    assert "The late penalty of 1 student rests on taking the LMS's times for UTC" in said


def test_a_zone_that_is_set_before_it_is_opened_says_what_moved(blackboard):
    set_late(blackboard, 'timezone = "Asia/Tokyo"')
    assert "lee: 0 -> " in here(blackboard, "report", "--results", "results/nbgrader")


@pytest.mark.slow
def test_a_new_release_moves_no_mark(root):
    here(root, "release", "adaboost")
    grade(root)
    assert finals(root / "results") == LAB
