"""Mark one submission's answers. The judge holds the expected results, and runs no student code."""

from collections.abc import Collection, Mapping
from contextlib import closing

from autograder.assignment import Assignment
from autograder.grading import shrinking, ways
from autograder.grading.exercises import Exercises, Run
from autograder.grading.plain import Baseline, PlainTests, try_solutions
from autograder.grading.reference import Reference
from autograder.grading.runner import Execution
from autograder.notebook.source import Notebook, Question
from autograder.sandbox import wire
from autograder.sandbox.client import Sandbox
from autograder.sandbox.turns import Stalled
from boostlab import display
from boostlab.cases import Cases
from boostlab.program import Program
from boostlab.verdict import Verdict


class Judge:
    def __init__(
        self, assignment: Assignment, cases: dict[str, Cases], sandbox: Sandbox, shrink: bool = True
    ) -> None:
        self.assignment, self.sandbox, self.shrink = assignment, sandbox, shrink
        self.reference = Reference(assignment, cases, sandbox)
        self.baselines: dict[str, Baseline] = {}  # by notebook
        self.served: dict[tuple[str, frozenset[str]], bool] = {}  # by exercise and stand-ins
        self.use(cases)

    def use(self, cases: dict[str, Cases]) -> None:
        self.cases = cases
        self.inputs = {name: wire.encode_text(found.inputs) for name, found in cases.items()}

    def close(self) -> None:
        self.reference.close()
        self.sandbox.close()

    def protection(self) -> dict[str, bool]:
        """For each plain test, whether a pass is confirmed apart from the student's code."""
        with self.sandbox.turns.alone():
            return {
                question.name: question.name in self._baseline(notebook).protected
                for notebook in self.assignment.notebooks.values()
                for question in notebook.questions
                if question.test
            }

    def mark(
        self,
        program: Program,
        only: Collection[str] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> list[Verdict]:
        """A verdict for every question, or `only` for some.

        `files` are those that were handed in beside the notebook, by their paths from it.
        """
        try:
            with self.sandbox.turns.together():
                verdicts = self._mark(program, only, files or {})
        except Stalled:
            with self.sandbox.turns.alone():
                verdicts = self._mark(program, only, files or {})
        if not self.sandbox.launcher.is_alive():
            raise RuntimeError("the sandbox was killed")
        for verdict in verdicts:
            verdict.message = display.explanation(verdict)
        return verdicts

    def _mark(
        self, program: Program, only: Collection[str] | None, files: Mapping[str, bytes]
    ) -> list[Verdict]:
        verdicts = []
        for notebook in self.assignment.notebooks.values():
            if questions := [q for q in notebook.questions if only is None or q.name in only]:
                with closing(Execution(self.sandbox, self.reference, files)) as execution:
                    verdicts += self._notebook(notebook, questions, program, execution)
        return verdicts

    def _notebook(
        self, notebook: Notebook, questions: list[Question], program: Program, execution: Execution
    ) -> list[Verdict]:
        exercises = Exercises(self.assignment, notebook, program, execution, self.inputs)
        tests, verdicts, failed = None, list[Verdict](), set[str]()
        for question in questions:
            verdict = Verdict(question.name, 0.0, question.points, "by hand")
            if question.checked:
                verdict = exercises.mark(question, self.cases[question.name], failed)
            is_plain = not (question.checked or question.by_hand)
            if is_plain or (question.test and verdict.score):
                baseline = self._baseline(notebook)
                tests = tests or PlainTests(self.assignment, notebook, program, execution, baseline)
                tested = tests.mark(question, failed)
                if is_plain or tested.status != "passed":
                    tested.code, verdict = verdict.code, tested
            verdicts.append(verdict)
            if verdict.status != "passed":
                failed.add(verdict.name)
        for run in exercises.failures:
            run.verdict.doubt = run.verdict.doubt or self._charged_twice(notebook, run, failed)
            if self.shrink:
                shrinking.shrink(run, exercises)
        return verdicts

    def _charged_twice(self, notebook: Notebook, run: Run, failed: set[str]) -> str:
        """Not all that a function takes or returns can pass between children, such as axes.

        If even the solution fails with these stand-ins, the answer may fail for an earlier bug.
        """
        name = run.plan.name
        earlier = self.assignment.before(name)
        used = ways.stand_ins(ways.Replaced.FAILED, run.plan.program, name, earlier, failed)
        if not used or self._stand_ins_serve(notebook, name, used):
            return ""
        return f"it uses {' and '.join(sorted(used))}, which failed and cannot be stood in for"

    def _stand_ins_serve(self, notebook: Notebook, name: str, stand_ins: frozenset[str]) -> bool:
        if (name, stand_ins) not in self.served:
            with closing(Execution(self.sandbox, self.reference, {})) as execution:
                solutions = self.assignment.solutions
                exercises = Exercises(self.assignment, notebook, solutions, execution, self.inputs)
                self.served[name, stand_ins] = exercises.passes_with(self.cases[name], stand_ins)
        return self.served[name, stand_ins]

    def _baseline(self, notebook: Notebook) -> Baseline:
        if notebook.name not in self.baselines:
            with closing(Execution(self.sandbox, self.reference, {})) as solutions:
                self.baselines[notebook.name] = try_solutions(self.assignment, notebook, solutions)
        return self.baselines[notebook.name]
