"""Runs in a child, beside the solutions: see how tests call a function, and try other inputs.

A child cannot import the kit, so it is sent this file's text.
"""

import contextlib
import copy
import functools
import inspect
import io
import itertools
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

MOST_CALLS = 20  # of a test's, that are noted
DRAWS = 40
LARGEST_SIZE = 12
MOST_ITEMS = 500  # of a result, that are compared
MOST_TEXT = 50_000
MOST_CHOICES = 12

names: dict[str, Any] = {}  # the notebook's
calls: list[tuple] = []  # the arguments of each call that did not raise


def watch(name: str) -> None:
    """Note the calls to a function, or to a class's constructor."""
    if inspect.isclass(found := names[name]):
        noted = _noting(found.__init__, inspect.signature(found), skip=1)
        found.__init__ = noted  # type: ignore[method-assign]
    else:
        names[name] = _noting(found, inspect.signature(found), skip=0)


def _noting(function: Callable, signature: inspect.Signature, skip: int) -> Callable:
    @functools.wraps(function)
    def noted(*args: Any, **keywords: Any) -> Any:
        given = None
        if len(calls) < MOST_CALLS:
            with contextlib.suppress(Exception):
                bound = signature.bind(*args[skip:], **keywords)
                if bound.kwargs:
                    bound.apply_defaults()
                given = copy.deepcopy(bound.args)
        result = function(*args, **keywords)
        if given is not None:
            calls.append(given)
        return result

    return noted


def arguments(keep_shapes: bool, keep_values: bool) -> list[str] | None:
    """For each argument, code that draws one like those that were noted. None if none were.

    With `keep_values`, single numbers and texts take only the values that the tests gave them.
    """
    if not calls:
        return None
    model = max(calls, key=lambda call: (len(call), sum(map(_size, call))))
    shapes = [shape for shape in map(_shape, model) if shape]
    rows = max(shapes, key=len)[0] if shapes and not keep_shapes else 0
    found = []
    for at, value in enumerate(model):
        seen = [call[at] for call in calls if len(call) > at and _is_like(call[at], value)]
        is_kept = keep_values and isinstance(value, int | float | str)
        found.append(_one_of(seen) if is_kept else _draw(value, seen, rows))
    return found


def _shape(value: Any) -> tuple[int, ...]:
    try:
        return np.shape(value)
    except ValueError:  # its rows differ in length
        return ()


def _size(value: Any) -> int:
    return int(np.prod(_shape(value)))


def _is_like(one: Any, other: Any) -> bool:
    is_number = [isinstance(each, int | float | np.number) for each in (one, other)]
    return all(is_number) or type(one) is type(other)


def _one_of(values: list) -> str:
    choices = list(dict.fromkeys(values))[:MOST_CHOICES]
    return f"{choices!r}[rng.integers({len(choices)})]" if choices[1:] else repr(choices[0])


def _draw(value: Any, seen: list, rows: int) -> str:
    """A dimension of length `rows` becomes n. What is not simple is left as `...`."""
    kind = type(value).__name__
    if kind == "DataFrame":
        columns = [f"{name!r}: {_array([value[name]], 'n')}" for name in value]
        return f"pd.DataFrame({{{', '.join(columns)}}})"
    if kind == "Series":
        return f"pd.Series({_array(seen, 'n')})"
    if isinstance(value, bool | np.bool_):
        return "bool(rng.integers(2))"
    if isinstance(value, int | float | np.number):
        drawn = _array(seen, "")
        return f"int({drawn})" if drawn.startswith("rng.integers") else drawn
    if isinstance(value, str):
        return _text(seen)
    if isinstance(value, set):
        return f"set({_array(list(map(list, seen)), 'n')}.tolist())"
    if isinstance(value, dict):
        keys, values = ([list(part(each)) for each in seen] for part in (dict.keys, dict.values))
        return f"dict(zip({_array(keys, 'n')}.tolist(), {_array(values, 'n')}.tolist()))"
    if isinstance(value, list | tuple | np.ndarray) and (shape := _shape(value)):
        sizes = ["n" if length == rows else str(length) for length in shape]
        drawn = _array(seen, f"({', '.join(sizes)})" if sizes[1:] else sizes[0])
        if isinstance(value, np.ndarray):
            return drawn
        return f"tuple({drawn}.tolist())" if isinstance(value, tuple) else f"{drawn}.tolist()"
    return "None" if value is None else "..."


