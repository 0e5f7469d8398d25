import pytest
from kit import ROOT

from autograder import store
from autograder.course import Course
from autograder.judge import Judge
from autograder.sandbox.client import Sandbox


@pytest.fixture(scope="session")
def course():
    return Course(ROOT)


@pytest.fixture(scope="session")
def judge(course):
    judge = Judge(course, store.read(course, store.hidden_folder(course)), Sandbox(course))
    yield judge
    judge.close()


@pytest.fixture
def own_course(course, tmp_path):
    """A course folder that a test may change. Its cases are fresh, so nothing is drawn."""
    course.copy_to(tmp_path / "course")
    return tmp_path / "course"
