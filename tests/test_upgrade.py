"""A course that boostlab 1.0.0 made, and that its instructor edited, released and graded.

The edits: fewer exercises, other points, text, limits, a hint and a solution; an exercise, a test,
an essay and data of their own; and changes to the rules and the display in the students' package.
"""

import json
import shutil
import subprocess
import sys
import tarfile

import pytest
from kit import ROOT, finals, here, result
from term import page_of, report_of, text_of

from autograder import files
from autograder.cases import refresh
from autograder.course import Course
from autograder.upgrade import layout

FINALS = {"ann_101": 30, "bo_102": 23, "cy_103": 26, "di_104": 22, "ed_105": None}
GRADE = ["grade", "download.zip", "--out", "results", "--jobs", "1"]


def unpack(root):
    with tarfile.open(ROOT / "tests/data/course-format-1.tar.xz") as archive:
        archive.extractall(root, filter="data")
    return root


def inputs(folder):
    found = {path.name: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
    return {name: [case["args"] for case in each["cases"]] for name, each in found.items()}


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path / "old")


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    root = unpack(tmp_path_factory.mktemp("course"))
    said = here(root, "upgrade")
    return root, said


@pytest.fixture
def root(upgraded, tmp_path):
    return shutil.copytree(upgraded[0], tmp_path / "course")


@pytest.mark.parametrize(
    "command", [["release"], GRADE, ["audit"], ["report", "--results=results"]]
)
def test_other_commands_say_to_upgrade(old, command):
    assert "run: boostlab upgrade" in here(old, *command, code=2)


def test_the_settings_and_hidden_inputs_survive(root, old):
    assert (old / "boostlab.toml").read_text() in (root / "boostlab.toml").read_text()
    assert "format = 2" in (root / "boostlab.toml").read_text()
    assert inputs(root / "checks/adaboost/cases") == inputs(old / "cases")
    assert "up to date" in here(root, "upgrade")


def test_no_engine_code_is_left_and_edits_to_it_are_listed_and_kept(root, upgraded):
    assert not list(root.glob("source/**/marking.py"))
    listed = upgraded[1].partition("Not carried over:\n")[2].partition("\n\n")[0].splitlines()
    paths = [root / line.split()[0] for line in listed]
    assert [path.name for path in paths] == ["display.py", "base.py"]
    assert "TOLERANCE = 1e-4" in paths[1].read_text()


def test_a_regrade_moves_no_mark_before_or_after_a_release(root, old):
    said = here(root, *GRADE)
    assert finals(root / "results") == FINALS
    assert "Resubmissions" not in said
    assert "Our own hint" in page_of(root, "bo_102")
    assert "Comment on essay: Good." in text_of(page_of(root, "ann_101"))

    here(root, "release")
    here(root, "grade", "--out", "results", "--jobs", "1")
    assert finals(root / "results") == FINALS
    assert "Marks changed" not in report_of(root)
    assert inputs(root / "checks/adaboost/cases") == inputs(old / "cases")
    assert result(root / "results", "di_104")["exercises"][4]["mistake"] == "not-scaled"
    release = Course(root).assignment().release
    assert "Our own words." in (release / "adaboost.ipynb").read_text("utf-8")
    assert "n: int = 120" in (release / "lab/data.py").read_text()
    assert (release / "reading.txt").exists()


def test_the_export_is_the_same_without_a_regrade_by_hand(root):
    here(root, "export", "canvas", "--results=results", "--sheet=sheet.csv", "--out=again.csv")
    assert (root / "again.csv").read_bytes() == (root / "uploaded.csv").read_bytes()


def test_old_results_open_without_their_course(old, tmp_path):
    results = (old / "results").rename(tmp_path / "results")
    here(tmp_path, "report", "--results", results)
    assert "19 / 31 so far" in text_of(page_of(tmp_path, "bo_102"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "step"), [(files, "copy_folder"), (layout, "finish"), (refresh, "refresh")]
)
def test_an_upgrade_that_is_cut_short_goes_on(old, upgraded, monkeypatch, module, step):
    def interrupt(*args, **keywords):
        real(*args, **keywords)
        raise KeyboardInterrupt

    real = getattr(module, step)
    with monkeypatch.context() as patch:
        patch.setattr(module, step, interrupt)
        here(old, "upgrade", code=130)
    assert "run: boostlab upgrade" in here(old, *GRADE, code=2)
    assert here(old, "upgrade").splitlines()[1:] == upgraded[1].splitlines()[1:]
    assert files.under(old).keys() == files.under(upgraded[0]).keys()
    here(old, *GRADE)
    assert finals(old / "results") == FINALS


@pytest.mark.slow
def test_two_upgrades_at_once_make_one_whole_backup(old, upgraded):
    command = [sys.executable, "-P", "-m", "autograder", "upgrade"]
    runs = [subprocess.Popen(command, cwd=old) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert [path.name for path in old.glob("*backup*")] == ["backup-1"]
    assert files.under(old / "backup-1").keys() == files.under(upgraded[0] / "backup-1").keys()
