import json
import os
import shutil
import sys

import pytest
from filelock import FileLock
from kit import COURSE, LAB, TRUST, Marks, lab_in
from term import make_short_course

from autograder import importing
from autograder.cases import store
from autograder.grading import job
from autograder.grading.judge import Judge
from autograder.sandbox.client import Sandbox
from boostlab.cells import read_cells
from boostlab.program import Program

for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):  # the commands under test act on these
    os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """xdist's workers share it, as graders do."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["BOOSTLAB_CACHE"] = str(shared / "cache")


@pytest.fixture(scope="session")
def judge():
    judge = Judge(LAB, store.read(LAB, LAB.hidden_cases), Sandbox(LAB, trust=TRUST))
    yield judge
    judge.close()


@pytest.fixture
def mark(judge):
    """Grade a notebook or a script's text in this process."""

    def mark(work):
        name, text = ("a.py", work) if isinstance(work, str) else ("a.ipynb", json.dumps(work))
        program = Program(read_cells(name, text.encode()), judge.assignment.functions)
        return Marks({verdict.name: verdict for verdict in judge.mark(program)}, program.repairs)

    return mark


@pytest.fixture
def own_course(tmp_path):
    """A course folder that a test may change. Its cases are fresh, so nothing is drawn."""
    COURSE.copy_to(tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def in_the_lab():
    """As when the instructor runs the source notebook."""
    with importing.working_in(LAB.source):
        yield


@pytest.fixture(scope="session")
def released_short_course(tmp_path_factory):
    """Built once for all of xdist's workers, whose folders have one parent."""
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "short" / "course"
    with FileLock(root.parents[1] / "short.lock"):
        if not (is_built := root.with_name("built")).exists():
            shutil.rmtree(root, ignore_errors=True)  # another worker's build may have failed
            make_short_course(root)
            is_built.touch()
    return root


@pytest.fixture(scope="session")
def kept_sandbox(released_short_course):
    sandbox = Sandbox(lab_in(released_short_course), trust=TRUST)
    close, sandbox.close = sandbox.close, lambda: None
    yield sandbox
    close()


@pytest.fixture(scope="session")
def empty_gradebook(tmp_path_factory):
    from autograder.nbgrader.gradebook.book import Book

    with Book.of(tmp_path_factory.mktemp("gradebook")) as book:
        book.make()
        return book.file


@pytest.fixture
def short(released_short_course, kept_sandbox, tmp_path, monkeypatch):
    """A short course of the test's own. One real sandbox serves all runs, as starting is slow."""
    monkeypatch.setattr(job, "Sandbox", lambda *args, **keywords: kept_sandbox)
    return shutil.copytree(released_short_course, tmp_path / "course")


@pytest.fixture
def booked(short, empty_gradebook):
    """With a gradebook, which takes seconds to make."""
    shutil.copy(empty_gradebook, short)
    return short


@pytest.fixture(scope="module")
def browser():
    from browsing import CHROMIUM, sync_api

    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    from browsing import PATIENCE

    with browser.new_page() as page:
        page.set_default_timeout(PATIENCE)
        yield page


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
