"""Any order of uploads, edits, hand marks, regrades, kills and exports, against a plain model."""

import json
import re
import shutil
import tempfile
from contextlib import chdir, closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from kit import LAB, finals, here
from term import UNANSWERED, WRONG, nbgrader_export, set_points, shown_mark, to_canvas, work

from autograder import files
from autograder.marking.desk import Desk

IDS = {"ann": 101, "bo": 102}  # those who upload
ROSTER = "student,group\nann,1\nbo,\ncy,1\n"
UPLOADER = {"ann": "ann", "bo": "bo", "cy": "ann"}
STUDENTS = st.sampled_from(list(IDS))
QUESTIONS = st.sampled_from(["compute_alpha", "essay"])
ESSAYS = [UNANSWERED, "One reason.", "Another."]


class Upload(NamedTuple):
    is_right: bool
    essay: str
    in_a_module: bool = False  # compute_alpha is in a file beside the notebook
    name: str = "adaboost.ipynb"

    def files(self):
        alpha = LAB.solution("compute_alpha") if self.is_right else WRONG
        if not self.in_a_module:
            return {self.name: json.dumps(work(alpha, self.essay)).encode()}
        notebook = work("from mine import compute_alpha", self.essay)
        module = f"import numpy as np\n{alpha}"
        return {self.name: json.dumps(notebook).encode(), "mine.py": module.encode()}

    def answer(self, question):
        return self.essay if question == "essay" else (self.is_right, self.in_a_module)


NAMES = st.sampled_from(["adaboost.ipynb", "final.ipynb"])
SOUND = st.builds(Upload, st.booleans(), st.sampled_from(ESSAYS), st.booleans(), NAMES)
UPLOADS = SOUND | st.just(None)  # None is damaged


def _step_in(said):
    found = re.search(r"boostlab undo (\w+)", said)
    return found and found[1]


class Killed(BaseException):
    pass


