"""nbgrader's cycle on a short course, in a venv that is not activated."""

import csv
import json
import os
import shutil
import subprocess
import sys

import pytest
import term
from authoring import asserts, editing, new, task
from kit import (
    LAB,
    blank,
    boostlab,
    cell,
    changed,
    code,
    finals,
    here,
    result,
    save,
    solved,
)
from term import (
    ZERO,
    column,
    enter,
    grade,
    report_of,
    set_due,
    set_points,
    sql,
    submit,
    to_canvas,
)

pytestmark = pytest.mark.slow  # each nbgrader command takes seconds to start
BARE = os.environ | {"PATH": os.defpath}
SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
UNCLIPPED = "def compute_alpha(error):\n    return 0.5 * np.log((1 - error) / error)"
RESULTS = "results/nbgrader"
REASON = "Because $e < 1/2$."


def nbgrader(root, *args, code=0, env=BARE):
    command = [sys.executable, "-P", "-m", "nbgrader", *args]
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr or code
    return done.stdout + done.stderr


def ours(root, *args):
    done = boostlab(*args, cwd=root, env=BARE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def work(alpha=None, prose=REASON):
    return term.work(alpha, prose)


def with_a_class(root):
    submit(root, "right", work())
    submit(root, "partly", work(UNCLIPPED))
    submit(root, "late", work(), time="2027-03-03 11:00:00 +0100")
    submit(root, "silent", work(prose="YOUR ANSWER HERE"))

    twice = work()
    twice["cells"] += [cell(twice, "compute_alpha"), cell(twice, "check_compute_alpha")]
    twice["metadata"]["kernelspec"]["name"] = "conda-env-stats-py"
    submit(root, "twice", twice)
    bare = work()
    for each in bare["cells"]:
        each["metadata"] = {}
        del each["id"]
    submit(root, "bare", bare | {"nbformat_minor": 0}, "hw1 (2).ipynb")
    script = "\n\n".join(map(LAB.solution, ["weakClassifier_predict", "compute_alpha"]))
    submit(root, "script", {}, "adaboost.py").write_text(script)
    submit(root, "cut", {}, time="whenever").write_text('{"cells": [')

    markup = work(f"def compute_alpha(error):\n    raise ValueError({SCRIPT!r})", SCRIPT)
    shown = {"text/html": SCRIPT, "text/plain": SCRIPT, "application/javascript": "window.ran = 1"}
    outputs = [{"data": shown}, {"data": {"image/png": f'">{SCRIPT}'}}, {"text": [SCRIPT]}, 7]
    markup["cells"] += [
        code("plot()") | {"outputs": outputs},
        {"cell_type": "raw", "source": SCRIPT},
    ]
    submit(root, "markup", markup)

    paths = [root / "gradebook.db", root / "submitted/right/adaboost/adaboost.ipynb"]
    nosy = f"""
        def compute_alpha(error):
            for path in {list(map(str, paths))}:
                try:
                    return open(path, "rb").read() and 1 / 0
                except OSError:
                    pass
            return reference(error)
    """
    nosy = work(nosy)
    nosy["cells"][:0] = [
        code(f"open({str(root / 'escaped')!r}, 'w')"),
        code(changed("compute_alpha", "def compute_alpha", "def reference")),
    ]
    submit(root, "nosy", nosy)
    return root


@pytest.fixture(scope="module")
def autograded(released_short_course, tmp_path_factory):
    root = with_a_class(shutil.copytree(released_short_course, tmp_path_factory.mktemp("c") / "c"))
    log = nbgrader(root, "autograde", "adaboost")
    assert "cut is held (unreadable)" in log
    assert "timestamp.txt of cut holds no time" in log
    return root


@pytest.fixture
def root(autograded, tmp_path):
    return shutil.copytree(autograded, tmp_path / "course")


def reported(root):
    here(root, "report", "--results", RESULTS)
    return finals(root / RESULTS)


def notebook_of(root, student):
    return json.loads((root / "autograded" / student / "adaboost/adaboost.ipynb").read_bytes())


@pytest.mark.parametrize("student", ["right", "twice", "bare", "script", "nosy"])
def test_damaged_notebooks_get_their_marks(autograded, student):
    full = {"check_weakClassifier_predict": 4, "check_compute_alpha": 6, "extra": 2, "essay": None}
    assert column(autograded, student) == full
    assert not (autograded / "escaped").exists()


def test_the_marks_are_those_of_boostlab_grade(root):
    students = [path.name for path in (root / "submitted").iterdir()]
    before = [column(root, student) for student in students]
    here(root, "grade", "submitted", "--out", "mine", "--jobs", 1)
    said = here(root, "export", "nbgrader", "--results", "mine")
    assert "10 students are in the gradebook, and 8 of them wait" in said
    assert [column(root, student) for student in students] == before
    assert 0 < column(root, "partly")["check_compute_alpha"] < 6


def test_the_notebook_holds_the_answers_and_our_feedback(autograded):
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator

    for student in [path.name for path in (autograded / "submitted").iterdir()]:
        notebook = nbformat.from_dict(notebook_of(autograded, student))
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
    partly = notebook_of(autograded, "partly")
    assert cell(partly, "compute_alpha")["source"] == UNCLIPPED
    feedback = cell(partly, "check_compute_alpha")["outputs"][0]["data"]["text/html"]
    assert "Smallest failing input" in feedback
    assert "Because $e &lt; 1/2$." in cell(notebook_of(autograded, "bare"), "essay")["source"]
    script = cell(notebook_of(autograded, "script"), "compute_alpha")["source"]
    assert script.startswith("def compute_alpha")


def test_generated_feedback_has_no_markup_of_a_student_and_no_hidden_test(root):
    enter(root, "markup", "essay", manual_score=1)
    assert "No feedback: right is held" in nbgrader(root, "generate_feedback", "adaboost")
    assert sorted(path.name for path in (root / "feedback").iterdir()) == ["markup", "silent"]
    page = (root / "feedback/markup/adaboost/adaboost.html").read_text("utf-8")
    assert "(Score: 5.0 / 17.0)" in page and page.count("&lt;script&gt;window.ran") >= 5
    assert "<script>window.ran" not in page and "<img src=x" not in page
    assert "31415" not in page and "model answer" not in page


def test_nbgrader_s_export_leaves_out_who_is_held(root):
    assert set(column(root, "cut").values()) == {None}
    enter(root, "late", "essay", manual_score=3)
    enter(root, "right", "essay", manual_score=3)
    set_due(root, ZERO)
    sql(root, "insert into student (id) values ('absent')")
    scores = {student: score for (_, student), score in exported(root).items()}
    assert scores == {"right": 15, "late": 0, "silent": 12, "absent": 0}


def test_a_fault_in_the_grader_wipes_out_no_marks(root):
    path = root / RESULTS / "students/silent/result.json"
    failed = {"status": "error", "score": None, "exercises": [], "message": "the grader failed"}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | failed))
    assert reported(root)["silent"] is None
    assert column(root, "silent")["extra"] == 2


