"""Refuse a known mistake that only raises errors, where it is meant to give wrong results.

It would be named for every answer that raises the same error, whatever the cause.
"""

from autograder.cases.catalogue import Exercise
from autograder.cases.store import Stored
from autograder.errors import UserError
from boostlab.cases import RAISED, Case


def check(exercise: Exercise, cases: list[Case], released: Stored) -> None:
    """An error in an edge case alone is often the very mistake. So is one released as such."""
    for form in exercise.forms:
        mistake = form.mistake
        if mistake.raises or mistake.group or _was_released_so(mistake.id, released):
            continue
        faults = {case: fault for case in cases if (fault := exercise.fault(form.function, case))}
        if not faults or not all(_is_error(fault.evidence) for fault in faults.values()):
            continue
        case, fault = next(iter(faults.items()))
        if mistake.keeps or case.check == 0:
            raise UserError(
                f"In {exercise.path}, the mistake {mistake.id} gives no wrong result. It only "
                f"{fault.problem.removeprefix('Your function ')}\n"
                "Put its code right. If the error is the mistake, add raises=True."
            )


def _is_error(evidence: object) -> bool:
    return isinstance(evidence, str) and evidence.startswith(RAISED)


def _was_released_so(id: str, released: Stored) -> bool:
    forms = released.content.get("mistakes", {}).get(id, {}).get("evidence", [])
    return any(any(map(_is_error, form)) for form in forms)
