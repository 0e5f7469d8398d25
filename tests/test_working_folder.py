"""Students' code finds the files that it would find under nbgrader, or the student is held."""

import json
import os
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from authoring import asserts, new
from kit import COURSE, LAB, TRUST, save, solved
from test_confinement import WITHOUT_LANDLOCK, probe
from test_gradescope import read_results, start, unpack

from autograder import files, shared_data
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.exports import gradescope
from autograder.grading.job import Context, Grader, Task
from autograder.intake import Attempt, Identity
from autograder.marks import basis

SECRET = "hidden-271"
HIDDEN = f"\n### BEGIN HIDDEN TESTS\nnote({SECRET!r})\n### END HIDDEN TESTS"
NOTE = "def note(text):\n    with open('log.txt', 'a') as log:\n        log.write(text)"
RIGHT = {
    "first": f"import os\na = 2\nos.makedirs('out')\n{NOTE}",
    "last": "left_open = open('a.txt', 'w')\nleft_open.write(str(a))",
    "second": "b = int(open('a.txt').read())\nopen('out/b.txt', 'w').close()",
    "third": "c = 3",
}
RELEASED = {"given.py": "three = 3", "todo.py": "three = None", "big.txt": "3" * 2_000_000}
CONFIG = """
c = get_config()
c.Autograde.exclude_overwriting = {"ps": ["todo.py", "big.txt"]}
c.CourseDirectory.ignore = ["*.log"]
"""


def notebooks(hidden="", **answers):
    def answer(name):
        return new(name, (RIGHT | answers)[name], solution=True)

    cells = {
        "p1": [answer("first"), asserts("on_a", 1, f"assert a == 2{hidden}"), answer("last")],
        "p2": [
            *(answer("second"), asserts("on_b", 1, "assert b == 2")),
            *(answer("third"), asserts("on_c", 1, "assert c == 3")),
        ],
    }
    blank = {"metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return {f"{name}.ipynb": blank | {"cells": each} for name, each in cells.items()}


def make_course(root, shared):
    files.write(root / "boostlab.toml", f"seed = 1\nshared_data = {json.dumps(shared)}")
    files.write(root / "nbgrader_config.py", CONFIG)
    files.write(root / "coursedata/n.txt", "3")
    stubs = dict.fromkeys(RIGHT, "raise NotImplementedError()")
    for part, made in {
        "source/ps": notebooks(HIDDEN),
        "checks/ps/given": notebooks(**stubs),
    }.items():
        for name, notebook in made.items():
            save(notebook, root / part / name)
        for name, text in RELEASED.items():
            files.write(root / part / name, text)
    return Assignment.at(root, "ps")


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    files.write(home / "nltk_data/n.txt", "3")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(home), "home", lambda: home)
        assignment = make_course(home / "work/course", ["coursedata", str(home / "nltk_data")])
        handouts = tuple(assignment.handouts)
        context = Context(assignment.root, "ps", assignment.hidden_cases, handouts, trust=TRUST)
        with closing(Grader(context)) as grader:
            yield grader


def grade(grader, beside=(), unread=(), **answers):
    texts = {f"nb/{name}": json.dumps(each) for name, each in notebooks(**answers).items()}
    handed_in = {name: text.encode() for name, text in (texts | dict(beside)).items()}
    refused = {name: f"{name} is too large" for name in unread}
    result = grader.grade(Task("ann", Attempt(Identity(), handed_in, refused)))
    assert result.status == "graded", result.flags
    return result


def failed(result):
    """Each failed question, with why it holds the student."""
    assert not result.solutions_fail
    return {v.name: v.doubt or v.lacks for v in result.exercises if v.status != "passed"}


def reads(path):
    return f"import os\nc = int(open(os.path.expanduser({str(path)!r})).read())"


FOUND = {
    "what the first notebook wrote": {},
    "the first notebook itself": {"third": "%run p1.ipynb\nc = a + 1"}
    | {"first": RIGHT["first"].replace("'out'", "'out', exist_ok=True")},
    "not a stale copy of what it writes": {"beside": {"nb/a.txt": "7"}},
    "data above": {"third": reads("../data/w.txt"), "beside": {"data/w.txt": "3"}},
    "a helper above": {
        "third": "import sys\nsys.path.append('../src')\nfrom mine import c",
        "beside": {"src/mine.py": "c = 3"},
    },
    "shared data": {"third": reads("../../../coursedata/n.txt")},
    "shared data at home": {"third": reads("~/nltk_data/n.txt")},
    "shared data outside": {"third": reads("../../../../../nltk_data/n.txt")},
    "their version of an excluded file": {
        "third": "from todo import three as c",
        "beside": {"nb/todo.py": "three = 3"},
    },
    "and of a large one": {"third": reads("big.txt"), "beside": {"nb/big.txt": "3"}},
    "our version of another": {
        "third": "from given import three as c",
        "beside": {"nb/given.py": "three = 4"},
    },
}


