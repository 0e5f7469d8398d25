"""`boostlab grade` from end to end: nothing is lost, and nothing is left running."""

import errno
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner
from kit import (
    ROOT,
    arguments,
    blank,
    boostlab,
    cell,
    result,
    save,
    solved,
)

from autograder import cli, files
from autograder.grading.judge import Judge
from autograder.marks.result import Result

CONSTANT = "def compute_alpha(error):\n    return 0"
ENDLESS = "def describe_classes(models, names):\n    while True: pass"


@pytest.fixture
def work(tmp_path):
    save(solved(), tmp_path / "in/ada.ipynb")
    save(solved(compute_alpha=CONSTANT), tmp_path / "in/bo.ipynb")
    return tmp_path / "in", tmp_path / "out"


def in_process(*args):
    return CliRunner().invoke(cli.main, arguments(args))


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_class_with_damaged_files(work):
    folder, out = work
    save(blank(), folder / "李雷.ipynb")
    (folder / "cut.ipynb").write_text(json.dumps(solved())[:999])
    heavy = solved()
    cell(heavy, "summary")["outputs"] = [{"output_type": "stream", "text": "x" * 50_000_000}]
    save(heavy, folder / "heavy.ipynb")
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    c_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = boostlab("grade", folder, "--out", out, env=c_locale)
    assert run.returncode == 0, run.stderr
    found = {name: result(out, name) for name in ("ada", "bo", "李雷", "cut", "heavy")}
    assert [(r["status"], r["score"]) for r in found.values()] == [
        ("graded", 100),
        ("graded", 94),
        ("graded", 0),
        ("unreadable", None),
        ("graded", 100),
    ]
    assert [e["mistake"] for e in found["bo"]["exercises"] if e["mistake"]] == ["constant"]
    assert before == {path: path.stat().st_mtime_ns for path in folder.iterdir()}


def test_a_result_that_stands_is_not_graded_again(work):
    folder, out = work
    in_process("grade", folder, "--out", out, "--jobs", 1)
    stamp = (out / "students/ada/result.json").stat().st_mtime_ns
    assert in_process("grade", folder, "--out", out, "--fail-under", 100).exit_code == 1
    assert (out / "students/ada/result.json").stat().st_mtime_ns == stamp


def test_out_never_destroys_what_it_did_not_write(work):
    folder, out = work
    files.write(out / "grades.csv", "mine")
    run = in_process("grade", folder, "--out", out)
    assert (run.exit_code, (out / "grades.csv").read_text()) == (2, "mine")
    assert "did not write" in run.output


def test_a_fault_of_the_grader_is_not_a_zero(work, monkeypatch):
    folder, out = work
    with monkeypatch.context() as patch:
        patch.setattr(Judge, "mark_aligned", lambda *args: 1 / 0)
        assert in_process("grade", folder / "ada.ipynb", "--out", out).exit_code == 3
    assert (result(out, "ada")["status"], result(out, "ada")["score"]) == ("error", None)
    assert in_process("grade", folder / "ada.ipynb", "--out", out).exit_code == 0
    assert result(out, "ada")["score"] == 100


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"score": 100', '"score": "6", "was": 1', "score"), ("{", "[", "damaged")],
)
def test_a_damaged_result_is_named(tmp_path, old, new, cause):
    text = (
        (ROOT / "tests/data/result-format-1.json")
        .read_text()
        .replace('"score": 94', '"score": 100')
    )
    files.write(path := tmp_path / "students/ann/result.json", text.replace(old, new, 1))
    run = in_process("report", "--results", tmp_path)
    assert f"{path} is damaged" in run.output
    assert cause in run.output


