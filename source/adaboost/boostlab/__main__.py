"""`python -m boostlab adaboost.ipynb`: the public checks, without Jupyter.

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
from .lab import lab
from .program import Program, compiled
from .selfcheck import PATIENCE, judge
from .verdict import Verdict


def public_verdict(program: Program, name: str) -> Verdict:
    namespace: dict[str, Any] = {"__name__": "__main__", **calls.NOTEBOOK_NAMES}
    exec(lab().setup, namespace)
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


def main() -> int:
    parser = argparse.ArgumentParser("python -m boostlab", description="Run the public checks.")
    parser.add_argument("notebook", type=Path, nargs="?", default="adaboost.ipynb")
    path = parser.parse_args().notebook
    os.environ["MPLBACKEND"] = "agg"
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        program = Program(read_cells(path.name, path.read_bytes()), list(lab().points))
    except (OSError, Unreadable) as error:
        parser.exit(2, f"Cannot read the notebook: {error}\n")
    verdicts = [public_verdict(program, name) for name in lab().points]
    for verdict in verdicts:
        if verdict.status == "failed" or verdict.notes:
            print(display.text(verdict), end="\n\n")
    print(display.summary_text(verdicts, program.repairs))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            print(f"```\n{display.summary_text(verdicts, [])}\n```", file=file)
    return int(any(verdict.status != "passed" for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
