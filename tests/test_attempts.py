"""Nobody's work is dropped, merged or overwritten, whatever the order of the runs."""

import json
import shlex
import shutil
import subprocess
import sys

from kit import LAB, arguments, finals, here, result, save
from term import (
    RIGHT_TOO,
    WRONG,
    download,
    grade,
    page_of,
    report_of,
    set_points,
    text_of,
    to_canvas,
    work,
)

from autograder.cases import refresh
from autograder.intake.attempt import NOT_OPENED, Attempt, Identity
from autograder.marks.attempts import Ledger, Record


def stored(root):
    return [path.read_bytes() for path in (root / "results").glob("**/attempts/*/*")]


def remedies(said):
    """The commands that a summary offers."""
    lines = [line for line in said.splitlines() if line.startswith("    boostlab ")]
    return [
        shlex.split(command, comments=True)[1:]
        for line in lines
        for command in line.split("  or  ")
    ]


def test_an_earlier_download_does_not_undo_a_resubmission(short):
    download(short / "first.zip", ann_101_9001_hw=work(), bob_102_9002_hw=work(WRONG))
    download(short / "second.zip", ann_101_9001_hw=work(), bob_102_9003_hw=work())
    grade(short, "first.zip")
    said = grade(short, "second.zip")
    assert "Resubmissions (the earlier attempts are kept):\n  bob_102\n\n" in said
    assert "Resubmissions" not in grade(short, "first.zip")
    assert finals(short / "results") == {"ann_101": 12, "bob_102": 12}
    assert len(stored(short)) == 3


def test_an_older_upload_that_comes_later_is_kept_but_does_not_count(short):
    grade(short, download(short / "second.zip", bob_102_9003_hw=work()))
    grade(short, download(short / "first.zip", bob_102_9002_hw=work(WRONG)))
    assert finals(short / "results") == {"bob_102": 12}
    assert len(stored(short)) == 2


def test_files_seen_before_change_nothing_and_can_be_chosen(short):
    grade(short, save(work(WRONG), short / "a/ann.ipynb"))
    grade(short, save(work(), short / "b/ann.ipynb"))
    said = grade(short, "a")
    assert finals(short / "results") == {"ann": 12}
    here(short, *shlex.split(said.split("To count these: ")[1].splitlines()[0])[1:])
    assert finals(short / "results") == {"ann": 4}


def test_the_same_bytes_under_another_name_are_a_new_attempt(short):
    alpha = "from mystats import half\n" + RIGHT_TOO.replace("0.5 * ", "half() * ")
    save(work(alpha), short / "in/bo/adaboost.ipynb")
    (module := short / "in/bo/mystats (1).py").write_text("def half():\n    return 0.5")
    grade(short, "in")
    module.rename(module.with_name("mystats.py"))
    assert "Resubmissions" in grade(short, "in")
    assert finals(short / "results") == {"bo": 12}


def test_a_later_upload_of_earlier_files_counts(short):
    for number, alpha in enumerate([WRONG, None, WRONG], 9001):
        grade(short, download(short / "class.zip", **{f"bob_102_{number}_hw": work(alpha)}))
    assert finals(short / "results") == {"bob_102": 4}


def test_an_older_upload_does_not_undo_a_file_that_was_sent_instead(short):
    grade(short, download(short / "second.zip", bob_102_9003_hw={"cells": 1}))
    grade(short, save(work(), short / "bob_102.ipynb"))
    grade(short, download(short / "first.zip", bob_102_9002_hw=work(WRONG)))
    assert finals(short / "results") == {"bob_102": 12}


def test_a_student_whose_name_changes_in_canvas_is_one_student(short):
    grade(short, download(short / "first.zip", liann_101_9001_hw=work(WRONG)))
    grade(short, download(short / "second.zip", ngann_101_9002_hw=work()))
    assert finals(short / "results") == {"liann_101": 12}


def test_a_truncated_resubmission_holds_and_the_earlier_attempt_can_be_chosen(short):
    path = save(work(), short / "in/ann.ipynb")
    whole = path.read_bytes()
    grade(short, "in")
    path.write_bytes(whole[:500])
    said = grade(short, "in")
    assert finals(short / "results") == {"ann": None}
    assert whole in stored(short)
    here(short, *shlex.split(said.split("for the earlier attempt,  ")[1].splitlines()[0])[1:])
    grade(short, "in")
    assert finals(short / "results") == {"ann": 12}


