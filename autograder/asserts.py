"""Mark a test cell that the instructor wrote with plain asserts.

The cell runs in a child of its own, and calls the student's functions through the judge. So the
student's code can neither read a hidden test nor change what `assert` sees.
"""

import re

from autograder.course import Course, Question
from autograder.runner import Plan, Runner, ask, steps
from autograder.sandbox import wire
from autograder.sandbox.process import Talk
from boostlab.calls import Outcome
from boostlab.cells import Cell
from boostlab.marking import NOT_STARTED, not_started
from boostlab.program import Program
from boostlab.statements import statements
from boostlab.values import Opaque, pack
from boostlab.verdict import Verdict

PLACE = "the test"
_HIDDEN = re.compile(r"(?s)BEGIN HIDDEN TESTS.*?(?:END HIDDEN TESTS|\Z)")


def mark_asserts(course: Course, question: Question, runner: Runner, failed: set[str]) -> Verdict:
    before = [
        (cell, about) for cell, about in course.cells[: question.index] if cell.kind == "code"
    ]
    theirs = {
        name
        for cell, about in before
        if about.get("solution")
        for statement in statements(cell.source)
        if statement.kind != "import"
        for name in statement.sets
    }
    cells = [
        cell for cell, about in before if not about.get("solution") and cell.source != course.setup
    ]
    given = Program([*cells, Cell(question.test, place=PLACE)], ())
    test = [index for index, cell in enumerate(given.cells) if cell.place == PLACE]
    needed = [
        i for i in given.resolve(given.reads(test), len(given.cells) - len(test)) if i not in test
    ]
    names = sorted(theirs & given.reads(needed + test))
    source = "\n".join(given.statements[index].source for index in test)
    script = [*steps(given, needed), [PLACE, 1, source, [], True]]

    program = runner.program
    stand_ins = frozenset(failed.intersection(runner.reference.params).difference(names))
    outcome = Outcome()
    for replaced in dict.fromkeys([stand_ins, frozenset[str]()]):
        plan = Plan(tuple(program.resolve(names, len(program.statements), replaced)), replaced)
        if not (outcome := _run(script, names, plan, runner)).error:
            return Verdict(question.name, question.points, question.points, "passed")
    if outcome.error.startswith(NOT_STARTED):
        return not_started(question.name, question.points)
    problem = f"The test {outcome.error}"
    if outcome.file == PLACE:
        line = source.split("\n")[outcome.line - 1].strip()
        is_hidden = line not in _HIDDEN.sub("", question.test)
        problem = "A hidden test failed." if is_hidden else f"{problem}\nAt `{line}`"
    elif where := program.locate(outcome.file, outcome.line):
        problem += f"\n{where}"
    return Verdict(question.name, 0.0, question.points, "failed", problem=problem)


def _run(script: list, names: list[str], plan: Plan, runner: Runner) -> Outcome:
    runner.restart()
    found = runner.run(plan, len(names), report=names) if names else []
    if problem := next((outcome for outcome in found if outcome.error), None):
        return problem
    student, theirs = runner.process, runner.talk(plan)
    functions = [name for name, outcome in zip(names, found) if _is_function(outcome)]

    def answer(question: bytes) -> bytes:
        assert student
        return ask(student, question, theirs)

    request = {
        "steps": script,
        "seconds": runner.sandbox.limits.seconds,
        "remote": dict.fromkeys(functions),
        "values": {name: pack(outcome.value) for name, outcome in zip(names, found)},
    }
    tester = runner.sandbox.child()
    try:
        talk = Talk(runner.sandbox.limits.seconds, answer, steps=len(script))
        return tester.run(wire.encode(request), talk, 1)[0]
    finally:
        tester.close()


def _is_function(outcome: Outcome) -> bool:
    return isinstance(outcome.value, Opaque) and outcome.value.what == "a function"
