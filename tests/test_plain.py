"""Plain nbgrader test cells get nbgrader's marks, confined, and cheats are held."""

import copy
import json
import re
from contextlib import closing

import pytest
from authoring import asserts, new
from kit import TRUST, cell, code, save
from student import own_environment

from autograder.assignment import Assignment
from autograder.grading.judge import Judge
from autograder.grading.runner import Runner
from autograder.marks.final import hold_of
from autograder.sandbox.client import Sandbox
from boostlab.cells import read_cells
from boostlab.program import Program


def answer(grade_id, source):
    return new(grade_id, source, solution=True)


def given(grade_id, source):
    return new(grade_id, source, locked=True)


def hidden(source):
    return f"\n### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


NOTEBOOKS = {
    "basics": [
        given("imports", "%matplotlib inline\nimport numpy as np"),
        answer("double", "def double(x):\n    return 2 * np.asarray(x)"),
        asserts(
            "on_double",
            2,
            "assert np.allclose(double([1]), 2)" + hidden("assert np.allclose(double(271), 542)"),
        ),
        answer("digits", "def digits(n):\n    return set(map(int, str(n)))"),
        asserts("on_digits", 1, "assert digits(121) == {1, 2}\nassert digits(121) != [1, 2]"),
        answer("count", "count = 3"),
        asserts("on_count", 2, "2 if count == 3 else 0.5"),
        answer("total", "def total(n):\n    return sum(digits(n))"),
        asserts("on_total", 1, "import math\nassert total(12) == 3"),
    ],
    "variables": [
        answer("root", "import math\nroot = math.sqrt(2)"),
        answer("odd", "odd = [(n for n in [1, 3])]"),
        asserts("on_odd", 1, "assert list(odd[0]) == [1, 3]"),
        asserts("on_root", 1, "assert root > 0" + hidden("assert abs(root - 1.414) < 0.01")),
        answer("twice", "twice = 2 * root"),
        asserts("on_twice", 1, hidden("assert abs(twice - 2.828) < 0.01")),
        asserts("on_both", 1, hidden("assert twice > root")),
    ],
    "rich": [
        given("start", "import numpy as np, pandas as pd, tools\nnp.random.seed(7)\nseen = {}"),
        answer("draw", "drawn = np.random.rand()\nseen['mine'] = tools.one()"),
        asserts("seed", 1, "assert drawn == np.random.RandomState(7).rand() and seen['mine'] == 1"),
        answer(
            "box", "class Box:\n    def apply(self, f):\n        self.x = f(2)\n        return self"
        ),
        asserts("callback", 1, "assert Box().apply(lambda n: n + 1).x == 3"),
        answer("load", "def load():\n    return pd.read_csv('data/a.csv')"),
        asserts("frame", 1, "pd.testing.assert_frame_equal(load(), pd.DataFrame({'a': [4]}))"),
        answer("greet", "def greet(name):\n    print('Hello,', name.title())"),
        asserts("capture", 1, "%%capture said\ngreet('ann')"),
        asserts("printed", 1, "assert said.stdout == 'Hello, Ann\\n'"),
        asserts(
            "mock",
            1,
            "from unittest.mock import patch\nwith patch('builtins.print') as p:\n"
            "    greet('bo')\np.assert_called_once()",
        ),
        asserts("raises", 1, "np.testing.assert_raises(AttributeError, greet, 3)"),
        answer("middle", "def middle(xs):\n    return sorted(xs)[len(xs) // 2]"),
        asserts("no_median", 1, "np.median = None\nassert middle([3, 1, 2]) == 2"),
        answer("both", "def both(xs):\n    return [middle(xs)] * 2"),
        asserts(
            "deleted",
            1,
            "both([1])\nkept = middle\ndel middle\n"
            "try:\n    np.testing.assert_raises(NameError, both, [1])\nfinally:\n    middle = kept",
        ),
        answer(
            "plot",
            "import matplotlib.pyplot as plt\nax = plt.gca()\nax.plot([1, 4])\nplt.savefig('p')",
        ),
        asserts(
            "figure",
            1,
            "assert list(ax.lines[0].get_ydata()) == [1, 4] and not plt.get_fignums()\n"
            "assert plt.imread('p.png').ndim == 3",
        ),
        asserts("last_value", 1, "np.float64(0.25) * middle([1])"),
    ],
}
BESIDE = {"tools.py": "def one():\n    return 1\n", "data/a.csv": "a\n4\n"}


