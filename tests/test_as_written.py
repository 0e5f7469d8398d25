"""What passes its check in the notebook passes the grader, or else the student is held."""

import json
import os
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from kit import COURSE, LAB, ROOT, TRUST, cell, changed, code, solved
from nbclient import NotebookClient
from nbformat import from_dict

from autograder import files
from autograder.grading import lacks, listing
from autograder.grading.job import Context, Grader, Task
from autograder.intake import Attempt, Identity
from boostlab.cells import read_cells
from boostlab.program import Program

ALPHA, PREDICT, ERROR = "compute_alpha", "weakClassifier_predict", "weakClassifier_error"
RIGHT, WRONG = LAB.solution(ALPHA), changed(ALPHA, "0.5 * ", "")
HALF = "def half():\n    return 0.5\n"
USES_HALF = changed(ALPHA, "0.5 * ", "half() * ")
NEEDS_ERRORS = """
def compute_alpha(error):
    try:
        return 0.5 * np.log((1 - np.float64(error)) / np.float64(error))
    except FloatingPointError:
        return 12.0 if error < 0.5 else -12.0
"""
DATACLASS = """
from dataclasses import dataclass
from typing import ClassVar

@dataclass
class Say:
    factor: ClassVar[float] = 0.5
    error: float
"""


def around(answer, before=(), after=(), **others):
    """The solved notebook, with cells just before this answer and just after its check."""
    notebook = solved(compute_alpha=answer, **others)
    cells = notebook["cells"]
    end = cells.index(cell(notebook, f"check_{ALPHA}")) + 1
    cells[end:end] = map(code, after)
    start = cells.index(cell(notebook, ALPHA))
    cells[start:start] = map(code, before)
    return notebook


def verdicts(judge, notebook, only, handed_in=None):
    program = Program(read_cells("a.ipynb", json.dumps(notebook).encode()), LAB.functions)
    return {verdict.name: verdict for verdict in judge.mark(program, only, handed_in)}


def alpha(judge, notebook, handed_in=None):
    return verdicts(judge, notebook, [ALPHA], handed_in)[ALPHA]


def first_line(line):
    return RIGHT.replace("    error = min", f"    {line}\n    error = min")


HABITS = {
    "a module made by a magic": around(
        USES_HALF, [f"%%writefile mine.py\n{HALF}", "from mine import half"]
    ),
    "an answer run from a file": around(
        "%run mine.py", [f"%%writefile mine.py\nimport numpy as np\n{RIGHT}"]
    ),
    "the release's data": around(first_line("open('lab/audio/features.csv').close()")),
    "the data's former place": around(first_line("open('boostlab/audio/features.csv').close()")),
    "the former setup cell": around(
        first_line("data.toy()"), ["from boostlab import check, data, draw, needs, summary"]
    ),
    "a class variable": around(changed(ALPHA, "0.5 * ", "Say(error).factor * "), [DATACLASS]),
    "a hint without its import": around(changed(ALPHA, "error: float", "error: Real")),
    "numpy's error mode": around(NEEDS_ERRORS, ["np.seterr(all='raise')"]),
    "an experiment that redefines it": around(RIGHT, after=[WRONG, f"check({ALPHA})"]),
    "a builtin reused later": around(changed(ALPHA, "0.5 * ", "sum([0.5]) * "), after=["sum = 0"]),
    "a name that is looked up": around(changed(ALPHA, "0.5 * ", "globals()['half']() * "), [HALF]),
    "an unused missing import": around(
        NEEDS_ERRORS, ["import no_such_library, math\nnp.seterr(all='raise')"]
    ),
    "a demonstration of one's own": around(
        NEEDS_ERRORS,
        ["np.seterr(all='raise')", "@needs()\ndef show():\n    np.seterr(all='ignore')"],
    ),
    "a crash on the way": around(
        NEEDS_ERRORS, ["np.seterr(all='raise')", "import ctypes; ctypes.string_at(0)", "exit()"]
    ),
}


@pytest.mark.parametrize("notebook", HABITS.values(), ids=HABITS)
def test_a_habit_costs_nothing(judge, notebook):
    verdict = alpha(judge, notebook)
    assert verdict.score == 6, verdict.message


