"""Record what each known mistake gives on the cases, so that it can be told by its results."""

from autograder.cases.catalogue import Exercise, Form, Trial
from autograder.cases.rounding import FAR_DOWN, FAR_UP
from autograder.declare import Mistake
from boostlab.cases import Case, Cases, Check
from boostlab.diagnosis import UNSTEADY
from boostlab.values.forms import Results

LARGE = 250  # numbers in an input
NOT_TRIED = Trial(None, UNSTEADY)


def record(exercise: Exercise, cases: list[Case]) -> Cases:
    """The cases as they are stored."""
    mistakes = {mistake.id: _fields(exercise, mistake) for mistake in exercise.mistakes}
    for form in [*exercise.forms, *exercise.derived_forms]:
        try_on = _derived_trials if form.step else _own_trials
        trials = try_on(exercise, form, cases)
        if not any(trial.fails for trial in trials):
            continue
        key = f"{form.step}/{form.mistake.id}" if form.step else form.mistake.id
        forms = mistakes.setdefault(key, _derived_fields(form))["evidence"]
        if (evidence := [Results().pack(trial.evidence) for trial in trials]) not in forms:
            forms.append(evidence)
    checks = [
        Check(check.statement, check.share, driver.source if driver else "")
        for check, driver in zip(exercise.checks, exercise.drivers)
    ]
    return Cases(exercise.name, exercise.params, checks, cases, mistakes)


def _fields(exercise: Exercise, mistake: Mistake) -> dict:
    fails = exercise.checks.index(mistake.fails) if mistake.fails else None
    return {"hint": mistake.hint, "keeps": mistake.keeps, "fails": fails, "evidence": []}


def _derived_fields(form: Form) -> dict:
    mistake = form.mistake
    fields = {"id": mistake.id, "hint": mistake.hint, "keeps": mistake.keeps}
    return fields | {"step": form.step, "evidence": []}


def _own_trials(exercise: Exercise, form: Form, cases: list[Case]) -> list[Trial]:
    """A case on which rounding changes the mistake's wrong result is not used to name it."""
    trials = [exercise.trial(form.function, case, (FAR_UP, FAR_DOWN, 0)) for case in cases]
    if any(trial.is_evidence for trial in trials):
        return trials
    return [exercise.trial(form.function, case) for case in cases]  # it shows only at, say, 1/2


def _derived_trials(exercise: Exercise, form: Form, cases: list[Case]) -> list[Trial]:
    # Derived forms are many, so they are spared the cases that say little or cost much.
    tried = [case for case in cases if case.rule.telling and case.size < LARGE]
    if any(exercise.crashes(form.function, case) for case in tried if case.check == 0):
        return []  # the step returns what the solution cannot use, and nobody writes it out so
    trials = {case: exercise.trial(form.function, case, (FAR_UP, FAR_DOWN)) for case in tried}
    return [trials.get(case, NOT_TRIED) for case in cases]
