"""The solutions are graded as a student first, and a failure that may be ours holds the student."""

import json
import shutil

import pytest
from authoring import asserts
from kit import LAB, TRUST, cell, code, finals, here, save, solved
from test_plain import answer, as_notebook, course, given, lost, marked
from test_takeover import hand_in, notebook

from autograder import files
from autograder.exports import gradescope_run
from autograder.grading import obstacles, runner
from autograder.grading.control import Control
from autograder.marks.decisions import Decisions
from autograder.marks.final import final_mark
from autograder.marks.result import Result
from boostlab.verdict import Verdict

confined = pytest.mark.skipif(TRUST, reason="nothing confines here")


def skipped(each):
    return each | {"metadata": each["metadata"] | {"tags": ["skip-execution"]}}


CELLS = [
    given("look", "!head data/a.csv"),
    skipped(given("demonstration", "def three():\n    return 0\nran = True")),
    answer("n", "n = 3"),
    asserts("on_n", 2, "assert n == 3 and 'ran' not in dir()"),
    asserts("on_nothing", 0, "assert n == 3"),
    skipped(asserts("on_skipped", 1, "assert False")),
    answer("m", "m = 1"),
    asserts("on_m", 1, "assert m == 1"),
    asserts("on_absent", 1, "assert m == 2, 'absent\\n' + chr(0xD800)"),
    asserts("on_part", 2, "m * 1.0"),
    given("clock", "import time\ndef seconds():\n    return time.perf_counter()"),
    answer("quick", "def quick():\n    pass"),
    asserts("on_quick", 1, "start = seconds()\nquick()\nassert seconds() - start < 0.25"),
]
BROKEN = {"on_absent": 1, "on_part": 1}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    notebooks = {"p": (as_notebook(CELLS), as_notebook(CELLS))}
    limits = "cell_seconds = 0.5\nmemory_mb = 200\ndisk_mb = 1"
    with course(tmp_path_factory.mktemp("small"), notebooks, limits) as judge:
        yield judge


def graded(judge, *own_cells, **sources):
    work = as_notebook([*own_cells, *CELLS])
    for grade_id, source in sources.items():
        work["cells"][[c.get("id") for c in work["cells"]].index(grade_id)]["source"] = source
    return marked(judge, work, "p")


def test_the_solutions_errors_are_known(small):
    failures = small.solutions_fail()
    assert failures.keys() == BROKEN.keys()
    assert "AssertionError: absent" in failures["on_absent"]
    assert "gives only 1 of its points" in failures["on_part"]


@pytest.mark.parametrize(("m", "shared"), [("1", BROKEN), ("1 / 0", BROKEN), ("2", {})])
def test_whoever_fails_with_the_solutions_shares_their_error(small, m, shared):
    verdicts = graded(small, m=f"m = {m}").values()
    assert small.control.shared_with(verdicts).keys() == shared.keys()


@confined
def test_it_runs_once_for_each_state_of_the_assignment(small, monkeypatch):
    def fresh_baseline():
        control = Control(small.assignment, {}, small.sandbox, small.reference)
        return control.baseline(small.assignment.notebooks["p"])

    kept, runs, real = fresh_baseline(), [], Control._run
    monkeypatch.setattr(Control, "_run", lambda self: runs.append(1) or real(self))
    assert fresh_baseline() == kept
    assert not runs
    files.write(small.assignment.given / "new.txt", "")
    fresh_baseline()
    assert len(runs) == 1


def test_it_needs_no_folder_that_it_can_write_to(small, tmp_path, monkeypatch):
    files.write(tmp_path / "a file", "")
    monkeypatch.setenv("BOOSTLAB_CACHE", str(tmp_path / "a file"))
    assert small.solutions_fail().keys() == BROKEN.keys()


