"""The runs of one restored notebook for its plain tests, and what a test's outcome is worth."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from msgspec.structs import replace

from autograder.grading.runner import Execution, Runner, Setting, StandIns, cell_step
from autograder.notebook.alignment import Alignment
from autograder.notebook.restoring import RestoredCell
from autograder.notebook.source import Question
from autograder.sandbox.requests import OpenShell, Step
from boostlab.calls import Outcome
from boostlab.program import Program


class Purpose(Enum):
    """Why a notebook is run. Each has a child of its own, and only the first has hidden tests."""

    MARKS = auto()
    CONFIRMING = auto()  # its answers get the inputs of hidden tests
    FEEDBACK = auto()


@dataclass
class Baseline:
    """What the solutions show about one notebook's questions."""

    seconds: float  # for each cell
    traffic: float  # bytes between the answers and an isolated test
    protected: set[str] = field(default_factory=set)  # they also work in isolation
    # These end on a numpy number that is not their points. To nbgrader that is no partial credit.
    all_or_nothing: set[str] = field(default_factory=set)
    failures: dict[str, str] = field(default_factory=dict)  # the solutions' error
    lacks: dict[str, str] = field(default_factory=dict)  # the library for want of which they fail
    obstacles: set[str] = field(default_factory=set)  # the keys of those that they meet too

    def score(self, question: Question, outcome: Outcome) -> float:
        if outcome.error:
            return 0.0
        gives_credit = not question.checked and question.name not in self.all_or_nothing
        match outcome.value:
            case {"number": float(number)} if gives_credit:
                return min(number, question.points) if number > 0 else 0.0
        return question.points


class NotebookRuns:
    def __init__(self, alignment: Alignment, execution: Execution, baseline: Baseline) -> None:
        self.alignment, self.restored = alignment, alignment.restored
        self.execution, self.baseline = execution, baseline
        self.runners: dict[tuple[StandIns, Purpose], Runner] = {}

    @cached_property
    def shown(self) -> Program:
        """The restored notebook, without hidden tests."""
        return Program([each.shown for each in self.restored.cells], ())

    def runner(self, stand_ins: StandIns, purpose: Purpose) -> Runner:
        if (stand_ins, purpose) not in self.runners:
            setting = Setting(self.execution, OpenShell(), self.baseline.seconds)
            steps = [self._step(each, purpose) for each in self.restored.cells]
            self.runners[stand_ins, purpose] = Runner(setting, steps, stand_ins)
        runner = self.runners[stand_ins, purpose]
        if purpose is not Purpose.MARKS:
            marked = self.runners[stand_ins, Purpose.MARKS].outcomes
            runner.suspects = {index for index, outcome in marked.items() if outcome.fatal}
        return runner

    @property
    def marked(self) -> list[Runner]:
        return [each for (_, purpose), each in self.runners.items() if purpose is Purpose.MARKS]

    def outcome(self, question: Question, stand_ins: StandIns, purpose: Purpose) -> Outcome:
        return self.runner(stand_ins, purpose).outcome(self.restored.position(question.index))

    def _step(self, each: RestoredCell, purpose: Purpose) -> Step:
        step = cell_step(each.cell if purpose is Purpose.MARKS else each.shown)
        sets = set(step.sets)
        if each.index is not None and self.restored.ours[each.index].is_code_answer:
            sets |= self.restored.ours[each.index].sets
        return replace(step, sets=tuple(sorted(sets)), is_ours=each.is_ours)
