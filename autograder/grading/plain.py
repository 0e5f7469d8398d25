"""Mark the test cells that an instructor wrote, as nbgrader does: the whole notebook in order."""

from collections.abc import Collection
from functools import cached_property

from autograder.grading import by_hand
from autograder.grading.confirming import Confirmer
from autograder.grading.failures import Failures
from autograder.grading.notebook_runs import NotebookRuns, Purpose
from autograder.grading.observed import Observed, may_be_misfit
from autograder.grading.reruns import Reruns
from autograder.grading.runner import NO_STAND_INS, StandIns
from autograder.notebook.outputs import Keeper
from autograder.notebook.source import Question
from boostlab.calls import Outcome
from boostlab.marking import NOT_STARTED, not_started
from boostlab.verdict import Verdict


class PlainTests:
    """Those of one notebook of one submission. `exercises` are the assignment's checked ones."""

    def __init__(self, runs: NotebookRuns, exercises: Collection[str]) -> None:
        self.runs, self.baseline, self.exercises = runs, runs.baseline, exercises
        self.confirmer = Confirmer(runs)
        self.keeper = Keeper(by_hand.MAX_SIZE)

    @cached_property
    def recorded(self) -> dict[str, list[int]]:
        """For each question that is marked by hand, the cells whose outputs are shown."""
        alignment = self.runs.alignment
        questions = [question for question in alignment.notebook.questions if question.by_hand]
        return {question.name: by_hand.positions(alignment, question) for question in questions}

    @cached_property
    def reruns(self) -> Reruns:
        return Reruns(self.runs, set().union(*self.recorded.values()))

    @cached_property
    def failures(self) -> Failures:
        return Failures(self.reruns)

    def by_hand(self, question: Question) -> Verdict:
        shown = by_hand.outputs_of(self.reruns, self.recorded[question.name], self.keeper)
        return Verdict(question.name, 0.0, question.points, "by hand", outputs=shown)

    def mark(self, question: Question, failed: set[str]) -> Observed:
        """With the reference for failed exercises that the test only uses, and else without."""
        names = self.confirmer.test_of(question).names
        replaced = StandIns(frozenset(failed & set(self.exercises) - self._about(question, names)))
        outcomes, scores, variables = {}, {}, {}
        for stand_ins in dict.fromkeys([replaced, NO_STAND_INS]):
            variables[stand_ins] = self.confirmer.variables_before(question, stand_ins)
            outcomes[stand_ins] = self.runs.outcome(question, stand_ins, Purpose.MARKS)
            scores[stand_ins] = self.baseline.score(question, outcomes[stand_ins])
            if scores[stand_ins] == question.points:
                break
        best = max(scores, key=scores.__getitem__)
        score = scores[best]
        if score and question.name in self.baseline.protected:
            score = self.confirmer.confirmed(question, best, variables[best], score)
        own = outcomes.get(NO_STAND_INS, Outcome())
        return Observed(
            self._verdict(question, best, outcomes[best], score),
            [outcomes[best]],
            self.runs.shown,
            names,
            failed_before=replaced.names,
            stand_ins_raised=may_be_misfit(outcomes[replaced]) and own.kind == "AssertionError",
            is_test=True,
            is_disputed=score < scores[best],
        )

    def _about(self, question: Question, names: list[str]) -> set[str]:
        """A test that names nothing but exercises is about them."""
        if question.checked:
            return {question.name}
        return set(names).difference(self.exercises) or set(names)

    def _verdict(
        self, question: Question, stand_ins: StandIns, outcome: Outcome, score: float
    ) -> Verdict:
        if outcome.kind == NOT_STARTED:
            return not_started(question.name, question.points)
        if not outcome.error and score == question.points:
            return Verdict(question.name, score, question.points, "passed")
        verdict = Verdict(question.name, score, question.points, "failed")
        self.failures.explain(verdict, question, stand_ins, outcome)
        return verdict