@pytest.mark.parametrize("work", FOUND.values(), ids=FOUND)
def test_code_finds(grader, work):
    assert failed(grade(grader, **work)) == {}


def test_code_finds_shared_data_by_its_absolute_path(grader):
    assert failed(grade(grader, third=reads(grader.assignment.root / "coursedata/n.txt"))) == {}


def test_a_wrong_file_from_the_first_notebook_fails_the_second(grader):
    assert failed(grade(grader, last="open('a.txt', 'w').write('5')")) == {"p2/on_b": ""}


@pytest.mark.linux
def test_a_file_that_the_first_notebook_was_kept_from_writing_holds_the_student(grader):
    result = grade(grader, last="import os\nos.system('echo 2 > a.txt')")
    assert "in p1.ipynb, cell 3 was refused" in failed(result)["p2/on_b"]


def test_nothing_is_left_for_the_next_student(grader):
    grade(grader)
    assert list(failed(grade(grader, last="pass"))) == ["p2/on_b"]


def test_no_hidden_test_reaches_the_next_notebook(grader):
    keeps = f"{RIGHT['last']}\nopen('kept.txt', 'w').write(str(In))"
    tells = (
        "import glob, re\n"
        "texts = {name: open(name).read() for name in glob.glob('*.txt') + glob.glob('*.ipynb')}\n"
        "raise ValueError('kept.txt' in texts, re.findall(r'hidden-\\d+', str(texts)))"
    )
    result = grade(grader, last=keeps, third=tells)
    assert "ValueError: (True, [])" in result.exercises[-1].problem
    assert SECRET not in result.exercises[-1].message


@pytest.mark.linux
@pytest.mark.parametrize("path", ["../../../coursedata/n.txt", "../../../coursedata/new.txt"])
def test_shared_data_cannot_be_changed(grader, path):
    result = grade(grader, third=f"open({path!r}, 'w')")
    assert "PermissionError" in result.exercises[-1].problem
    assert files.contents(grader.assignment.root / "coursedata") == {"n.txt": b"3"}


@pytest.mark.linux
def test_shared_data_opens_nothing_beside_it(grader):
    result = grade(grader, third="open('../../../coursedata/../source/ps/p1.ipynb')")
    assert "PermissionError" in result.exercises[-1].problem


HELD = {
    "too large": (
        "w.txt",
        {"third": "import os\nc = os.path.exists('w.txt') * 3", "unread": ["nb/w.txt"]},
    ),
    "ignored": ("w.log", {"third": reads("w.log"), "beside": {"nb/w.log": "3"}}),
    "elsewhere": ("w.txt", {"third": reads("/content/w.txt"), "beside": {"nb/data/w.txt": "3"}}),
    "renamed": ("W (1).txt", {"third": reads("w.txt"), "beside": {"nb/W (1).txt": "3"}}),
    "replaced": (
        "given.py",
        {"third": "from given import mine as c", "beside": {"nb/given.py": "mine = 3"}},
    ),
}


@pytest.mark.parametrize(("name", "work"), HELD.values(), ids=HELD)
def test_a_failure_for_want_of_a_handed_in_file_holds_the_student(grader, name, work):
    assert name in failed(grade(grader, **work))["p2/on_c"]


def test_an_edit_that_was_replaced_is_told_even_where_all_passes(grader):
    repairs = grade(grader, beside={"nb/given.py": "three = 4"}).repairs
    assert "given.py differs from the released file, and was replaced by that" in repairs


WRONG = {
    "a file that was never handed in": {"third": reads("w.txt"), "beside": {"nb/new.txt": "3"}},
    "a large file that no code names": {"third": "c = 4", "unread": ["nb/film.mp4"]},
    "a large file of ours": {"third": "c = len('big.txt')", "unread": ["nb/big.txt"]},
    "our file, handed back": {
        "third": "import given\nc = 4",
        "beside": {"nb/given.py": "three = 3"},
    },
}


