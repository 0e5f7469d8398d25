import json
import os

import pytest
from kit import ROOT, Marks

from autograder import store
from autograder.course import Course
from autograder.judge import Judge
from autograder.sandbox.client import Sandbox
from boostlab.cells import read_cells
from boostlab.program import Program

for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):  # the commands under test act on these
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def course():
    return Course(ROOT)


@pytest.fixture(scope="session")
def judge(course):
    judge = Judge(course, store.read(course, store.hidden_folder(course)), Sandbox(course))
    yield judge
    judge.close()


@pytest.fixture
def mark(judge):
    """Grade a notebook or a script's text in this process."""

    def mark(work):
        name, text = ("a.py", work) if isinstance(work, str) else ("a.ipynb", json.dumps(work))
        program = Program(read_cells(name, text.encode()), judge.course.functions)
        return Marks({verdict.name: verdict for verdict in judge.mark(program)}, program.repairs)

    return mark


@pytest.fixture
def own_course(course, tmp_path):
    """A course folder that a test may change. Its cases are fresh, so nothing is drawn."""
    course.copy_to(tmp_path / "course")
    return tmp_path / "course"
