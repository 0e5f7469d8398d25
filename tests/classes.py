"""A small class of made-up results, with awkward names and markup wherever text can go."""

from pathlib import Path

from kit import here

from autograder.intake import Identity
from autograder.marks.decisions import Decisions
from autograder.marks.final import final_mark
from autograder.marks.result import Result, student_folder
from autograder.marks.standings import Class, Standing
from boostlab.verdict import Verdict

MARKUP = "</pre></title></script><img src=x onerror=alert(1)>"
ODD_ID = "李 #1 100%25"


def passed(name, points):
    return Verdict(name, points, points, "passed", code=f"def {name}(): ...")


def failed(name, score, points, **fields):
    return Verdict(name, score, points, "failed", **{"problem": "It is wrong."} | fields)


def graded(student, *verdicts, **fields):
    score, most = sum(v.score for v in verdicts), sum(v.max_score for v in verdicts)
    return Result(student, "graded", score, most, exercises=list(verdicts), **fields)


def small_class():
    named = failed("stump", 3, 4, mistake="strict", hint="Look at `>`.", behaviour="a")
    marked_up = failed("vote", 0, 6, problem=MARKUP, code=MARKUP, notes=[MARKUP], behaviour="b")
    marked_up.flag = "uses a library"
    return [
        graded("ann", passed("stump", 4), passed("vote", 6)),
        graded("zoë", named, passed("vote", 6), identity=Identity("=cmd()", "canvas", "7", True)),
        graded("=1+1", named, failed("vote", 0, 6, behaviour="b", code="x" * 300)),
        graded(
            ODD_ID,
            Verdict("stump", 0, 4, "not started"),
            marked_up,
            repairs=[MARKUP],
            flags=["vote: uses a library"],
            identity=Identity(MARKUP),
            file=MARKUP,
        ),
        Result("bo", "unreadable", None, 10, "bo.ipynb is empty"),
        Result("cy", "error", None, 10, "the grader failed: secret", flags=["Traceback"]),
    ]


def class_of(results, decisions=None, **fields):
    decisions = decisions or Decisions()
    standings = [
        Standing(each.student, each.identity, each, final_mark(each, decisions, {}, []))
        for each in results
    ]
    return Class("adaboost", Path("out"), standings, **fields)


def written(folder, results):
    """A results folder with its pages. `folder` lies in no course, so nothing is regraded."""
    for result in results:
        result.assignment = "adaboost"
        result.write(student_folder(folder, result.student) / "result.json")
    here(folder, "report", "--results", ".")
    return folder
