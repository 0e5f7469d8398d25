"""The Gradescope zip, unpacked into a copy of its folder layout."""

import json
import os
import shutil
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from kit import LAB, boostlab, save, solved
from test_confinement import WITHOUT_LANDLOCK, probe

from autograder.errors import UserError
from autograder.exports import gradescope, gradescope_run
from autograder.marks.result import Result
from boostlab.verdict import Verdict

pytestmark = pytest.mark.linux
HOG = "def describe_classes(m, f):\n    kept = []\n    while True: kept.append(np.ones(10**6))"


def unpack(archive, root):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    for name in ("submission", "results"):
        (root / name).mkdir()
    (root / "submission_metadata.json").write_text('{"users": [{"name": "Ann"}]}')


def start(root, *command, **variables):
    env = os.environ | {"AUTOGRADER_ROOT": str(root)} | variables
    return psutil.Popen(command, cwd=root, env=env)


def read_results(root):
    return json.loads((root / "results/results.json").read_bytes())


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("zip") / "autograder.zip"
    assert "with 100 autograder points" in boostlab("export", "gradescope", "--out", path).stdout
    return path


@pytest.fixture
def root(archive, tmp_path):
    """The layout, with this Python in place of the one that setup.sh makes."""
    unpack(archive, tmp_path)
    python = tmp_path / "runtime/venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return tmp_path


def test_the_scripts_are_at_the_root_and_executable(archive):
    with zipfile.ZipFile(archive) as opened:
        for name in ("setup.sh", "run_autograder"):
            assert opened.getinfo(name).external_attr >> 16 == 0o100755
            assert opened.read(name).startswith(b"#!/usr/bin/env bash\n")
        assert b"memory_mb = 512" in opened.read("course/boostlab.toml")


@pytest.mark.parametrize("out", ["autograder.csv", LAB.source / "a.zip", LAB.release / "a.zip"])
def test_the_zip_is_not_written_where_it_does_not_belong(out):
    with pytest.raises(UserError, match="zip"):
        gradescope.export(LAB, Path(out))


def test_an_upload_is_one_students_whatever_its_files_are_called(root):
    save(solved(describe_classes=HOG), root / "submission/Mira Okafor.ipynb")
    (root / "submission/bob.py").write_text("print('scratch')")
    assert start(root, root / "run_autograder").wait() == 0
    results = read_results(root)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 95
    assert [test["name"] for test in results["tests"]] == LAB.exercises
    assert [test["status"] for test in results["tests"]] == ["passed"] * 17 + ["failed"]
    assert "ran out of memory" in results["tests"][-1]["output"]
    assert results["output"].startswith("Graded: Mira Okafor.ipynb")
    assert results["output_format"] == results["test_output_format"] == "text"


def test_unreadable_work_says_that_it_has_no_mark(root):
    (root / "submission/report.pdf").write_bytes(b"%PDF")
    assert start(root, root / "run_autograder").wait() == 0
    results = read_results(root)
    assert results["output"].startswith("NOT GRADED: no notebook was handed in, only report.pdf")
    assert results["extra_data"] == {"status": "unreadable"}
    assert not any("score" in test for test in results["tests"])


def test_a_fault_leaves_no_results(root):
    save(solved(), root / "submission/adaboost.ipynb")
    (root / "results/results.json").write_text('{"score": 0}')
    (root / "source/course/checks/adaboost/cases/adaboost.json").write_text("{")
    assert start(root, root / "run_autograder").wait() == 1
    assert not (root / "results/results.json").exists()


def test_hand_marked_questions_are_left_to_the_grader_and_feedback_can_wait():
    verdicts = [Verdict("alpha", 6, 6, "passed"), Verdict("essay", 0, 4, "by hand")]
    results = gradescope_run.results(
        Result("a", "graded", 6, 10, exercises=verdicts), "after_due_date"
    )
    assert [(t["name"], t["visibility"]) for t in results["tests"]] == [("alpha", "after_due_date")]
    assert "essay: marked by hand, 4 points" in results["output"]


def peak_mb(process):
    """The most memory that a process and its children held together, until it ended."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.005)
    return peak >> 20


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Gradescope runs as root")
def test_setup_and_grading_as_root_without_landlock(archive):
    with tempfile.TemporaryDirectory() as folder:  # other users cannot reach pytest's own
        unpack(archive, root := Path(folder))
        assert start(root, *WITHOUT_LANDLOCK, "bash", root / "source/setup.sh").wait() == 0
        closed = [
            "source/course/solutions/adaboost/weak.py",
            "source/course/checks/adaboost/cases/adaboost.json",
        ]
        closed += ["source/kit/autograder/cli.py", "submission_metadata.json", "results/stdout"]
        (root / "results/stdout").write_text("canary")
        act = f"""
            import matplotlib.tri, numpy.fft  # listed, and not loaded before the fork
            assert os.getuid() >= 50_000
            for path, mode in [*((p, "r") for p in {closed!r}), ("results/results.json", "w")]:
                try:
                    open({folder!r} + "/" + path, mode)
                except PermissionError:
                    continue
                raise ValueError(path)
        """
        save(solved(compute_alpha=probe(act), describe_classes=HOG), root / "submission/a.ipynb")
        peak = peak_mb(start(root, *WITHOUT_LANDLOCK, root / "run_autograder"))
        print(f"peak: {peak} MB")
        failed = [test for test in read_results(root)["tests"] if test["status"] == "failed"]
        assert [test["name"] for test in failed] == ["describe_classes"], failed
        assert peak < 768
