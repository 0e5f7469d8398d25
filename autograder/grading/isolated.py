"""Run a plain test in isolation. It reaches the student's code only through the judge.

So that code can neither read a hidden test nor change what `assert` sees.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from autograder.grading.runner import Runner
from autograder.notebook.originals import Originals
from autograder.notebook.source import Question
from autograder.sandbox import requests, wire
from autograder.sandbox.borrowing import FUNCTION, PEEK
from autograder.sandbox.process import Answerer, Process
from autograder.sandbox.requests import Step
from autograder.sandbox.watchdog import Budget
from boostlab.calls import Outcome
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements

_READS_A_CLOCK = re.compile(
    r"\b(time|perf_counter|monotonic|process_time|default_timer|timeit|now)(_ns)?\("
    r"|\btimeit\.\w+\(|%timeit.* -\w*o\b"
)


@dataclass(frozen=True)
class Test:
    names: list[str]  # what it uses of the student's
    given: list[Step]  # the statements of ours that it needs
    step: Step

    @property
    def measures_time(self) -> bool:
        return any(_READS_A_CLOCK.search(step.source) for step in [*self.given, self.step])


@lru_cache(maxsize=500)  # it is the same for the whole class
def test_of(originals: Originals, question: Question) -> Test:
    ours = originals.cells
    cells, theirs = [], set[str]()
    for each in ours[: question.index]:
        found = statements(originals.as_run(each.cell).source) if each.cell.kind == "code" else []
        if each.is_code_answer:
            theirs |= each.sets
            found = [statement for statement in found if statement.kind == "import"]
        else:  # a given cell may use the name again for something else
            for statement in found:
                if statement.kind in ("assign", "def"):
                    theirs -= statement.sets - statement.reads
        cells.append(Cell("\n".join(s.source for s in found), place="a given cell"))
    given, test = Program(cells, ()), originals.as_run(ours[question.index].cell)
    reads = {name for statement in statements(test.source) for name in statement.reads}
    needed = given.resolve(reads - theirs, len(given.statements), theirs)
    needed = [index for index in needed if not given.statements[index].sets & theirs]
    names = sorted(theirs & (reads | given.reads(needed)))
    steps = [Step(*given.step(index), is_ours=True) for index in needed]
    return Test(names, steps, Step(test.place, 1, test.source, is_ours=True))


def calls_to(student: Runner) -> Answerer:
    """Pass a test's calls on to the child in which `student` has the answers loaded."""
    budget = student.budget(student.limit())

    def answer(question: bytes) -> bytes:
        assert student.process
        return student.process.relay(wire.TEST, question, budget, student.answer)

    return answer


def variables_of(student: Runner, test: Test) -> Answerer | None:
    """The student's values as they are now, if the test uses no function of theirs."""
    ask, questions = calls_to(student), [f"{name}\n".encode() for name in test.names]
    replies = {question: ask(question + PEEK) for question in questions}
    return None if wire.result(FUNCTION) in replies.values() else replies.__getitem__


def run(test: Test, tester: Process, answer: Answerer, seconds: float, traffic: float) -> Outcome:
    """`tester` has never had a student's code or files."""
    for request in [
        requests.OpenShell(),
        requests.Borrow(test.names),
        *(requests.Execute(step, seconds) for step in [*test.given, test.step]),
    ]:
        (outcome,) = tester.run(request, Budget(seconds, most_traffic=traffic), answer)
        if outcome.fatal:
            break
    return outcome
