"""Load an assignment's own code by path. An import by name could find another assignment's."""

import importlib
import importlib.util
import inspect
import sys
from importlib.machinery import ModuleSpec
from itertools import count
from pathlib import Path
from types import ModuleType

from . import rules

_loaded = count()


def package(*folders: Path) -> ModuleType:
    """An empty package under a new name, whose modules are the files in these folders."""
    spec = ModuleSpec(f"_assignment_{next(_loaded)}", None, is_package=True)
    spec.submodule_search_locations = [str(folder) for folder in folders]
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return sys.modules[spec.name]


def rule_kinds(folder: Path) -> dict[str, type]:
    """The rules by name: the general ones, and in their place or beside them, `folder`'s own."""
    modules = [rules]
    own = f"{package(folder).__name__}.rules"
    if importlib.util.find_spec(own):
        modules.append(importlib.import_module(own))
    return {
        kind.__name__: kind
        for module in modules
        for _, kind in inspect.getmembers(module, inspect.isclass)
        if issubclass(kind, rules.Rule)
    }