@pytest.mark.parametrize("work", WRONG.values(), ids=WRONG)
def test_a_wrong_answer_is_not_held_for(grader, work):
    assert failed(grade(grader, **work)) == {"p2/on_c": ""}


def test_a_hand_mark_rests_on_the_student_s_version_of_an_excluded_file(grader):
    work = FOUND["their version of an excluded file"]
    other = work | {"beside": {"nb/todo.py": "three = 1 + 2"}}
    before, after = (grade(grader, **each).answers["p2/on_c"] for each in (work, other))
    assert before != after


def test_a_student_s_files_replace_no_package_and_stay_in_their_scratch_folder(judge):
    names = ["lab/data.py", "boostlab/new.py", "../adaboost/requirements.txt", "x" * 999]
    names += ["a", "a/b", "../../up", str(judge.sandbox.folder / "absolute")]
    with closing(judge.sandbox.child(dict.fromkeys(names, b"mine"))) as child:
        everything = [path for path in judge.sandbox.folder.rglob("*") if path.is_file()]
        mine = {path for path in everything if path.read_bytes() == b"mine"}
    assert mine == {child.folder / "a", child.scratch / "up"}


@pytest.mark.parametrize(
    "entry",
    [".", "..", "source", "source/ps", "checks/ps/given", "solutions", "submitted/ann", ".git"]
    + ["old", "old/results/students", "books", "inbox/ann", "absent", "coursedata/n.txt"],
)
def test_shared_data_is_refused_by_name(tmp_path, entry):
    assignment = make_course(root := tmp_path / "course", [entry])
    made = ["old/results/folder.json", "old/results/students/a", "books/gradebook.db", ".git/a"]
    for name in [*made, "submitted/ann/a", "inbox/ann/a", "solutions/other/a"]:
        files.write(root / name, "")
    with pytest.raises(UserError, match=f'names "{entry}"'):
        shared_data.require_harmless(assignment, [root / "inbox"])


@pytest.mark.linux
def test_so_is_a_link_to_what_is_private(tmp_path):
    assignment = make_course(tmp_path, ["data"])
    (tmp_path / "data").symlink_to("source")
    with pytest.raises(UserError, match='names "data"'):
        shared_data.require_harmless(assignment)


def test_marks_rest_on_the_shared_data(tmp_path):
    assignment = make_course(tmp_path, ["coursedata"])
    before = basis.of(assignment, None, assignment.hidden_cases)
    files.write(tmp_path / "coursedata/n.txt", "33")
    assert basis.of(assignment, None, assignment.hidden_cases) != before


def sharing(root, entry):
    COURSE.copy_to(root)
    files.write(root / entry / "n.txt", "3")
    settings = (root / "boostlab.toml").read_text()
    files.write(root / "boostlab.toml", f"shared_data = [{json.dumps(entry)}]\n{settings}")
    return Course(root).assignment(LAB.name)


def test_gradescope_carries_shared_data(tmp_path):
    gradescope.export(sharing(tmp_path / "course", "data"), tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as opened:
        assert opened.read("shared/data/n.txt") == b"3"


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Gradescope runs as root")
def test_and_students_read_it_there_without_landlock(tmp_path):
    gradescope.export(sharing(tmp_path / "course", "data/week1"), tmp_path / "a.zip")
    answer = probe("assert open('../../../data/week1/n.txt').read() == '3'")
    with tempfile.TemporaryDirectory() as folder:  # other users cannot reach pytest's own
        unpack(tmp_path / "a.zip", root := Path(folder))
        assert start(root, *WITHOUT_LANDLOCK, "bash", root / "source/setup.sh").wait() == 0
        save(solved(compute_alpha=answer), root / "submission/a.ipynb")
        assert start(root, *WITHOUT_LANDLOCK, root / "run_autograder").wait() == 0
        assert read_results(root)["score"] == 100


def test_gradescope_refuses_shared_data_outside_the_course(tmp_path):
    with pytest.raises(UserError, match='cannot have "../data"'):
        gradescope.export(sharing(tmp_path / "course", "../data"), tmp_path / "a.zip")


def test_a_cluster_refuses_shared_data(tmp_path):
    pytest.importorskip("distributed")
    from autograder.grading import cluster

    context = Context(make_course(tmp_path, ["coursedata"]).root, "ps", tmp_path, ())
    with pytest.raises(UserError, match="coursedata"), cluster.workers("no address", context, 1):
        pass
