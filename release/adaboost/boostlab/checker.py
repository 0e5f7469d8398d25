"""Judge the answers that a kernel holds, on the public cases, and say how each of them stands."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import calls, display, environment, examples, uses, watch
from .cases import Case
from .clock import OUT_OF_TIME, Clock
from .history import History
from .lab import lab, public_cases
from .marking import RAISE_LEFT, Marking, blame_variables, not_started
from .risks import Dependencies
from .rules import Fault
from .verdict import Verdict

PATIENCE = 3  # times the grader's limit, as a laptop may be much slower

# Answers that ran out of time when last tried, so that the cells which use them need not wait too.
_stuck: dict[str, Callable] = {}


@dataclass
class Failure:
    case: Case
    outcome: calls.Outcome
    fault: Fault
    error: BaseException | None
    trail: list[watch.Frame]

    def locate(self, file: str, line: int) -> str:
        return watch.describe(self.trail or [watch.Frame("", file, line)])

    def passes_through(self, names: list[str]) -> bool:
        """Whether the error came from inside one of these functions, or from its absence."""
        is_missing = isinstance(self.error, NameError) and self.error.name in names
        return is_missing or any(frame.function in names for frame in self.trail)


class Trial:
    """One watched run of an answer through its public cases."""

    def __init__(self, name: str, answer: Callable, namespace: dict[str, Any]) -> None:
        cases, clock = public_cases(name), Clock(PATIENCE * lab().seconds)
        self.watch = watch.Watch(namespace)
        watched = watch.wrapped(answer, self.watch.around)
        outcomes = calls.unpacked(calls.run(watched, cases.inputs, namespace, clock))
        self.marking = Marking(cases, outcomes)
        self.is_stuck = any(outcome.error == OUT_OF_TIME for outcome in outcomes)
        raised = [id(outcome) for outcome in outcomes if outcome.error]
        are_paired = len(raised) == len(self.watch.errors)  # not if a check caught one of them
        self._errors = dict(zip(raised, self.watch.errors)) if are_paired else {}

    def smallest(self) -> Failure:
        return self._failure(*self.marking.smallest)

    def crashes(self) -> list[Failure]:
        """The cases that raised an error, smallest first."""
        rows = zip(self.marking.cases.cases, self.marking.outcomes, self.marking.faults)
        raised = [self._failure(case, got, fault) for case, got, fault in rows if fault]
        return sorted((each for each in raised if each.error), key=lambda each: each.case.size)

    def _failure(self, case: Case, outcome: calls.Outcome, fault: Fault) -> Failure:
        error = self._errors.get(id(outcome))
        return Failure(case, outcome, fault, error, self.watch.trail(error) if error else [])

    def verdict(self, points: float) -> Verdict:
        verdict = self.marking.verdict(points, lambda file, line: "")
        if verdict.status == "failed":
            self.explain(verdict, self.smallest())
        return verdict

    def explain(self, verdict: Verdict, failure: Failure) -> None:
        self.marking.explain(verdict, failure.case, failure.outcome, failure.fault, failure.locate)
        if verdict.example and len(verdict.example["call"]) > display.LONG_CALL:
            verdict.example["call"] = examples.short_call(self.marking.cases, failure.case)


class Checker:
    """Tries each answer once at most, so make a new one after any cell has run."""

    def __init__(self, answers: dict[str, Any], namespace: dict[str, Any]) -> None:
        self.answers, self.namespace, self.history = answers, namespace, History.of(namespace)
        self._trials: dict[str, Trial] = {}

    def verdict(self, name: str) -> Verdict:
        points = lab().points[name]
        if outdated := self.history.outdated(name):
            problem = f"Its cell {outdated}.\nThe grader reads the cell, not an earlier run of it."
            return Verdict(name, 0.0, points, "failed", problem=problem)
        if not callable(self.answers.get(name)):
            problem = f"No function `{name}` is defined. Run the cell that holds it."
            return Verdict(name, 0.0, points, "not run", problem=problem)
        if stuck := [other for other in self.earlier(name) if self.is_stuck(other)]:
            return self._waiting(name, stuck[0])
        verdict = self.trial(name).verdict(points)
        if method := self._unwritten_method(name):
            problem = f"`{method}` is not written yet. {not_started(name, points).problem}"
            return Verdict(name, verdict.score, points, "not started", problem=problem)
        if verdict.status == "not started" and self.has_placeholder(name):
            return self._unfinished(verdict)
        if blockers := self._blockers(name):
            verdict = self._behind(verdict, blockers)
        if verdict.status == "failed":
            verdict.notes += [
                f"This uses `{other}`, which `check` cannot judge. If the slip is there, the "
                "grader does not charge it here too."
                for other in self.earlier(name)
                if other not in lab().points
            ]
        if verdict.status != "waiting":
            self._weigh_risks(verdict)
        return verdict

    def trial(self, name: str) -> Trial:
        if name not in self._trials:
            self._trials[name] = Trial(name, self.answers[name], self.namespace)
            _stuck.pop(name, None)
            if self._trials[name].is_stuck:
                _stuck[name] = self.answers[name]
        return self._trials[name]

    def earlier(self, name: str) -> list[str]:
        """The earlier answers that this one calls, itself or through others."""
        used = uses.of(self.answers.get(name), self.namespace).names
        order = lab().answers
        return [other for other in order[: order.index(name)] if other in used]

    def is_stuck(self, name: str) -> bool:
        return name in _stuck and _stuck[name] is self.answers.get(name)

    def has_placeholder(self, name: str) -> bool:
        return uses.has_placeholder(self.answers.get(name), self.namespace)

    def works(self, name: str) -> bool:
        """Of the function in the kernel. One without a check is taken on trust, once written."""
        if not callable(self.answers.get(name)):
            return False
        if name not in lab().points:
            return not self.has_placeholder(name)
        return self.trial(name).marking.passed

    def _blockers(self, name: str) -> list[str]:
        """The earlier answers that may be to blame. A pass can rest on an old, wrong one."""
        suspects = self.earlier(name)
        if self.works(name):
            suspects = [other for other in suspects if self.history.outdated(other)]
        return [other for other in suspects if not self.works(other)]

    def _behind(self, verdict: Verdict, blockers: list[str]) -> Verdict:
        """An error in the answer's own lines is shown, though an earlier answer fails."""
        trial = self.trial(verdict.name)
        own = [crash for crash in trial.crashes() if not crash.passes_through(blockers)]
        if misnamed := [crash for crash in own if isinstance(crash.error, NameError)]:
            trial.explain(verdict, misnamed[0])  # no earlier answer can cause a NameError here
            verdict.notes.append(self._obstacle(blockers[0]))
            return verdict
        waiting = self._waiting(verdict.name, blockers[0])
        if not any(map(self.history.outdated, blockers)):
            waiting.score = verdict.score
        if own:
            obstacle = waiting.problem
            trial.explain(waiting, own[0])
            waiting.problem = (
                f"{obstacle}\nPerhaps because of that, perhaps not:\n{waiting.problem}"
            )
        return waiting

    def _waiting(self, name: str, earlier: str) -> Verdict:
        problem = f"{self._obstacle(earlier)} The grader does not charge a bug twice."
        points, title = lab().points[name], lab().title(earlier)
        return Verdict(name, 0.0, points, "waiting", problem=problem, waits_for=title)

    def _obstacle(self, name: str) -> str:
        if outdated := self.history.outdated(name):
            return f"This uses `{name}`, whose cell {outdated}."
        if not callable(self.answers.get(name)):
            return f"This uses `{name}`, whose cell has not been run. Run it first."
        if self.has_placeholder(name):
            return f"This uses `{name}`, which is not written yet. Write or paste it in its cell."
        return f"This uses `{name}`, which does not pass its own check yet. Fix that first."

    def _unwritten_method(self, name: str) -> str:
        """That of a class, if its placeholder is all that stops the class."""
        trial = self.trial(name)
        if not inspect.isclass(self.answers[name]) or trial.marking.passed:
            return ""
        crashes = [each for each in trial.crashes() if isinstance(each.error, NotImplementedError)]
        if len(crashes) < sum(map(bool, trial.marking.faults)) or not crashes[0].trail:
            return ""
        method = crashes[0].trail[-1].function
        return method if method in vars(self.answers[name]) else ""

    def _unfinished(self, verdict: Verdict) -> Verdict:
        origin = self.history.origin(verdict.name)
        if origin and not all(each.is_stub for each in origin.run.setting(verdict.name)):
            verdict.status = "failed"
            self.trial(verdict.name).explain(verdict, self.trial(verdict.name).smallest())
            verdict.hint = RAISE_LEFT
        return verdict

    def _weigh_risks(self, verdict: Verdict) -> None:
        """Points that the grader might not give are not counted."""
        name, trial = verdict.name, self.trial(verdict.name)
        dependencies = Dependencies(name, self.answers[name], self.namespace)
        if verdict.status == "failed":
            variables = {each for each in dependencies.names if self._is_variable(each)}
            blame_variables(verdict, variables, lab().demonstrations, trial.marking.cases.params)
        if risks := [*dependencies.risks(trial.watch), *environment.too_old()]:
            verdict.score = 0.0
            if verdict.status == "passed":
                verdict.status = "at risk"
                verdict.problem = "\n".join(["It gives the right results here.", *risks])
            else:
                verdict.notes += risks

    def _is_variable(self, name: str) -> bool:
        value = self.namespace.get(name)
        return not callable(value) and not inspect.ismodule(value)
