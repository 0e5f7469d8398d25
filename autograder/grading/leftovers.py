"""What one notebook leaves for the next. Under nbgrader, they run in one folder, in order."""

import json
from dataclasses import dataclass, field

from autograder.assignment import Assignment
from autograder.grading import obstacles
from autograder.grading.notebook_runs import NotebookRuns, Purpose
from autograder.grading.runner import NO_STAND_INS, Runner
from autograder.notebook.source import Notebook
from autograder.sandbox.requests import OpenShell


@dataclass
class Leftovers:
    """A later notebook's feedback may show the files, so none has been near a hidden test."""

    files: dict[str, bytes] = field(default_factory=dict)
    obstacle: str = ""  # which may have kept a file from being written

    def add(self, runs: NotebookRuns) -> None:
        """The notebook, for `%run`, and the files that it writes. This uses up its runs."""
        name, marked = runs.alignment.notebook.path.name, runs.runner(NO_STAND_INS, Purpose.MARKS)
        written = _written(marked)
        if written and runs.restored.has_hidden_tests(len(runs.restored.cells)):
            written = _written(runs.runner(NO_STAND_INS, Purpose.FEEDBACK))
        sources = [each.shown.source for each in runs.restored.cells]
        self.files = self.files | written | {name: _notebook(sources)}
        for each in [*obstacles.refused_steps(marked), *obstacles.limits(marked, has_timeout=True)]:
            if each.key not in runs.baseline.obstacles:
                self.obstacle = f"in {name}, {each}"


def are_wanted(assignment: Assignment, notebook: Notebook) -> bool:
    return notebook.name != next(reversed(assignment.notebooks))


def _written(runner: Runner) -> dict[str, bytes]:
    runner.run_until(len(runner.steps))
    assert runner.process
    runner.process.run(OpenShell(), runner.budget(runner.limit()))  # closes the files left open
    return runner.execution.sandbox.written_by(runner.process, runner.execution.files)


def _notebook(sources: list[str]) -> bytes:
    blank: dict = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
