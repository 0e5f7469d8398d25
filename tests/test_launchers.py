"""Each launcher gives the same marks, and one that does not confine grades nobody."""

import sys
from contextlib import closing
from pathlib import Path

import pytest
from kit import LAB, changed, here, lab_in, result, save, solved
from term import work

from autograder.cases import store
from autograder.grading.judge import Judge
from autograder.sandbox import client, proof
from autograder.sandbox.client import Sandbox
from autograder.sandbox.launchers import macos
from autograder.sandbox.launchers.launcher import CannotConfine
from autograder.sandbox.launchers.new_process import NewProcess, Seatbelt
from autograder.settings import Limits
from boostlab.cells import Cell
from boostlab.program import Program

PREDICT, ALPHA = "weakClassifier_predict", "compute_alpha"
SWALLOWS = "while True:\n        try:\n            while True: pass\n        except: pass"
ANSWERS = {
    "right": {},
    "an early bug": {PREDICT: changed(PREDICT, ">= threshold, pos", "> threshold, pos")},
    "a bare except": {ALPHA: f"def compute_alpha(error):\n    {SWALLOWS}"},
    "a crash": {ALPHA: "def compute_alpha(error):\n    import ctypes; ctypes.string_at(0)"},
}


class Leaky(NewProcess):
    """It claims to confine, as a profile with a hole would."""

    confines = True


@pytest.fixture(scope="module")
def unconfined():
    lab = lab_in(LAB.root)
    lab.limits = Limits(seconds=1)
    with closing(Judge(lab, store.read(lab, lab.hidden_cases), Sandbox(lab, trust=True))) as judge:
        yield judge


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_new_process_gives_the_marks_of_the_usual_launcher(judge, unconfined, kind, monkeypatch):
    monkeypatch.setattr(judge.sandbox, "limits", unconfined.sandbox.limits)
    asked = [PREDICT, "weakClassifier_error", ALPHA]
    cells = [Cell(ANSWERS[kind].get(name, LAB.solution(name))) for name in asked]
    usual, new = (each.mark(Program(cells, LAB.functions), asked) for each in (judge, unconfined))
    assert [(v.score, v.mistake) for v in new] == [(v.score, v.mistake) for v in usual]
    assert [v.name for v in new if v.status != "passed"] == list(ANSWERS[kind])


@pytest.mark.skipif(sys.platform not in client.CONFINING, reason="nothing confines here")
def test_the_proof_tries_every_act_and_finds_each_as_it_should_be(judge):
    findings = judge.sandbox.findings
    assert len(findings) == len(proof.NEEDED | proof.FORBIDDEN | proof.reading_installed_kits())
    assert [finding.text for finding in findings if not finding.is_right] == []


@pytest.mark.linux
def test_a_launcher_that_does_not_confine_grades_nobody(
    released_short_course, tmp_path, monkeypatch
):
    monkeypatch.setitem(client.CONFINING, "linux", Leaky)
    canary = tmp_path / "ran"
    path = save(
        work(f"open({str(canary)!r}, 'w')\ndef compute_alpha(e): ..."), tmp_path / "a.ipynb"
    )
    said = here(released_short_course, "grade", path, "--out", tmp_path / "out", code=2)
    for act in (
        "read a file",
        "read the grader",
        "change a file",
        "reach a listener",
        "start a program",
    ):
        assert f"can {act}" in said
    assert "can signal its parent" in said
    assert "--trust" in said
    assert not canary.exists()
    assert not list(tmp_path.glob("out/students/*/result.json"))


@pytest.mark.linux
def test_seatbelt_fails_safely_where_there_is_none(monkeypatch):
    monkeypatch.setitem(client.CONFINING, "linux", Seatbelt)
    with closing(Sandbox(LAB)) as sandbox, pytest.raises(CannotConfine, match="no Seatbelt"):
        sandbox.child()


@pytest.mark.linux
def test_a_system_with_no_confinement_is_told_how_to_go_on(own_course, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "CONFINING", {})
    command = ["grade", save(solved(), tmp_path / "ann.ipynb"), "--out", tmp_path / "out"]
    said = here(own_course, *command, code=2)
    assert "Dockerfile" in said
    assert "--trust" in said
    here(own_course, *command, "--trust")
    assert result(tmp_path / "out", "ann")["score"] == 100


@pytest.mark.parametrize(("system", "advice"), [("linux", "RHEL 9.6"), ("win32", "WSL2")])
def test_the_advice_fits_the_system(monkeypatch, system, advice):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        remedy = CannotConfine("no").remedy
    assert advice in remedy


@pytest.mark.skipif(sys.platform == "win32", reason="these are macOS's paths")
def test_in_the_profile_an_inner_folder_overrules_an_outer_one():
    course, python = Path('/my "course"'), Path('/my "course"/.venv/lib')
    rules = macos.profile([python], [python / "autograder", course]).splitlines()[-3:]
    assert [rule.split()[0] for rule in rules] == ["(deny", "(allow", "(deny"]
    assert rules[0].endswith(r'(subpath "/my \"course\""))')
