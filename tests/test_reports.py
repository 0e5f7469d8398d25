"""The table of grades, the two pages, the terminal's summary, and the simulated class."""

import csv
import html
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
import term
from authoring import editing, new
from classes import MARKUP, ODD_ID, class_of, failed, graded, passed, small_class, written
from kit import COURSE, LAB, cell, changed, here, result, save
from term import WRONG, page_of, report_of, work
from term import text_of as text

from autograder.cases import catalogue
from autograder.commands import grade
from autograder.declare import Mistake
from autograder.marks.decisions import TOTAL, Decisions, Item, Mark
from autograder.marks.lateness import Lateness
from autograder.reports import entry, feedback, grades, moved, overview, questions, report, terminal
from autograder.reports.terminal import Summary
from autograder.sandbox.launchers.launcher import CannotConfine
from boostlab.cells import Cell, read_cells
from boostlab.program import Program
from boostlab.verdict import Verdict
from tools import demo
from tools.simulate import simulate

ESSAY = Verdict("essay", 0, 5, "by hand")


def summary_of(results, *fields):
    return Summary(class_of(results), [result.student for result in results], *fields)


def test_the_table_of_grades(tmp_path):
    assert (written(tmp_path, small_class()) / "grades.csv").read_text("utf-8").splitlines() == [
        "student,status,final,score,max_score,name,lms,lms_id,late,time,stump,vote,late_penalty",
        "'=1+1,graded,3,3,10,,,,,,3,0,0",
        "ann,graded,10,10,10,,,,,,4,6,0",
        "bo,unreadable,,,10,,,,,,,,0",
        "cy,error,,,10,,,,,,,,0",
        "zoë,graded,9,9,10,'=cmd(),canvas,7,yes,,3,6,0",
        f"{ODD_ID},graded,0,0,10,{MARKUP},,,,,0,0,0",
    ]


@pytest.mark.parametrize(
    ("name", "cell"),
    [("+1", "'+1"), (" @a", "' @a"), ("-2", "'-2"), ("a;=1", "a;'=1"), ("Li-Na", "Li-Na")],
)
def test_no_name_becomes_a_formula(name, cell):
    rows = list(csv.reader(grades.table(class_of([graded(name)]).standings).splitlines()))
    assert rows[1][0] == cell


def test_an_answer_that_awaits_a_person_is_not_a_zero():
    results = [graded(name, passed("stump", 4), ESSAY) for name in ("ann", "bo")]
    students = class_of(results)
    assert grades.table(students.standings).splitlines()[1] == "ann,graded,,4,9,,,,,,4,,0"
    assert "Not in this score: 5 points" in text(feedback.page(students.standings[0]))
    assert "2 To mark by hand." in text(report.page(students))
    assert "  essay: 2 answers to mark by hand" in terminal.lines(summary_of(results))
    assert overview.histogram(students.standings)[-1] == 2


def test_only_a_final_mark_is_a_full_mark():
    results = [graded(name, passed("stump", 4), ESSAY) for name in ("ann", "bo")]
    assert "median so far, of 9 4 mean so far 4 with full marks 0" in text(
        report.page(class_of(results))
    )
    assert "Median 4 of 9 so far, lowest 4, 0 with full marks." in terminal.lines(
        summary_of(results)
    )


def test_hand_marks_take_one_command():
    results = [graded(name, ESSAY) for name in ("ann", "bo")]
    assert re.findall("boostlab [a-z]+", report.page(class_of(results))) == ["boostlab mark"]
    assert "    boostlab mark --results out" in terminal.lines(summary_of(results))


def decided(decisions):
    result = graded("ann", passed("stump", 4), failed("vote", 1, 6), ESSAY)
    return class_of([result], decisions).standings[0]


def test_a_row_of_the_table_adds_up():
    marks = {"vote": Mark(5), "essay": Mark(2.5, extra=1)}
    standing = decided(Decisions(marks, lateness=lambda scores: Lateness(1.5)))
    assert grades.table([standing]).splitlines()[1] == "ann,graded,11,5,15,,,,,,4,5,3.5,1.5"


