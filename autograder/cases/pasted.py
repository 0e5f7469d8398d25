"""Make sure that an entry which was pasted from the report will name its group."""

from autograder.cases import generate
from autograder.cases.catalogue import Exercise, Form
from autograder.cases.store import Stored
from autograder.errors import UserError
from boostlab.cases import Case
from boostlab.diagnosis import same
from boostlab.marking import behaviour


def check(exercise: Exercise, graded_on: Stored) -> None:
    """Only a new entry is tried, as its group was formed on the cases as they are now."""
    stored = graded_on.content.get("mistakes", {})
    new = [form for form in exercise.forms if form.mistake.group and form.mistake.id not in stored]
    cases = generate.valid_cases(exercise, graded_on.inputs()) if new else []
    for form in {form.mistake.id: form for form in reversed(new)}.values():  # the first of each
        if reason := _why_not(exercise, form, cases):
            raise UserError(
                f"In {exercise.path}, the entry {form.mistake.id} cannot name its group: "
                f"{reason} Remove the entry, or its `group=` to keep it all the same."
            )


def _why_not(exercise: Exercise, form: Form, cases: list[Case]) -> str:
    def evidence(of: Form) -> list:
        faults = [exercise.fault(of.function, case) for case in cases]
        return [fault and fault.evidence for fault in faults]

    faults = [exercise.fault(form.function, case) for case in cases]
    if not any(faults):
        return "beside the solutions it passes, so the fault lies in the students' other code."
    for other in exercise.forms:
        if other.mistake is not form.mistake and same(evidence(other), evidence(form)):
            return f"it fails just as {other.mistake.id} does."
    if behaviour(faults) != form.mistake.group:
        return (
            "it does not fail as the group did. It may rest on the students' other code or on "
            "chance, or the report may be from other cases."
        )
    if not any(exercise.trial(form.function, case).is_evidence for case in cases):
        return "what it gives depends on chance or on rounding."
    return ""
