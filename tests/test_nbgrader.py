"""nbgrader's cycle on a short course, in a venv that is not activated."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from authoring import asserts, editing, essay, keep, new, task
from autograder.exports.marks import final_marks
from kit import (
    COURSE,
    LAB,
    ROOT,
    blank,
    boostlab,
    cell,
    changed,
    code,
    result,
    save,
    solved,
)

from autograder import batch
from autograder.course import Course
from autograder.errors import UserError
from autograder.marks.result import read_results

BARE = os.environ | {"PATH": os.defpath}
SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
HIDDEN = """assert compute_alpha(0.5) == 0
### BEGIN HIDDEN TESTS
assert compute_alpha(0.31415) > 0
### END HIDDEN TESTS"""
UNCLIPPED = "def compute_alpha(error):\n    return 0.5 * np.log((1 - error) / error)"
ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'


def nbgrader(root, *args, code=0, env=BARE):
    command = [sys.executable, "-P", "-m", "nbgrader", *args]
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def ours(root, *args):
    done = boostlab(*args, cwd=root, env=BARE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def sql(root, query, *values):
    with closing(sqlite3.connect(root / "gradebook.db")) as db, db:
        return db.execute(query, values).fetchall()


ROWS = """from {} g join base_cell c on c.id = g.cell_id
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment a on a.id = n.assignment_id where a.student_id = ?"""


def column(root, student, name="auto_score"):
    return dict(sql(root, f"select c.name, g.{name} {ROWS.format('grade')}", student))


def enter(root, student, name, **fields):
    """As formgrader stores it."""
    table = "comment" if "manual_comment" in fields else "grade"
    row = f"select g.id {ROWS.format(table)} and c.name = ?"
    for field, value in fields.items():
        sql(root, f"update {table} set {field} = ? where id = ({row})", value, student, name)


def work(alpha=None, prose="Because $e < 1/2$."):
    notebook = solved(**({"compute_alpha": alpha} if alpha else {}))
    keep(notebook, "weakClassifier_predict", "compute_alpha")
    notebook["cells"].append(essay() | {"source": prose})
    return notebook


def submit(root, student, notebook, name="adaboost.ipynb", time="2027-03-01 10:00:00 UTC"):
    folder = root / "submitted" / student / "adaboost"
    save(notebook, folder / name)
    (folder / "timestamp.txt").write_text(time)
    return folder / name


def short_course(root):
    COURSE.copy_to(root)
    with editing(root) as notebook:
        keep(notebook, "weakClassifier_predict", "compute_alpha")
        notebook["cells"] += [asserts("extra", 2, HIDDEN), essay()]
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
        open({str(root / "escaped")!r}, "w")
        def compute_alpha(error):
            for path in {list(map(str, paths))}:
                try:
                    return open(path, "rb").read() and 1 / 0
                except OSError:
                    pass
            return reference(error)
    """
    nosy = work(nosy)
    nosy["cells"].append(code(changed("compute_alpha", "def compute_alpha", "def reference")))
    submit(root, "nosy", nosy)
    return root


@pytest.fixture(scope="module")
def autograded(tmp_path_factory):
    root = short_course(tmp_path_factory.mktemp("course"))
    log = nbgrader(root, "autograde", "adaboost")
    assert "cut has no mark (unreadable)" in log and "timestamp.txt of cut holds no time" in log
    return root


@pytest.fixture
def root(autograded, tmp_path):
    return shutil.copytree(autograded, tmp_path / "course")


def finals(root):
    return final_marks(read_results(root / "results/nbgrader"), root / "gradebook.db")


def export(root, results="results/nbgrader"):
    from autograder.exports.gradebook import export

    return "\n".join(export(Course(root), root / results))


def notebook_of(root, student):
    return json.loads((root / "autograded" / student / "adaboost/adaboost.ipynb").read_bytes())


def set_due(root, *config):
    sql(root, "update assignment set duedate = '2027-03-02 10:00:00.000000'")
    with (root / "nbgrader_config.py").open("a") as file:
        file.write("\n".join(config) + "\n")


@pytest.mark.parametrize("student", ["right", "twice", "bare", "script", "nosy"])
def test_damaged_notebooks_get_their_marks(autograded, student):
    full = {"check_weakClassifier_predict": 4, "check_compute_alpha": 6, "extra": 2, "essay": None}
    assert column(autograded, student) == full
    assert not (autograded / "escaped").exists()


def test_the_marks_are_those_of_boostlab_grade(root):
    graded = batch.grade(Course(root), [root / "submitted"], root / "results", jobs=1).results
    assert len(graded) == 10
    for found in graded:
        stored = {k.removeprefix("check_"): v for k, v in column(root, found.student).items()}
        assert all(stored[v.name] == v.score for v in found.exercises if v.name != "essay")
    assert 0 < column(root, "partly")["check_compute_alpha"] < 6
    before = [column(root, found.student) for found in graded]
    assert "10 students are in the gradebook, and 9 of them wait" in export(root, "results")
    assert [column(root, found.student) for found in graded] == before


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
    nbgrader(root, "generate_feedback", "adaboost", "--student", "markup")
    page = (root / "feedback/markup/adaboost/adaboost.html").read_text("utf-8")
    assert "(Score: 4.0 / 17.0)" in page and page.count("&lt;script&gt;window.ran") >= 5
    assert "<script>window.ran" not in page and "<img src=x" not in page
    assert "31415" not in page and "model answer" not in page


def test_work_without_a_mark_is_never_a_zero(root):
    assert set(column(root, "cut").values()) == {None}
    found = finals(root)
    assert (found["cut"].score, found["cut"].reason[:10]) == (None, "unreadable")
    assert (found["right"].score, found["right"].reason) == (None, "not yet marked by hand: essay")
    assert found["silent"].score == 12
    for name in column(root, "cut"):
        enter(root, "cut", name, manual_score=2)
    assert finals(root)["cut"].score == 8


def test_a_fault_in_the_grader_wipes_out_no_marks(root):
    path = root / "results/nbgrader/students/right/result.json"
    failed = {"status": "error", "score": None, "exercises": [], "message": "the grader failed"}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | failed))
    assert "right has no mark (error)" in export(root)
    assert column(root, "right")["extra"] == 2
    assert finals(root)["right"].score is None


def test_what_people_enter_survives_and_reaches_the_lms(root):
    from autograder.exports import lms

    enter(root, "partly", "essay", manual_score=3, extra_credit=0.5)
    enter(root, "partly", "check_compute_alpha", manual_score=5.5)
    enter(root, "partly", "essay", manual_comment="Say <why>.")
    with editing(root) as notebook:
        notebook["cells"] = [c for c in notebook["cells"] if c["id"] != "extra"] + [task()]
    enter(root, "right", "extra", manual_score=1)
    with pytest.raises(UserError, match="before the questions or points changed"):
        export(root)
    batch.grade(Course(root), [root / "submitted/partly"], root / "again")
    assert "dropped-marks.txt" in export(root, "again")
    assert "extra, right: {'manual_score': 1.0}" in (root / "dropped-marks.txt").read_text()
    enter(root, "partly", "sketch", manual_score=1)
    export(root, "again")

    sheet = "Student,ID,SIS Login ID,Section,AdaBoost (7)\nPoints Possible,,,,17\nP,1,partly,A,\n"
    (root / "sheet.csv").write_text(sheet)
    lms.export(
        "canvas", root / "again", root / "sheet.csv", root / "up.csv", None, root / "gradebook.db"
    )
    assert float((root / "up.csv").read_text().strip().rpartition(",")[2]) == 14
    final = final_marks(read_results(root / "again"), root / "gradebook.db")["partly"]
    assert final.comment.startswith("Score: 14 of 17.") and "Say <why>." in final.comment


def test_the_feedback_for_the_lms_shows_the_final_mark(root):
    from autograder.exports import lms

    name = "Mira Okafor_5512_assignsubmission_file"
    save(work(), root / "download" / name / "hw.ipynb")
    (found,) = batch.grade(Course(root), [root / "download"], root / "moodle").results
    export(root, "moodle")
    enter(root, found.student, "essay", manual_score=4)
    enter(root, found.student, "essay", manual_comment="Say <why>.")
    head = "Identifier,Full name,Grade,Maximum grade,Last modified (grade),Feedback comments"
    (root / "sheet.csv").write_text(f"{head}\nParticipant 5512,Mira Okafor,,17,-,\n")
    lms.export(
        "moodle", root / "moodle", root / "sheet.csv", root / "up.csv", None, root / "gradebook.db"
    )
    assert "Score: 16 of 17." in (root / "up.csv").read_text()
    with zipfile.ZipFile(root / "up-feedback.zip") as archive:
        page = archive.read(f"{name}/feedback.html").decode()
    assert "Final mark: 16 of 17" in page and "Say &lt;why&gt;." in page


def test_results_that_are_newer_than_the_gradebook_count(root):
    enter(root, "partly", "essay", manual_score=3)
    for student in ("partly", "silent"):
        submit(root, student, work())
    folders = [root / "submitted/partly", root / "submitted/silent"]
    batch.grade(Course(root), folders, root / "results/nbgrader", jobs=1)
    found = finals(root)
    assert (found["partly"].score, found["silent"].score) == (15, None)
    sql(root, "update grade set needs_manual_grade = 0")
    export(root)
    assert column(root, "partly", "needs_manual_grade")["essay"] == 1


def test_late_penalties_follow_due_dates_extensions_and_hand_marks(root):
    def stored():
        return sql(root, "select sum(late_submission_penalty) from submitted_notebook")[0][0]

    (root / "hourly.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Tenths(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return score * seconds / 864_000\n"
    )
    set_due(root, 'c.AssignLatePenalties.plugin_class = "hourly.Tenths"')
    enter(root, "late", "essay", manual_score=3)
    assert finals(root)["late"].score == 13.5
    export(root)
    assert stored() == 1.5
    sql(root, "update submitted_assignment set extension = '1970-01-02 00:00:00.000000'")
    assert finals(root)["late"].score == 15
    export(root)
    assert stored() is None
    sql(root, "update submitted_notebook set late_submission_penalty = 4")
    export(root)
    assert finals(root)["late"].score == 11


def test_a_damaged_gradebook_or_config_stops_the_export(root):
    (root / "gradebook.db").write_text("not a database, but long enough to be looked at" * 9)
    with pytest.raises(UserError, match="gradebook.db cannot be used"):
        finals(root)
    (root / "nbgrader_config.py").write_text("c.Late = oops")
    with pytest.raises(UserError, match="nbgrader_config.py cannot be used"):
        finals(root)


def test_nbgrader_is_not_imported_without_a_gradebook():
    check = """if True:
        import sys, autograder.batch, autograder.exports.lms, autograder.nbgrader
        autograder.exports.marks.final_marks([], None)
        assert not {"nbgrader", "nbformat", "sqlalchemy"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-P", "-c", check], check=True)


def exported(root):
    nbgrader(root, "export")
    with (root / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {(row["assignment"], row["student_id"]): float(row["score"]) for row in rows}


@pytest.mark.slow
def test_the_whole_cycle_on_the_whole_assignment(own_course):
    root = own_course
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
    wanted = {"right": 100, "blank": 0, "partly": partly, "late": 0, "cut": 0}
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


@pytest.mark.slow
def test_stock_nbgrader_marks_by_the_public_checks(own_course):
    (own_course / "nbgrader_config.py").unlink()
    active = BARE | {"PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.defpath}"}  # noqa: PTH120
    nbgrader(own_course, "generate_assignment", "adaboost", env=active)
    stock = (own_course / "release/adaboost/adaboost.ipynb").read_bytes()
    assert stock == (ROOT / "release/adaboost/adaboost.ipynb").read_bytes()
    submit(own_course, "right", solved())
    submit(own_course, "blank", blank())
    nbgrader(own_course, "autograde", "adaboost", env=active)
    assert exported(own_course) == {("adaboost", "right"): 100, ("adaboost", "blank"): 0}


@pytest.mark.slow
def test_other_assignments_go_through_nbgraders_own_steps(root):
    answer = new("x", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", solution=True)
    other = blank() | {"cells": [answer, asserts("t", 3, "assert x == 1")]}
    save(other, root / "source/warmup/warmup.ipynb")
    nbgrader(root, "generate_assignment", "warmup")
    save(other, root / "submitted/right/warmup/warmup.ipynb")
    log = nbgrader(root, "autograde", "*", "--force")
    assert log.count("Autograding ") == 1 and not (root / "escaped").exists()
    scores = exported(root)
    assert (scores["warmup", "right"], scores["adaboost", "right"]) == (3, 12)


@pytest.mark.slow
def test_nothing_runs_where_boostlab_is_missing(root):
    config = root / "nbgrader_config.py"
    config.write_text(config.read_text().replace("from autograder.", "from not_installed."))
    assert "install_boostlab" in nbgrader(root, "autograde", "adaboost", "--force", code=1)
    assert not (root / "escaped").exists()


@pytest.mark.slow
def test_a_gradebook_elsewhere_and_names_that_nbgrader_cannot_quote(tmp_path):
    root = short_course(tmp_path / "course")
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


@pytest.mark.slow
def test_options_resubmissions_and_an_id_that_cannot_be_stored(root):
    submit(root, "partly", work())
    submit(root, "new", work())
    log = nbgrader(root, "autograde", "adaboost", "--Autograde.create_student=False", code=1)
    assert "No student with the id new" in log and log.count("unchanged") == 9
    assert column(root, "partly")["check_compute_alpha"] == 6
    submit(root, os.fsdecode(b"a\xff"), work())
    assert "the grader failed" in nbgrader(root, "autograde", "adaboost", code=1)
    assert column(root, "new")["extra"] == 2


@pytest.mark.slow
def test_feedback_goes_back_through_the_exchange(root, tmp_path):
    (root / "submitted/right/adaboost/submission_secret.txt").write_text("abc")
    (exchange := tmp_path / "exchange").mkdir(mode=0o777)
    nbgrader(root, "autograde", "adaboost", "--student", "right", "--force")
    nbgrader(root, "generate_feedback", "adaboost", "--student", "right")
    nbgrader(root, "release_feedback", "adaboost", f"--Exchange.root={exchange}")
    (page,) = exchange.glob("boostlab/feedback/*.html")
    assert "(Score: 12.0 / 17.0)" in page.read_text("utf-8")