def test_a_file_sent_in_place_of_an_unreadable_upload_reaches_the_student_s_row(short):
    download(short / "class.zip", ann_101_9001_hw=work(), bob_102_9002_hw={"cells": 1})
    command = remedies(grade(short, "class.zip"))[0]
    save(work(), short / command[1])
    here(short, *command)
    grade(short, "class.zip")
    assert finals(short / "results") == {"ann_101": 12, "bob_102": 12}
    assert result(short / "results", "bob_102")["identity"]["lms_id"] == "102"


def test_one_id_twice_in_a_run_is_held_until_one_is_chosen(short):
    save(work(WRONG), short / "ontime/ann.ipynb")
    save(work(), short / "ontime/bo.ipynb")
    save(work(), short / "late/ann.ipynb")
    grade(short, "ontime")
    said = grade(short, "ontime", "late")
    assert finals(short / "results") == {"ann": None, "bo": 12}
    assert to_canvas(short, "ann", "bo") == {"bo": 12}
    here(short, *remedies(said)[1])
    grade(short, "ontime", "late")
    assert finals(short / "results") == {"ann": 12, "bo": 12}


def test_a_folder_of_several_students_is_held_and_the_layout_settles_it(short):
    for name in ("monday/ann", "monday/bo", "tuesday/cy", "tuesday/di"):
        save(work(prose=f"By {name}."), short / f"in/{name}.ipynb")
    said = grade(short, "in")
    assert "monday (held: several different files)" in said
    grade(short, "in", "--layout", "files")
    assert list(finals(short / "results")) == ["ann", "bo", "cy", "di"]
    assert len(stored(short)) == 8


def test_students_folders_whose_files_share_a_name_are_held_and_the_layout_settles_it(short):
    save(work(WRONG), short / "cy/hw1.ipynb")
    save(work(), short / "di/hw1.ipynb")
    assert "--layout folders" in grade(short, "cy", "di")
    grade(short, "cy", "di", "--layout", "folders")
    assert finals(short / "results") == {"cy": 4, "di": 12}


def test_a_layout_for_one_student_changes_no_other_and_can_be_taken_back(short):
    save(work(WRONG), short / "in/ann/adaboost_v1.ipynb")
    save(work(), short / "in/ann/bo.ipynb")
    save(work(WRONG), short / "in/bo/late2.ipynb")
    (as_files,) = remedies(grade(short, "in"))
    as_folders = [*as_files[:-1], "folders"]
    for _ in range(2):
        here(short, *as_files)
        grade(short, "in")
        assert finals(short / "results") == {"adaboost_v1": 4, "ann-bo": 12, "bo": 4}
        here(short, *as_folders)
        grade(short, "in")
        assert finals(short / "results") == {"ann": 12, "bo": 4}
    assert sorted(path.name for path in short.glob("results/students/*")) == ["ann", "bo"]


def test_a_layout_for_the_whole_class_can_be_taken_back(short):
    save(work(WRONG), short / "in/ann/adaboost_v1.ipynb")
    save(work(), short / "in/ann/adaboost_v2.ipynb")
    save(work(WRONG), short / "in/bo/late2.ipynb")
    grade(short, "in")
    grade(short, "in", "--layout", "files")
    assert list(finals(short / "results")) == ["adaboost_v1", "adaboost_v2", "late2"]
    grade(short, "in", "--layout", "folders")
    assert finals(short / "results") == {"ann": 12, "bo": 4}


def test_one_student_s_several_files_are_settled_for_good(short):
    save(work(WRONG), short / "in/ann/draft.ipynb")
    save(work(), short / "in/ann/last.ipynb")
    save(work(), short / "in/bo.ipynb")
    grade(short, "in")
    assert finals(short / "results") == {"ann": None, "bo": 12}
    grade(short, "in", "--layout", "folders")
    grade(short, "in")
    assert finals(short / "results") == {"ann": 12, "bo": 12}