def test_a_full_disk_is_named(work, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "write", full)
    run = in_process("grade", work[0], "--out", work[1])
    assert (run.exit_code, "disk is full" in run.output) == (2, True)


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_leaves_nothing_running_and_goes_on(work, how):
    folder, out = work
    save(solved(describe_classes=ENDLESS), folder / "cy.ipynb")
    command = [sys.executable, "-m", "autograder", "grade", folder, "--out", out, "--jobs", "2"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as grader:
        until(lambda: len(list(out.glob("students/*/result.json"))) == 2)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(signal.Signals[how])

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(is_gone, family)))
    stamp = (out / "students/ada/result.json").stat().st_mtime_ns
    assert boostlab("grade", folder, "--out", out).returncode == 0
    assert result(out, "cy")["score"] == 95
    assert (out / "students/ada/result.json").stat().st_mtime_ns == stamp


@pytest.mark.slow
def test_a_killed_worker_loses_nothing(work):
    folder, out = work
    for number in range(4):
        save(solved(), folder / f"more{number}.ipynb")
    command = [sys.executable, "-m", "autograder", "grade", folder, "--out", out, "--jobs", "2"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as grader:
        until(lambda: any(out.glob("students/*/result.json")))
        next(p for p in psutil.Process(grader.pid).children() if p.children()).kill()
    assert grader.returncode == 0
    scores = [result(out, path.stem)["score"] for path in sorted(folder.iterdir())]
    assert scores == [100, 94, 100, 100, 100, 100]


@pytest.mark.slow
def test_a_cluster_gives_the_same_marks_though_a_worker_dies(work):
    from distributed import LocalCluster

    folder, out = work
    for number in range(8):
        save(solved(compute_alpha=CONSTANT), folder / f"more{number}.ipynb")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        command = [sys.executable, "-m", "autograder", "grade", folder, "--out", out]
        with subprocess.Popen(
            [*command, "--cluster", cluster.scheduler_address], cwd=ROOT
        ) as grader:
            until(lambda: any(out.glob("students/*/result.json")) or grader.poll())
            os.kill(cluster.workers[0].pid, signal.SIGKILL)
    assert grader.returncode == 0
    assert [result(out, path.stem)["score"] for path in sorted(folder.iterdir())] == [100] + [
        94
    ] * 9


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["scheduler", "worker"])
def test_a_lost_cluster_ends_the_run_with_the_cause_and_it_goes_on_later(work, lost, tmp_path):
    folder, out = work
    for number in range(30):
        save(solved(compute_alpha=f"{CONSTANT} * {number}"), folder / f"more{number}.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    dask, local = [sys.executable, "-m", "dask"], ["--host=127.0.0.1", "--no-dashboard"]
    local.append("--dashboard-address=127.0.0.1:0")
    address = f"tcp://127.0.0.1:{port}"
    commands = {
        "scheduler": [*dask, "scheduler", *local, f"--port={port}"],
        "worker": [*dask, "worker", address, *local, "--no-nanny", "--nthreads=1"],
    }
    cluster = {name: subprocess.Popen(command, cwd=tmp_path) for name, command in commands.items()}
    try:
        until(
            lambda: any(
                c.status == "LISTEN" and c.laddr.port == port for c in psutil.net_connections()
            )
        )
        command = [sys.executable, "-m", "autograder", "grade", folder, "--out", out]
        grader = subprocess.Popen(
            [*command, "--cluster", address], stderr=subprocess.PIPE, text=True
        )
        until(lambda: any(out.glob("students/*/result.json")) or grader.poll())
        cluster[lost].kill()
        said = grader.communicate(timeout=90)[1]
    finally:
        for process in cluster.values():
            process.kill()
    assert grader.returncode == 2
    assert re.search(f"Error: The .*{lost} .* is gone", said)
    assert boostlab("grade", folder, "--out", out).returncode == 0
    assert not list(out.glob("history/*-result-*"))


def test_results_of_format_1_open():
    stored = Result.read(ROOT / "tests/data/result-format-1.json")
    assert (stored.score, stored.exercises[6].mistake) == (94, "half-dropped")
