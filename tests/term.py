"""A short course, work to hand in to it, and ways to read what came of that."""

import csv
import html
import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import chdir, closing

import pytest
from authoring import asserts, editing, essay, keep
from kit import COURSE, cell, changed, here, save, solved

HIDDEN = """assert compute_alpha(0.5) == 0
### BEGIN HIDDEN TESTS
assert compute_alpha(0.31415) > 0
### END HIDDEN TESTS"""
# A constant is right at 1/2 alone. It earns none of compute_alpha's points, nor of extra's.
WRONG = "def compute_alpha(error):\n    return 0"
RIGHT_TOO = changed("compute_alpha", "1e-10", "1e-11")
UNANSWERED = "YOUR ANSWER HERE"
MOST = 17  # weakClassifier_predict 4, compute_alpha 6, extra 2, essay 5
ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'


def make_short_course(root):
    COURSE.copy_to(root)
    with editing(root) as notebook:
        keep(notebook, "weakClassifier_predict", "compute_alpha")
        notebook["cells"] += [asserts("extra", 2, HIDDEN), essay()]
    shutil.rmtree(root / "checks/adaboost/answers")
    here(root, "release")
    return root


def work(alpha=None, prose=UNANSWERED):
    notebook = solved(**({"compute_alpha": alpha} if alpha else {}))
    keep(notebook, "weakClassifier_predict", "compute_alpha")
    notebook["cells"] += [
        asserts("extra", 2, HIDDEN.partition("\n")[0]),
        essay() | {"source": prose},
    ]
    return notebook


def download(path, **entries):
    """A zip of notebooks, each under its keyword with .ipynb added."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, notebook in entries.items():
            archive.writestr(f"{name}.ipynb", json.dumps(notebook))
    return path


def submit(root, student, notebook, name="adaboost.ipynb", time="2027-03-01 10:00:00 UTC"):
    folder = root / "submitted" / student / "adaboost"
    save(notebook, folder / name)
    (folder / "timestamp.txt").write_text(time)
    return folder / name


def grade(root, *args, code=0):
    return here(root, "grade", *args, "--out", "results", "--jobs", 1, code=code)


def adjust(root, *args, code=0):
    return here(root, "adjust", *args, "--results", "results", code=code)


def set_points(root, grade_id, points):
    with editing(root) as notebook:
        cell(notebook, grade_id)["metadata"]["nbgrader"]["points"] = points


def fail_in_the_solutions_too(root, student, *questions):
    path = root / "results" / "students" / student / "result.json"
    errors = dict.fromkeys(questions, "KeyError: 'x'")
    stored = json.loads(path.read_bytes()) | {"solutions_fail": errors}
    path.write_text(json.dumps(stored))


def configure(root, *lines):
    with (root / "nbgrader_config.py").open("a") as file:
        file.write("\n".join(lines) + "\n")


def to_canvas(root, *students, options=(), results="results", most=MOST):
    """Export for students whose logins are these, with ids from 101. Returns the marks by login."""
    rows = [f"{name},{id},{name},A," for id, name in enumerate(students, 101)]
    head = ["Student,ID,SIS Login ID,Section,AdaBoost (7)", f"Points Possible,,,,{most}"]
    (root / "sheet.csv").write_text("\n".join(head + rows))
    where = ["--results", results, "--sheet", "sheet.csv", "--out", "up.csv"]
    here(root, "export", "canvas", *where, *options)
    with (root / "up.csv").open() as file:
        return {row[2]: float(row[-1]) for row in list(csv.reader(file))[2:]}


def text_of(page):
    body = re.sub(r"(?s)<(style|script)>.*?</\1>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def page_of(root, student, results="results"):
    return (root / results / "students" / student / "feedback.html").read_text("utf-8")


def shown_mark(root, student, results="results"):
    """The final mark at the head of the student's page, or None."""
    found = re.search(
        r'class="score">([\d.]+) <span class="soft">/ [\d.]+<', page_of(root, student, results)
    )
    return float(found[1]) if found else None


def report_of(root, results="results"):
    return text_of((root / results / "report.html").read_text("utf-8"))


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
    if table == "grade":
        fields["needs_manual_grade"] = 0
    row = f"select g.id {ROWS.format(table)} and c.name = ?"
    for field, value in fields.items():
        sql(root, f"update {table} set {field} = ? where id = ({row})", value, student, name)


def set_due(root, *config):
    sql(root, "update assignment set duedate = '2027-03-02 10:00:00.000000'")
    configure(root, *config)


def made_once(make):
    """A fixture that is `booked` after `make`, which runs only for a module's first test."""

    @pytest.fixture
    def fixture(booked, tmp_path_factory):
        kept = tmp_path_factory.getbasetemp() / f"{make.__module__}-{make.__name__}"
        if kept.exists():
            return shutil.copytree(kept, booked, dirs_exist_ok=True)
        make(booked)
        shutil.copytree(booked, kept)
        return booked

    return fixture


def nbgrader_export(root, assignment="adaboost"):
    """The scores that `nbgrader export` writes. It runs in this process."""
    from nbgrader.apps import ExportApp

    with chdir(root):
        app = ExportApp()
        app.initialize([])
        app.start()
    with (root / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == assignment]
    return {row["student_id"]: float(row["score"]) for row in rows}
