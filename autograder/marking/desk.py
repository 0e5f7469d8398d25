"""What markers do, one thing at a time. Each decision is in the gradebook when its call returns."""

import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import UserError
from autograder.grading import batch, job
from autograder.marking import after_kill, holds
from autograder.marking.piles import Response
from autograder.marking.turns import FolderTurns
from autograder.marking.view import View
from autograder.marks import adjustments, choosing
from autograder.marks.adjustments import Adjustment, Given
from autograder.marks.comments import Comments
from autograder.marks.decisions import Item
from autograder.marks.history import Subject, signature
from autograder.marks.standings import Class
from autograder.nbgrader.gradebook import changes, entering
from autograder.nbgrader.gradebook.book import Book
from autograder.publishing import Publisher
from autograder.reports.questions import prompts
from autograder.sheet import number

PAUSE = 0.3  # seconds from a decision until the pages are written
REST = 4  # times as long as writing them took, in which the folder is left to the markers
LONGEST_REST = 15  # seconds
MOST_SCORED = 12  # attempts of one student
MAX_WORDS = 1_000  # characters of a rubric item


class Desk:
    view: View

    def __init__(self, results: Path, assignment: str | None, trust: bool = False) -> None:
        self.turns, self.trust = FolderTurns(results, assignment), trust
        self._read_from: Publisher | None = None
        self._scores: dict[tuple[str, bool], str] = {}
        self._due: float | None = None  # when the pages are to be written
        self._rested = 0.0
        with self._turn() as (publisher, _):
            self.notes = publisher.notes
        self._after_kill = after_kill.AfterKill(results)

    @contextmanager
    def _turn(self) -> Iterator[tuple[Publisher, Book]]:
        with self.turns.take() as publisher:
            assert publisher.book
            if publisher is not self._read_from:
                publisher.book.make()
                self._show(publisher, publisher.standings())
                self._read_from = publisher
                self._scores.clear()
            yield publisher, publisher.book

    @contextmanager
    def _deciding(self) -> Iterator[tuple[Publisher, Book]]:
        with self._turn() as turn:
            self._after_kill.tell(after_kill.STALE)
            try:
                yield turn
            finally:
                self._due = self._due or max(time.monotonic() + PAUSE, self._rested)

    def _show(self, publisher: Publisher, students: Class) -> None:
        assert publisher.course and publisher.book
        assignment, is_same = publisher.assignment, publisher is self._read_from
        self.view = View(
            publisher.course,
            assignment,
            publisher.folder,
            self.view.prompts if is_same else prompts(assignment),
            Comments(assignment),
            {each.student: each for each in students.standings},
            changes.read(publisher.book, assignment.name),
        )

    def look(self) -> None:
        """Take note of what other commands have changed."""
        if self.turns.has_changed():
            with self._turn():
                pass

    @property
    def is_due(self) -> bool:
        return self._due is not None and self._due <= time.monotonic()

    def publish(self) -> None:
        if self._due is None:
            return
        start = time.monotonic()
        try:
            with self._turn() as (publisher, _):
                self._show(publisher, publisher.publish())
                publisher.folder.drafts.add("grades.csv")
                self.notes, publisher.notes = publisher.notes, []
            self._after_kill.tell(after_kill.FRESH)
            self._due = None
        finally:
            self._rested = time.monotonic() + min(LONGEST_REST, REST * (time.monotonic() - start))
            if self._due is not None:  # it failed, so it is tried again
                self._due = self._rested + 10 * PAUSE

    def close(self) -> None:
        try:
            self.publish()
        finally:
            self._after_kill.close()

    def mark(
        self,
        marker: str,
        question: str,
        seen: dict[str, str],
        points: str | None = None,
        items: list[str] | None = None,
        comment: str | None = None,
    ) -> tuple[entering.Step, list[Response]]:
        """`seen` is what the marker was shown of each student. What is None stays as it is."""
        with self._deciding() as (publisher, book):
            named = {
                name for s in map(self.view.standing, seen) for name in (s.student, *s.partners)
            }
            standings = publisher.again([self.view.standings[name] for name in named])
            self.view.standings.update((each.student, each) for each in standings)
            wanted = []
            for student in seen:
                response = self.view.response(student, question)
                _require_seen(response, seen[student])
                wanted.append(self._adjustment(response, points, items, comment))
            assignment, folder = publisher.assignment, publisher.folder
            step = entering.adjust(book, assignment, folder, standings, wanted, marker)
            self.view.standings.update((each.student, each) for each in publisher.again(standings))
            for change in step.changes:
                self.view.history.add(change)
            return step, [self.view.response(student, question) for student in seen]

    def _adjustment(
        self, response: Response, points: str | None, items: list[str] | None, comment: str | None
    ) -> Adjustment:
        name = response.question.name
        given = Given(response.student, name, points or "", comment)
        found = adjustments.of(given, response.standing, self.view.places)
        if items is None:
            return found
        if set(items) - {item.id for item in self.view.history.rubric(name)}:
            raise UserError("Somebody has just taken that item out of the rubric.")
        return replace(found, sets_points=True, items=tuple(items))

    def set_item(
        self, marker: str, question: str, words: str, points: str, old: Item | None = None
    ) -> entering.Step:
        """`old` is the item as the marker saw it. With no words, it is taken out."""
        with self._deciding() as (publisher, book):
            most, value = self.view.question(question).points, number(points.replace("−", "-"))
            if value is None or abs(value) > most:
                raise UserError(f"An item takes from -{most:g} to {most:g} points.")
            if len(words) > MAX_WORDS or not (words.strip() or old):
                raise UserError(f"An item takes words, of up to {MAX_WORDS:,} characters.")
            if old and old not in self.view.history.rubric(question):
                now = self.view.history.decision(Subject(question, item=old.id))
                raise UserError(f"That item has just been changed, {now.signature}.")
            item = Item(old.id if old else secrets.token_hex(4), words.strip(), value)
            step = entering.set_item(book, publisher.assignment, question, item, marker, not old)
            if old:
                self._show(publisher, publisher.standings())
            else:
                self.view.history.add(step.changes[0])
            return step

    def accept(self, marker: str, question: str) -> entering.Step:
        """With the other tests that fail for the same cause."""
        with self._deciding() as (publisher, book):
            causes = [each.tests for each in holds.shared(self.view) if question in each.tests]
            tests = [*map(self.view.question, causes[0] if causes else [question])]
            step = entering.accept(book, publisher.assignment, tests, marker)
            self._show(publisher, publisher.standings())
            return step

    def undo(self, marker: str, undone: str) -> entering.Step:
        with self._deciding() as (publisher, book):
            step = entering.undo(book, publisher.assignment, undone, marker)
            self._show(publisher, publisher.standings())
            return step

    def choose(self, marker: str, student: str, key: str, divide: bool = False) -> None:
        """Let a candidate count. Or `divide` it, as the work of several students."""
        with self._deciding() as (publisher, _):
            view, folder = self.view, publisher.folder
            found = {each.key: each for each in holds.candidates(view, view.standing(student))}
            if not (chosen := found.get(key)):
                raise UserError(f"The work of {student} has just changed. Reload the page.")
            layout = "files" if divide else "folders" if chosen.is_best_of else None
            part = "" if divide else chosen.part
            choosing.choose(folder, chosen.path, layout, view.course.handouts, part, marker)
            options = batch.Options(trust=self.trust, secrets=publisher.secrets)
            batch.update(view.course, folder, options)
            self._show(publisher, publisher.publish())

    def scores(self, student: str) -> dict[str, str]:
        """What each candidate would get automatically, by its key. Nothing is stored."""
        assert self._read_from
        view, publisher = self.view, self._read_from
        candidates = holds.candidates(view, view.standing(student))[-MOST_SCORED:]
        options = batch.Options(trust=self.trust, secrets=publisher.secrets)
        with closing(job.Grader(_context(view, options))) as grader:
            for each in candidates:
                if (known := (each.attempt.id, each.is_best_of)) not in self._scores:
                    result = grader.grade(job.Task(each.student, each.attempt, each.is_best_of))
                    has_score = result.score is not None
                    self._scores[known] = f"{result.score:g}" if has_score else result.message
        return {each.key: self._scores[each.attempt.id, each.is_best_of] for each in candidates}


def _context(view: View, options: batch.Options) -> job.Context:
    cases = batch.cases_of(view.assignment, view.folder)
    hidden = tuple(path.resolve() for path in [view.folder.path, *options.secrets])
    handouts = tuple(view.course.handouts)
    return job.Context(
        view.course.root, view.assignment.name, cases, handouts, hidden, options.trust
    )


def _require_seen(response: Response, seen: str) -> None:
    if response.seen == seen:
        return
    what = "This answer or its comment has changed since you opened it"
    if mark := response.mark:
        what = f"This answer has changed, or was marked {signature(mark.marker, mark.time)}"
    raise UserError(f"{what}. Look at it again.")
