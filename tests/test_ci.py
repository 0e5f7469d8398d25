"""The pytest entry point, the job summary, and the commands of the ready workflows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from classes import class_of
from kit import LAB, ROOT, blank, boostlab, result, save, solved
from markdown_it import MarkdownIt

from autograder import files
from autograder.exports import github
from autograder.marks.result import Result
from autograder.release.scaffold import TEMPLATES, init
from boostlab.verdict import Verdict

UNGUARDED = "def compute_alpha(error):\n    return 0.5 * np.log((1 - error) / error)"
RUDE = "</failure>]]><b>\x1b[2J\x00\ud800\n::error::forged"


def junit(path):
    cases = ElementTree.parse(path).iter("testcase")
    return {(case.get("classname"), case.get("name")): case for case in cases}


def test_each_check_is_a_test(tmp_path):
    notebook = save(solved(compute_alpha=UNGUARDED), tmp_path / "ann.ipynb")
    done = boostlab("pytest", notebook, "--junitxml", tmp_path / "report.xml")
    cases = junit(tmp_path / "report.xml")
    assert done.returncode == 1
    assert list(dict.fromkeys(name for name, _ in cases)) == LAB.exercises
    assert [key for key, case in cases.items() if case.find("failure") is not None] == [
        ("compute_alpha", "Is finite and positive at 0"),
        ("compute_alpha", "Is finite and negative at 1"),
    ]
    assert "ann.ipynb: 98.5 / 100" in done.stdout


def test_k_selects_and_a_students_pytest_files_are_not_run(tmp_path):
    save(solved(compute_alpha=UNGUARDED), tmp_path / "adaboost.ipynb")
    (tmp_path / "conftest.py").write_text("open('ran', 'w')")
    (tmp_path / "pytest.ini").write_text("[pytest]\npythonpath = .\naddopts = -p conftest\n")
    before = sorted(tmp_path.iterdir())
    done = boostlab("pytest", ".", "-k", "compute_alpha and not finite", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert re.search(r"\b2 passed, \d+ deselected", done.stdout)
    assert sorted(tmp_path.iterdir()) == before


def test_students_words_stay_text_in_xml_and_in_the_log(tmp_path):
    answer = f"def compute_alpha(error):\n    raise ValueError({RUDE!r})"
    notebook = save(solved(compute_alpha=answer), tmp_path / "ann.ipynb")
    options = ["-k", "compute_alpha", "--junitxml", tmp_path / "report.xml"]
    done = boostlab("pytest", notebook, *options, env=os.environ | {"GITHUB_ACTIONS": "true"})
    for case in junit(tmp_path / "report.xml").values():
        assert "ValueError: </failure>]]><b>" in case.find("failure").text
    first, *rest, last = done.stdout.splitlines()
    token = re.fullmatch(r"::stop-commands::(\w{32})", first)[1]
    assert last == f"::{token}::" and "::error::forged" in rest
    assert "\x1b" not in done.stdout


def test_unreadable_work_is_an_error_and_not_a_failure(tmp_path):
    (tmp_path / "ann.ipynb").write_bytes(b"")
    done = boostlab("pytest", "ann.ipynb", "--junitxml", "report.xml", cwd=tmp_path)
    assert done.returncode == 1
    assert all(
        "Not graded" in c.find("error").text for c in junit(tmp_path / "report.xml").values()
    )


def summary_of(results):
    return github.summary(class_of(results).standings)


def table_cells(markdown):
    """What a reader sees in each row of the last table. It fails if any of it is not text."""
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    table = ElementTree.fromstring(f"<div>{html}</div>").findall("table")[-1]
    assert {node.tag for node in table.find("tbody").iter()} <= {
        "tbody",
        "tr",
        "td",
        "code",
        "strong",
    }
    return [["".join(cell.itertext()) for cell in row] for row in table.find("tbody")]


@pytest.mark.parametrize(
    "text",
    ["a|b", "`", "``a`", "<img src=x>", "[a](b)", "**a** _b_ &amp; $x$ @staff", "a\\", "王 伟"],
)
def test_students_words_stay_text_in_the_summary(text):
    summary = summary_of([Result(text, "unreadable", None, 100, f"{text}\n# {text}")])
    assert table_cells(summary) == [[text, "unreadable", f"{text} # {text}"]]


def test_the_summary_counts_only_work_that_has_a_mark():
    results = [
        Result("ann", "graded", 6, 6, exercises=[Verdict("alpha", 6, 6, "passed")]),
        Result("bob", "graded", 3, 6, exercises=[Verdict("alpha", 3, 6, "failed")]),
        Result("cy", "error", None, 6, "the grader failed"),
    ]
    summary = summary_of(results)
    assert "2 of 3 graded. Mean 4.5, median 4.5, out of 6." in summary
    assert "| `alpha` | 4.5 | 6 | 1 |" in summary
    rows = [["cy", "error", "the grader failed"], ["ann", "6", ""], ["bob", "3", "alpha"]]
    assert table_cells(summary) == rows


def test_the_summary_fits_githubs_limit():
    lost = [Verdict(name, 0, 5, "failed") for name in LAB.exercises]
    usual = [Result(f"student_{n}", "graded", 0, 100, exercises=lost) for n in range(2000)]
    assert len(summary_of(usual).encode()) < 1 << 20
    assert "student_1999" in summary_of(usual)
    worst = summary_of([Result("𝕏" * 999, "unreadable", None, 100, "𝕏" * 999)] * 2000)
    assert len(worst.encode()) < 1 << 20
    assert f"{2000 - worst.count('**unreadable**'):,} more are in grades.csv" in worst


def run_step(workflow, words, cwd, **variables):
    """Run the step whose command holds `words`, as the runner does."""
    (job,) = yaml.safe_load(workflow.read_text())["jobs"].values()
    (script,) = [step["run"] for step in job["steps"] if words in step.get("run", "")]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path} | {name: str(value) for name, value in variables.items()}
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")


def repository(folder, notebook):
    shutil.copytree(LAB.release, folder)
    save(notebook, folder / "adaboost.ipynb")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@b.invalid commit -qm a"
    subprocess.run(git, shell=True, cwd=folder, check=True)


@pytest.mark.linux
@pytest.mark.slow
def test_the_staff_workflow_grades_repositories(tmp_path):
    init(course := tmp_path / "course")
    shutil.copyfile(ROOT / "boostlab.toml", course / "boostlab.toml")  # so that nothing is drawn
    shutil.copytree(LAB.release, course / "release/adaboost")
    repository(tmp_path / "server/ann/lab", solved())
    repository(tmp_path / "server/bob/lab", solved(compute_alpha=UNGUARDED))
    (course / "list.txt").write_text(
        "\ufeff# Lab A\r\nann ann/lab\r\n\r\nbob/lab\r\ncy,cy/gone", "utf-8"
    )
    workflow = course / ".github/workflows/grade.yml"
    runner = {"RUNNER_TEMP": tmp_path, "SUBMISSIONS": "list.txt", "GITHUB_ENV": tmp_path / "env"}
    server = (tmp_path / "server").as_uri()
    cloned = run_step(workflow, " clone ", course, **runner, GITHUB_SERVER_URL=server, TOKEN="t")
    assert cloned.stdout == "::warning::cy/gone was not cloned, so cy gets no mark.\n"
    runner |= dict([(tmp_path / "env").read_text().strip().split("=", 1)])
    summary = tmp_path / "summary.md"
    graded = run_step(workflow, "boostlab grade", course, **runner, GITHUB_STEP_SUMMARY=summary)
    assert graded.returncode == 0, graded.stderr
    assert [row[:2] for row in table_cells(summary.read_text())] == [
        ["cy", "unreadable"],
        ["ann", "100"],
        ["bob_lab", "98.5"],
    ]
    assert result(tmp_path / "results", "ann")["repairs"] == []  # the release's files are routine


def with_programs(folder, **scripts):
    """A PATH on which these programs are the test's own."""
    for name, script in scripts.items():
        files.write(folder / name, f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


@pytest.mark.linux
@pytest.mark.parametrize(("url", "gets_token"), [("git.invalid", True), ("other.invalid", False)])
def test_the_staff_workflow_sends_the_kit_s_token_to_its_own_server_alone(
    tmp_path, url, gets_token
):
    path = with_programs(
        tmp_path, python=f"git config --get-urlmatch http.extraHeader https://{url}/a"
    )
    runner = {"BOOSTLAB": "kit", "TOKEN": "t", "GITHUB_SERVER_URL": "https://git.invalid"}
    done = run_step(TEMPLATES / "grade.yml", "BOOSTLAB:?", tmp_path, PATH=path, **runner)
    assert ("Authorization: Basic" in done.stdout) == gets_token


@pytest.mark.linux
def test_the_staff_workflow_takes_a_download_from_a_release(tmp_path):
    path = with_programs(tmp_path, gh='echo "$@"')
    runner = {"RUNNER_TEMP": tmp_path, "SUBMISSIONS": "release:hw1", "GITHUB_ENV": tmp_path / "env"}
    done = run_step(TEMPLATES / "grade.yml", "gh release", tmp_path, PATH=path, **runner)
    assert done.stdout == f"release download --dir {tmp_path}/download -- hw1\n"
    assert (tmp_path / "env").read_text() == f"FETCHED={tmp_path}/download\n"


@pytest.mark.linux
@pytest.mark.parametrize(("notebook", "code", "total"), [(solved, 0, 100), (blank, 1, 0)])
def test_the_student_workflow_runs_the_public_checks(tmp_path, notebook, code, total):
    folder = shutil.copytree(LAB.release, tmp_path / "lab")
    save(notebook(), folder / "adaboost.ipynb")
    workflow, summary = folder / ".github/workflows/check.yml", tmp_path / "summary.md"
    done = run_step(workflow, "-m boostlab", folder, GITHUB_STEP_SUMMARY=summary)
    assert done.returncode == code, done.stderr
    assert re.search(rf"Points so far +{total} / 100", summary.read_text())
