"""Explain a failed plain test: all of it to staff, and what is not hidden to the student."""

import ast
from dataclasses import dataclass
from functools import cached_property

from autograder import files
from autograder.grading import isolated, listing, messages
from autograder.grading.reruns import Reruns, report_of
from autograder.grading.runner import StandIns
from autograder.notebook.originals import code_of
from autograder.notebook.source import Question
from autograder.sandbox.requests import MAX_ASSERTION
from boostlab.calls import Outcome
from boostlab.program import Program
from boostlab.statements import Statement
from boostlab.verdict import Verdict

HIDDEN = "A hidden test failed."
PARTLY = "The test gave part of its points."
MAX_STATEMENT = 300  # characters


@dataclass(frozen=True)
class Failure:
    """A test cell's outcome, read against the cells that ran."""

    outcome: Outcome
    program: Program
    place: str  # of the test

    @cached_property
    def line(self) -> int:
        """The test's own, from which the code that failed was called."""
        in_test = self.outcome.line if self.outcome.file == self.place else 0
        return report_of(self.outcome, self.place).line or in_test

    @cached_property
    def raiser(self) -> tuple[ast.stmt | None, str]:
        return _statement_at(self.program, self.outcome.file, self.outcome.line)

    def or_alike(self, other: "Failure") -> "Failure":
        """The other, if it fails at the same code. Lines differ, as hidden tests shift them."""
        ours, theirs = ((f.outcome.kind, f.test_code, f.raiser[1]) for f in (self, other))
        return other if ours == theirs else self

    @cached_property
    def test_code(self) -> str:
        return _statement_at(self.program, self.place, self.line)[1]

    @property
    def values(self) -> str:
        text = report_of(self.outcome, self.place).text[:MAX_ASSERTION]
        return text.encode(errors="replace").decode()

    def __str__(self) -> str:
        outcome, code = self.outcome, " ".join(self.test_code.split())[:MAX_STATEMENT]
        lines = [f"The test {outcome.error}", f"At `{code}`" if code else ""]
        if outcome.kind == "AssertionError" and (code or self.values):
            lines = [f"The test failed at `{code}`" if code else "The test failed.", self.values]
        if (outcome.file, outcome.line) != (self.place, self.line):
            lines.append(self.program.locate(outcome.file, outcome.line))
        return "\n".join(filter(None, lines))


