"""`boostlab init .` in a course that nbgrader has been running."""

import socket
import stat

import pytest
from authoring import asserts, essay, new
from kit import TRUST, finals, here, save
from term import column, configure
from test_nbgrader import exported, nbgrader

from autograder import files

SQUARE = "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
TEMPLATES = """
python3:
  dispatch: "type({{snippet}}).__name__"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  templates:
    default:
      - {test: "{{snippet}}", fail: "It is not right."}
"""


def notebook(*cells, kernel=KERNEL):
    return {
        "cells": list(cells),
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def ps1(answer=SQUARE):
    own_check = new("given", "def check(value):\n    assert value", locked=True)
    test = asserts("test", 2, "is_right = square(int(open('n.txt').read())) == 9\ncheck(is_right)")
    return notebook(own_check, new("square", answer, solution=True), test)


def hand_in(root, student, work, name="ps1"):
    save(work, root / "submitted" / student / name / "p.ipynb")


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "course"
    save(ps1(), root / "source/ps1/p.ipynb")
    files.write(root / "source/ps1/n.txt", "3")
    files.write(
        root / "nbgrader_config.py", 'c = get_config()\nc.CourseDirectory.course_id = "ours"'
    )
    hand_in(root, "ann", ps1())
    hand_in(root, "bo", ps1("def square(x):\n    return 2 * x"))
    return root


def test_init_changes_no_assignment_and_is_all_that_it_takes(root):
    before = files.contents(root)
    assert "ps1 (2 points)" in here(root, "init", ".")
    after = files.contents(root)
    assert after.pop("nbgrader_config.py").startswith(before.pop("nbgrader_config.py"))
    assert before.items() <= after.items()
    here(root, "grade", "submitted", "--out", "results", "--jobs", 1)
    assert finals(root / "results") == {"ann": 2, "bo": 0}


def test_a_released_script_that_comes_back_unchanged_is_not_the_student_s_answer(root):
    for folder in ("source/ps1", "submitted/bo/ps1"):
        (root / folder / "p.py").write_text(SQUARE)
    here(root, "init", ".")
    here(root, "grade", "submitted", "--out", "results", "--jobs", 1)
    assert finals(root / "results") == {"ann": 2, "bo": 0}


def test_nbgrader_s_own_generate_step_releases_no_solution_in_a_script(root):
    (root / "source/ps1/p.py").write_text(SQUARE)
    here(root, "init", ".")
    assert "p.py would give students" in nbgrader(root, "generate_assignment", "ps1", "-f", code=1)
    assert not (root / "release/ps1/p.py").exists()


@pytest.mark.skipif(TRUST, reason="nothing confines here")
def test_nbgrader_autograde_is_confined_and_keeps_hooks_and_permissions(root):
    configure(
        root,
        "",
        "def note(assignment, student, notebooks):",
        f"    print(assignment, len(notebooks), file=open({str(root / 'hooks.txt')!r}, 'a'))",
        "c.Autograde.pre_convert_hook = c.Autograde.post_convert_hook = note",
    )
    here(root, "init", ".")
    source = str(root / "source/ps1/p.ipynb")
    hand_in(root, "bo", ps1(f"def square(x):\n    open({source!r}).read()\n    return x * x"))
    nbgrader(root, "autograde", "ps1")
    assert column(root, "ann") == {"test": 2}
    assert column(root, "bo") == {"test": 0}
    assert (root / "hooks.txt").read_text() == "ps1 1\n" * 4
    assert stat.S_IMODE((root / "autograded/ann/ps1/p.ipynb").stat().st_mode) == 0o444


@pytest.mark.slow
def test_nbgrader_autograde_has_the_choices_of_grade(root):
    here(root, "init", ".")
    source = str(root / "source/ps1/p.ipynb")
    hand_in(root, "bo", ps1(f"def square(x):\n    open({source!r}).read()\n    return x * x"))
    assert "'jobs'" in nbgrader(root, "autograde", "ps1", "--Boostlab.jobs=0", code=1)
    nbgrader(root, "autograde", "ps1", "--Boostlab.trust=True", "--Boostlab.jobs=1")
    assert column(root, "bo") == {"test": 2}
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        cluster = f"--Boostlab.cluster=tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "No Dask scheduler answers" in nbgrader(root, "autograde", "ps1", cluster, code=1)


def test_another_kernel_is_refused_until_it_is_left_to_nbgrader(root):
    in_r = notebook(essay(), kernel={"name": "ir", "display_name": "R", "language": "R"})
    save(in_r, root / "source/stats/p.ipynb")
    assert 'leave_to_nbgrader = ["stats"]' in here(root, "init", ".")
    grade = ["grade", "submitted", "--out", "results", "--assignment", "stats"]
    assert "can confine only Python" in here(root, *grade, code=2)
    (root / "boostlab.toml").write_text('seed = 1\nleave_to_nbgrader = ["stats"]')
    assert "stats is left to nbgrader" in here(root, *grade, code=2)


@pytest.mark.slow
def test_autotest_lines_are_nbgrader_s_own_tests(root):
    def with_autotest(answer):
        return notebook(
            new("square", answer, solution=True), asserts("t", 2, "### AUTOTEST square(5)")
        )

    save(with_autotest(SQUARE), root / "source/ps1/p.ipynb")
    (root / "autotests.yml").write_text(TEMPLATES)
    hand_in(root, "ann", with_autotest(SQUARE))
    hand_in(root, "bo", with_autotest("def square(x):\n    return 0"))
    here(root, "init", ".")
    here(root, "grade", "submitted", "--out", "results", "--jobs", 1)
    assert finals(root / "results") == {"ann": 2, "bo": 0}
    assert "the stubs get 0" in here(root, "release")
    assert '== \\"25\\"' in (root / "release/ps1/p.ipynb").read_text()


@pytest.mark.slow
def test_an_old_metadata_schema_and_a_test_that_any_notebook_passes(root):
    source = ps1()
    source["cells"].append(asserts("free", 1, "assert True"))
    for each in source["cells"]:
        del each["metadata"]["nbgrader"]["task"], each["metadata"]["nbgrader"]["schema_version"]
    before = save(source, root / "source/ps1/p.ipynb").read_bytes()
    here(root, "init", ".")
    said = here(root, "release")
    assert "Note: The released stub of free earns points" in said
    assert "Confirmed apart from the student's code: test" in said
    assert (root / "source/ps1/p.ipynb").read_bytes() == before
    assert "x * x" not in (root / "release/ps1/p.ipynb").read_text()
    nbgrader(root, "generate_assignment", "ps1", "--force")
    nbgrader(root, "autograde", "ps1")
    assert exported(root) == {("ps1", "ann"): 3, ("ps1", "bo"): 1}


@pytest.mark.slow
def test_release_says_which_tests_are_protected_against_cheats(root):
    source = ps1()
    source["cells"].append(asserts("name", 1, "square(2)\nassert square.__code__.co_argcount"))
    save(source, root / "source/ps1/p.ipynb")
    here(root, "init", ".")
    said = here(root, "release")
    assert "Confirmed apart from the student's code: test\n" in said
    assert "Run only beside the student's code: name\n" in said
