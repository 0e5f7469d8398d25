"""Mark one submission's answers. The judge holds the expected results, and runs no student code."""

import re
from collections.abc import Collection, Iterator

from autograder.assignment import Assignment, Question
from autograder.errors import UserError
from autograder.grading.asserts import mark_asserts
from autograder.grading.runner import Plan, Reference, Runner
from autograder.sandbox import wire
from autograder.sandbox.client import Sandbox
from boostlab import display
from boostlab.cases import Case, Cases
from boostlab.marking import Attempt, blame_variables, not_started
from boostlab.program import Program
from boostlab.verdict import Verdict

BY_HAND = 100  # numbers in an input that can still be worked by hand
SHRINK_SECONDS = 1.5
MAX_CODE = 6_000  # characters shown of an answer


class Judge:
    def __init__(
        self, assignment: Assignment, cases: dict[str, Cases], sandbox: Sandbox, shrink: bool = True
    ) -> None:
        self.assignment, self.sandbox, self.shrink = assignment, sandbox, shrink
        self.reference = Reference(assignment, cases, sandbox)
        self.use(cases)

    def use(self, cases: dict[str, Cases]) -> None:
        self.cases = cases
        self.inputs = {name: wire.encode_text(found.inputs) for name, found in cases.items()}

    def close(self) -> None:
        if self.reference.process:
            self.reference.process.close()
        self.sandbox.close()

    def mark(self, program: Program, only: Collection[str] | None = None) -> list[Verdict]:
        """A verdict for every question, or `only` for some."""
        runner, verdicts = Runner(program, self.sandbox, self.reference), list[Verdict]()
        try:
            for question in self.assignment.questions:
                if only is None or question.name in only:
                    runner.notebook = question.notebook
                    failed = {verdict.name for verdict in verdicts if verdict.status != "passed"}
                    verdicts.append(verdict := self._question(question, runner, failed))
                    verdict.message = display.explanation(verdict)
        finally:
            runner.restart()
        if not self.sandbox.is_alive():  # its children died with it, through no fault of theirs
            raise RuntimeError("the sandbox was killed")
        return verdicts

    def _question(self, question: Question, runner: Runner, failed: set[str]) -> Verdict:
        name, points, program = question.name, question.points, runner.program
        if question.by_hand:
            return Verdict(name, 0.0, points, "by hand")
        if not question.checked:
            return mark_asserts(self.assignment, question, runner, failed)
        if name not in program.answers:
            return not_started(name, points, f"No definition of `{name}` was found.")
        if program.statements[program.answers[name]].is_stub:
            return not_started(name, points)
        plan, attempt = self._best(name, runner, failed)
        verdict = attempt.verdict(points, program.locate)
        if verdict.status == "failed" and not verdict.mistake and self.shrink:
            self._shrink(verdict, attempt, plan, runner)
        self._annotate(verdict, plan, runner, failed)
        if question.test and verdict.score:
            extra = mark_asserts(self.assignment, question, runner, failed)
            if extra.status != "passed":
                extra.code = verdict.code
                return extra
        return verdict

    def _plans(self, name: str, program: Program, failed: set[str]) -> Iterator[Plan]:
        """The ways to try an answer. The first is the cheapest that is likely to do."""
        earlier = self.assignment.functions[: self.assignment.functions.index(name)]
        for at_end in (False, True):
            own = program.needed(name, at_end=at_end)
            reached = frozenset(program.reads(own).intersection(earlier, self.reference.params))
            broken = reached & failed
            tainted = broken | {
                other
                for other in reached.intersection(program.answers)
                if broken and broken & program.reads(program.needed(other))
            }
            # `tainted` comes again, as its first try may not have been in a fresh child.
            for given in [tainted, reached, tainted, frozenset[str](), broken]:
                yield Plan(tuple(program.needed(name, given, at_end) if given else own), given)
            if broken:
                yield Plan(tuple(own), broken, mimic=True)
        yield Plan(tuple(program.unpatched(program.needed(name, reached))), reached)

    def _best(self, name: str, runner: Runner, failed: set[str]) -> tuple[Plan, Attempt]:
        cases, plans = self.cases[name], self._plans(name, runner.program, failed)

        def attempt(plan: Plan) -> Attempt:
            return Attempt(cases, runner.run(plan, len(cases.inputs), self.inputs[name], name=name))

        was_fresh, chosen = runner.process is None, next(plans)
        if (best := attempt(chosen)).passed:
            return chosen, best
        runner.restart()  # other answers may have left their mark on the child
        for plan in dict.fromkeys(plans):
            if best.passed or plan == chosen and was_fresh:
                continue
            # Another way can only do better if it gets past a case that failed.
            probe = best.hurdles()
            inputs = wire.encode_text([case.input for case in probe])
            outcomes = runner.run(plan, len(probe), inputs, name=name)
            if not all(case.fault(outcome) for case, outcome in zip(probe, outcomes)):
                runner.restart()
                if (other := attempt(plan)).share > best.share:
                    chosen, best = plan, other
            if len(runner.program.unpatched(plan.statements)) < len(plan.statements):
                runner.restart()  # a patched library would spoil the next way too
        return chosen, best

    def _shrink(self, verdict: Verdict, attempt: Attempt, plan: Plan, runner: Runner) -> None:
        """Look for a smaller failing input than the stored ones. The mark does not change."""
        stored, outcome, _ = attempt.smallest
        if stored.size <= BY_HAND or outcome.fatal:
            return
        from autograder.cases import catalogue, generate  # hypothesis is slow to import

        found = {}

        def fails(case: Case) -> bool:
            (outcome,) = runner.run(plan, 1, wire.encode_text([case.input]), name=verdict.name)
            found[id(case)] = case, outcome, case.fault(outcome)
            return bool(found[id(case)][2]) and not outcome.fatal

        scale = "any" if stored.size > 4 * BY_HAND else "usual"
        try:
            exercise = catalogue.Exercise(self.assignment, verdict.name)
            case = generate.smallest(
                exercise, stored.check, fails, scale=scale, seconds=SHRINK_SECONDS
            )
        except UserError:  # the checks need what only a release has, such as their working folder
            return
        if case and case.size < stored.size:
            case, outcome, fault = found[id(case)]
            assert fault
            attempt.explain(verdict, case, outcome, fault, runner.program.locate)

    def _annotate(self, verdict: Verdict, plan: Plan, runner: Runner, failed: set[str]) -> None:
        program, name = runner.program, verdict.name
        own = program.needed(name, given=set(program.exercises) - {name})
        others = {at for other, at in program.answers.items() if other != name}
        sources = [program.statements[index].source for index in own if index not in others]
        code = re.sub(r'(?s)(:\n)\s*""".*?"""\n', r"\1", "\n".join(sources)[: 2 * MAX_CODE])
        verdict.code = code[:MAX_CODE]
        bare = re.sub(r"#.*", "", "\n".join(sources))
        if library := next((word for word in self.assignment.libraries if word in bare), None):
            verdict.flag = f"uses {library}"
        if replaced := plan.stand_ins & failed or plan.stand_ins:
            names = ", ".join(f"`{name}`" for name in self.assignment.functions if name in replaced)
            verdict.notes.append(
                f"Marked with the reference as a stand-in for your {names}, "
                "so that nothing is charged twice."
            )
        for index in runner.stopped.keys() & plan.statements:
            verdict.notes.append(f"The statement at {program.where(index)} {runner.stopped[index]}")
        if verdict.status != "passed" and (
            error := program.syntax_error_beside(program.answers[name])
        ):
            verdict.notes.append(f"In this cell, {error}.")
        loaded = [program.statements[index] for index in own]
        functions = {name for s in loaded if s.kind in ("def", "import") for name in s.sets}
        variables = program.reads(set(own) - others) - functions
        demonstrations = self.assignment.notebooks[runner.notebook].demonstrations
        blame_variables(verdict, variables, demonstrations, self.cases[name].params)