@pytest.mark.parametrize(
    ("name", "points", "shown"),
    [
        ("vote", 6, "✓ vote marked by hand, 6 / 6"),
        ("stump", 0, "✗ stump marked by hand, 0 / 4"),
        ("essay", 3, "◐ essay marked by hand, 3 / 5"),
    ],
)
def test_the_sign_is_that_of_the_mark_that_counts(name, points, shown):
    assert shown in text(feedback.page(decided(Decisions({name: Mark(points)}))))


def test_rubric_items_and_comments_are_rendered():
    mark = Mark(3, items=(Item("a", "No *proof*", -2),), marker="the-marker")
    page = feedback.page(decided(Decisions({"essay": mark}, {"essay": f"$x^2$ {MARKUP}"})))
    assert "−2 No proof Comment on essay: x 2" in text(page)
    assert not re.search("onerror=|the-marker", page)


def test_a_late_penalty_has_its_dates():
    late = Lateness(2, datetime(2027, 3, 3, 9, tzinfo=UTC), datetime(2027, 3, 2, 10, tzinfo=UTC))
    page = text(feedback.page(decided(Decisions(lateness=lambda scores: late))))
    assert "Late penalty: 2. Handed in 2027-03-03 09:00 UTC, due 2027-03-02 10:00 UTC." in page


def test_a_total_stands_in_place_of_the_questions_points():
    page = text(feedback.page(decided(Decisions({TOTAL: Mark(7)}, {TOTAL: "As agreed."}))))
    assert "Total given by hand: 7 of 15. Comment on all questions: As agreed." in page
    assert re.findall(r"[\d.]+ / \d+", page) == ["7 / 15"]


@pytest.mark.parametrize(
    ("fields", "said", "step"),
    [
        ({"lacks": "seaborn"}, "the work needs seaborn", "boostlab grade --out out"),
        ({"doubt": "it starts a program"}, "vote: it starts a program", "boostlab mark"),
    ],
)
def test_one_cause_that_holds_many_is_told_once(fields, said, step):
    results = [graded(f"s{n}", failed("vote", 0, 6, **fields)) for n in range(30)]
    in_report = text(report.page(class_of(results))).partition(" Scores Students by")[0]
    for told in ("\n".join(terminal.lines(summary_of(results))), in_report):
        assert told.count(said) == 1
        assert "30 students" in told
        assert step in told
        assert "adjust" not in told


def test_so_is_a_test_that_the_solutions_fail():
    control = {"solutions_fail": {"vote": "no n.txt"}}
    results = [graded(f"s{n}", failed("vote", 0, 6), **control) for n in range(30)]
    for told in ("\n".join(terminal.lines(summary_of(results))), report.page(class_of(results))):
        assert told.count("vote: no n.txt") == 1
        assert told.count("boostlab accept vote") == 1


def test_a_change_of_points_is_told_once():
    moves = [f"s{n}: {n} -> {n + 4} (vote 6 -> 10), as the points changed" for n in range(46)]
    moves += [f"{who}: 9 -> held (vote 3 -> 5), as the points changed" for who in ("a: b", "c")]
    assert moved.lines([*moves, "bo: 4 -> 12, as the submission changed"]) == [
        "48 marks changed in vote, as the points changed: 46 up by 4, 2 now held",
        "bo: 4 -> 12, as the submission changed",
    ]


def test_a_student_s_page_has_the_written_question_and_their_answer(short):
    with editing(short) as notebook:
        cell(notebook, "essay")["metadata"]["nbgrader"]["grade_id"] = "cell-9f3a"
        notebook["cells"].insert(-1, new("about", "## Why?\nExplain it.", "markdown", locked=True))
    source = short / "source/adaboost/adaboost.ipynb"
    released = source.read_text("utf-8").replace("The model answer.", "")
    (short / "release/adaboost/adaboost.ipynb").write_text(released, "utf-8")
    handed_in = work(prose="It is **so**.")
    cell(handed_in, "essay")["metadata"]["nbgrader"]["grade_id"] = "cell-9f3a"
    term.grade(short, save(handed_in, short / "ann.ipynb"))
    page = page_of(short, "ann")
    assert "Why? not marked yet, out of 5 Explain it. Your answer It is so ." in text(page)
    assert "cell-9f3a" not in text(page)
    assert "model answer" not in page
    (short / "sheet.csv").write_text(
        "Student,ID,SIS Login ID,Lab (7)\nPoints Possible,,,17\nA,1,ann,"
    )
    where = ["--results", "results", "--sheet", "sheet.csv", "--out", "up.csv"]
    said = here(short, "export", "canvas", *where)
    assert "to mark by hand, with boostlab mark --results results (1):" in said


