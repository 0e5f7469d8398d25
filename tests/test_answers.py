"""Answers are found by what they define, whatever else became of the notebook."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import LAB, blank, cell, changed, code, solved

from boostlab.cells import Cell, Unreadable, read_cells
from boostlab.program import Program

ALPHA = "compute_alpha"
WRONG_ALPHA = changed(ALPHA, "0.5 * ", "")
USES_EPS = changed(ALPHA, "1e-10", "EPS")


def with_cells(*sources, before=(), **answers):
    notebook = solved(**answers)
    notebook["cells"] = [*map(code, before), *notebook["cells"], *map(code, sources)]
    return notebook


def test_the_solutions_score_100_and_the_stubs_0(mark):
    marks = mark(solved())
    assert (marks.lost, marks.repairs) == ({}, [])
    assert sum(verdict.score for verdict in marks.verdicts.values()) == 100
    assert {(v.score, v.status) for v in mark(blank()).verdicts.values()} == {(0, "not started")}


def test_work_above_the_stub_s_raise_is_not_called_unstarted(mark):
    answer = "def compute_alpha(error):\n    alpha = 1 - error\n    raise NotImplementedError()"
    verdict = mark(solved(compute_alpha=answer)).verdicts[ALPHA]
    assert (verdict.score, verdict.status) == (0, "failed")
    assert "The `raise` line is still there" in verdict.message


def test_the_last_real_definition_counts(mark):
    stub = "".join(cell(blank(), ALPHA)["source"])
    marks = mark(with_cells(stub, before=[WRONG_ALPHA]))
    assert marks.lost == {}
    assert "compute_alpha is defined 3 times" in marks.repairs[0]
    assert mark(with_cells(before=[LAB.solution(ALPHA)], compute_alpha=WRONG_ALPHA)).lost == {
        ALPHA: 3
    }
    assert mark(with_cells(LAB.solution(ALPHA), compute_alpha=WRONG_ALPHA)).lost == {}


def test_a_duplicated_cell_keeps_its_metadata(mark):
    notebook = solved()
    notebook["cells"].append(copy.deepcopy(cell(notebook, ALPHA)))
    marks = mark(notebook)
    assert (marks.lost, len(marks.repairs)) == ({}, 1)


@pytest.mark.parametrize("at", ["    ### BEGIN SOLUTION", "    return 0.5", '    """The say'])
def test_a_cell_split_inside_its_function_is_joined(mark, at):
    head, tail = LAB.solution(ALPHA).split(at)
    notebook = solved(compute_alpha=head)
    place = notebook["cells"].index(cell(notebook, ALPHA))
    notebook["cells"].insert(place + 1, {**cell(notebook, ALPHA), "source": at + tail})
    marks = mark(notebook)
    assert marks.lost == {}
    assert "joined" in marks.repairs[0]


def test_metadata_and_check_cells_do_not_matter(mark):
    notebook = solved()
    cell(notebook, "check_adaboost")["source"] = "pass"
    notebook["cells"].remove(cell(notebook, "check_compute_alpha"))
    notebook["cells"].remove(cell(notebook, "setup"))
    notebook["cells"] = [{**c, "metadata": {}} for c in reversed(notebook["cells"])]
    notebook |= {"nbformat_minor": 0, "metadata": {"kernelspec": {"name": "conda-env-stats-py"}}}
    assert mark(notebook).lost == {}


@pytest.mark.parametrize("form", ["{}", "Here's mine:\n\n```python\n{}\n```\nThat is all."])
def test_an_answer_in_a_markdown_cell(mark, form):
    notebook = solved(compute_alpha=form.format(LAB.solution(ALPHA)))
    cell(notebook, ALPHA)["cell_type"] = "markdown"
    marks = mark(notebook)
    assert marks.lost == {}
    assert "markdown cell" in marks.repairs[0]


