"""A mark never depends on the load, on --jobs, or on who was graded before."""

import os
import random
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
from kit import LAB, ROOT, TRUST, changed, lab_in, ours, result, save, solved

from autograder.cases import generate, store
from autograder.grading.judge import Judge
from autograder.sandbox import process
from autograder.sandbox.client import Sandbox
from autograder.sandbox.turns import Turns
from autograder.settings import Limits
from boostlab.cells import Cell
from boostlab.program import Program

PREDICT, ALPHA = "weakClassifier_predict", "compute_alpha"
STRICT = changed(PREDICT, "x[:, dim] >= threshold, pos", "x[:, dim] > threshold, pos")
ERRORS = """[
    sum(weight[i] for i in range(len(x)) if weakClassifier_predict(*c, x[i : i + 1])[0] != label[i])
    for c in candidates
]"""
BEST_BY_POINT = f"""
def best_weakClassifier(candidates, x, weight, label):
    errors = {ERRORS}
    return candidates[np.argmin(errors)], min(errors)
"""
BOOST_BY_POINT = changed(
    "adaboost",
    "stump, error = best_weakClassifier(candidates, x, weight, label)",
    f"errors = {ERRORS}\n        stump, error = candidates[np.argmin(errors)], min(errors)",
)
LOOPS = {"best_weakClassifier": BEST_BY_POINT, "adaboost": BOOST_BY_POINT}
CLASS = {
    "right": ({}, 100),
    "loops": (LOOPS, 100),
    "best": ({PREDICT: STRICT, "best_weakClassifier": BEST_BY_POINT}, 99),
    "boost": ({PREDICT: STRICT, "adaboost": BOOST_BY_POINT}, 99),
    "both": ({PREDICT: STRICT, **LOOPS}, 99),
    "endless": ({"describe_classes": "def describe_classes(*a):\n    while True: pass"}, 95),
}


def test_loops_over_points_fit_in_a_third_of_the_limit_beside_an_early_bug():
    lab = lab_in(ROOT)
    lab.limits = Limits(seconds=lab.limits.seconds / 3)
    program = Program([Cell(STRICT), *map(Cell, LOOPS.values())], LAB.functions)
    with closing(Judge(lab, store.read(lab, lab.hidden_cases), Sandbox(lab, trust=TRUST))) as judge:
        verdicts = judge.mark(program, [PREDICT, *LOOPS])
    assert [verdict.name for verdict in verdicts if verdict.status != "passed"] == [PREDICT]


@pytest.mark.linux
def test_a_child_that_the_machine_stalls_is_tried_again_alone(judge, monkeypatch):
    real, alone = process.Process.run, []

    def stalling(self, request, budget, *more):
        if type(request).__name__ == "Call":
            alone.append(self.turns.is_alone)
            if not self.turns.is_alone:
                budget.seconds = 0.1
                os.kill(self.handle.process.pid, signal.SIGSTOP)
        return real(self, request, budget, *more)

    monkeypatch.setattr(process.Process, "run", stalling)
    (verdict,) = judge.mark(Program([Cell(LAB.solution(ALPHA))], LAB.functions), [ALPHA])
    assert verdict.status == "passed"
    assert alone == [False, True]


@pytest.mark.skipif(os.name != "posix", reason="folders cannot be locked")
def test_a_grader_is_alone_only_once_the_others_have_left(tmp_path):
    (tmp_path / "room").mkdir()
    first, second = (Turns(tmp_path, tmp_path / "room") for _ in range(2))
    events = []

    def retry():
        with second.alone():
            events.append("alone")

    with first.together(), second.together():
        (thread := threading.Thread(target=retry)).start()
        thread.join(0.2)
        events.append("left")
    thread.join()
    assert events == ["left", "alone"]


def test_a_failure_in_shrinking_changes_no_mark(judge, monkeypatch):
    tried = []
    monkeypatch.setattr(generate, "smallest", lambda *args, **keywords: tried.append(1) or 1 / 0)
    answer = changed("weakClassifier_error", "weight[wrong]", "weight[:9][wrong[:9]]")
    program = Program([Cell(answer)], LAB.functions)
    (verdict,) = judge.mark(program, ["weakClassifier_error"])
    assert tried
    assert verdict.status == "failed"
    assert verdict.example


@pytest.mark.slow
@pytest.mark.parametrize("round", range(10))
@pytest.mark.parametrize("jobs", [1, 2, 16])
def test_the_same_marks_beside_six_busy_processes(tmp_path, jobs, round):
    kinds = list(CLASS) * (3 if jobs > len(CLASS) else 1)
    random.Random(round).shuffle(kinds)  # students are graded in the order of their names
    students = {f"{chr(ord('a') + number)}{kind}": kind for number, kind in enumerate(kinds)}
    for student, kind in students.items():
        save(solved(**CLASS[kind][0]), tmp_path / "class" / f"{student}.ipynb")
    with ExitStack() as stack:
        for _ in range(6):
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(busy.kill)
        ours(ROOT, "grade", tmp_path / "class", "--out", tmp_path / "out", "--jobs", jobs)
    scores = {student: result(tmp_path / "out", student)["score"] for student in students}
    assert scores == {student: CLASS[kind][1] for student, kind in students.items()}