def test_helpers_and_data_are_found_beside_the_notebook():
    helper = b"def half():\n    return float(open('my data/half.txt').read())\n"
    handed_in = {
        "work/adaboost.ipynb": json.dumps(around(USES_HALF, ["from helpers import half"])).encode(),
        "work/helpers.py": helper,
        "work/my data/half.txt": b"0.5",
    }
    grader = Grader(Context(ROOT, LAB.name, LAB.hidden_cases, tuple(COURSE.handouts), trust=TRUST))
    with closing(grader):
        assert grader.grade(Task("ann", Attempt(Identity(), handed_in, {}))).score == 100


def test_one_bug_costs_one_exercise_in_a_notebook_that_must_run_as_written(judge):
    notebook = solved(
        weakClassifier_predict=changed(
            PREDICT, "x[:, dim] >= threshold, pos", "x[:, dim] > threshold, pos"
        ),
        weakClassifier_error=changed(ERROR, "weight[wrong].sum()", "sum(weight[wrong])"),
    )
    notebook["cells"].append(code("sum = 0"))
    found = verdicts(judge, notebook, [PREDICT, ERROR])
    assert found[PREDICT].status == "failed"
    assert found[ERROR].status == "passed"


def test_the_explanation_is_of_the_answer_and_not_of_a_later_experiment(judge):
    verdict = alpha(judge, around(changed(ALPHA, "0.5 * ", "sum([1]) * "), after=["sum = 0"]))
    assert verdict.mistake == alpha(judge, around(WRONG)).mistake
    assert "TypeError" not in verdict.message


def test_a_mistake_is_named_though_an_earlier_right_answer_gives_a_column(judge):
    column = changed(PREDICT, f"def {PREDICT}", "def flat")
    column += f"\ndef {PREDICT}(*args):\n    return flat(*args)[:, None]"
    mean = changed(ERROR, "weight[wrong].sum()", "np.dot(wrong, weight) / len(x)")
    found = verdicts(judge, solved(**{PREDICT: column, ERROR: mean}), [PREDICT, ERROR])
    assert found[PREDICT].status == "passed"
    assert found[ERROR].mistake == "mean-for-sum"


def test_an_error_in_a_cell_run_as_written_has_its_own_line(judge):
    answer = "\n\n" + first_line("assert np.geterr()['over'] == 'raise' and error != 0.5")
    verdict = alpha(judge, around(answer, ["np.seterr(over='raise')"]))
    assert ": `assert np.geterr()" in verdict.problem


@pytest.mark.parametrize(
    "notebook, lacking",
    [
        (around(first_line("sns.set()"), ["import no_seaborn as sns"]), "no_seaborn"),
        (around(first_line("from no_scipy.special import logit")), "no_scipy"),
        (around(USES_HALF, ["from helpers import *"]), "helpers"),
        (around(first_line("np.mat([1])")), ""),  # the lab demands numpy 2
        (around(first_line("np.trapz([1])")), "" if hasattr(np, "trapz") else "numpy with `trapz`"),
        (around(WRONG, ["import no_seaborn"]), ""),
        (around(first_line("np.matt([1])")), ""),
        (around(first_line("import numpy.nothing")), ""),
    ],
)
def test_what_the_grader_lacks_is_named(judge, notebook, lacking):
    verdict = alpha(judge, notebook)
    assert verdict.status == "failed"
    assert verdict.lacks == lacking


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")
def test_an_answer_in_newer_syntax_is_held(judge):
    assert alpha(judge, around(first_line('f"{dict(k=1)["k"]}"'))).lacks == "Python 3.12"


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")
@pytest.mark.parametrize(
    "source, version",
    [
        ("""print(f"{d["k"]:>{n}} {{ {'\\n'.join(a)!r}")  # it's""", "Python 3.12"),
        ("def first[T](items: list[T]) -> T:\n    return items[0]", "Python 3.12"),
        ("type Row = list[float]", "Python 3.12"),
        ("t'{x}'", "Python 3.14"),
        ('f"{d["k"}"', ""),
        ('f"{}"', ""),
        ('f"{x"', ""),
        ('print(f"{d["k"]}"', ""),
    ],
)
def test_newer_syntax_is_told_from_a_slip(source, version):
    assert lacks.newer_python(source) == version


