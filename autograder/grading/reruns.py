"""Run a notebook again, to show people what happened. No mark rests on these runs."""

import dataclasses
import json
from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from autograder.grading.notebook_runs import NotebookRuns, Purpose
from autograder.grading.runner import Runner, StandIns
from autograder.sandbox.requests import Report
from autograder.sandbox.watchdog import Allowance
from boostlab.calls import Outcome


class Reruns:
    """The asserts of our cells show their values. `recorded` are positions of restored cells."""

    def __init__(self, runs: NotebookRuns, recorded: Collection[int]) -> None:
        self.runs, self.recorded = runs, recorded
        # Time that is spent here must not shorten the limit of a run that gives marks.
        self.execution = dataclasses.replace(runs.execution, allowance=Allowance())
        self.runners: dict[tuple[StandIns, Purpose], Runner] = {}

    def as_released(self, position: int, stand_ins: StandIns) -> Outcome:
        """From a child that never sees a hidden test, so students may be shown all of it."""
        return self._runner(stand_ins, Purpose.FEEDBACK).outcome(position)

    def with_hidden_tests(self, position: int, stand_ins: StandIns) -> Outcome:
        return self._runner(stand_ins, Purpose.MARKS).outcome(position)

    def _runner(self, stand_ins: StandIns, like: Purpose) -> Runner:
        marked = self.runs.runner(stand_ins, Purpose.MARKS)
        if (stand_ins, like) not in self.runners:
            recorded = self.recorded if like is Purpose.FEEDBACK else ()
            steps = [
                replace(step, explains=step.is_ours, records=position in recorded)
                for position, step in enumerate(self.runs.runner(stand_ins, like).steps)
            ]
            setting = dataclasses.replace(marked.setting, execution=self.execution)
            self.runners[stand_ins, like] = Runner(setting, steps, stand_ins)
        runner = self.runners[stand_ins, like]
        runner.suspects = {index for index, outcome in marked.outcomes.items() if outcome.fatal}
        return runner


def report_of(outcome: Outcome, place: str) -> Report:
    """It is empty unless the child has sent a whole one, about the cell at this place."""
    try:
        report = msgspec.convert(json.loads(outcome.value), Report)
    except (TypeError, ValueError, RecursionError, msgspec.ValidationError):
        return Report()
    return report if report.place == place else Report()