def test_words_for_a_student_name_a_question_by_its_label():
    standing = decided(Decisions({"essay": Mark(3)}, {"essay": "Good."}))
    said = questions.labelled(standing, {"essay": SimpleNamespace(label="Why?")}).final.comment
    assert "Marked by hand: Why?, 3 of 5. Comment on Why?: Good." in said


def test_attempts_to_choose_among_are_told_apart(short):
    first, second = save(work(), short / "a/ann.ipynb"), save(work(WRONG), short / "b/ann.ipynb")
    for told in (term.grade(short, first, second), report_of(short)):
        shown = re.findall(r"ann.ipynb; no time given; scores (\d+) of 17\s+boostlab grade", told)
        assert shown == ["12", "4"]


def test_feedback_explains_and_keeps_flags_to_the_instructor():
    pages = {each.student: feedback.page(each) for each in class_of(small_class()).standings}
    assert "9 / 10 Points were lost in 1 exercise." in text(pages["zoë"])
    assert "stump 3 / 4 It is wrong. Hint. Look at > ." in text(pages["zoë"])
    assert "bo.ipynb is empty It has no mark yet" in text(pages["bo"])
    assert text(pages[ODD_ID]).count(MARKUP) == 7
    assert not re.search("<img|uses a library|Traceback|secret", "".join(pages.values()))


def test_the_report_counts_and_groups():
    page = report.page(
        class_of(small_class(), ignored=[("a.docx", "not a notebook")], moved=["ann: 9 -> 10"])
    )
    for said in [
        "graded, of 6 4 median, of 10 6 mean 5.5 with full marks 1",
        "1 Unreadable. Held: no final mark, and not a zero. bo bo.ipynb is empty",
        f"{ODD_ID} vote: uses a library",
        "a.docx not a notebook",
        "ann: 9 -> 10",
        "stump 25% vote 50%",
        "2 stump strict costs 1 of 4 Look at > . zoë =1+1",
        f"2 vote costs 6 of 6 {MARKUP} =1+1 {ODD_ID}",
    ]:
        assert said in text(page)
    counts = overview.histogram(class_of(small_class()).standings)
    assert {band: n for band, n in enumerate(counts) if n} == {0: 1, 6: 1, 18: 1, 20: 1}
    assert "<img" not in page


def test_a_report_with_nothing_graded():
    assert "graded, of 2 0 Needs a person" in text(report.page(class_of(small_class()[-2:])))


def test_every_group_is_listed_but_only_the_largest_in_full():
    results = [graded(f"s{n}", failed("vote", 0, 6, behaviour=str(n), code="x")) for n in range(99)]
    page = report.page(class_of(results))
    assert (page.count("feedback.html#vote"), page.count('<pre class="code">')) == (99, 60)


def test_the_summary_of_a_class():
    ignored = [(f"{n}\x1b[2J\n.doc", "not a notebook") for n in range(10)]
    said = terminal.lines(summary_of(small_class(), 2, ["ann: 9 -> 10"], [], ignored))
    assert said[:2] == [
        "Graded 4 of 6 submissions (2 unchanged).",
        "Median 6 of 10, lowest 0, 1 with full marks.",
    ]
    assert {
        "  stump: strict (2 students)",
        "  ann: 9 -> 10",
        r"  0\x1b[2J\n.doc: not a notebook",
        "  and 2 more, in the report",
        "  bo (held: unreadable): bo.ipynb is empty",
    } < set(said)
    assert said[-1].startswith(f"Next: open {Path('out', 'report.html')}")


