"""The release is fresh, repeatable, and never gives the solutions away."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from kit import (
    LAB,
    ROOT,
    SOURCE,
    boostlab,
    cell,
    changed,
    code,
    result,
    save,
    solved,
)

from autograder.cases import store
from autograder.course import Course
from autograder.errors import UserError
from autograder.release import leaks, notebook


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_the_committed_release_is_fresh():
    run = boostlab("release", "--check")
    assert run.returncode == 0, run.stdout + run.stderr
    with zipfile.ZipFile(ROOT / "release/adaboost.zip") as archive:
        assert set(archive.namelist()) == {f"adaboost/{name}" for name in contents(LAB.release)}


def test_a_failed_release_leaves_the_old_one(own_course):
    shutil.copytree(ROOT / "release", own_course / "release")
    shutil.copy(own_course / "solutions/weak.py", own_course / "source/adaboost/notes.txt")
    run = boostlab("release", cwd=own_course)
    assert (run.returncode, "notes.txt would give students" in run.stderr) == (2, True)
    assert contents(own_course / "release") == contents(ROOT / "release")


def test_the_course_s_own_solutions_are_released_and_used(own_course, tmp_path):
    edit(own_course / "solutions/weak.py", "column.max(), n_steps)", "column.max(), n_steps + 1)")
    assert store.stale(Course(own_course), LAB.seed, own_course / "cases") == ["grid_search"]
    assert boostlab("release", "--check", cwd=own_course).returncode == 1
    run = boostlab("release", cwd=own_course)
    assert run.returncode == 0, run.stderr
    assert "n_steps + 1" in (own_course / "source/adaboost/adaboost.ipynb").read_text("utf-8")
    boostlab(
        "grade", save(solved(), tmp_path / "old.ipynb"), "--out", tmp_path / "out", cwd=own_course
    )
    assert result(tmp_path / "out", "old")["score"] == 95


def test_comments_and_docstrings_leave_the_cases_fresh(own_course):
    edit(own_course / "solutions/weak.py", "on a regular grid", "on a grid")
    edit(own_course / "solutions/weak.py", "# it is a float", "# a float")
    assert store.stale(Course(own_course), LAB.seed, own_course / "cases") == []


def test_an_edited_answer_cell_is_never_overwritten(course):
    source = json.loads(course.notebook.read_bytes())
    cell(source, "compute_alpha")["source"] = changed("compute_alpha", "1e-10", "1e-12")
    with pytest.raises(UserError, match="answer cell of compute_alpha was edited"):
        notebook.fill_answers(course, source)


def test_leaks_are_found_in_other_forms(course, tmp_path):
    line = "return np.where(x[:, dim] >= threshold, pos, -pos)"
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.py", line * 9)
    page = line.replace(">=", '<span class="o">&gt;=</span>')
    for data in [line.encode("utf-16"), page.encode(), (tmp_path / "a.zip").read_bytes()]:
        with pytest.raises(UserError, match="would give students"):
            leaks.check(course, {"extra": data})


def test_init_makes_a_course_with_its_own_seed(tmp_path):
    assert boostlab("init", tmp_path / "new", cwd=tmp_path).returncode == 0
    made = Course(tmp_path / "new")
    assert (made.seed != LAB.seed, made.exercises) == (True, LAB.exercises)
    assert "not empty" in boostlab("init", tmp_path / "new", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    "settings", ["seed = 'x'", "seed = 1\n[limits]\nsecs = 1", "seed = 1\nseconds = 1", ""]
)
def test_bad_settings_are_named(tmp_path, settings):
    (tmp_path / "boostlab.toml").write_text(settings)
    with pytest.raises(UserError, match="boostlab.toml is not valid"):
        Course(tmp_path)


def test_the_release_checks_on_its_own(tmp_path):
    shutil.copytree(LAB.release, tmp_path / "lab")
    strict = changed("weakClassifier_predict", "] >= threshold, pos", "] > threshold, pos")
    save(solved(weakClassifier_predict=strict), tmp_path / "lab/adaboost.ipynb")
    command = [sys.executable, "-m", "boostlab", "adaboost.ipynb"]
    environment = {name: value for name, value in os.environ.items() if "GITHUB" not in name}
    run = subprocess.run(
        command, cwd=tmp_path / "lab", capture_output=True, text=True, env=environment
    )
    assert run.returncode == 1
    assert "Which side do they belong to?" in run.stdout
    assert "This uses `weakClassifier_predict`" in run.stdout


@pytest.mark.slow
def test_the_page_on_adding_an_exercise_works(own_course, tmp_path):
    page = (ROOT / "docs/exercises.md").read_text("utf-8")
    solution, checks = re.findall(r"(?s)```python\n(.*?)```", page)
    with (own_course / "solutions/boosting.py").open("a") as file:
        file.write(f"\n\n{solution}")
    (own_course / "autograder/exercises/margins.py").write_text(checks)
    source = json.loads(SOURCE.read_bytes())
    for like, grade_id, text in [("", "margins", ""), ("check_", "test_margins", "check(margins)")]:
        about = cell(source, f"{like}strong_classify")["metadata"]["nbgrader"] | {
            "grade_id": grade_id
        }
        source["cells"].insert(-2, code(text) | {"id": grade_id, "metadata": {"nbgrader": about}})
    save(source, own_course / "source/adaboost/adaboost.ipynb")
    run = boostlab("release", cwd=own_course)
    assert run.returncode == 0, run.stderr

    wrong = solved()
    wrong["cells"].append(code(solution.replace(" / alpha.sum()", "")))
    boostlab("grade", save(wrong, tmp_path / "a.ipynb"), "--out", tmp_path / "out", cwd=own_course)
    found = result(tmp_path / "out", "a")
    assert (found["score"], found["max_score"]) == (100, 104)
    assert found["exercises"][-1]["mistake"] == "not-scaled"