def test_autograding_one_student_after_a_change_regrades_all_and_says_who_moved(root):
    set_points(root, "check_compute_alpha", 3)
    log = nbgrader(root, "autograde", "adaboost", "--student", "right", "--force")
    assert "silent: 12 -> 9 (compute_alpha 6 -> 3), as the points changed" in log
    assert "silent: 12 -> 9" in report_of(root, RESULTS)
    assert column(root, "silent")["check_compute_alpha"] == 3
    assert to_canvas(root, "silent", results=RESULTS, most=14) == {"silent": 9}


def test_marks_on_a_deleted_cell_are_kept_aside_and_the_rest_stay(root):
    enter(root, "right", "essay", manual_score=3, extra_credit=0.5)
    enter(root, "right", "extra", manual_score=1)
    with editing(root) as notebook:
        notebook["cells"] = [c for c in notebook["cells"] if c["id"] != "extra"] + [task()]
    assert reported(root)["right"] is None
    assert "extra, right: {'manual_score': 1.0}" in (root / "dropped-marks.txt").read_text()
    enter(root, "right", "sketch", manual_score=1)
    assert reported(root)["right"] == 14.5


def test_work_that_did_not_come_through_the_exchange(booked, tmp_path):
    grade(booked, save(term.work(), booked / "ann.ipynb"))
    here(booked, "export", "nbgrader", "--results", "results")
    assert "ann: 12 of 17" in nbgrader(booked, "autograde", "adaboost", "--student=ann", "--force")
    (exchange := tmp_path / "exchange").mkdir(mode=0o777)
    log = nbgrader(booked, "release_feedback", "adaboost", f"--Exchange.root={exchange}", code=1)
    assert "ann did not hand in through nbgrader's exchange" in log


