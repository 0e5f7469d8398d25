"""Mark a test cell that the instructor wrote with plain asserts.

The cell runs in a child of its own, and calls the student's functions through the judge. So the
student's code can neither read a hidden test nor change what `assert` sees.
"""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from autograder.assignment import Assignment, Question
from autograder.grading.runner import Plan, Runner, ask, steps
from autograder.sandbox import tested, wire
from autograder.sandbox.process import Talk
from boostlab.calls import Outcome
from boostlab.cells import Cell
from boostlab.marking import NOT_STARTED, not_started
from boostlab.program import Program
from boostlab.statements import statements
from boostlab.values import Opaque, pack
from boostlab.verdict import Verdict

PLACE = "the test"
CREDIT = "_credit_"  # holds the value that the cell ends on
_HIDDEN = re.compile(r"(?m)^.*BEGIN HIDDEN TESTS(?s:.*?)(?:END HIDDEN TESTS.*|\Z)")


@dataclass
class Test:
    source: str
    steps: list  # the given statements that it needs, then the test itself
    names: list[str]  # what it uses of the student's


def mark_asserts(
    assignment: Assignment, question: Question, runner: Runner, failed: set[str]
) -> Verdict:
    name, points = question.name, question.points
    outcome = _best(whole := _test(assignment, question), assignment, question, runner, failed)
    if not outcome.error:
        score = points
        if isinstance(outcome.value, float) and not question.checked:  # nbgrader's partial credit
            score = round(min(points, max(0.0, outcome.value)), 2)
        if score == points:
            return Verdict(name, points, points, "passed")
        return Verdict(name, score, points, "failed", problem="The test gave part of its points.")
    # All that is said about a failure comes from a run without the hidden tests.
    if (shown := _test(assignment, question, hidden=False)) != whole:
        was_stub = outcome.error.startswith(NOT_STARTED)
        outcome = _best(shown, assignment, question, runner, failed)
        if not outcome.error and was_stub:
            return not_started(name, points)
    if outcome.error.startswith(NOT_STARTED):
        return not_started(name, points)
    problem = f"The test {outcome.error}" if outcome.error else "A hidden test failed."
    if outcome.file == PLACE:
        lines = shown.source.split("\n")[outcome.line - 1 : outcome.line]
        problem += "".join(f"\nAt `{line.strip()}`" for line in lines)
    elif where := runner.program.locate(outcome.file, outcome.line):
        problem += f"\n{where}"
    return Verdict(name, 0.0, points, "failed", problem=problem)


def names_tested(assignment: Assignment, question: Question) -> list[str]:
    """What the test uses of the student's."""
    return _test(assignment, question).names


@lru_cache(maxsize=500)  # it is the same for the whole class
def _test(assignment: Assignment, question: Question, hidden: bool = True) -> Test:
    def text(source: str) -> str:
        return source if hidden else _HIDDEN.sub("", source)

    cells, theirs = [], set[str]()
    for cell, about in assignment.notebooks[question.notebook].cells[: question.index]:
        if cell.kind != "code" or about.get("grade_id") == "setup":
            continue
        found = statements(text(cell.source))
        own = {name for s in found if s.kind != "import" for name in s.sets}
        if about.get("solution"):
            theirs |= own
            found = [statement for statement in found if statement.kind == "import"]
        else:  # a given cell may use the name again for something else
            theirs -= own.difference(*(statement.reads for statement in found))
        cells.append(Cell("\n".join(s.source for s in found), place="a given cell"))
    given = Program([*cells, Cell(text(question.test), place=PLACE)], ())
    test = [index for index, cell in enumerate(given.cells) if cell.place == PLACE]
    needed = given.resolve(given.reads(test) - theirs, len(given.cells) - len(test))
    needed = [
        index for index in needed if index not in test and not given.statements[index].sets & theirs
    ]
    lines = [given.statements[index].source for index in test]
    source, last = "\n".join(lines), "None"
    with suppress(SyntaxError, IndexError):
        ast.parse(lines[-1], mode="eval")
        last = lines.pop()
    script = "\n".join([*lines, f"{CREDIT} = ({last})"])
    script += (
        f"\nfrom numbers import Real\n{CREDIT} = float({CREDIT}) if isinstance({CREDIT}, Real)"
    )
    script += f" and not isinstance({CREDIT}, bool) else None"
    names = sorted(theirs & given.reads(needed + test))
    return Test(source, [*steps(given, needed), [PLACE, 1, script, [CREDIT], True]], names)


def _best(
    test: Test, assignment: Assignment, question: Question, runner: Runner, failed: set[str]
) -> Outcome:
    """With the reference for failed exercises that the test is not about, or else without."""
    program = runner.program
    about = {question.name} if question.checked else set(test.names) - set(assignment.exercises)
    stand_ins = frozenset(failed.intersection(runner.reference.params) - (about or {*test.names}))
    now, outcomes = _position(assignment, question, program), []
    for replaced in dict.fromkeys([stand_ins, frozenset[str]()]):
        plan = Plan(tuple(program.resolve(test.names, now, replaced)), replaced)
        outcomes.append(outcome := _run(test, plan, runner))
        if not outcome.error:
            return outcome
    return outcomes[0]


def _position(assignment: Assignment, question: Question, program: Program) -> int:
    """Where the test stands in the student's work, as a later answer may reuse a name."""

    def code(source: str) -> list[str]:
        return [statement.source for statement in statements(_HIDDEN.sub("", source))]

    ours = [
        code(cell.source)
        for cell, _ in assignment.notebooks[question.notebook].cells[: question.index + 1]
        if cell.kind == "code"
    ]
    cells = groupby(range(len(program.cells)), lambda index: id(program.cells[index]))
    starts = [next(indices) for _, indices in cells]
    copies = [start for start in starts if code(program.cells[start].source) == ours[-1]]
    return [*copies[ours.count(ours[-1]) - 1 :], len(program.statements)][0]


def _run(test: Test, plan: Plan, runner: Runner) -> Outcome:
    runner.restart()
    found = (
        runner.run(plan, len(test.names), report=test.names, is_tested=True) if test.names else []
    )
    values, functions = {}, []
    for name, outcome in zip(test.names, found):
        if outcome.error.startswith("raised NameError") and name not in runner.program.setters:
            return Outcome(error=NOT_STARTED)
        if outcome.error:
            return outcome
        if isinstance(outcome.value, Opaque) and outcome.value.what == "a function":
            functions.append(name)
        elif what := tested.not_plain(outcome.value):
            return Outcome(error=f"needs a plain value in `{name}`, and found {what}")
        else:
            values[name] = pack(outcome.value)
    student, theirs = runner.process, runner.talk(plan)

    def answer(question: bytes) -> bytes:
        assert student
        return ask(student, question, theirs)

    seconds = runner.sandbox.limits.seconds
    request = {"steps": test.steps, "seconds": seconds, "report": [CREDIT]}
    request |= {"values": values, "under_test": functions, "notebook": runner.notebook}
    tester = runner.sandbox.child()
    try:
        return tester.run(wire.encode(request), Talk(seconds, answer, steps=len(test.steps)), 1)[0]
    finally:
        tester.close()
        runner.restart()  # it has seen the test's inputs, and takes pickles