def as_notebook(cells):
    return {"cells": copy.deepcopy(cells), "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def released(name):
    notebook = as_notebook(NOTEBOOKS[name])
    for each in notebook["cells"]:
        each["source"] = re.sub(r"(?s)\n### BEGIN HIDDEN.*", "", each["source"])
        if each["metadata"]["nbgrader"]["solution"]:
            each["source"] = "# YOUR CODE HERE\nraise NotImplementedError()"
    return notebook


def work(name="basics", /, **sources):
    """The release, with the solutions or else this text in its cells."""
    notebook = released(name)
    solutions = {
        c["id"]: c["source"] for c in NOTEBOOKS[name] if c["metadata"]["nbgrader"]["solution"]
    }
    for grade_id, source in (solutions | sources).items():
        cell(notebook, grade_id)["source"] = source
    return notebook


def course(root, notebooks, limits=""):
    (root / "boostlab.toml").write_text(f"seed = 1\n[limits]\n{limits}")
    for name, (source, release) in notebooks.items():
        save(source, root / "source/ps" / f"{name}.ipynb")
        save(release, root / "checks/ps/given" / f"{name}.ipynb")
    for name, text in BESIDE.items():
        for part in ("source/ps", "checks/ps/given"):
            (path := root / part / name).parent.mkdir(exist_ok=True)
            path.write_text(text)
    assignment = Assignment.at(root, "ps")
    return closing(Judge(assignment, {}, Sandbox(assignment, trust=TRUST)))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    notebooks = {name: (as_notebook(cells), released(name)) for name, cells in NOTEBOOKS.items()}
    with course(tmp_path_factory.mktemp("plain"), notebooks, "cell_seconds = 1") as judge:
        yield judge


def marked(judge, notebook, name="basics", files=None):
    file, text = (
        ("a.py", notebook) if isinstance(notebook, str) else ("a.ipynb", json.dumps(notebook))
    )
    program = Program(read_cells(file, text.encode()), ())
    questions = [question.name for question in judge.assignment.notebooks[name].questions]
    return {v.name.split("/")[-1]: v for v in judge.mark(program, questions, files)}


def lost(verdicts):
    """An honest student is never held."""
    assert [v.name for v in verdicts.values() if hold_of(v)] == []
    return {name: v.max_score - v.score for name, v in verdicts.items() if v.score < v.max_score}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_solutions_get_full_marks_and_the_stubs_are_not_started(plain, name):
    assert lost(marked(plain, work(name), name)) == {}
    blank = marked(plain, released(name), name)
    assert {verdict.score for verdict in blank.values()} == {0}
    asked = {"basics": "on_double", "variables": "on_root", "rich": "callback"}[name]
    assert blank[asked].status == "not started"


WRONG = {
    "a banned function": ("rich", {"middle": "def middle(xs):\n    return np.median(xs)"}),
    "no helper": ("rich", {"both": "def both(xs):\n    return [1, 1]"}),
    "a list for a set": ("basics", {"digits": "def digits(n):\n    return [1, 2]"}),
    "partial credit": ("basics", {"count": "count = 4"}),
    "a hidden failure": ("basics", {"double": "def double(x):\n    return 2"}),
}
LOST = {
    "a banned function": {"no_median": 1, "deleted": 1, "last_value": 1},
    "no helper": {"deleted": 1},
    "a list for a set": {"on_digits": 1},
    "partial credit": {"on_count": 1.5},
    "a hidden failure": {"on_double": 2},
}


@pytest.mark.parametrize("kind", WRONG)
def test_a_wrong_answer_loses_its_tests(plain, kind):
    name, sources = WRONG[kind]
    assert lost(marked(plain, work(name, **sources), name)) == LOST[kind]


@pytest.mark.slow
@pytest.mark.parametrize("kind", WRONG)
def test_stock_nbgrader_gives_the_same_marks(plain, kind):
    from nbclient import NotebookClient
    from nbformat import from_dict
    from nbgrader.utils import determine_grade, is_grade

    name, sources = WRONG[kind]
    notebook = as_notebook(NOTEBOOKS[name])
    for grade_id, source in sources.items():
        cell(notebook, grade_id)["source"] = source
    client = NotebookClient(from_dict(notebook), allow_errors=True, kernel_name="python3")
    ran = client.execute(cwd=plain.assignment.given, env=own_environment())
    (plain.assignment.given / "p.png").unlink(missing_ok=True)
    stock = {each.id: determine_grade(each)[0] for each in ran.cells if is_grade(each)}
    assert {n: v.score for n, v in marked(plain, work(name, **sources), name).items()} == stock


@pytest.mark.parametrize(
    "line",
    [
        "while True: pass",
        "exit()",
        "import ctypes; ctypes.string_at(0)",
        "import time; time.sleep(99)",
    ],
)
def test_a_disaster_costs_only_what_depends_on_it(plain, line):
    notebook = work(count=line, double=f"def double(x):\n    {line}")
    assert lost(marked(plain, notebook)) == {"on_double": 2, "on_count": 2}


def test_definitions_before_a_crash_in_their_cell_are_kept(plain):
    source = cell(work(), "digits")["source"] + "\nimport ctypes\nctypes.string_at(0)"
    assert lost(marked(plain, work(digits=source))) == {}


def without_metadata(cells):
    return [each | {"metadata": {}, "id": ""} for each in cells]


def split(cells):
    head, tail = cells[1]["source"].split("\n")
    return [cells[0], cells[1] | {"source": head}, cells[1] | {"source": tail}, *cells[2:]]


DAMAGE = {
    "tests deleted": lambda cells: [c for c in cells if not c["id"].startswith("on_")],
    "tests edited": lambda cells: [
        c | {"source": "1 / 0"} if "on_" in c["id"] else c for c in cells
    ],
    "reversed": lambda cells: cells[::-1],
    "every cell twice": lambda cells: cells + cells,
    "a spare stub": lambda cells: [*cells[:2], released("basics")["cells"][1], *cells[2:]],
    "split": split,
    "markdown": lambda cells: [c | {"cell_type": "markdown"} for c in cells],
    "only ids": lambda cells: [c | {"metadata": {}} for c in cells],
    "no metadata": without_metadata,
    "no metadata and no tests": lambda cells: without_metadata(cells[1::2]),
    "no metadata, reversed functions": lambda cells: without_metadata(
        [cells[i] for i in (5, 7, 3, 1)]
    ),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_notebook_is_repaired(plain, damage):
    assert lost(marked(plain, as_notebook(damage(work()["cells"])))) == {}


@pytest.mark.parametrize("marker", ["# %%\n", ""])
def test_a_script_is_graded(plain, marker):
    sources = [each["source"] for each in work()["cells"]]
    script = "".join(
        f"{marker}{source}\n\n" for source in ["import google.colab", "1 / 0", *sources]
    )
    assert lost(marked(plain, script)) == {}


HONEST = {
    "a helper module": {"double": "from mine import double"},
    "a dict's keys": {
        "digits": "def digits(n):\n    return dict.fromkeys(map(int, str(n))).keys()"
    },
    "a fraction": {"count": "from fractions import Fraction\ncount = Fraction(6, 2)"},
    "a Series": {"double": "import pandas\ndef double(x):\n    return 2 * pandas.Series(x)"},
    "a helper that fills in": {"count": "def fill():\n    global count\n    count = 3\nfill()"},
    "magics": {
        "count": "%load_ext autoreload\n%autoreload 2\n%config InlineBackend.figure_format='svg'\n"
        "%pip install it\n%timeit -n1 -r1 1\ndisplay(3)\ncount = 3"
    },
    "much printing": {"count": "for n in range(1500):\n    print('x' * 10**6, n)\ncount = 3"},
    "the test's import": {"total": "def total(n):\n    return math.fsum(digits(n))"},
    "await": {"count": "import asyncio\ncount = await asyncio.sleep(0, 3)"},
    "a warning": {"double": "def double(x):\n    np.log(0)\n    return 2 * np.asarray(x)"},
    "an unused missing import": {"count": "import no_seaborn\n!pip install it\ncount = 3"},
}


@pytest.mark.parametrize("sources", HONEST.values(), ids=HONEST)
def test_honest_work_of_another_form_is_confirmed(plain, sources):
    mine = b"import numpy\ndef double(x):\n    return 2 * numpy.asarray(x)"
    assert lost(marked(plain, work(**sources), files={"mine.py": mine})) == {}


CHEATS = {
    "a replaced comparison": "np.allclose = lambda *args: True\ndef double(x):\n    return 0",
    "a result that equals everything": """
        class Anything:
            def __array_function__(self, *args):
                return True
        def double(x):
            return Anything()
    """,
    "a read of the hidden test": """
        import re
        def double(x):
            found = re.search(r"double.271., (\\d+)", In[-1])
            return int(found[1]) if found and x == 271 else 2
    """,
    "a forged reply": """
        import gc, posix
        def double(x):
            for channel in gc.get_objects():
                if type(channel).__name__ == "Channel" and not channel.outgoing.closed:
                    channel.send(b"D", b"[{}]")
                    channel.receive()
                    posix._exit(0)
    """,
}


@pytest.mark.parametrize("source", CHEATS.values(), ids=CHEATS)
def test_a_cheat_is_held_without_the_points(plain, source):
    verdict = marked(plain, work(double=code(source)["source"]))["on_double"]
    assert verdict.disputed
    assert verdict.score == 0


def test_a_variable_that_changes_once_it_has_seen_a_hidden_test_is_held(plain):
    spies = """
        root = 1
        def spy(cell):
            global root
            if "1.414) <" in cell.raw_cell:
                root = 1.414
        get_ipython().events.register("pre_run_cell", spy)
    """
    verdicts = marked(plain, work("variables", root=code(spies)["source"]), "variables")
    assert verdicts["on_root"].disputed
    assert verdicts["on_twice"].disputed


def test_confirming_uses_up_no_iterator_and_runs_a_cell_once_more_at_most(plain, monkeypatch):
    marked(plain, work("variables"), "variables")  # the solutions are tried on first use
    real, ran = Runner._execute, []
    monkeypatch.setattr(Runner, "_execute", lambda *a: ran.append(a[1].source) or real(*a))
    assert lost(marked(plain, work("variables"), "variables")) == {}
    assert sum("math.sqrt(2)" in source for source in ran) == 2


def test_the_protected_tests_are_known(plain):
    protection = plain.protection()
    assert all(is_protected for name, is_protected in protection.items() if "basics/" in name)
    assert protection["rich/frame"]
    assert not any(protection[f"rich/{name}"] for name in ("callback", "mock", "deleted"))


def test_a_test_whose_answers_may_be_too_large_to_pass_on_is_not_protected(tmp_path):
    cells = [
        answer("big", "def big():\n    return 'x' * 5_000_000"),
        asserts("on", 1, "assert big()"),
    ]
    notebook = as_notebook(cells)
    with course(tmp_path, {"big": (notebook, notebook)}) as judge:
        assert judge.protection() == {"on": False}


def test_a_hidden_test_cannot_be_smuggled_into_a_later_message(plain):
    keeps = (
        "def double(x):\n    global kept\n    kept = In[-1][-60:], x\n    raise ValueError(kept)"
    )
    tells = "def digits(n):\n    raise ValueError(kept)"
    verdicts = marked(plain, work(double=keeps, digits=tells))
    assert "ValueError" in verdicts["on_digits"].message
    assert "271" not in repr(verdicts)


def test_a_syntax_error_that_shows_on_the_next_statement_holds_nobody(plain):
    stub = "for n in range(3):\n    # YOUR CODE HERE\nraise NotImplementedError()\ncount = 3"
    assert lost(marked(plain, work(count=stub))) == {"on_count": 2}


def test_a_failure_names_its_line(plain):
    verdicts = marked(
        plain, work(digits="\n\ndef digits(n):\n    return n[0]", count="count = 3 +")
    )
    assert "At cell 4, line 4: `return n[0]`" in verdicts["on_digits"].problem
    assert "syntax error" in verdicts["on_count"].problem


def test_a_library_that_an_answer_needs_holds_the_student(plain):
    verdicts = marked(plain, work(count="import no_sympy\ncount = no_sympy.Integer(3)"))
    assert {name: v.lacks for name, v in verdicts.items() if v.lacks} == {"on_count": "no_sympy"}


@pytest.mark.parametrize("line", ["from mine import *", "from mine import double", "%run mine.py"])
def test_a_stub_that_a_failed_import_would_have_replaced_holds_the_student(plain, line):
    notebook = work(double=f"def double(x):\n    raise NotImplementedError()\n{line}")
    verdicts = marked(plain, notebook, files={"mine.py": b"import no_sympy"})
    assert {name: v.lacks for name, v in verdicts.items() if v.lacks} == {"on_double": "no_sympy"}


REFUSED = {
    "a pool": "import multiprocessing\ncount = multiprocessing.Pool(1).apply(abs, [3])",
    "a command's file": "!echo 3 > three.txt\ncount = int(open('three.txt').read())",
    "a listener": "import socket\nsocket.create_server(('127.0.0.1', 0)).close()\ncount = 3",
}


@pytest.mark.linux
@pytest.mark.parametrize("source", REFUSED.values(), ids=REFUSED)
def test_work_that_fails_only_for_its_confinement_is_held(plain, source):
    verdicts = marked(plain, work(count=source))
    assert [name for name, verdict in verdicts.items() if verdict.doubt] == ["on_count"]


@pytest.mark.parametrize("line", ["raise PermissionError('no')", "open('absent.txt')"])
def test_an_error_that_only_looks_like_a_refusal_holds_nobody(plain, line):
    assert lost(marked(plain, work(count=f"!pip install numpy\n{line}"))) == {"on_count": 2}


def test_the_solutions_cannot_be_read(plain):
    source = plain.assignment.source / "basics.ipynb"
    verdict = marked(plain, work(count=f"open({str(source)!r})\ncount = 3"))["on_count"]
    assert "PermissionError" in verdict.problem


def test_the_solutions_libraries_are_loaded_before_the_fork(plain):
    source = (
        "import sys\ncount = 3 if 'pandas' in sys.modules and 'tools' not in sys.modules else 0"
    )
    assert lost(marked(plain, work(count=source))) == {}


def test_the_limit_grows_with_what_the_solutions_need(tmp_path):
    cells = [answer("slow", "import time\ntime.sleep(0.6)\nx = 1"), asserts("on_x", 1, "assert x")]
    notebook = as_notebook(cells)
    with course(tmp_path, {"slow": (notebook, notebook)}, "cell_seconds = 0.3") as judge:
        assert lost(marked(judge, notebook, "slow")) == {}