def test_nbgrader_is_not_imported_without_a_gradebook():
    check = """if True:
        import sys, autograder.commands.grade, autograder.exports.lms, autograder.nbgrader
        assert not {"nbgrader", "nbformat", "sqlalchemy"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-P", "-c", check], check=True)


def exported(root):
    nbgrader(root, "export")
    with (root / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {(row["assignment"], row["student_id"]): float(row["score"]) for row in rows}


def test_the_whole_cycle_on_the_whole_assignment(own_course):
    root = own_course
    shutil.rmtree(root / "release")
    nbgrader(root, "generate_assignment", "adaboost")
    for path in ("adaboost.ipynb", "boostlab/public/lab.json"):
        assert (root / "release/adaboost" / path).read_bytes() == (LAB.release / path).read_bytes()
    assert "Success!" in nbgrader(root, "validate", "source/adaboost/adaboost.ipynb")
    submit(root, "right", solved())
    submit(root, "blank", blank())
    submit(root, "partly", solved(compute_alpha=UNCLIPPED))
    submit(root, "late", solved(), time="2027-03-03 11:00:00 CET")
    submit(root, "cut", {})
    set_due(root, ZERO)
    ours(root, "grade", "submitted", "--out", "results")
    partly = result(root / "results", "partly")["score"]
    assert 94 < partly < 100
    wanted = {"right": 100, "blank": 0, "partly": partly, "late": 0}
    wanted = {("adaboost", student): score for student, score in wanted.items()}
    ours(root, "export", "nbgrader", "--results", "results")
    assert exported(root) == wanted

    enter(root, "blank", "check_adaboost", manual_score=7)
    ours(root, "release")
    nbgrader(root, "generate_assignment", "adaboost", "--force")
    nbgrader(root, "autograde", "adaboost", "--force")
    assert nbgrader(root, "autograde", "adaboost").count("unchanged") == 5
    assert exported(root) == wanted | {("adaboost", "blank"): 7}
    nbgrader(root, "generate_feedback", "adaboost")
    assert "(Score: 7.0 / 100.0)" in (root / "feedback/blank/adaboost/adaboost.html").read_text()


def test_stock_nbgrader_marks_by_the_public_checks(own_course):
    (own_course / "nbgrader_config.py").unlink()
    active = BARE | {"PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.defpath}"}  # noqa: PTH120
    nbgrader(own_course, "generate_assignment", "adaboost", "--force", env=active)
    submit(own_course, "right", solved())
    submit(own_course, "blank", blank())
    nbgrader(own_course, "autograde", "adaboost", env=active)
    assert exported(own_course) == {("adaboost", "right"): 100, ("adaboost", "blank"): 0}


def test_a_pattern_grades_the_lab_and_a_plain_assignment_confined(root):
    answer = new("x", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", solution=True)
    other = blank() | {"cells": [answer, asserts("t", 3, "assert x == 1")]}
    save(other, root / "source/warmup/warmup.ipynb")
    nbgrader(root, "generate_assignment", "warmup")
    save(other, root / "submitted/right/warmup/warmup.ipynb")
    log = nbgrader(root, "autograde", "*", "--force")
    assert "Autograding " not in log  # as nbgrader says when it runs a notebook itself
    assert not (root / "escaped").exists()
    scores = exported(root)
    assert (scores["warmup", "right"], scores["adaboost", "silent"]) == (3, 12)


def test_nothing_runs_where_boostlab_is_missing(root):
    config = root / "nbgrader_config.py"
    config.write_text(config.read_text().replace("from autograder.", "from not_installed."))
    assert "install_boostlab" in nbgrader(root, "autograde", "adaboost", "--force", code=1)
    assert not (root / "escaped").exists()


def test_a_gradebook_elsewhere_and_names_that_nbgrader_cannot_quote(short):
    root = short
    with (root / "nbgrader_config.py").open("a") as file:
        file.write('c.CourseDirectory.db_url = "sqlite:///marks.db"\n')
    save(work(prose="YOUR ANSWER HERE"), root / "work/Okafor, Mira [2].ipynb")
    ours(root, "grade", "work", "--out", "results")
    assert "is Okafor_ Mira _2_-" in ours(root, "export", "nbgrader", "--results", "results")
    assert list(exported(root).values()) == [12]
    sheet = 'Student,ID,Section,AdaBoost (7)\nPoints Possible,,,17\n"Okafor, Mira [2]",1,A,\n'
    (root / "sheet.csv").write_text(sheet)
    ours(root, "export", "canvas", "--results", "results", "--sheet", "sheet.csv", "-o", "up.csv")
    assert float((root / "up.csv").read_text().strip().rpartition(",")[2]) == 12
    assert not (root / "gradebook.db").exists()


def test_options_resubmissions_and_an_id_that_cannot_be_stored(root):
    submit(root, "partly", work())
    submit(root, "new", work())
    log = nbgrader(root, "autograde", "adaboost", "--Autograde.create_student=False", code=1)
    assert "No student with the id new" in log and log.count("unchanged") == 9
    assert column(root, "partly")["check_compute_alpha"] == 6
    submit(root, os.fsdecode(b"a\xff"), work())
    assert "cannot store the id" in nbgrader(root, "autograde", "adaboost", code=1)
    assert column(root, "new")["extra"] == 2
