"""Lay out a failing case for a person: a call to paste, and the rule's tables and picture."""

from typing import Any

import numpy as np

from .calls import Outcome
from .cases import Case, Cases
from .lab import public_cases
from .rules import Fault, Rule
from .values import NewAxes, Seeds, unpack


def of(cases: Cases, case: Case, outcome: Outcome, fault: Fault) -> dict[str, Any]:
    args = dict(zip(case.driver.params if case.driver else cases.params, unpack(case.args)))
    try:
        shown = _shown(case.rule, case, args, outcome, fault)
    except Exception:  # a rule's own layout may not suit these arguments, and no mark rests on it
        shown = _shown(Rule(), case, args, outcome, fault)
    return {
        "params": cases.params,
        "call": _call(cases.name, case, [source(arg) for arg in unpack(case.args)]),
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


def short_call(cases: Cases, case: Case) -> str:
    """For a public case, whose arguments students can load."""
    load = f"*arguments({cases.name!r}, {cases.cases.index(case)})"
    return f"from boostlab.examples import arguments\n{_call(cases.name, case, [load])}"


def arguments(name: str, index: int) -> list:
    """Those of an exercise's public case, ready for a call."""
    return [_real(arg) for arg in unpack(public_cases(name).cases[index].args)]


def _real(arg: Any) -> Any:
    if isinstance(arg, NewAxes):
        import matplotlib.pyplot as plt  # slow, and the judge does not need it

        return plt.gca()
    return np.random.default_rng(arg.seeds[0]) if isinstance(arg, Seeds) else arg


def _call(name: str, case: Case, args: list[str]) -> str:
    if case.driver:
        return f"{case.driver.source}\n{case.driver.name}({', '.join([name, *args])})"
    return f"{name}({', '.join(args)})"


def source(value: Any) -> str:
    """Python that makes `value`."""
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.zeros({value.shape}, {value.dtype.name!r})"
        return f"np.array({source(value.tolist())})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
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
