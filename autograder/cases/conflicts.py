"""Find the checks and hints that no longer agree with an exercise's solution."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout

from autograder.cases import answers
from autograder.cases.catalogue import Exercise
from boostlab import calls
from boostlab.cases import Case
from boostlab.cells import Cell
from boostlab.program import Program, compiled

MOST = 4  # answers named for one check


def find(exercise: Exercise, cases: list[Case]) -> list[str]:
    """A line for each known mistake that passes, and each check that a right answer fails."""
    passing = {
        form.mistake.id: form.mistake.hint
        for form in exercise.forms
        if not any(exercise.trial(form.function, case).fails for case in cases)
    }
    lines = [f'the mistake {id} now passes. Its hint: "{hint}"' for id, hint in passing.items()]
    failing = defaultdict(list)
    for id, function in _right_answers(exercise).items():
        for check in {case.check for case in cases if exercise.fault(function, case)}:
            failing[check].append(id)
    for check, ids in sorted(failing.items()):
        named = ", ".join(ids[:MOST]) + (f" and {len(ids) - MOST} more" if ids[MOST:] else "")
        lines.append(f'the check "{exercise.checks[check].statement}" now fails the right {named}')
    return lines


def _right_answers(exercise: Exercise) -> dict[str, Callable]:
    found = {}
    for answer in answers.written(exercise.assignment, "right"):
        if answer.exercise not in ("", exercise.name):
            continue
        program = Program([Cell(answer.code)], [exercise.name])
        if program.answers:
            found[answer.id] = _defined(exercise, program)
    return found


def _defined(exercise: Exercise, program: Program) -> Callable:
    """As the grader would load it. If it cannot be, it fails every case."""
    namespace = exercise.reference | calls.NOTEBOOK_NAMES
    try:
        with redirect_stdout(calls.Silence()):
            for index in program.needed(exercise.name):
                exec(compiled(*program.step(index)), namespace)
    except Exception:
        return lambda *args: None
    return namespace[exercise.name]
