"""Show one submission's checks as pytest tests."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import Course
from autograder.grading import one_student
from autograder.intake.names import printable_lines
from autograder.marks.result import Result
from autograder.nbgrader import accepted
from autograder.notebook.source import Question
from boostlab import display


def run(
    course: Course, assignment: Assignment, path: Path, options: Sequence[str], trust: bool
) -> tuple[Result, int]:
    """The result, and pytest's exit code."""
    result = one_student.grade(course, assignment, path, trust)
    # A student's conftest.py or pytest.ini would run unconfined, so pytest reads no such file.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        (settings := Path(folder, "pytest.ini")).write_text(
            "[pytest]\naddopts = --noconftest --no-header -p no:cacheprovider\n"
            "junit_suite_name = boostlab\njunit_family = xunit1\n"
        )
        arguments = ["-c", str(settings), "--rootdir", str(Path.cwd()), *options]
        return result, pytest.main(arguments, plugins=[Plugin(assignment, result)])


class Plugin:
    def __init__(self, assignment: Assignment, result: Result) -> None:
        self.assignment, self.result = assignment, result
        self.cases = store.read(assignment, assignment.hidden_cases)
        settled = accepted.tests_of(assignment) if result.solutions_fail else frozenset()
        self.holds = one_student.holds(result, settled)

    def pytest_configure(self, config: pytest.Config) -> None:
        if extra := config.option.file_or_dir:
            raise pytest.UsageError(f"give one submission, and choose tests with -k: {extra[0]}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        """The session holds the questions, and no folder is searched."""
        if not isinstance(collector, pytest.Session):
            return None
        exercises: list[pytest.Item | pytest.Collector] = [
            QuestionNode.from_parent(collector, name=q.name, nodeid=q.name, question=q, plugin=self)
            for q in self.assignment.questions
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, exercises)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        result = self.result
        mark = f"Not graded: {result.message}"
        if result.score is not None:
            mark = f"{result.file}: {result.score:g} / {result.max_score:g} on all exercises"
        for line in [*(f"Note: {repair}" for repair in result.repairs), mark]:
            terminalreporter.write_line(printable_lines(line))


class QuestionNode(pytest.Collector):
    def __init__(self, question: Question, plugin: Plugin, **node: Any) -> None:
        super().__init__(**node)
        self.question, self.plugin = question, plugin

    def collect(self) -> Iterator["CheckItem"]:
        """Everyone gets the same tests, whatever they answered."""
        cases = self.plugin.cases.get(self.name)
        titles = [check.statement for check in cases.checks] if cases else []
        if self.question.test or not titles:
            titles.append("Earns its points")
        for title in titles:
            yield CheckItem.from_parent(self, name=title, exercise=self.name, plugin=self.plugin)


class CheckItem(pytest.Item):
    def __init__(self, exercise: str, plugin: Plugin, **node: Any) -> None:
        super().__init__(**node)
        self.exercise, self.result, self.holds = exercise, plugin.result, plugin.holds

    def setup(self) -> None:
        """To pytest, work that has no mark is an error and not a failure."""
        if self.result.status != "graded":
            pytest.fail(printable_lines(f"Not graded: {self.result.message}"), pytrace=False)

    def runtest(self) -> None:
        (verdict,) = [v for v in self.result.exercises if v.name == self.exercise]
        self.user_properties += [("score", verdict.score), ("max_score", verdict.max_score)]
        if verdict.status == "by hand":
            pytest.skip("marked by hand")
        if hold := self.holds.get(self.exercise):
            pytest.fail(printable_lines(f"Held for a person: {hold.detail}"), pytrace=False)
        if not verdict.checks.get(self.name, verdict.status == "passed"):
            pytest.fail(printable_lines(display.text(verdict)), pytrace=False)

    def reportinfo(self) -> tuple[str, int, str]:
        return self.exercise, 0, f"{self.exercise}: {self.name}"