@confined
def test_a_damaged_cache_is_made_again(small, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOSTLAB_CACHE", str(tmp_path))
    small.solutions_fail()
    (kept,) = tmp_path.glob("*/*")
    kept.write_text('{"p": 3')
    assert small.solutions_fail().keys() == BROKEN.keys()


def test_a_wrong_answer_is_not_held_for_a_command_that_the_solutions_run_too(small):
    assert lost(graded(small, n="n = 4")) == {"on_n": 2, **BROKEN}


def test_a_file_that_such_a_command_may_have_made_holds_the_student(small):
    assert (
        "look was refused" in graded(small, n="n = int(open('unzipped.txt').read())")["on_n"].doubt
    )


def test_a_written_question_that_is_worth_nothing_holds_nobody():
    result = Result("a", "graded", 0, 0, exercises=[Verdict("survey", 0, 0, "by hand")])
    assert final_mark(result, Decisions(), {}, []).score == 0


def test_a_skipped_cell_is_not_run_and_a_skipped_test_passes(small):
    assert lost(graded(small, skipped(code("ran = True")))) == BROKEN


def test_a_student_cannot_skip_a_test(small):
    work = as_notebook([skipped(each) if each["id"] == "on_n" else each for each in CELLS])
    cell(work, "n")["source"] = "n = 4"
    assert marked(small, work, "p")["on_n"].score == 0


OBSTACLES = {
    "a command": "seen = !echo 3",
    "a swallowed refusal": "import os\ntry:\n    os.fork() or os._exit(0)\nexcept OSError:\n    0",
    "memory": "kept = [b'x' * 10**8 for _ in range(9)]",
    "disk": "for name in 'abc':\n    open(name, 'w').write('x' * 900_000)",
    "open files": "opened = [open('data/a.csv') for _ in range(900)]",
}


@pytest.mark.linux
@pytest.mark.parametrize("source", OBSTACLES.values(), ids=OBSTACLES)
def test_a_failure_after_an_obstacle_is_held_unless_it_is_worth_nothing(small, source):
    verdicts = graded(small, code(source), n="n = 4")
    assert verdicts["on_n"].doubt.startswith("cell 1 ")
    assert not verdicts["on_nothing"].doubt
    assert not verdicts["on_m"].doubt


def test_a_stub_is_not_held_for_an_obstacle_above_it(small):
    verdicts = graded(small, code("!ls"), n="raise NotImplementedError()")
    assert not verdicts["on_n"].doubt


def test_a_limit_is_flagged_once_though_no_test_fails_for_it(small):
    verdicts = graded(small, code("while True: pass"))
    flags = [verdict.flag for verdict in verdicts.values() if verdict.flag]
    assert flags == ["cell 1 ran out of time: is there an endless loop?"]
    assert lost(verdicts) == BROKEN


def test_time_that_was_shortened_holds_the_student(small, monkeypatch):
    monkeypatch.setattr(runner.Runner, "limit", lambda *args: 0.1)
    assert "sooner than nbgrader" in graded(small, n="while True: pass")["on_n"].doubt


def test_cells_that_were_no_longer_run_hold_the_student(small, monkeypatch):
    for module in (runner, obstacles):
        monkeypatch.setattr(module, "MOST_STOPPED", 1)
    assert "no further answer" in graded(small, code("while True: pass"))["on_n"].doubt


@pytest.mark.slow
@pytest.mark.parametrize(("timeout", "is_held"), [(1.5, False), (None, True)])
def test_the_course_s_timeout_counts_and_an_endless_loop_still_ends(tmp_path, timeout, is_held):
    files.write(tmp_path / "nbgrader_config.py", f"get_config().Execute.timeout = {timeout}")
    source = as_notebook([*CELLS[2:4], *CELLS[6:8]])
    with course(tmp_path, {"p": (source, source)}, "cell_seconds = 0.07") as judge:
        cell(source, "n")["source"] = "import time\ntime.sleep(1)\nn = 3"
        cell(source, "m")["source"] = "time.sleep(10**6)\nm = 1"
        verdicts = marked(judge, source, "p")
    assert verdicts["on_n"].score == 2
    assert verdicts["on_m"].score == 0
    assert bool(verdicts["on_m"].doubt) == is_held


def test_a_failed_test_that_reads_a_clock_is_run_again_alone_and_flagged(small, monkeypatch):
    turns, alone = [], small.sandbox.turns.alone
    monkeypatch.setattr(small.sandbox.turns, "alone", lambda: turns.append(1) or alone())
    graded(small, n="n = 4")
    assert not turns
    verdict = graded(small, quick="def quick():\n    time.sleep(0.3)")["on_quick"]
    assert len(turns) == 1
    assert "reads a clock" in verdict.flag


def test_a_check_that_the_solutions_fail_here_is_shared(judge, tmp_path):
    LAB.copy_to(tmp_path)
    shutil.copy(LAB.root / "boostlab.toml", tmp_path)
    save(solved(compute_alpha="def compute_alpha(e):\n    return 1 / 0"), tmp_path / "a.ipynb")
    lab = LAB.at(tmp_path, LAB.name)
    (tmp_path / "a.ipynb").replace(lab.notebooks["adaboost"].path)
    cases = {"compute_alpha": judge.cases["compute_alpha"]}
    failures = Control(lab, cases, judge.sandbox, judge.reference).failures()
    assert "ZeroDivisionError" in failures["compute_alpha"]


def reading(count):
    cells = [given("read", "data = open('../../../coursedata/n.txt').read()")]
    return notebook(*cells, answer("n", f"n = {count}"), asserts("on_n", 2, "assert n == 3"))


@confined
def test_every_way_in_tells_of_it_and_one_step_accepts_it(tmp_path):
    root = tmp_path / "course"
    save(reading("int(data)"), root / "source/ps1/p.ipynb")
    files.write(root / "coursedata/n.txt", "3")
    for student, count in {"ann": "int(data)", "bo": "4", "cy": "3"}.items():
        hand_in(root, student, reading(count))
    here(root, "init", ".")
    assert "coursedata/n.txt" in here(root, "doctor", code=1)
    said = here(root, "grade", "submitted", "--out", "results", "--jobs", 1)
    assert said.count("with the solutions") == 1
    assert finals(root / "results") == {"ann": None, "bo": None, "cy": 2}
    assert "Held for a person" in here(root, "pytest", "submitted/bo", code=1)
    here(root, "accept", "on_n", "--results", "results")
    assert finals(root / "results") == {"ann": 0, "bo": 0, "cy": 2}
    assert "Held for a person" not in here(root, "pytest", "submitted/bo", code=1)
    assert "Ready to grade" in here(root, "doctor")


@pytest.mark.parametrize(("accepted", "status"), [([], "held"), (["on_n"], "graded")])
def test_gradescope_holds_without_showing_the_solutions_error(accepted, status):
    verdicts, errors = [Verdict("on_n", 0, 2, "failed")], {"on_n": "raised KeyError: 'secret'"}
    result = Result("a", "graded", 0, 2, exercises=verdicts, solutions_fail=errors)
    shown = gradescope_run.results(result, "visible", accepted)
    assert shown["extra_data"] == {"status": status}
    assert "secret" not in json.dumps(shown)
