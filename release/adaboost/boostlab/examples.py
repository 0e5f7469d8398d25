"""Lay out a failing case for a person: a call to paste, and the rule's tables and picture."""

import re
from typing import Any

import numpy as np

from .calls import Outcome
from .cases import Case, Cases
from .lab import public_cases
from .rules import Fault, Rule
from .tables import of_frame
from .values import NewAxes, Seeds, frames, pack, unpack

LONGEST = 600  # characters of arguments in a message
_IMPORTS = {"unpack(": "from boostlab.values import unpack", "pd.": "import pandas as pd"}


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
    tables += [of_frame(name, arg) for name, arg in args.items() if frames.is_table(arg)]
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
    head = "".join(f"{line}\n" for use, line in _IMPORTS.items() if any(use in a for a in args))
    if case.driver:
        return f"{head}{case.driver.source}\n{case.driver.name}({', '.join([name, *args])})"
    return f"{head}{name}({', '.join(args)})"


def written(args: list) -> str:
    """Packed arguments, for a message to the author. Long numbers are cut short."""
    text = re.sub(r"(\d\.\d{4})\d+", r"\1", ", ".join(map(source, unpack(args))))
    return f"`{text[:LONGEST]}{'...' if text[LONGEST:] else ''}`"


def source(value: Any) -> str:
    """Python that makes `value`."""
    kind = type(value)
    if kind is np.ndarray and value.dtype.kind in "fiubU":
        if not value.size:
            return f"np.zeros({value.shape}, {str(value.dtype)!r})"
        is_implied = np.array(value.tolist()).dtype == value.dtype
        dtype = "" if is_implied else f", {str(value.dtype)!r}"
        return f"np.array({source(value.tolist())}{dtype})"
    if isinstance(value, np.generic) and value.dtype.kind in "fiub":
        return f"np.{kind.__name__}({source(value.item())})"
    if kind is float and not np.isfinite(value):
        return f"float('{value}')"
    if kind is dict:
        return "{" + ", ".join(f"{source(k)}: {source(item)}" for k, item in value.items()) + "}"
    if kind is list:
        return f"[{', '.join(map(source, value))}]"
    if kind is tuple:
        return f"({', '.join(map(source, value))}{',' if len(value) == 1 else ''})"
    if kind in (set, frozenset):
        return f"{kind.__name__}({source(sorted(value, key=repr))})"
    if isinstance(value, Seeds):
        return f"np.random.default_rng({value.seeds[0]})"
    if isinstance(value, NewAxes):
        return "plt.gca()"
    if value is None or kind in (bool, int, float, complex, str, bytes, range):
        return repr(value)
    if frames.is_table(value) and (readable := _table_source(value)):
        return readable
    return f"unpack({source(pack(value))})"


def _table_source(table: Any) -> str:
    """As a person would write it, if that makes just this table."""
    import pandas as pd

    parts = [_column_source(table)] if table.ndim == 1 else []
    if table.ndim == 2:
        columns = [f"{source(head)}: {_column_source(column)}" for head, column in table.items()]
        parts.append("{" + ", ".join(columns) + "}")
    elif table.name is not None:
        parts.append(f"name={source(table.name)}")
    if not table.index.identical(pd.RangeIndex(len(table))):
        name = f", name={source(table.index.name)}" if table.index.name else ""
        parts.append(f"index=pd.Index({_column_source(table.index)}{name})")
    text = f"pd.{type(table).__name__}({', '.join(parts)})"
    try:
        made = eval(text, {"pd": pd, "np": np})
    except Exception:
        return ""
    return text if made.equals(table) else ""


def _column_source(column: Any) -> str:
    if column.dtype.kind == "M":
        return f"pd.to_datetime({column.astype(str).tolist()}).astype({str(column.dtype)!r})"
    items, dtype = source(column.tolist()), str(column.dtype)
    if dtype == "category":
        return f"pd.Categorical({items}, {source(column.dtype.categories.tolist())})"
    is_implied = dtype in ("float64", "int64", "bool", "object", "str")
    return items if is_implied else f"pd.array({items}, {dtype!r})"


def _is_small(arg: Any) -> bool:
    return not isinstance(arg, np.ndarray | dict | NewAxes) and not frames.is_table(arg)
