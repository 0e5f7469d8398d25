"""What is for staff reaches their pages, and nothing that a student gets. Figures reach both."""

import base64
import json
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from kit import here, save
from term import grade, page_of, report_of, text_of
from test_feedback import CELLS, PLOT, mean, work
from test_plain import as_notebook

from autograder.exports import gradescope_run, returned
from autograder.marking.desk import Desk
from autograder.nbgrader.gradebook import given_files
from autograder.reports import pages

SECRET, MESSAGE, FIGURE = "mean([271", "Think of halves.", "data:image/png;base64,iVBOR"
PICTURE = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
BUGS = {"ann": "sum(xs) // len(xs)", "bo": "xs[0]", "cy": "sum(xs)", "di": "sum(xs)  # mine"}


@pytest.fixture(scope="module")
def root(tmp_path_factory, empty_gradebook):
    root, source = tmp_path_factory.mktemp("pages"), as_notebook(CELLS)
    shows = {"cell_type": "markdown", "id": "aim", "metadata": {}, "source": "![It](in/given.gif)"}
    source["cells"].append(shows)
    save(source, root / "source/ps/hw.ipynb")
    (root / "source/ps/in").mkdir()
    (root / "source/ps/in/given.gif").write_bytes(base64.b64decode(PICTURE))
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    shutil.copy(empty_gradebook, root)
    here(root, "init", ".")
    here(root, "release")
    for student, bug in BUGS.items():
        save(work(mean=mean(bug), plot=PLOT), root / f"in/{student}.ipynb")
    grade(root, "in")
    here(root, "adjust", "ann", "all", 5, "--results", "results")
    here(root, "export", "nbgrader", "--results", "results")
    return root


@pytest.fixture(scope="module")
def view(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        with closing(Desk(root / "results", None)) as desk:
            return desk.view


@pytest.fixture(scope="module")
def handed_back(root, view):
    standing = view.standing("ann")
    return {
        "returned": returned.like_upload(standing, b"")[1].decode(),
        "page": page_of(root, "ann"),
        "formgrader": (root / "autograded/ann/ps/hw.ipynb").read_text(),
        "Gradescope": json.dumps(gradescope_run.results(standing.result, "visible")),
    }


@pytest.mark.parametrize("where", ["page", "formgrader", "Gradescope", "returned"])
def test_a_student_gets_the_message_and_not_the_test(handed_back, where):
    assert MESSAGE in handed_back[where]
    assert SECRET not in handed_back[where]


def test_the_report_has_each_bug_with_its_values(root):
    report = report_of(root)
    assert report.count("The shortest of these answers") == 3
    assert "where 543 = mean([271, 272])" in report
    assert "return xs[0]" in report


def test_so_has_the_marking_page(view):
    found = text_of(pages.staff_findings(view.response("cy", "on_mean").verdict))
    assert "where 543 = mean([271, 272])" in found
    assert f"The student is told: A hidden test failed. {MESSAGE}" in found


def test_the_marker_sees_our_figure_and_what_a_given_cell_prints(view):
    shown = view.answer(view.response("ann", "plot"))
    assert FIGURE in shown.html
    assert text_of(shown.elsewhere) == "In the given cell shows print(spread([0, 7])) 7"


def test_so_do_formgrader_and_the_student(handed_back):
    assert '"image/png": "iVBOR' in handed_back["formgrader"]
    assert FIGURE in handed_back["page"]


def test_the_result_holds_no_figure(root):
    assert "iVBOR" not in (root / "results/students/ann/result.json").read_text()


def test_the_instructor_s_picture_is_beside_the_notebook_and_in_it(root, handed_back):
    assert (root / "autograded/ann/ps/in/given.gif").exists()
    assert f"![It](data:image/gif;base64,{PICTURE})" in handed_back["formgrader"]


@pytest.mark.parametrize(
    "text",
    ["![](a%20b.gif)", '![](<./a b.gif> "T")', "<img src='a b.gif' width=9>", "[1]: a%20b.gif"],
)
def test_each_way_to_show_a_picture(tmp_path, text):
    (path := tmp_path / "a b.gif").write_bytes(base64.b64decode(PICTURE))
    assert PICTURE in given_files.with_pictures(text, {path.name: path})


@pytest.mark.slow
def test_nbgrader_s_feedback(root):
    command = [sys.executable, "-m", "nbgrader", "generate_feedback", "ps"]
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    page = (root / "feedback/ann/ps/hw.html").read_text()
    assert MESSAGE in page
    assert "271.5" not in text_of(page)
    assert PICTURE in page
    assert FIGURE in page
