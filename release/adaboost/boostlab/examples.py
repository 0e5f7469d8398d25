"""Lay out a failing case for a person: a call to paste, small tables, and a picture."""

from itertools import zip_longest
from typing import Any

import numpy as np

from . import pictures
from .calls import Outcome
from .cases import Case, Cases
from .rules import Best, Fault, Grid, Pool, Problems, RandomStumps, Run
from .rules.base import number_text
from .values import NewAxes, Opaque, Seeds, unpack

MAX_ROWS = 16
MAX_READ = 2_000  # rows of a result that are looked at
MAX_CALL = 2_000  # characters
WIDEST = 100  # characters in a table's cell
STUMP = ["threshold", "dim", "pos"]


def of(cases: Cases, case: Case, outcome: Outcome, fault: Fault) -> dict[str, Any]:
    args = dict(zip(cases.params, unpack(case.args)))
    call = f"{cases.name}({', '.join(map(source, args.values()))})"
    tables = _inputs(args)
    if reasons := fault.extras.get("table"):
        duels = _table(reasons["head"], reasons["rows"], fault.at)
        tables.append(duels | {"caption": "Who wins each duel."})
    is_plot = NewAxes() in [arg for arg in args.values() if isinstance(arg, NewAxes)]
    if not outcome.error and not is_plot:
        tables.append(_comparison(case, outcome.value, fault))
    expected = unpack(case.expected)
    return {
        "params": cases.params,
        "call": call if len(call) <= MAX_CALL and not outcome.fatal else "",
        "settings": [f"{name} = {source(arg)}" for name, arg in args.items() if _is_small(arg)],
        "tables": tables,
        "picture": None if outcome.error else pictures.of(args, expected, outcome.value, fault),
    }


def source(value: Any) -> str:
    """Python that makes `value`."""
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(source, value))})"
    if isinstance(value, Seeds):
        return f"np.random.default_rng({value.seeds[0]})"
    return "plt.gca()" if isinstance(value, NewAxes) else repr(value)


def _is_small(arg: Any) -> bool:
    return not isinstance(arg, np.ndarray | dict | NewAxes)


def _table(head: list[str], rows: list[list], marked: Any = (), most: int = MAX_ROWS) -> dict:
    """At most so many rows, with the first marked one among them."""
    start = max(0, min(min(marked, default=0) + 3, len(rows)) - most)
    shown = rows[start : start + most]
    return {
        "head": head,
        "rows": [[_text(cell) for cell in row] for row in shown],
        "marked": [index - start for index in marked if index - start < len(shown)],
        "more": len(rows) - len(shown),
    }


def _inputs(args: dict[str, Any]) -> list[dict]:
    """Arrays that describe the same things share a table."""
    tables, columns = [], dict[str, dict]()
    for name, arg in args.items():
        if isinstance(arg, dict) and name == "models":
            rows = [[pair, *row, a] for pair, (h, alpha) in arg.items() for row, a in zip(h, alpha)]
            tables.append(_table(["pair", *STUMP, "alpha"], rows))
        elif isinstance(arg, dict):
            tables.append(_table([name, "value"], [list(item) for item in arg.items()]))
        elif isinstance(arg, np.ndarray):
            group = {"h": "stump", "alpha": "stump", "candidates": "candidate"}.get(name, name)
            group = "point" if name in ("x", "weight", "label", "prediction") else group
            heads = [name]
            if arg.ndim > 1:
                heads = [f"{name}[:, {dim}]" for dim in range(arg.shape[1])]
            heads = STUMP if name in ("h", "candidates") else heads
            exact = [[f"{n:.9g}" for n in column] for column in arg.reshape(len(arg), -1).T]
            columns.setdefault(group, {}).update(zip(heads, [arg] if name == "weight" else exact))
    for group, named in columns.items():
        rows = [[index, *row] for index, row in enumerate(zip(*named.values()))]
        tables.append(_table(["entry" if group in named else group, *named], rows))
    return tables


def _comparison(case: Case, value: Any, fault: Fault) -> dict:
    expected, rule = unpack(case.expected), case.rule
    if isinstance(rule, RandomStumps):
        first = value[0] if isinstance(value, list) and value else value
        return _table(["yours"], [[row] for row in _rows(first)], fault.at, most=6)
    right, yours, marked = _rows(expected), _rows(value), fault.at
    is_flat = isinstance(expected, float | np.ndarray) and np.ndim(expected) < 2
    if isinstance(rule, Grid | Pool):
        right = list(dict.fromkeys(right))
    elif isinstance(rule, Problems):
        right, yours = sorted(right), sorted(yours)
    rows = [list(row) for row in zip_longest(right, yours, fillvalue="")]
    if not marked and is_flat:
        marked = [i for i, (a, b) in enumerate(rows) if a != b]
    elif isinstance(rule, Grid) or not marked and not isinstance(rule, Pool):
        shared = {"", *set(right).intersection(yours)}
        marked = [i for i, row in enumerate(rows) if not shared.issuperset(row)]
    head = ["expected" if is_flat and rule.telling else "one right answer", "yours"]
    if isinstance(rule, Best) and len(rows) == 2:
        head, rows = ["", *head], [["row", *rows[0]], ["error", *rows[1]]]
    elif isinstance(rule, Run) or is_flat and len(rows) > 1:  # counted as the problem counts them
        rows = [[str(index), *row] for index, row in enumerate(rows, 0 if is_flat else 1)]
        head = ["entry" if is_flat else "round", *head]
    return _table(head, rows, marked)


def _rows(value: Any) -> list[str]:
    if isinstance(value, dict):
        items = sorted(value.items(), key=lambda item: _text(item[0]))
        return [f"{_text(key)}: {row}" for key, item in items for row in _rows(item)][:MAX_READ]
    if isinstance(value, tuple) and len(value) == 2 and all(map(_is_sequence, value)):
        rounds = zip_longest(value[0][:MAX_READ], value[1][:MAX_READ], fillvalue="none")
        return [f"{_text(row)}, alpha {_text(alpha)}" for row, alpha in rounds]
    return [_text(item) for item in value[:MAX_READ]] if _is_sequence(value) else [_text(value)]


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or isinstance(value, np.ndarray) and value.ndim > 0


def _text(value: Any) -> str:
    if _is_sequence(value):
        left, right = "()" if isinstance(value, tuple) else "[]"
        text = f"{left}{', '.join(map(_text, value[: WIDEST // 3]))}{right}"
    elif isinstance(value, float | np.number | np.ndarray):
        text = number_text(float(value))
    else:
        text = value.what if isinstance(value, Opaque) else str(value)
    return text if len(text) <= WIDEST else f"{text[:WIDEST]}..."