def test_of_copies_the_best_counts(short):
    save(work(WRONG), short / "in/ann/adaboost.ipynb")
    save(work(), short / "in/ann/adaboost (1).ipynb")
    save(work(), short / "in/bo.ipynb")
    grade(short, "in")
    assert result(short / "results", "ann")["file"] == "adaboost (1).ipynb"
    assert finals(short / "results")["ann"] == 12


def test_a_change_regrades_everyone_from_the_stored_attempts(short):
    first = save(work(), short / "ann.ipynb")
    grade(short, first)
    first.unlink()
    set_points(short, "check_compute_alpha", 3)
    said = grade(short, save(work(), short / "bo.ipynb"))
    assert "ann: 12 -> 9 (compute_alpha 6 -> 3), as the points changed" in said
    assert finals(short / "results") == {"ann": 9, "bo": 9}
    assert json.loads((short / "results/history/ann-result-1.json").read_bytes())["score"] == 12


def test_an_export_after_a_change_regrades_first(short):
    grade(short, save(work(), short / "ann.ipynb"))
    set_points(short, "check_compute_alpha", 3)
    assert to_canvas(short, "ann", most=14) == {"ann": 9}
    assert "9 / 14" in text_of(page_of(short, "ann"))


def test_the_marks_that_moved_stay_listed_until_marks_move_again(short):
    grade(short, save(work(WRONG), short / "ann.ipynb"), save(work(WRONG), short / "bo.ipynb"))
    grade(short, save(work(), short / "ann.ipynb"))
    grade(short, save(work(RIGHT_TOO), short / "ann.ipynb"))
    here(short, "report", "--results", "results")
    assert "ann: 4 -> 12" in report_of(short)
    grade(short, save(work(), short / "bo.ipynb"))
    assert "bo: 4 -> 12" in report_of(short)
    assert "ann: 4 -> 12" not in report_of(short)


def test_two_runs_at_once_lose_nothing(short):
    command = [sys.executable, "-P", "-m", "autograder", *arguments(["grade", "--out", "results"])]
    paths = [save(work(), short / f"{name}.ipynb") for name in ("ann", "bo")]
    runs = [subprocess.Popen([*command, path], cwd=short) for path in paths]
    assert [run.wait() for run in runs] == [0, 0]
    assert finals(short / "results") == {"ann": 12, "bo": 12}


def test_a_stored_attempt_that_was_changed_is_never_graded(short):
    grade(short, save(work(WRONG), short / "ann.ipynb"))
    (path,) = (short / "results").glob("**/attempts/*/*")
    save(work(), path)
    set_points(short, "essay", 4)
    assert f"{path.name} is missing or has been changed" in grade(short, code=2)


def test_results_for_another_seed_are_not_regraded_unasked(short):
    grade(short, save(work(), short / "ann.ipynb"))
    (short / "boostlab.toml").write_text("seed = 5")
    assert "are for another seed" in here(short, "report", "--results", "results", code=2)


def test_the_folder_s_own_seed_stays_until_another_is_given(short, monkeypatch):
    def draw(assignment, seed, folder):  # drawing takes seconds
        shutil.copytree(assignment.hidden_cases, folder, dirs_exist_ok=True)

    def seed():
        return json.loads((short / "results/folder.json").read_bytes())["seed"]

    monkeypatch.setattr(refresh, "into", draw)
    grade(short, save(work(), short / "ann.ipynb"), "--seed", 5)
    before = result(short / "results", "ann")
    grade(short, save(work(), short / "bo.ipynb"))
    assert result(short / "results", "ann") == before
    assert seed() == 5
    grade(short, "--seed", LAB.seed)
    assert seed() is None


def test_data_that_was_once_refused_as_an_archive_makes_no_resubmission(tmp_path):
    ledger, name = Ledger(tmp_path, Record("ann")), "x.csv.gz"
    entry = ledger.add(Attempt(Identity(), {"a.ipynb": b"a"}, {name: f"{name} {NOT_OPENED}"}))
    assert ledger.find(Attempt(Identity(), {"a.ipynb": b"b", name: b"x"}, {})) is None
    assert ledger.find(Attempt(Identity(), {"a.ipynb": b"a", name: b"x"}, {})) is entry
    assert ledger.load(entry).files[name] == b"x"
