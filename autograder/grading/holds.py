"""Finish each verdict: a failure that may not be the student's doing holds them for a person."""

import ast
import importlib.util
import math
import re
import sys
from collections.abc import Iterable
from functools import cached_property

from autograder.grading import lacks, obstacles
from autograder.grading.control import Control
from autograder.grading.exercises import Exercises
from autograder.grading.leftovers import Leftovers
from autograder.grading.notebook_runs import Baseline
from autograder.grading.observed import Observed
from autograder.grading.runner import Runner
from autograder.notebook import missing_files
from autograder.sandbox.requests import Step
from boostlab.calls import Outcome
from boostlab.environment import requirements
from boostlab.statements import Statement
from boostlab.verdict import Verdict

DISPUTED = "the test passes beside the student's code, but not in a process of its own"
MOST_IMPORTS = 20  # that are tried again, to see why they failed


class Holds:
    """For one notebook of one submission."""

    def __init__(self, exercises: Exercises, control: Control, left: Leftovers) -> None:
        self.exercises, self.control, self.left = exercises, control, left
        self.alignment, self.program = exercises.alignment, exercises.program
        self._import_outcomes: dict[int, Outcome] = {}  # by statement
        self._flagged: set[str] = set()

    def finish(self, observed: Observed) -> Verdict:
        """Every check and every plain test ends here, and no hold is made anywhere else."""
        verdict = observed.verdict
        self._flag_limits(observed)
        if observed.is_disputed:
            verdict.disputed, verdict.problem = DISPUTED, f"A person will look at this: {DISPUTED}."
        if verdict.status != "passed" and verdict.max_score:
            imports = self._failed_imports(observed)
            outcomes = [*observed.outcomes, *imports]
            verdict.lacks = self._lacks(observed, outcomes)
            verdict.doubt = (
                self._obstacle(observed, imports)
                or self._missing_file(observed, outcomes)
                or self._charged_twice(observed)
            )
            verdict.flag = verdict.flag or lacks.older_numpy(outcomes)
        return verdict

    @property
    def _baseline(self) -> Baseline:
        return self.control.baseline(self.alignment.notebook)

    def _flag_limits(self, observed: Observed) -> None:
        """Each once, with the first question after it, even if that passes."""
        stopped = {step: error for each in observed.runners for step, error in each.stopped.items()}
        flags = [f"{obstacles.place(step)} {error}" for step, error in stopped.items()]
        flags = [flag for flag in dict.fromkeys(flags) if flag not in self._flagged]
        self._flagged.update(flags)
        verdict = observed.verdict
        if not any(flag.endswith(verdict.flag) for flag in flags):
            flags.append(verdict.flag)
        verdict.flag = "; ".join(filter(None, flags))

    def _obstacle(self, observed: Observed, imports: list[Outcome]) -> str:
        """It may work in the notebook, or it may be an attempt on the grader. A person can tell.

        What the solutions meet too, and get past, is not why the student failed.
        """
        verdict, met = observed.verdict, list[obstacles.Obstacle]()
        is_plainly_wrong = verdict.status == "not started" or verdict.mistake
        has_timeout = self.control.assignment.autograding.timeout != math.inf
        for runner in () if is_plainly_wrong else observed.runners:
            met += obstacles.refused_steps(runner)
            met += obstacles.limits(runner, has_timeout) if observed.is_test else ()
        called = imports if observed.is_test else [*observed.outcomes, *imports]
        met += obstacles.refused_calls(verdict.name, called)
        # The solutions may do without a file that a given `!unzip` would have made.
        misses_a_file = any(each.kind == "FileNotFoundError" for each in observed.outcomes)
        harmless = set() if misses_a_file else self._baseline.obstacles
        return next((str(each) for each in met if each.key not in harmless), "")

    def _missing_file(self, observed: Observed, outcomes: list[Outcome]) -> str:
        if observed.verdict.mistake:
            return ""
        earlier = [outcome for runner in observed.runners for outcome in runner.outcomes.values()]
        if self.left.obstacle and missing_files.not_found([*outcomes, *earlier]):
            return f"it does not find a file, and {self.left.obstacle}"
        return missing_files.cause(self.alignment.files, [*outcomes, *earlier])

    def _lacks(self, observed: Observed, outcomes: list[Outcome]) -> str:
        if module := self._baseline.lacks.get(observed.verdict.name):
            return module
        files, source = self.alignment.files.contents, self.control.assignment.source
        if found := lacks.lacking(outcomes, observed.program, files, requirements(source)):
            return found
        # An older definition may have been marked, in place of one that cannot be read.
        setters = filter(None, map(self.program.setters.get, observed.answers))
        last = [self.program.statements[indices[-1]].source for indices in setters]
        return next(filter(None, map(lacks.newer_python, last)), "")

    def _failed_imports(self, observed: Observed) -> list[Outcome]:
        """Those that would have replaced an answer. The stub or draft above them was marked."""
        program, found = self.program, set[int]()
        for name in observed.answers:
            setters = program.setters.get(name, [])
            own = [index for index in setters if program.statements[index].kind != "import"]
            later = [
                i for i in [*setters, *program.setters.get("*", [])] if i > max(own, default=-1)
            ]
            found.update(i for i in later if self._may_fail_here(program.statements[i]))
        return [self._import_outcome(index) for index in sorted(found)[-MOST_IMPORTS:]]

    def _may_fail_here(self, statement: Statement) -> bool:
        """Whether it runs a file of the student's, or imports a module that is not installed."""
        if self.alignment.files.used_by([statement.source]) or not statement.imports:
            return True
        module = statement.imports[0].partition(".")[0]
        return not (module in sys.modules or importlib.util.find_spec(module))

    def _import_outcome(self, index: int) -> Outcome:
        """Among a student's cells a failed import is passed over, so it is run again as ours."""
        if index not in self._import_outcomes:
            runner = self._after_the_cells
            runner.steps.append(Step(*self.program.step(index), is_ours=True))
            self._import_outcomes[index] = runner.outcome(len(runner.steps) - 1)
        return self._import_outcomes[index]

    @cached_property
    def _after_the_cells(self) -> Runner:
        as_written = self.exercises.as_written
        runner = Runner(as_written.setting, as_written.steps)
        runner.suspects = {index for index, each in as_written.outcomes.items() if each.fatal}
        return runner

    def _charged_twice(self, observed: Observed) -> str:
        """A right answer may fail because a stand-in cannot take an earlier answer's place."""
        name, used = observed.verdict.name, observed.failed_before
        if observed.is_test:  # it has stand-ins for all that failed, and may use only some
            used = used & {*observed.answers, *self.program.reads(self._needed(observed))}
        if not used:
            return ""
        cannot_cross = not (
            observed.is_test or self.control.passes_with(self.alignment.notebook, name, used)
        )
        if cannot_cross or observed.stand_ins_raised or self._uses_additions(observed, used):
            return f"it uses {' and '.join(sorted(used))}, which failed and cannot be stood in for"
        return ""

    def _needed(self, observed: Observed, given: Iterable[str] = ()) -> list[int]:
        return self.program.resolve(observed.answers, len(self.program.statements), set(given))

    def _uses_additions(self, observed: Observed, failed: frozenset[str]) -> bool:
        """Whether it uses an attribute or a keyword that the student added to a failed answer."""
        program, added = self.program, set[str]()
        definitions = {name: program.answers[name] for name in failed if name in program.answers}
        for name, index in definitions.items():
            solution = self.control.assignment.solution(name)
            added |= _offered(program.statements[index]) - set(re.findall(r"\w+", solution))
        users = set(self._needed(observed, failed)).difference(definitions.values())
        return bool(added) and any(added & _asked_for(program.statements[i]) for i in users)


def _offered(definition: Statement) -> set[str]:
    """Its optional parameters, and the attributes that it sets or declares."""
    found = set()
    for node in definition.nodes():
        match node:
            case ast.arguments(args=args, defaults=defaults, kwonlyargs=keywords):
                optional = args[len(args) - len(defaults) :]
                found |= {each.arg for each in [*optional, *keywords]}
            case ast.Attribute(attr=name, ctx=ast.Store()):
                found.add(name)
            case ast.ClassDef(body=body):
                targets = [t for each in body if isinstance(each, ast.Assign) for t in each.targets]
                targets += [each.target for each in body if isinstance(each, ast.AnnAssign)]
                found |= {each.id for each in targets if isinstance(each, ast.Name)}
                found |= {each.name for each in body if isinstance(each, ast.FunctionDef)}
    return found


def _asked_for(statement: Statement) -> set[str]:
    nodes = statement.nodes()
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return attributes | {node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg}