def _array(seen: list, size: str) -> str:
    """Values in about the range of those that were seen, so that 0 and 1 stay labels."""
    flat = [np.asarray(each, dtype=object).ravel().tolist() for each in seen]
    items, end = list(itertools.chain(*flat)), f", size={size})" if size else ")"
    if items and all(isinstance(item, str | bool) for item in items):
        return f"rng.choice({list(dict.fromkeys(items))[:MOST_CHOICES]!r}{end}"
    numbers = np.array([item for item in items if isinstance(item, int | float | np.number)])
    if numbers.dtype.kind not in "iuf" or len(numbers) < len(items):
        return "(...)"
    if not len(finite := numbers[np.isfinite(numbers)]):
        return "(...)"
    low, high = finite.min().item(), finite.max().item()
    if numbers.dtype.kind == "f":
        high = 1 if 0 <= low <= high <= 1 else float(f"{2 * max(-low, high):.2g}")
        return f"rng.uniform({-high if low < 0 else 0:g}, {high:g}{end}"
    if size and set(items) == {-1, 1}:
        return f"rng.choice([-1, 1]{end}"
    is_labels = size and high <= 1
    return f"rng.integers({min(low, 1)}, {high + 1 if is_labels else max(high + 1, 10)}{end}"


def _text(seen: list[str]) -> str:
    text = " ".join(seen)
    if any(" " in each for each in seen):
        return f"' '.join(rng.choice({list(dict.fromkeys(text.split()))[:MOST_CHOICES]!r}, n))"
    letters = "".join(sorted(set(text) - {" "})) or "ab"
    return f"''.join(rng.choice(list({letters!r}), n))"


def result(name: str, inputs: str, seed: int) -> list[str]:
    """A call on drawn inputs, and what it gives. The smallest inputs have the lowest seeds."""
    size = 1 + seed * LARGEST_SIZE // DRAWS
    args = eval(inputs, names)(np.random.default_rng(seed), size)
    call = f"{name}({', '.join(map(_shown, args))})"
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            value = names[name](*args)
            if isinstance(value, Iterator):
                value = list(itertools.islice(value, 100))
        except Exception as error:
            return [call, f"raises {type(error).__name__}"]
    if value is not None:
        return [call, f"gives {_shown(value)}"]
    if printed.getvalue():
        return [call, f"prints {_shown(printed.getvalue())}"]
    after = f"{name}({', '.join(map(_shown, args))})"
    return [call, "gives None" if after == call else f"leaves {', '.join(map(_shown, args))}"]


def variable(name: str) -> list[str]:
    return [name, f"is {_shown(names[name])}" if name in names else "is not defined"]


def _shown(value: Any) -> str:
    """On one line, and without addresses, which differ from one run to the next."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):  # equal ones may be in another order
        value = dict(sorted(value.items(), key=repr))
    if isinstance(value, set | frozenset) and value:
        text = f"{{{', '.join(sorted(map(repr, value)))}}}"
    elif (kind := type(value).__name__) in ("DataFrame", "Series"):
        first = value.head(MOST_ITEMS)
        text = f"{kind}({first.to_dict('list') if kind == 'DataFrame' else first.to_dict()})"
    else:
        with np.printoptions(linewidth=sys.maxsize, precision=12):
            text = repr(value)
    text = ",".join(text.split(",")[:MOST_ITEMS])[:MOST_TEXT]
    return re.sub(r" at 0x\w+", "", re.sub(r"\n\s*", " ", text))