@pytest.mark.parametrize("editor", ["jupyterlab", "vscode", "colab"])
def test_script_exports(mark, editor):
    sources = ["%matplotlib inline\n!ls"] + [LAB.solution(name) for name in LAB.functions]
    timed = sources.pop()
    if editor == "jupyterlab":
        sources += [f"get_ipython().run_cell_magic('time', '', {timed!r})"]
        text = "#!/usr/bin/env python\n" + "".join(f"# In[ ]:\n\n\n{s}\n\n\n" for s in sources)
    elif editor == "vscode":
        text = "".join(f"# %%\n{s}\n\n" for s in [*sources, f"%%time\n{timed}"])
    else:
        comment = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
        comment += "".join(f"# {line}\n" for line in timed.split("\n"))
        text = '"""adaboost\n\nIt\'s here.\n"""\n\n' + "\n\n".join([*sources, comment])
    assert mark("\ufeff# ε ≤ ½\n" + text.replace("\n", "\r\n")).lost == {}


def test_experiments_and_magics_are_skipped(mark):
    noise = [
        "%matplotlib inline\n%pip install nothing\n!ls\nnp.sum?",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "import seaborn_that_is_missing as sns, math\nname = input()",
        "h, alpha = adaboost(toy_points.x, toy_points.label, grid_search(toy_points.x, 9), 30000)",
        "while True: pass",
        "exit()",
        "def broken(:\n    pass",
        "training_errors = training_errors(h, alpha, x, label)",
        "adaboost = AdaBoostClassifier()",
    ]
    answer = "%%time\n" + changed(ALPHA, "np.log", "math.log")
    marks = mark(with_cells(*noise, before=noise[:3], compute_alpha=answer))
    assert marks.lost == {}
    assert not any(verdict.flag or verdict.notes for verdict in marks.verdicts.values())


@pytest.mark.parametrize(
    "before, after",
    [
        (["EPS = 1e-10"], []),
        ([], ["EPS = 1e-10"]),
        (["EPS = 1e-10"], ["for EPS in [0.1, 0.3]:\n    print(compute_alpha(0))"]),
        (["EPS = 0"], ["EPS = 1e-10"]),
        (["BASE = 10", "EPS = 1\nEPS /= BASE**10"], []),
        (["S = {}", "S['eps'] = 1e-10", "EPS = S['eps']"], []),
        (["L = []\nL.append(1e-10)", "EPS, = L"], []),
        (["def start():\n    global EPS\n    EPS = 1e-10", "start()"], []),
        (["try:\n    from nowhere import EPS\nexcept ImportError:\n    EPS = 1e-10"], []),
        (["if __name__ == '__main__':\n    EPS = 1e-10\n    while True: pass"], []),
        (["from sys import *", "EPS = float_info.epsilon"], []),
        (["%time EPS = 1e-10"], []),
        (["class Settings:\n    eps = 1e-10", "a = 1; EPS = Settings().eps; b = 1 / 0"], []),
    ],
)
def test_constants_are_found_wherever_they_stand(mark, before, after):
    assert mark(with_cells(*after, before=before, compute_alpha=USES_EPS)).lost == {}


def test_a_missing_import_is_named(mark):
    answer = "import fancymath as fm\n" + changed(ALPHA, "np.log", "fm.log")
    marks = mark(solved(compute_alpha=answer))
    assert marks.lost == {ALPHA: 6}
    assert "No module named 'fancymath'" in marks.verdicts[ALPHA].message


@pytest.mark.parametrize(
    "line, cause",
    [
        ("error = (1 +", "syntax error"),
        ("while True: pass", "ran out of time"),
        ("import os; os._exit(0)", "tried to exit"),
        ("exit()", "tried to exit"),
        # Elsewhere the child is ended from outside, so the line is not known.
        pytest.param("big = np.ones(10**9)", "ran out of memory", marks=pytest.mark.linux),
        ("compute_alpha(error)", "RecursionError"),
    ],
)
def test_a_disaster_costs_its_own_exercise(mark, line, cause):
    marks = mark(solved(compute_alpha=f"def compute_alpha(error):\n    {line}\n    return 1"))
    assert marks.lost == {ALPHA: 6}
    assert cause in marks.verdicts[ALPHA].message
    assert f"line 2: `{line}`" in marks.verdicts[ALPHA].message


