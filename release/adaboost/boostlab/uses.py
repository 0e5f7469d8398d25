"""What a function in the kernel rests on, read from its bytecode."""

import dis
import inspect
from collections.abc import Collection
from dataclasses import dataclass, field
from types import CodeType
from typing import Any


@dataclass
class Uses:
    names: set[str] = field(default_factory=set)  # of the notebook, defined or not
    imports: set[str] = field(default_factory=set)  # made inside a function
    files: set[str] = field(default_factory=set)  # as Python calls the cells that hold the code


def of(answer: Any, namespace: dict[str, Any], skip: Collection[str] = ()) -> Uses:
    """Follows the notebook's functions that `answer` calls, apart from those in `skip`."""
    uses, pending = Uses(), [answer]
    for item in pending:
        if isinstance(item, CodeType):
            steps = list(dis.get_instructions(item))
            found = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} - uses.names
            uses.names |= found
            uses.files.add(item.co_filename)
            uses.imports |= {step.argval for step in steps if step.opname == "IMPORT_NAME"}
            pending += [namespace.get(name) for name in found if name not in skip]
            pending += [const for const in item.co_consts if isinstance(const, CodeType)]
        elif inspect.isclass(item):
            pending += filter(inspect.isfunction, vars(item).values())
        elif callable(item) and getattr(inspect.unwrap(item), "__globals__", None) is namespace:
            pending.append(inspect.unwrap(item).__code__)
    return uses


def has_placeholder(answer: Any, namespace: dict[str, Any]) -> bool:
    """A `raise` that was left below the `return` is not in the bytecode."""
    return "NotImplementedError" in of(answer, namespace, skip=namespace).names
