"""Any order of uploads, edits, hand marks, regrades, kills and exports, against a plain model."""

import json
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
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
from kit import finals, here
from term import WRONG, adjust, grade, set_points, shown_mark, to_canvas, work

from autograder import files

IDS = {"ann": 101, "bo": 102}
STUDENTS = st.sampled_from(list(IDS))
ESSAYS = ["YOUR ANSWER HERE", "One reason.", "Another."]
UPLOADS = st.tuples(st.booleans(), st.sampled_from(ESSAYS)) | st.just(None)  # None is damaged


class Killed(BaseException):
    pass


class Term(RuleBasedStateMachine):
    def __init__(self, course):
        super().__init__()
        self.root = Path(shutil.copytree(course, Path(tempfile.mkdtemp(dir=course.parent), "c")))
        self.numbers, self.downloads = count(9001), []
        self.uploads = {}  # each student's latest
        self.marks = {}  # by student and question: the points, and the answer that they were for
        self.points = {"compute_alpha": 6, "essay": 5}

    def _download(self, student, upload):
        notebook = work(None if upload[0] else WRONG, upload[1]) if upload else {}
        number = next(self.numbers)
        data = json.dumps(notebook | {"metadata": {"n": number}})[: None if upload else -1]
        path = self.root / f"in{number}" / f"{student}_{IDS[student]}_{number}_hw.ipynb"
        files.write(path, data)
        self.uploads[student] = upload
        self.downloads.append(path)
        return path

    def _answer(self, student, question):
        return self.uploads[student][question == "essay"]

    @initialize()
    def everyone_uploads(self):
        grade(self.root, *(self._download(student, (False, ESSAYS[1])) for student in IDS))

    @rule(student=STUDENTS, upload=UPLOADS)
    def resubmit(self, student, upload):
        grade(self.root, self._download(student, upload))

    @rule(student=STUDENTS, upload=UPLOADS, writes=st.integers(0, 9))
    def kill_and_run_again(self, student, upload, writes):
        left, write, path = count(writes, -1), files.write, self._download(student, upload)

        def dying(*args):
            if next(left) == 0:
                raise Killed
            write(*args)

        with patch.object(files, "write", dying), suppress(Killed):
            grade(self.root, path)
        self._exports_match_the_pages()
        grade(self.root, path)

    @rule(data=st.data())
    def grade_an_old_download_again(self, data):
        grade(self.root, data.draw(st.sampled_from(self.downloads)))

    @rule()
    def regrade(self):
        grade(self.root)

    @rule(question=st.sampled_from(["compute_alpha", "essay"]), points=st.integers(2, 6))
    def change_points(self, question, points):
        set_points(self.root, question if question == "essay" else f"check_{question}", points)
        self.points[question] = points

    @precondition(lambda self: any(self.uploads.values()))
    @rule(data=st.data(), question=st.sampled_from(["compute_alpha", "essay"]))
    def mark(self, data, question):
        student = data.draw(st.sampled_from([s for s in IDS if self.uploads[s]]))
        points = data.draw(st.integers(0, self.points[question]))
        adjust(self.root, student, question, points)
        self.marks[student, question] = points, self._answer(student, question)

    @rule()
    def to_formgrader(self):
        here(self.root, "export", "nbgrader", "--results", "results")

    @rule()
    def export(self):
        wanted = {student: self._expected(student) for student in IDS}
        assert self._exports_match_the_pages() == {s: n for s, n in wanted.items() if n is not None}

    def _expected(self, student):
        if not self.uploads[student]:
            return None
        is_right, essay = self.uploads[student]
        scores = {"compute_alpha": self.points["compute_alpha"] if is_right else 0}
        scores["essay"] = 0 if essay == ESSAYS[0] else None
        for question in scores:
            if (student, question) in self.marks:
                points, answer = self.marks[student, question]
                stands = answer == self._answer(student, question)
                scores[question] = points if stands and points <= self.points[question] else None
        return None if None in scores.values() else 4 + 2 * is_right + sum(scores.values())

    def _exports_match_the_pages(self):
        exported = to_canvas(self.root, *IDS, most=6 + sum(self.points.values()))
        for student, id in IDS.items():
            assert shown_mark(self.root, f"{student}_{id}") == exported.get(student)
            assert finals(self.root / "results")[f"{student}_{id}"] == exported.get(student)
        return exported

    def teardown(self):
        if self.downloads:
            self.export()
            kept = [path.read_bytes() for path in self.root.glob("results/**/attempts/*/*")]
            assert all(path.read_bytes() in kept for path in self.downloads)


@pytest.mark.parametrize("terms", [3, pytest.param(60, marks=pytest.mark.slow)])
def test_every_attempt_is_kept_and_every_export_is_right_or_held(booked, terms):
    chosen = settings(max_examples=terms, stateful_step_count=14, deadline=None, database=None)
    chosen = settings(chosen, derandomize=True, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Term(booked), settings=chosen)