class Term(RuleBasedStateMachine):
    def __init__(self, course):
        super().__init__()
        self.root = Path(shutil.copytree(course, Path(tempfile.mkdtemp(dir=course.parent), "c")))
        self.results, self.numbers = "results", count(9001)
        self.downloads, self.handed_in = [], []
        self.uploads = {}  # each student's latest
        self.marks = {}  # by uploader and question: the points, and what they were given on
        self.item = None  # the points of the essay's one rubric item
        self.last_step = None  # its name, and the marks and the item before it
        self.points = {"compute_alpha": 6, "essay": 5}
        self.gradebooks = [None, (self.root / "gradebook.db").read_bytes()]  # earlier states

    def _download(self, student, upload):
        content = upload.files() if upload else {"adaboost.ipynb": b'{"cells": ['}
        number = next(self.numbers)
        path = self.root / f"in{number}" / f"{student}_{IDS[student]}_{number}_hw.zip"
        files.write(path, files.zipped(content))
        self.uploads[student] = upload
        self.downloads.append(path)
        self.handed_in += content.values()
        return path

    def _grade(self, *args):
        here(self.root, "grade", *args, "--out", self.results, "--jobs", 1)

    def _run(self, *args, code=0):
        return here(self.root, *args, "--results", self.results, code=code)

    @initialize()
    def everyone_uploads(self):
        files.write(self.root / "roster.csv", ROSTER)
        paths = [self._download(student, Upload(False, ESSAYS[1])) for student in IDS]
        self._grade(*paths, "--roster", "roster.csv")

    @rule(student=STUDENTS, upload=UPLOADS)
    def resubmit(self, student, upload):
        self._grade(self._download(student, upload))

    @rule(student=STUDENTS, field=st.sampled_from(["is_right", "name"]))
    def change_one_thing(self, student, field):
        if upload := self.uploads[student]:
            value = not upload.is_right if field == "is_right" else f"v{len(self.downloads)}.ipynb"
            self.resubmit(student, upload._replace(**{field: value}))

    @rule(student=STUDENTS, upload=UPLOADS, writes=st.integers(0, 14))
    def kill_and_run_again(self, student, upload, writes):
        left, write, path = count(writes, -1), files.write, self._download(student, upload)

        def dying(*args):
            if next(left) == 0:
                raise Killed
            write(*args)

        with patch.object(files, "write", dying), suppress(Killed):
            self._grade(path)
        self._exports_match_the_pages()
        self._grade(path)

    @rule(data=st.data())
    def grade_an_old_download_again(self, data):
        self._grade(data.draw(st.sampled_from(self.downloads)))

    @rule()
    def regrade(self):
        self._grade()

    @rule(question=QUESTIONS, points=st.integers(4, 6))
    def change_points(self, question, points):
        set_points(self.root, question if question == "essay" else f"check_{question}", points)
        self.points[question] = points

    @precondition(lambda self: any(self.uploads.values()))
    @rule(data=st.data(), question=QUESTIONS)
    def mark(self, data, question):
        student = data.draw(st.sampled_from([s for s in UPLOADER if self.uploads[UPLOADER[s]]]))
        points = data.draw(st.integers(0, self.points[question]))
        self._adjust([student], question, points, student)

    @precondition(lambda self: all(self.uploads.values()))
    @rule(question=QUESTIONS, points=st.integers(0, 4))
    def mark_everyone(self, question, points):
        self._adjust(IDS, question, points, "--everyone")

    @precondition(lambda self: all(self.uploads.values()))
    @rule(student=st.sampled_from(list(UPLOADER)), points=st.integers(0, 14) | st.just("auto"))
    def give_a_total(self, student, points):
        self._adjust([student], "all", points, student)

    def _adjust(self, students, question, points, whom):
        before = self._decided()
        said = self._run("adjust", whom, question, points)
        for student in students:
            self.marks[UPLOADER[student], question] = points, self._rests_on(student, question)
            if points == "auto":
                del self.marks[UPLOADER[student], question]
        self._note_step(_step_in(said), *before)

    @rule(points=st.integers(0, 4))
    def set_the_rubric_item(self, points):
        before = self._decided()
        with chdir(self.root), closing(Desk(self.root / self.results, None)) as desk:
            old = next(iter(desk.view.history.rubric("essay")), None)
            step = desk.set_item("kim", "essay", "Fair.", str(points), old)
        self.item = points
        self._note_step(step.changes and step.id, *before)

    @precondition(lambda self: self.item is not None and all(self.uploads.values()))
    @rule(student=STUDENTS)
    def give_the_rubric_item(self, student):
        before, id = self._decided(), self._id(student)
        with chdir(self.root), closing(Desk(self.root / self.results, None)) as desk:
            items = [item.id for item in desk.view.history.rubric("essay")]
            step, _ = desk.mark(
                "kim", "essay", {id: desk.view.response(id, "essay").seen}, items=items
            )
        self.marks[student, "essay"] = "item", self._rests_on(student, "essay")
        self._note_step(step.changes and step.id, *before)

    def _decided(self):
        return dict(self.marks), self.item, (self.root / "gradebook.db").read_bytes()

    def _note_step(self, step, marks, item, gradebook):
        if step:
            self.last_step = step, marks, item
            self.gradebooks.append(gradebook)

    @precondition(lambda self: self.last_step)
    @rule()
    def undo(self):
        before = self._decided()
        step, self.marks, self.item = self.last_step
        self._note_step(_step_in(self._run("undo", step)), *before)

    def _rests_on(self, student, question):
        upload = self.uploads[UPLOADER[student]]
        if question == "all":
            return [upload.answer(each) for each in self.points], sum(self.points.values())
        return upload.answer(question), self.points[question]

    @precondition(lambda self: self.last_step)
    @rule(data=st.data(), is_put_back=st.booleans())
    def replace_the_gradebook(self, data, is_put_back):
        path = self.root / "gradebook.db"
        right, other = path.read_bytes(), data.draw(st.sampled_from(self.gradebooks[:3]))
        path.unlink()
        if other:
            path.write_bytes(other)
        assert "These would be lost" in self._run("report", code=2)
        if is_put_back:
            path.write_bytes(right)
        else:
            path.write_bytes(data.draw(st.sampled_from(self.gradebooks[1:])))
            self._run("report", "--restore")

    @rule()
    def rename_the_results(self):
        self.results = (self.root / self.results).rename(self.root / f"{self.results}2").name

    @rule()
    def report(self):
        self._run("report")

    @rule()
    def to_formgrader(self):
        self._run("export", "nbgrader")
        wanted = {self._id(student): points for student, points in self._expected().items()}
        assert nbgrader_export(self.root) == wanted

    @rule()
    def export(self):
        assert self._exports_match_the_pages() == self._expected()

    def _expected(self):
        marks = {student: self._final(student) for student in UPLOADER}
        return {student: points for student, points in marks.items() if points is not None}

    def _final(self, student):
        if not (upload := self.uploads[UPLOADER[student]]):
            return None
        if total := self.marks.get((UPLOADER[student], "all")):
            return total[0] if total[1] == self._rests_on(student, "all") else None
        scores = {"compute_alpha": self.points["compute_alpha"] if upload.is_right else 0}
        scores["essay"] = 0 if upload.essay == UNANSWERED else None
        for question in scores:
            if mark := self.marks.get((UPLOADER[student], question)):
                points, given_on = self.item if mark[0] == "item" else mark[0], mark[1]
                scores[question] = points if given_on == self._rests_on(student, question) else None
        return None if None in scores.values() else 4 + 2 * upload.is_right + sum(scores.values())

    def _id(self, student):
        return f"{student}_{IDS[student]}" if student in IDS else student

    def _exports_match_the_pages(self):
        most = 6 + sum(self.points.values())
        exported = to_canvas(self.root, *UPLOADER, results=self.results, most=most)
        for student in UPLOADER:
            assert shown_mark(self.root, self._id(student), self.results) == exported.get(student)
            assert finals(self.root / self.results)[self._id(student)] == exported.get(student)
        return exported

    def teardown(self):
        if self.downloads:
            self.export()
            kept = {path.read_bytes() for path in self.root.glob("results*/**/attempts/*/*")}
            assert kept.issuperset(self.handed_in)


@pytest.mark.parametrize("terms", [3, pytest.param(60, marks=pytest.mark.slow)])
def test_every_attempt_is_kept_and_every_export_is_right_or_held(booked, terms):
    chosen = settings(max_examples=terms, stateful_step_count=16, deadline=None, database=None)
    chosen = settings(chosen, derandomize=True, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Term(booked), settings=chosen)
