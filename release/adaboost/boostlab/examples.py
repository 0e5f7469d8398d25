"""Lay out a failing case for a person: a call to paste, and the rule's tables and picture."""

from typing import Any

import numpy as np

from .calls import Outcome
from .cases import Case, Cases
from .rules import Fault, Rule
from .values import NewAxes, Seeds, unpack

MAX_CALL = 2_000  # characters


def of(cases: Cases, case: Case, outcome: Outcome, fault: Fault) -> dict[str, Any]:
    args = dict(zip(case.driver.params if case.driver else cases.params, unpack(case.args)))
    call = _call(cases.name, case)
    try:
        shown = _shown(case.rule, case, args, outcome, fault)
    except Exception:  # a rule's own layout may not suit these arguments, and no mark rests on it
        shown = _shown(Rule(), case, args, outcome, fault)
    return {
        "params": cases.params,
        "call": call if len(call) <= MAX_CALL and not outcome.fatal else "",
        "settings": [f"{name} = {source(arg)}" for name, arg in args.items() if _is_small(arg)],
        **shown,
    }


def _shown(rule: Rule, case: Case, args: dict, outcome: Outcome, fault: Fault) -> dict[str, Any]:
    tables, picture = rule.input_tables(args), None
    if not outcome.error:
        tables += rule.result_tables(unpack(case.expected), outcome.value, fault)
        try:
            picture = rule.picture(args, outcome.value, fault)
        except Fault:  # the result is too far off to be drawn
            picture = None
    return {"tables": tables, "picture": picture}


def _call(name: str, case: Case) -> str:
    args = [source(arg) for arg in unpack(case.args)]
    if case.driver:
        return f"{case.driver.source}\n{case.driver.name}({', '.join([name, *args])})"
    return f"{name}({', '.join(args)})"


def source(value: Any) -> str:
    """Python that makes `value`."""
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(source, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, Seeds):
        return f"np.random.default_rng({value.seeds[0]})"
    return "plt.gca()" if isinstance(value, NewAxes) else repr(value)


def _is_small(arg: Any) -> bool:
    return not isinstance(arg, np.ndarray | dict | NewAxes)