def test_the_summary_of_one_submission():
    one = graded("ann", passed("stump", 4), failed("vote", 1, 6, problem="a\x07\nb", hint="Sum."))
    assert terminal.lines(summary_of([one])) == [
        "ann: 5 / 10",
        "",
        "vote: 1 / 6",
        r"  a\x07",
        "  b",
        "  Hint: Sum.",
        "",
        f"Next: open {Path('out/students/ann/feedback.html')}",
    ]


def test_importing_the_reports_does_not_load_jinja():
    code = "import sys, autograder.commands.grade; exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


PLAIN = changed("compute_alpha", "return", "return np.cos(error) +")
WITH_HELPERS = r'''
import math

def error():
    return 7

def bent(value):
    """A \\ and "quotes"."""
    return value + error() * value ** 2

def compute_alpha(e, floor=1e-9):
    return bent(math.log(max(1 - e, floor) / max(e, floor)) / 2)
'''


@pytest.mark.parametrize("code", [PLAIN, WITH_HELPERS], ids=["plain", "with helpers"])
def test_an_offered_entry_behaves_as_the_student_s_answer(judge, code):
    (verdict,) = judge.mark(Program([Cell(code)], LAB.functions), only=["compute_alpha"])
    assert (verdict.status, verdict.mistake) == ("failed", None)
    page = report.page(class_of([graded("ann", verdict)]))
    offered = html.unescape(re.search(r'(?s)<pre class="code entry">(.*?)</pre>', page)[1])
    (mistake,) = eval(f"[{offered}]", {"Mistake": Mistake})
    exercise = catalogue.Exercise(LAB, "compute_alpha")
    exercise.mistakes = [mistake]
    wrong = exercise.forms[0].function
    exec(f"import numpy as np\n{code}", theirs := {})
    assert [wrong(e) for e in (0.1, 0.3)] == [theirs["compute_alpha"](e) for e in (0.1, 0.3)]


@pytest.mark.parametrize(
    "fields",
    [
        {"code": "def f(x:"},
        {"code": "from math import *\ndef f(x): return e"},
        {"code": "(" * 3000},
        {"code": "def f(x):\n    while True: pass", "flag": "ran out of time"},
    ],
)
def test_no_entry_is_offered_that_cannot_work(fields):
    assert entry.mistake(failed("f", 0, 1, example={"params": ["x"]}, **fields)) == ""


def test_a_simulated_class_is_varied_and_repeatable(tmp_path):
    made = simulate(LAB, tmp_path / "a", 30, 5, damaged=False)
    assert simulate(LAB, tmp_path / "b", 30, 5, damaged=False) == made
    assert sum(map(bool, made.values())) == 20
    sources = set()
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
        cells = read_cells(path.name, path.read_bytes())
        sources |= {cell.source for cell in cells if ", attempt " in cell.source}
    assert len(sources) == 30 * len(LAB.functions)


def test_the_demo_goes_on_where_nothing_can_confine(tmp_path, monkeypatch):
    def unable(course, request):
        if not request.options.trust:
            raise CannotConfine("that needs Linux")
        return summary_of(small_class())

    monkeypatch.setattr(grade, "grade", unable)
    assert "ran unconfined: that needs Linux." in demo.demo(tmp_path)[1]


@pytest.mark.slow
def test_simulated_students_lose_points_only_for_their_mistakes(tmp_path):
    made = simulate(LAB, tmp_path / "class", 90, 2, damaged=False)
    grade.grade(COURSE, grade.GradeRequest([tmp_path / "class"], tmp_path / "out"))
    for student, mistakes in made.items():
        verdicts = result(tmp_path / "out", student)["exercises"]
        lost = {verdict["name"] for verdict in verdicts if verdict["status"] != "passed"}
        assert (student, lost) == (student, {mistake.exercise for mistake in mistakes})


@pytest.mark.slow
def test_the_demo(tmp_path):
    said = demo.demo(tmp_path)
    assert said[1] == "Graded 39 of 42 submissions."
    assert sum("adaboost: ran out of time" in line for line in said) == 1
    assert sum("cell 7 ran out of time" in line for line in said) == 1  # an endless experiment
    assert any("why_half: 3" in line for line in said)
    (page,) = (tmp_path / "results" / "similar").glob("*.html")
    assert demo.COPIER in page.name
