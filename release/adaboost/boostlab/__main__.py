"""`python -m boostlab [NOTEBOOK...]`: the public checks, without Jupyter.

It runs the notebook's answers as your own user, so use it on your own work only.
"""

import argparse
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from . import calls, display
from .cells import Unreadable, read_cells
from .lab import Notebook, home, lab
from .program import Program, compiled
from .selfcheck import PATIENCE, judge
from .verdict import Verdict


def public_verdict(program: Program, notebook: Notebook, name: str) -> Verdict:
    namespace: dict[str, Any] = {"__name__": "__main__", **calls.NOTEBOOK_NAMES}
    exec(notebook.setup, namespace)
    problems = []
    for index in program.needed(name) if name in program.answers else []:
        try:
            with redirect_stdout(calls.Silence()), calls.Clock(PATIENCE * lab().seconds):
                exec(compiled(*program.step(index)), namespace)
        except (Exception, SystemExit, calls.Stop) as error:
            problem = calls.failure(error, namespace).error
            problems.append(f"The statement at {program.where(index)} {problem}")
    verdict = judge(name, namespace, namespace, program.locate)
    if verdict.status != "passed":
        verdict.notes += problems
    return verdict


def check_file(path: Path) -> bool:
    """Print what the checks find, and return whether all of them pass."""
    program = Program(read_cells(path.name, path.read_bytes()), list(lab().points))
    notebook = lab().notebooks.get(path.name) or lab().notebook_with(set(program.answers))
    verdicts = [public_verdict(program, notebook, name) for name in notebook.points]
    for verdict in verdicts:
        if verdict.status == "failed" or verdict.notes:
            print(display.text(verdict), end="\n\n")
    print(display.summary_text(verdicts, program.repairs))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            print(f"```\n{display.summary_text(verdicts, [])}\n```", file=file)
    return all(verdict.status == "passed" for verdict in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser("python -m boostlab", description="Run the public checks.")
    parser.add_argument("notebooks", type=Path, nargs="*", help="by default, all of them")
    given = parser.parse_args().notebooks
    os.environ["MPLBACKEND"] = "agg"
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        passed = [check_file(path) for path in given or [home() / n for n in lab().notebooks]]
    except (OSError, Unreadable) as error:
        parser.exit(2, f"Cannot read the notebook: {error}\n")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