def test_no_line_of_an_answer_is_dropped_in_silence(judge):
    answer = (
        'def compute_alpha(e):\n    if e:\n        """a""".strip()\n    x = """b"""\n    return 0'
    )
    assert alpha(judge, around(answer)).code == answer
    assert "# [the given docstring is left out]" in alpha(judge, around(WRONG)).code
    assert listing.shown(["x = 1"] * 1_200, None).endswith("# [lines left out here: 200]")


# Each takes an exercise's name and solution. It gives the cells before the check, and after it.
def _inner(name, source):
    return source.replace(f"def {name}(", f"def inner_{name}(")


def _through(name, expression):
    return f"def {name}(*args):\n    return {expression}(*args)"


WAYS_OF_WORKING = [
    lambda n, s: ([f"%%time\n{s}"], ["!echo done"]),
    lambda n, s: ([s], [f"def {n}(*args):\n    return 0"]),
    lambda n, s: ([s], [f"del {n}", "1 / 0"]),
    lambda n, s: ([f"def {n}(*args):\n    return 0", s], [f"{n} = None"]),
    lambda n, s: ([f"%%writefile m_{n}.py\nimport numpy as np\n{s}", f"from m_{n} import *"], []),
    lambda n, s: ([f"%%writefile r_{n}.py\nimport numpy as np\n{s}", f"%run r_{n}.py"], []),
    lambda n, s: ([f"exec({s!r})"], []),
    lambda n, s: ([f"if True:\n    {s.replace(chr(10), chr(10) + '    ')}"], []),
    lambda n, s: ([_inner(n, s), _through(n, f"inner_{n}")], [f"inner_{n} = 3"]),
    lambda n, s: (
        [_inner(n, s), "table = {}", "def keep(f):\n    table[f.__name__] = f", f"keep(inner_{n})"]
        + [_through(n, f"table['inner_{n}']")],
        ["table.clear()"],
    ),
    lambda n, s: ([_inner(n, s), f"np.my_{n} = inner_{n}", _through(n, f"np.my_{n}")], []),
    lambda n, s: ([_inner(n, s), f"inner_{n}", f"last_{n} = _", _through(n, f"last_{n}")], []),
]
NOISE = ["%matplotlib inline", "import no_such_library", "def broken(:", "np.sum?", "x = y = 3"]
NOISE += ["np.random.seed(4)", "print('hello')", "from math import *", DATACLASS, "data = [1]"]
ALONE = [PREDICT, "grid_search", "candidate_pool", ALPHA, "update_weights"]  # they use no other
MIXTURES = st.fixed_dictionaries(
    {name: st.tuples(st.sampled_from(WAYS_OF_WORKING), st.sampled_from(NOISE)) for name in ALONE}
)


def assert_agreement(judge, folder, mixture):
    notebook = solved()
    cells = [cell(notebook, "setup")]
    for name, (way, noise) in mixture.items():
        before, after = way(name, LAB.solution(name))
        cells += [
            code(noise),
            *map(code, before),
            cell(notebook, f"check_{name}"),
            *map(code, after),
        ]
    notebook["cells"] = [each | {"source": "".join(each["source"])} for each in cells]
    files.copy_folder(LAB.release, folder)
    ran = NotebookClient(from_dict(notebook), allow_errors=True, kernel_name="python3")
    ran = ran.execute(cwd=folder, env=os.environ | {"PYTHONPATH": str(folder)})
    errors = {n: [o for o in cell(ran, f"check_{n}").outputs if "ename" in o] for n in mixture}
    green = [name for name in mixture if not errors[name]]
    assert green, errors
    marked = verdicts(judge, notebook, green)
    assert [verdict.message for verdict in marked.values() if verdict.status != "passed"] == []


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_a_green_check_in_a_real_kernel_gets_full_marks(judge, tmp_path_factory, count):
    @settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(MIXTURES)
    def agree(mixture):
        assert_agreement(judge, tmp_path_factory.mktemp("kernel") / "lab", mixture)

    agree()
