"""The release is fresh, repeatable, and never gives the solutions away."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from authoring import editing, new
from kit import (
    LAB,
    ROOT,
    SOURCE,
    boostlab,
    cell,
    changed,
    code,
    edit,
    finals,
    here,
    lab_in,
    result,
    save,
    solved,
)
from term import grade, work

from autograder.cases import refresh, store
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import contents
from autograder.release import leaks, notebook


def test_the_committed_release_is_fresh():
    run = boostlab("release", "--check")
    assert run.returncode == 0, run.stdout + run.stderr
    with zipfile.ZipFile(ROOT / "release/adaboost.zip") as archive:
        assert set(archive.namelist()) == {f"adaboost/{name}" for name in contents(LAB.release)}


def inputs(folder):
    found = {p.name: json.loads(p.read_bytes()) for p in folder.rglob("*.json") if p.stem != "lab"}
    return {name: [case["args"] for case in each["cases"]] for name, each in found.items()}


def test_a_failed_release_leaves_the_old_one(short):
    before = contents(short)
    shutil.copy(short / "solutions/adaboost/weak.py", short / "source/adaboost/.notes")
    assert ".notes would give students" in here(short, "release", code=2)
    (short / "source/adaboost/.notes").unlink()
    assert contents(short) == before


def test_comments_and_docstrings_leave_the_cases_fresh(own_course):
    edit(own_course / "solutions/adaboost/weak.py", "    ### BEGIN", "    # Ours.\n    ### BEGIN")
    edit(own_course / "solutions/adaboost/weak.py", '    """What', '    """Just what')
    lab = lab_in(own_course)
    assert store.stale(lab, lab.seed, lab.hidden_cases) == {}


def remade(lab, name):
    refresh.refresh(lab, [store.Target(lab.seed, lab.hidden_cases, lab.hidden_cases)], only=[name])
    assert name not in store.stale(lab, lab.seed, lab.hidden_cases)
    return store.Stored.read(lab.hidden_cases, name).content


def test_a_rewritten_solution_keeps_its_cases_and_a_changed_one_its_inputs(short):
    before = store.Stored.read(lab_in(short).hidden_cases, "compute_alpha").content
    edit(short / "solutions/adaboost/boosting.py", "0.5 * np.log", "1 / 2 * np.log")
    after = remade(lab_in(short), "compute_alpha")
    assert after["cases"] == before["cases"]
    assert after["mistakes"] == before["mistakes"]
    edit(short / "solutions/adaboost/boosting.py", "1 / 2 * np.log", "0.6 * np.log")
    after = remade(lab_in(short), "compute_alpha")
    assert after["cases"][1]["args"] == before["cases"][1]["args"]
    assert after["cases"][1]["expected"] == pytest.approx(1.2 * before["cases"][1]["expected"])
    assert after["mistakes"] != before["mistakes"]


@pytest.mark.slow
def test_rewording_changes_no_input_and_grade_draws_none(short):
    lab = lab_in(short)
    before = inputs(lab.hidden_cases)
    edit(lab.checks / "_hints.py", 'STRICT = f"', 'STRICT = f"Ours. ')
    edit(lab.checks / "compute_alpha.py", "Follows the formula", "Obeys the formula")
    stored = contents(lab.hidden_cases)
    assert "Run: boostlab release" in grade(short, save(work(), short / "ann.ipynb"), code=2)
    assert contents(lab.hidden_cases) == stored
    here(short, "release")
    assert inputs(lab.hidden_cases) == before
    assert b"Ours. " in (lab.release / "boostlab/public/weakClassifier_predict.json").read_bytes()


@pytest.mark.parametrize(
    "damage",
    [lambda text: "null", lambda text: text[:999], lambda text: text.replace("0.25", "0.26")],
)
def test_damaged_cases_are_named_and_not_drawn_again(short, damage):
    path = short / "checks/adaboost/cases/compute_alpha.json"
    path.write_text(damaged := damage(path.read_text()))
    said = grade(short, save(work(), short / "ann.ipynb"), code=2)
    assert f"{path} is damaged" in said
    assert "Run: boostlab release" in said
    assert path.read_text() == damaged


def test_a_new_convention_stops_the_release_and_lists_what_rests_on_the_old(short):
    before = contents(short / "checks")
    shutil.copytree(LAB.checks / "answers", short / "checks/adaboost/answers")
    edit(short / "solutions/adaboost/weak.py", "] >= threshold, pos", "] > threshold, pos")
    edit(short / "solutions/adaboost/boosting.py", "0.5 * np.log", "np.log")
    said = here(short, "release", code=2)
    assert "the mistake strict-threshold now passes. Its hint:" in said
    assert "the mistake half-dropped now passes" in said
    assert 'the check "A point on the threshold gets pos" now fails the right' in said
    assert before.items() <= contents(short / "checks").items()


@pytest.mark.slow
def test_a_course_s_own_rule_and_solution_reach_both_check_and_the_grader(short):
    lab = lab_in(short)
    edit(lab.source / "lab/rules/base.py", "TOLERANCE = 1e-5", "TOLERANCE = 1e-2")
    edit(lab.solution_folder / "boosting.py", "1e-10", "1e-12")
    here(short, "release")
    near = changed("weakClassifier_predict", "return np", "return 1.001 * np")
    save(solved(weakClassifier_predict=near), short / "ann.ipynb")
    command = [sys.executable, "-m", "boostlab", short / "ann.ipynb"]
    assert subprocess.run(command, cwd=lab.release, capture_output=True).returncode == 0
    grade(short, "ann.ipynb")
    assert result(short / "results", "ann")["exercises"][0]["score"] == 4
    assert "1e-12" in (lab.source / "adaboost.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("import autograder", "ModuleNotFoundError"), ("open({kept!r})", "students do not have")],
)
def test_a_notebook_that_needs_what_students_lack_is_not_released(short, line, cause):
    with editing(short) as source:
        source["cells"].append(
            new("given", line.format(kept=str(short / "checks/adaboost/_data.py")))
        )
    assert cause in here(short, "release", code=2)


def test_the_instructor_can_run_the_source_notebook(short):
    command = [sys.executable, "-P", "-m", "boostlab"]
    run = subprocess.run(command, cwd=short / "source/adaboost", capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "10 / 10" in run.stdout


def test_an_edited_answer_cell_is_never_overwritten():
    source = json.loads(SOURCE.read_bytes())
    cell(source, "compute_alpha")["source"] = changed("compute_alpha", "1e-10", "1e-12")
    with pytest.raises(UserError, match="answer cell of compute_alpha was edited"):
        notebook.fill_answers(LAB, "adaboost", source)


def test_leaks_are_found_in_other_forms(tmp_path):
    line = "return np.where(x[:, dim] >= threshold, pos, -pos)"
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.py", line * 9)
    page = line.replace(">=", '<span class="o">&gt;=</span>')
    for data in [line.encode("utf-16"), page.encode(), (tmp_path / "a.zip").read_bytes()]:
        with pytest.raises(UserError, match="would give students"):
            leaks.check(LAB, {"extra": data})


def test_another_assignment_s_solution_module_is_a_leak_too():
    module = (ROOT / "solutions/adaboost/weak.py").read_bytes()
    module = module[: module.index(b"BEGIN SOLUTION")] + b"BEGIN SOLUTION"
    with pytest.raises(UserError, match="perhaps another assignment's"):
        leaks.check(LAB, {"helpers.py": module})


def test_init_makes_a_course_with_its_own_seed(tmp_path):
    assert boostlab("init", tmp_path / "new", cwd=tmp_path).returncode == 0
    made = lab_in(tmp_path / "new")
    assert made.seed != LAB.seed
    assert made.exercises == LAB.exercises
    assert "inside the course" in here(tmp_path, "init", "new/submitted/other", code=2)
    assert "not empty" in boostlab("init", tmp_path / "new", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("seed = 'x'", "seed"),
        ("", "seed"),
        ("seed = 1\nseconds = 1", "unknown field `seconds`"),
        ("seed = 1\n[limits]\nsecs = 1", "unknown field `secs`"),
        ("seed = 1\n[limits]\nseconds = '3'", "got `str` - at `limits.seconds`"),
        ("seed = 1\n[limits]\nseconds = nan", "limits.seconds"),
        ("seed = 1\n[limits", "at end of document"),
    ],
)
def test_bad_settings_are_named(tmp_path, settings, cause):
    (tmp_path / "boostlab.toml").write_text(settings)
    with pytest.raises(UserError, match=f"boostlab.toml is not valid: .*{re.escape(cause)}"):
        Course(tmp_path)


def test_limits_may_be_written_as_decimals(own_course):
    edit(own_course / "boostlab.toml", "memory_mb = 1024", "memory_mb = 1024.0")
    here(own_course, "grade", save(solved(), own_course / "ann.ipynb"), "--out", "results")
    assert result(own_course / "results", "ann")["score"] == 100


def test_a_course_that_comes_with_a_student_s_work_is_never_used(short):
    folder = short / "submitted/ann/adaboost"
    save(work(), folder / "adaboost.ipynb")
    (folder / "boostlab.toml").write_text("seed = 1")
    (folder / "nbgrader_config.py").write_text("open('ran', 'w')")
    here(folder, "grade", "adaboost.ipynb", "--out", short / "results")
    assert list(finals(short / "results").values()) == [12]
    assert not (folder / "ran").exists()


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
    assert "A point on the threshold gets `pos`." in run.stdout


def test_the_page_on_adding_an_exercise_works(own_course, tmp_path):
    page = (ROOT / "docs/exercises.md").read_text("utf-8")
    blocks = re.findall(r"(?s)```python\n(.*?)```", page)
    start = next(n for n, block in enumerate(blocks) if block.startswith("def margins"))
    solution, checks = blocks[start : start + 2]
    with (own_course / "solutions/adaboost/boosting.py").open("a") as file:
        file.write(f"\n\n{solution}")
    (own_course / "checks/adaboost/margins.py").write_text(checks)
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
    assert found["max_score"] == 104
    assert found["exercises"][-1]["status"] == "failed"
    assert found["exercises"][-1]["mistake"] == "not-scaled"
