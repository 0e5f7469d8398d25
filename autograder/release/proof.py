"""Prove a built release: as a student's kernel runs it, and as the grader marks it."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from autograder import files, progress
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.errors import UserError
from autograder.grading.judge import Judge
from autograder.grading.leftovers import Leftovers
from autograder.nbgrader import accepted
from autograder.notebook.alignment import Alignment
from autograder.sandbox import paths
from autograder.sandbox.client import Sandbox
from boostlab import display
from boostlab.cells import read_cells
from boostlab.program import Program
from boostlab.verdict import Verdict

CELL_SECONDS = 120
IF_THEY_FAIL = (
    "Whoever fails such a test is held. Mend it, or list the data that it reads under shared_data\n"
    "in boostlab.toml. Or, after grading, let it count: boostlab accept TEST --results DIR"
)


def run_as_a_student(
    assignment: Assignment, name: str, solved: dict, released: dict[str, bytes]
) -> list:
    """Run a solved notebook among the released files alone. Returns its cells, with outputs."""
    import nbformat
    from nbclient import NotebookClient
    from nbclient.exceptions import DeadKernelError

    notebook = nbformat.reads(json.dumps(solved), 4)
    environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
    with tempfile.TemporaryDirectory() as aside:
        folder = Path(aside, assignment.name)
        for path, data in released.items():
            files.write(folder / path, data)
        environment["IPYTHONDIR"] = aside  # so that none of the instructor's start-up files run
        kernel = _clean_kernel(assignment)
        client = NotebookClient(notebook, kernel, timeout=CELL_SECONDS, allow_errors=True)
        try:
            client.execute(cwd=folder, env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL)
        except (TimeoutError, DeadKernelError) as error:
            raise UserError(f"With the solutions, {name}.ipynb does not finish. {error}") from None
    for number, cell in enumerate(notebook.cells, 1):
        errors = [out for out in cell.get("outputs", []) if out.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", []):
            grade_id = cell.metadata.get("nbgrader", {}).get("grade_id", "unnamed")
            shown = [out.data.get("text/plain", "") for out in cell.outputs if "data" in out]
            raise UserError(
                f"With the solutions and the released files alone, cell {number} ({grade_id}) of "
                + "\n".join([f"{name}.ipynb fails: {errors[0].ename}: {errors[0].evalue}", *shown])
                + "\nPut it right, or delete it if its exercise is gone."
            )
    return notebook.cells


def _clean_kernel(assignment: Assignment) -> Any:
    from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager

    closed = [str(folder) for folder in assignment.folders.values()]
    view = json.dumps({"libraries": [*map(str, paths.libraries())], "closed": closed})
    script = str(Path(__file__).with_name("clean_kernel.py"))

    class OnlyOurs(KernelSpecManager):
        def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
            return KernelSpec(argv=[sys.executable, "-I", script, view, "-f", "{connection_file}"])

    return AsyncKernelManager(kernel_spec_manager=OnlyOurs())


def judge_of(stage: Assignment) -> closing[Judge]:
    cases = store.read(stage, stage.hidden_cases)
    return closing(Judge(stage, cases, Sandbox.for_own_code(stage)))


def failed_by_the_solutions(assignment: Assignment) -> list[str]:
    """A line for each error of theirs, with the tests that it fails and nobody has accepted."""
    store.require_released(assignment)
    with (
        progress.timer(f"Grading the solutions of {assignment.name}"),
        judge_of(assignment) as judge,
    ):
        failures = judge.solutions_fail()
    settled, tests = accepted.tests_of(assignment) if failures else (), defaultdict(list)
    for name, error in failures.items():
        if name not in settled:
            tests[error].append(name)
    return [f"{', '.join(names)}: {error}" for error, names in tests.items()]


def grade_solutions_and_stubs(judge: Judge) -> None:
    for verdict in verdicts(judge, judge.assignment.source):
        if verdict.status not in ("passed", "by hand"):
            raise UserError(f"The solutions do not get full marks.\n{display.text(verdict)}")
    for verdict in verdicts(judge, judge.assignment.release):
        if verdict.score:
            raise UserError(
                f"The released stub of {verdict.name} earns points. Put its solution between "
                "### BEGIN SOLUTION and ### END SOLUTION."
            )


def verdicts(judge: Judge, folder: Path) -> list[Verdict]:
    """For the assignment's notebooks as they are in `folder`."""
    found, left = [], Leftovers()
    for notebook in judge.assignment.notebooks.values():
        cells = read_cells(notebook.path.name, (folder / notebook.path.name).read_bytes())
        program = Program(cells, judge.assignment.functions)
        alignment = Alignment(judge.assignment.originals[notebook.name], program, {})
        found += judge.mark_aligned(alignment, notebook.questions, left)
    return found