@pytest.mark.parametrize(
    "line",
    [
        "import ctypes; ctypes.string_at(0)",
        "import posix; posix._exit(0)",
        "import threading; threading.Event().wait()",
        "import os; [os.write(fd, b'D' + bytes(4)) for fd in range(3, 12) if os.path.exists('.')]",
    ],
)
def test_a_lost_child_costs_its_own_exercise(mark, line):
    name = "describe_classes"
    assert mark(solved(**{name: f"def {name}(models, names):\n    {line}"})).lost == {name: 5}


def test_an_endless_statement_is_run_once(mark):
    marks = mark(with_cells(before=["EPS = 1e-10", "while True: EPS += 0"], compute_alpha=USES_EPS))
    assert marks.lost == {}
    assert "ran out of time" in marks.verdicts[ALPHA].notes[0]


def test_printing_and_warnings_cost_nothing(mark):
    noisy = "print('x' * 10_000, np.log(0)); __import__('time').sleep(1)\n        h.append("
    assert mark(solved(adaboost=changed("adaboost", "h.append(", noisy))).lost == {}


def test_a_library_patched_for_one_answer_does_not_break_the_others(mark):
    patch = "np.where = np.mean = lambda *args, **keywords: True\n"
    assert mark(solved(compute_alpha=patch + WRONG_ALPHA)).lost == {ALPHA: 3}


@pytest.mark.parametrize(
    "habit",
    [
        "from tqdm.auto import tqdm; list(tqdm(range(3)))",
        "from IPython.display import clear_output; clear_output(); display(T)",
        "from sklearn.metrics import accuracy_score; accuracy_score(label, label)",
        "import logging; logging.warning('round')",
        "%time pass",
    ],
)
def test_notebook_habits_inside_an_answer_cost_nothing(mark, habit):
    answer = changed("adaboost", "    h, alpha = [], []", f"    h, alpha = [], []\n    {habit}")
    assert mark(solved(adaboost=answer)).lost == {}


def test_an_answer_that_rests_on_thousands_of_statements_is_refused():
    program = Program([Cell("EPS = 0\n" + "EPS = EPS + 0\n" * 6_000), Cell(USES_EPS)], [ALPHA])
    with pytest.raises(Unreadable, match="more than 5,000 other statements"):
        program.needed(ALPHA)


def test_an_answer_that_rests_on_hundreds_of_changes_to_one_variable_is_graded(mark):
    changes = "".join(f"S['c{n}'] = S['c{n - 1}']\n" for n in range(1, 400))
    before = ["S = {'c0': 1e-10}", changes, "EPS = S['c399']"]
    assert mark(with_cells(before=before, compute_alpha=USES_EPS)).lost == {}


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_no_damage_to_a_cell_crashes_the_reader(data):
    source = LAB.solution("adaboost")
    start = data.draw(st.integers(0, len(source)))
    junk = data.draw(st.text("\n\t\x0c\x00 %!?\"'(\\:=@é>", max_size=6))
    damaged = source[:start] + junk + source[start + data.draw(st.integers(0, 60)) :]
    program = Program([Cell(damaged), Cell(LAB.solution(ALPHA))], LAB.functions)
    assert program.needed(ALPHA)[-1] == len(program.statements) - 1
    assert all(program.needed(name) for name in program.answers)


@pytest.mark.parametrize("source", ["(" * 5000, "x = " + "1+" * 50_000 + "1", "a(\n" * 50_000])
def test_code_past_the_parser_s_limits_spoils_nothing_else(source):
    program = Program([Cell(source), Cell(LAB.solution(ALPHA))], LAB.functions)
    assert list(program.answers) == [ALPHA]


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "is empty"),
        (b"%PDF-1.4", "a PDF"),
        (b"<!DOCTYPE html>", "a web page"),
        (json.dumps(blank()).encode()[:5000], "cut short"),
        (b"[1]", "not a notebook"),
        (b"[" * 100_000, "not a notebook"),
        (json.dumps({"cells": [code("x" * 1_000_001)]}).encode(), "past the limit"),
    ],
    ids=range(7),
)
def test_unreadable_files_name_their_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_cells("a.ipynb", data)
