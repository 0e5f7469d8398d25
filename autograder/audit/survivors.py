"""Find the changes to the notebooks' solution regions that still get full marks."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder import pool, progress
from autograder.assignment import Assignment
from autograder.audit import evidence, regions
from autograder.audit.evidence import Evidence
from autograder.audit.harmless import is_harmless
from autograder.audit.regions import AnswerCell, Change
from autograder.audit.trials import Edit, Fate, Trials, trials_of
from autograder.notebook.source import Question

Trial = tuple[AnswerCell, Change]


@dataclass
class Weakness:
    """The surviving changes to one function, or to the rest of a cell."""

    answer: AnswerCell
    function: str
    changes: list[Change]
    evidence: Evidence


@dataclass
class Findings:
    answers: list[AnswerCell]
    failures: dict[Question, str] = field(default_factory=dict)  # of the solutions themselves
    untested: list[AnswerCell] = field(default_factory=list)  # their stubs lose nothing
    harmless: list[Trial] = field(default_factory=list)
    fates: dict[Trial, Fate] = field(default_factory=dict)
    weaknesses: list[Weakness] = field(default_factory=list)

    @property
    def tested(self) -> list[AnswerCell]:
        return [each for each in self.answers if not (each.by_hand or each in self.untested)]


class Search:
    """Each task is a function of a notebook's `Trials`, and runs in a worker."""

    def __init__(self, assignment: Assignment, workers: pool.Workers) -> None:
        self.assignment, self.workers = assignment, workers

    def find(self, answers: list[AnswerCell], most: int, most_each: int | None) -> Findings:
        found = Findings(answers)
        marked = [answer for answer in answers if not answer.by_hand]
        notebooks = [(name,) for name in dict.fromkeys(answer.notebook for answer in marked)]
        for failures in self._each("Running the solutions", _failures, notebooks):
            found.failures |= failures
        found.untested = self._untested(marked[:most])
        sample, found.harmless = _sample(found.tested, most, most_each)
        tasks = [(answer.notebook, _edit(answer, change)) for answer, change in sample]
        found.fates = dict(zip(sample, self._each("Trying changes", Trials.fate, tasks)))
        found.weaknesses = self._weaknesses(found)
        return found

    def _untested(self, answers: list[AnswerCell]) -> list[AnswerCell]:
        """Those whose stubs get full marks. No change to them could say more."""
        tasks = []
        for answer in answers:
            stub = self.assignment.originals[answer.notebook].cells[answer.index].released
            tasks.append((answer.notebook, Edit(answer.index, stub.source)))
        fates = self._each("Trying the stubs", Trials.fate, tasks)
        return [answer for answer, fate in zip(answers, fates) if fate is Fate.SURVIVED]

    def _weaknesses(self, found: Findings) -> list[Weakness]:
        groups: dict[tuple[AnswerCell, str], list[Change]] = defaultdict(list)
        for answer in found.tested:
            for change in sorted(answer.changes, key=lambda change: change.line):
                if found.fates.get((answer, change)) is Fate.SURVIVED:
                    groups[answer, change.function].append(change)
        tasks = [
            (answer.notebook, answer.index, function, [_edit(answer, each) for each in changes])
            for (answer, function), changes in groups.items()
        ]
        gathered = self._each("Comparing results", evidence.gather, tasks)
        return [Weakness(*key, groups[key], each) for key, each in zip(groups, gathered)]

    def _each(self, doing: str, function: Callable, tasks: Sequence[tuple]) -> list:
        """A task is a notebook's name, and then the function's further arguments."""

        def arguments(number: int) -> tuple:
            return function, self.assignment.root, self.assignment.name, *tasks[number]

        if tasks and not sys.stderr.isatty():  # a log has no bar, and a step may take minutes
            print(f"{self.assignment.name}: {doing} ({len(tasks)})", file=sys.stderr, flush=True)
        finished = self.workers.finished(_in_worker, range(len(tasks)), arguments)
        done = {n: future.result() for n, future in progress.bar(finished, doing, len(tasks))}
        return [done[number] for number in sorted(done)]


def _sample(
    answers: list[AnswerCell], most: int, most_each: int | None
) -> tuple[list[Trial], list[Trial]]:
    """The changes to try, and the harmless ones that were passed over on the way."""
    chosen, harmless = list[Trial](), list[Trial]()
    for answer, change in regions.in_turn(answers, most_each):
        (harmless if is_harmless(change.mutant) else chosen).append((answer, change))
        if len(chosen) == most:
            break
    return chosen, harmless


def _edit(answer: AnswerCell, change: Change) -> Edit:
    return Edit(answer.index, change.made_in(answer.cell.source))


def _failures(trials: Trials) -> dict[Question, str]:
    return trials.failures


def _in_worker(function: Callable, root: Path, assignment: str, notebook: str, *args: Any) -> Any:
    return function(trials_of(root, assignment, notebook), *args)
