"""`check`, `summary` and the given cells tell the truth, however carelessly cells are run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from kit import LAB, blank, cell, changed, code, save, solved
from student import kernel_in, own_environment, unzipped

PREDICT, ERROR, ALPHA = "weakClassifier_predict", "weakClassifier_error", "compute_alpha"
BEFORE_BOOSTING = [PREDICT, ERROR, "best_weakClassifier", ALPHA, "update_weights"]
BROKEN = changed(ERROR, ".sum()", ".sum(")
MISSPELT = changed(ERROR, f"def {ERROR}", "def weakClassifier_eror")
NO_RETURN = changed(PREDICT, "    return ", "    ")
UNGUARDED = changed(ALPHA, "min(max(error, 1e-10), 1 - 1e-10)", "np.float64(error)")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with kernel_in(unzipped(tmp_path_factory.mktemp("student"))) as kernel:
        yield kernel


@pytest.fixture
def kernel(running):
    running.restart()
    return running


def stub(name):
    return "".join(cell(blank(), name)["source"])


def points(summary):
    return float(re.search(r"Points so far +([\d.]+)", summary.text)[1])


@pytest.mark.parametrize("cell_id", [ERROR, None])
@pytest.mark.parametrize(
    ("source", "cause"), [(BROKEN, "has a syntax error"), (MISSPELT, "no longer defines it")]
)
def test_a_spoilt_answer_does_not_pass_on_its_old_definition(kernel, source, cause, cell_id):
    kernel.solve(PREDICT, ERROR)
    kernel.run(source, cell_id)
    shown = kernel.check(ERROR)
    assert shown.head == f"{ERROR}: 0 / 10"
    assert f"Its cell {cause}" in shown.text
    assert points(kernel.run("summary()")) == 4
    kernel.solve(ERROR)
    assert kernel.check(ERROR).head == f"{ERROR}: 10 / 10"


def test_the_summary_of_a_spoilt_notebook_is_the_grader_s_mark(kernel, mark):
    kernel.solve()
    kernel.run(BROKEN, ERROR)
    lost = mark(solved(weakClassifier_error=BROKEN)).lost
    assert points(kernel.run("summary()")) == 100 - sum(lost.values())


def test_a_first_attempt_with_a_syntax_error_is_not_called_unstarted(kernel):
    kernel.run(BROKEN, ERROR)
    assert "its cell has a syntax error" in kernel.check(ERROR).error
    kernel.run(stub(ERROR), ERROR)
    kernel.run(BROKEN, ERROR)
    assert "Its cell has a syntax error" in kernel.check(ERROR).text


@pytest.mark.parametrize("cell_id", ["mine", None])
@pytest.mark.parametrize(
    "experiment",
    [changed(ALPHA, f"def {ALPHA}", f"def {ALPHA}_v2"), f"{ALPHA}(", "import numpy as np\n1 / 0"],
)
def test_an_experiment_leaves_a_pass_alone(kernel, experiment, cell_id):
    kernel.solve(ALPHA)
    kernel.run(experiment, cell_id)
    kernel.run("pass", cell_id)
    assert kernel.check(ALPHA).head == f"{ALPHA}: 6 / 6"


def test_a_check_in_the_answer_s_own_cell_sees_the_new_definition(kernel):
    kernel.solve(PREDICT, ERROR)
    kernel.run(BROKEN, ERROR)
    assert kernel.run(f"{LAB.solution(ERROR)}\ncheck({ERROR})", ERROR).error == ""


def test_a_cell_that_fails_below_its_answer_does_not_pass(kernel):
    kernel.run(f"{LAB.solution(ALPHA)}\n1 / 0", ALPHA)
    shown = kernel.check(ALPHA)
    assert "its cell raised ZeroDivisionError" in shown.text
    assert 'class="bl at-risk' in shown.html


@pytest.mark.parametrize(
    ("edit", "deleted"), [("TINY = (", []), ("SMALL = 1e-10", []), ("", ["mine"])]
)
def test_a_constant_that_only_the_kernel_remembers_is_not_trusted(kernel, edit, deleted):
    kernel.run("TINY = 1e-10", "mine")
    kernel.run(changed(ALPHA, "1e-10", "TINY"), ALPHA)
    assert kernel.check(ALPHA).error == ""
    kernel.run(edit or "pass", "mine" if edit else "other", deleted)
    assert "It uses `TINY`, whose cell" in kernel.check(ALPHA).text


def test_later_answers_wait_for_a_wrong_one(kernel, mark):
    kernel.solve()
    kernel.run(NO_RETURN, PREDICT)
    shown, summary = kernel.check("adaboost"), kernel.run("summary()")
    assert shown.head == "adaboost: waiting for exercise 1"
    assert 'class="bl waiting' in shown.html
    assert summary.html.count('<tr class="bl-off">') == 1
    assert "Start with exercise 1" in summary.text
    may_follow = float(re.search(r"up to ([\d.]+) more", summary.text)[1])
    lost = mark(solved(weakClassifier_predict=NO_RETURN)).lost
    assert points(summary) + may_follow == 100 - sum(lost.values())


def test_an_answer_s_own_error_shows_while_an_earlier_one_fails(kernel):
    kernel.solve(*BEFORE_BOOSTING)
    kernel.run(UNGUARDED, ALPHA)
    kernel.run(changed("adaboost", "1 / len(x)", "1 / len(X)"), "adaboost")
    shown = kernel.check("adaboost")
    assert shown.head == "adaboost: 0 / 10"
    assert "NameError: name 'X' is not defined" in shown.text
    kernel.run(changed("adaboost", "1 / len(x)", "1 / len(x, 1)"), "adaboost")
    assert "TypeError: len()" in kernel.check("adaboost").text


def test_a_cell_that_has_not_been_run_is_no_failure(kernel):
    kernel.solve("adaboost")
    shown, summary = kernel.check("adaboost"), kernel.run("summary()")
    assert f"`{PREDICT}`, whose cell has not been run" in shown.text
    assert "NameError" not in shown.text
    assert summary.text.count("its cell has not been run") == 17
    assert '<tr class="bl-off">' not in summary.html


def test_an_error_in_another_function_names_it_and_the_calling_line(kernel):
    kernel.solve(*BEFORE_BOOSTING)
    kernel.run(changed("adaboost", "alpha[-1]", "alpha"), "adaboost")
    text = kernel.check("adaboost").text
    assert re.search(r"Inside `update_weights`, at line \d+ of its cell: `updated = ", text)
    assert re.search(r"Called by `adaboost`, at line \d+ of its cell: `weight = update_", text)


def test_code_above_the_placeholder_counts_as_started(kernel):
    kernel.run(stub("plot_error"), "plot_error")
    assert kernel.check("plot_error").head == "plot_error: not started, 0 / 2"
    kernel.run(f"{LAB.solution('plot_error')}\n    raise NotImplementedError()", "plot_error")
    shown = kernel.check("plot_error")
    assert shown.head == "plot_error: 0 / 2"
    assert "The `raise` line is still there" in shown.text


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("candidate_pool", "np.unique(column)", "np.unique(column) + 1e-3"),
        ("adaboost", "error == 0", "error == 0 or error >= 0.45"),
    ],
)
def test_a_large_failing_input_has_a_call_and_shows_what_differs(kernel, name, old, new):
    kernel.solve(*BEFORE_BOOSTING)
    kernel.run(changed(name, old, new), name)
    shown = kernel.check(name)
    assert '<tr class="bl-off">' in shown.html
    repeated = kernel.run(shown.text.partition("Try it: ")[2])
    assert repeated.error == ""
    assert "array(" in repeated.text


def test_a_print_in_a_loop_does_not_flood_a_given_cell(kernel):
    kernel.solve(*BEFORE_BOOSTING, "adaboost")
    kernel.run(changed(ERROR, "    return", "    print(threshold)\n    return"), ERROR)
    text = kernel.given("try_adaboost").text
    assert text.count("\n") < 200
    assert "round   threshold" in text
    assert re.search(r"printed 1,\d{3} more lines", text)


def test_given_cells_and_a_student_s_names_leave_each_other_alone(kernel):
    kernel.solve(*BEFORE_BOOSTING)
    kernel.run("data = draw = str = points = 7", "mine")
    assert kernel.given("try_weakClassifier_predict").figures == 1
    assert kernel.given("try_update_weights").figures == 1
    assert kernel.run("data, points, 'weight' in globals()").text == "(7, 7, False)"


def test_an_overwritten_check_is_pointed_out(kernel):
    kernel.solve(ALPHA)
    kernel.run("check = True", "mine")
    assert kernel.check(ALPHA).error.startswith("A variable of yours is called check.")


def test_given_cells_take_any_allowed_form_of_result(kernel):
    kernel.solve(*BEFORE_BOOSTING, "adaboost")
    plain = kernel.given("try_adaboost").text
    odd = "np.matrix(h), [[say] for say in alpha]"
    kernel.run(changed("adaboost", "np.array(h), np.array(alpha)", odd), "adaboost")
    assert kernel.given("try_adaboost").text == plain


@pytest.mark.parametrize(
    ("above", "inside"),
    [("import pytest", "pytest"), ("from pytest import mark", "mark"), ("", "import pytest")],
)
def test_an_import_outside_the_list_is_pointed_out(kernel, above, inside):
    kernel.run(above or "pass", "mine")
    kernel.run(changed(ALPHA, "    return", f"    {inside}\n    return"), ALPHA)
    assert "It imports `pytest`, which is not in requirements.txt" in kernel.check(ALPHA).text
    assert points(kernel.run("summary()")) == 0


def test_the_standard_library_and_what_the_list_brings_are_fine(kernel):
    kernel.run(f"import math, PIL, dateutil, IPython\n{LAB.solution(ALPHA)}", ALPHA)
    assert kernel.check(ALPHA).head == f"{ALPHA}: 6 / 6"


def test_a_helper_file_is_allowed_followed_and_asked_for(kernel):
    (kernel.folder / "mine.py").write_text(f"import numpy as np\n{LAB.solution(ALPHA)}")
    (kernel.folder / "risky.py").write_text("import pytest\nHALF = 0.5")
    kernel.run(f"from mine import {ALPHA}", ALPHA)
    assert kernel.check(ALPHA).head == f"{ALPHA}: 6 / 6"
    assert "upload adaboost.ipynb and mine.py." in kernel.run("summary()").text
    kernel.run("from risky import HALF\n" + changed(ALPHA, "0.5 *", "HALF *"), ALPHA)
    assert "It imports `pytest`" in kernel.check(ALPHA).text


def test_a_deprecated_call_is_pointed_out(kernel):
    kernel.run(changed("grid_search", "np.array(rows)", "np.row_stack(rows)"), "grid_search")
    shown = kernel.check("grid_search")
    assert "`return np.row_stack(rows)`" in shown.text
    assert "passed" not in shown.html.partition("</style>")[2]


def test_a_library_older_than_the_list_allows_is_pointed_out(kernel):
    kernel.solve(ALPHA)
    kernel.run("true_version, np.__version__ = np.__version__, '1.26.4'")
    shown = kernel.check(ALPHA)
    kernel.run("np.__version__ = true_version")
    assert "You have numpy 1.26.4, but the grader has 2 or later" in shown.text


def test_a_notebook_of_the_first_release_still_works(kernel):
    kernel.solve(ALPHA, "grid_search")
    given = """
        needs(grid_search)
        toy_points = data.toy()
        draw.thresholds(data.as_table(grid_search(toy_points.x, 9)))
    """
    assert kernel.run(given, "given").figures == 1
    kernel.run(changed(ALPHA, "    return", "    toy_points\n    return"), ALPHA)
    assert "reads `toy_points` from a given cell" in kernel.check(ALPHA).text


def test_the_terminal_says_the_same_as_the_notebook(kernel):
    answers = {
        ERROR: BROKEN,
        ALPHA: UNGUARDED,
        "grid_search": f"import pytest\n{LAB.solution('grid_search')}",
        "plot_error": f"{LAB.solution('plot_error')}\n    raise NotImplementedError()",
        "plot_step": stub("plot_step"),
        "strong_classify": changed("strong_classify", "pos, x)", "pos, None)"),
    }
    notebook = solved(**answers)
    notebook["cells"].insert(-1, code("%time 1\ndata = 3"))
    for name in LAB.functions:
        kernel.run(answers.get(name, LAB.solution(name)), name)
    save(notebook, kernel.folder / "adaboost.ipynb")
    command = [sys.executable, "-m", "boostlab"]
    done = subprocess.run(
        command, cwd=kernel.folder, env=own_environment(), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 1
    assert done.stdout.endswith(kernel.run("summary()").text + "\n")
    for name in answers.keys() - {"plot_step"}:
        assert kernel.check(name).text in done.stdout


@pytest.mark.parametrize("use", [f"from written import {ALPHA}", "%run written.py"])
def test_the_terminal_finds_an_answer_that_a_cell_writes_to_a_file(tmp_path, use):
    folder, notebook = unzipped(tmp_path), solved(compute_alpha=use)
    helper = code(f"%%writefile written.py\nimport numpy as np\n{LAB.solution(ALPHA)}")
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, ALPHA)), helper)
    save(notebook, folder / "adaboost.ipynb")
    command = [sys.executable, "-m", "boostlab"]
    assert subprocess.call(command, cwd=folder, env=own_environment()) == 0


NEWER = sorted(Path.home().glob(".pyenv/versions/3.1[2-9]*/bin/python"))
if sys.version_info >= (3, 12):
    NEWER = [Path(sys.executable)]


@pytest.mark.skipif(not NEWER, reason="needs Python 3.12 or later")
@pytest.mark.parametrize(
    ("source", "is_too_new"),
    [
        ('f"{d["k"]}"', True),
        ("f'{f'{x}'}'", True),
        (r"""f"{'\n'.join(x)}" """, True),
        ('f"{x +\n1}"', True),
        ('f"""{x # why\n}"""', True),
        ("def f[T](x: T): pass", True),
        ("type Row = list", True),
        (r"""f"{d['k']:>{n}}\n \" {f'{x}'}" """, False),
        ('f"""{d["k"]}\n{x +\n1}""" f"{x}" "a\\n"', False),
    ],
)
def test_syntax_newer_than_the_grader_s_is_found(source, is_too_new):
    script = "import sys, runpy; print(runpy.run_path(sys.argv[1])['too_new'](sys.argv[2]), end='')"
    command = [NEWER[-1], "-c", script, LAB.release / "boostlab/syntax.py", source]
    assert bool(subprocess.check_output(command)) == is_too_new
