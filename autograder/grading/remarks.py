"""What the feedback on a checked answer says, beyond what its cases showed."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from autograder.assignment import Assignment
from autograder.grading import listing
from autograder.grading.runner import statement_steps
from autograder.notebook.alignment import Alignment
from autograder.sandbox.requests import Step
from boostlab.marking import blame_variables
from boostlab.program import Program
from boostlab.verdict import Verdict


def on_stand_ins(
    verdict: Verdict, assignment: Assignment, replaced: frozenset[str], failed: set[str]
) -> None:
    named = replaced & failed or replaced  # the others are replaced only as they use these
    names = ", ".join(f"`{name}`" for name in assignment.functions if name in named)
    verdict.notes.append(
        f"Marked with the reference as a stand-in for your {names}, "
        "so that nothing is charged twice."
    )


def on_stopped(
    verdict: Verdict, program: Program, needed: list[int], stopped: Mapping[Step, str]
) -> None:
    for index, step in zip(needed, statement_steps(program, needed)):
        if step in stopped:
            verdict.notes.append(f"The statement at {program.where(index)} {stopped[step]}")


def on_code(
    verdict: Verdict,
    assignment: Assignment,
    alignment: Alignment,
    program: Program,
    params: Collection[str],
) -> None:
    """`program` is the part of the notebook that ran."""
    name = verdict.name
    needed = program.needed(name, given=set(program.exercises) - {name})
    others = {at for other, at in program.answers.items() if other != name}
    own = [index for index in needed if index not in others]
    sources = [program.statements[index].source for index in own]
    verdict.code = listing.shown(sources, _docstring(assignment, name))
    without_comments = re.sub(r"#.*", "", "\n".join(sources))
    if library := next((word for word in assignment.libraries if word in without_comments), None):
        verdict.flag = f"uses {library}"
    at = alignment.program.answers.get(name)
    error = "" if at is None else alignment.program.syntax_error_beside(at)
    if error and verdict.status != "passed":
        verdict.notes.append(f"In this cell, {error}.")
    loaded = [program.statements[index] for index in needed]
    functions = {name for s in loaded if s.kind in ("def", "import") for name in s.sets}
    variables = program.reads(own) - functions
    blame_variables(verdict, variables, alignment.notebook.demonstrations, params)


@lru_cache(maxsize=200)
def _docstring(assignment: Assignment, name: str) -> str | None:
    return listing.docstring(assignment.solution(name))