class Failures:
    """Those of one notebook of one submission."""

    def __init__(self, reruns: Reruns) -> None:
        self.reruns, self.restored = reruns, reruns.runs.restored
        self.notebook, self.released = reruns.runs.alignment.notebook, reruns.runs.shown

    @cached_property
    def whole(self) -> Program:
        return Program([each.cell for each in self.restored.cells], ())

    def explain(
        self, verdict: Verdict, question: Question, stand_ins: StandIns, outcome: Outcome
    ) -> None:
        """`outcome` is of the marked run. If that saw a hidden test, its words are for staff."""
        at = self.restored.position(question.index)
        marked = Failure(outcome, self.whole, self.restored.cells[at].cell.place)
        if not outcome.error:
            verdict.problem, verdict.for_staff = PARTLY, f"The test gave {verdict.score:g}."
            how: object = verdict.score
        else:
            visible, full = self._with_values(marked, at, stand_ins)
            verdict.problem, verdict.for_staff = str(visible or HIDDEN), str(full)
            verdict.hint = "" if visible else self._message(marked, at)
            how = full.test_code, full.values or full.outcome.error
        code = self._code(question, at)
        verdict.code = listing.shown([statement.source for statement in code], None)
        verdict.behaviour = files.digest(how, _shape(code))[:12]

    def _with_values(
        self, marked: Failure, at: int, stand_ins: StandIns
    ) -> tuple[Failure | None, Failure]:
        """What the student may see, and what staff see. Values need a rerun that fails alike."""

        def as_released() -> Failure:
            return Failure(self.reruns.as_released(at, stand_ins), self.released, marked.place)

        lacks_values = self._is_our_assert(marked)
        if not self.restored.has_hidden_tests(at + 1):
            full = marked.or_alike(as_released()) if lacks_values else marked
            return full, full
        visible = None
        if self._may_fail_visibly(marked, at) and (again := as_released()).outcome.error:
            visible = again
        if visible and marked.or_alike(visible) is visible:
            return visible, visible
        if not lacks_values:
            return visible, marked
        again = Failure(self.reruns.with_hidden_tests(at, stand_ins), self.whole, marked.place)
        return visible, marked.or_alike(again)

    def _is_our_assert(self, failure: Failure) -> bool:
        ours = {each.cell.place for each in self.restored.cells if each.is_ours}
        is_assert = isinstance(failure.raiser[0], ast.Assert)
        return (
            is_assert and failure.outcome.kind == "AssertionError" and failure.outcome.file in ours
        )

    def _may_fail_visibly(self, marked: Failure, at: int) -> bool:
        """It cannot if the marked run got past all that the student can see of the cell."""
        test = self.restored.cells[at]
        passed = "\n".join(test.cell.source.split("\n")[: max(0, marked.line - 1)])
        return not set(code_of(test.shown.source)) <= set(code_of(passed))

    def _message(self, marked: Failure, at: int) -> str:
        """The child only says which line failed. The words come from the source notebook."""
        node, code = marked.raiser
        # Inside a function, a `raise` may be an input: one that the answer should have caught.
        is_own_raise = isinstance(node, ast.Raise) and marked.test_code == code
        if not node or not (marked.outcome.kind == "AssertionError" or is_own_raise):
            return ""
        for each in self.restored.cells[: at + 1]:
            if each.is_ours and each.index is not None and each.cell.place == marked.outcome.file:
                # The asserts that AUTOTEST writes out quote their own code in their messages.
                is_written = code.split("\n")[0] in self.notebook.code[each.index]
                return messages.of(node, each.cell.source) if is_written else ""
        return ""

    def _code(self, question: Question, at: int) -> list[Statement]:
        """The student's statements that the test rests on."""
        program, above = self.released, self.restored.cells[:at]
        names = isolated.test_of(self.reruns.runs.alignment.originals, question).names
        now = sum(len(code_of(each.shown.source)) for each in above)
        theirs = {each.shown for each in above if not each.is_ours}
        needed = [index for index in program.resolve(names, now) if program.cells[index] in theirs]
        return [program.statements[index] for index in needed]


def _statement_at(program: Program, place: str, line: int) -> tuple[ast.stmt | None, str]:
    """The one simple statement on this line, and its code. Failing that, only the line's code."""
    if (index := program.find(place, line)) is None:
        return None, ""
    _, first, source = program.step(index)
    line -= first - 1
    found = [
        node
        for node in program.statements[index].nodes()
        if isinstance(node, ast.stmt) and not hasattr(node, "body")
        if node.lineno <= line <= (node.end_lineno or 0)
    ]
    if len(found) != 1:
        return None, source.split("\n")[line - 1].strip()
    code = ast.get_source_segment(source, found[0]) or ""
    if isinstance(found[0], ast.Assert) and (message := found[0].msg):  # it is told with the values
        code = code.rpartition(ast.get_source_segment(source, message) or "")[0].rstrip("(, \n\\")
    return found[0], code


def _shape(code: list[Statement]) -> list[object]:
    """Equal for code that differs only in layout, comments, docstrings and its variables' names."""
    nodes = [node for statement in code for node in statement.nodes()]
    variables, docstrings = dict[str, int](), set[ast.AST]()
    for node in nodes:
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()):
                variables.setdefault(name, len(variables))
            case ast.Expr(ast.Constant()):
                docstrings |= {node, node.value}
    shape: list[object] = []
    for node in (node for node in nodes if node not in docstrings):
        match node:
            case ast.Name(name):
                shape.append(variables.get(name, name))
            case ast.Attribute(attr=word) | ast.keyword(word):
                shape.append(word)
            case ast.Constant(value):
                shape.append([value])
            case _:
                shape.append(type(node).__name__)
    return shape
