"""Let the instructor's code read and import what a notebook can."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import boostlab
from boostlab.lab import OWN_MODULES


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Its modules are forgotten afterwards, as another assignment's may have the same names."""
    before = set(sys.modules)
    sys.path.append(str(folder))
    boostlab.__path__.insert(1, str(folder / OWN_MODULES))
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))
        del boostlab.__path__[1]
        for name in sys.modules.keys() - before:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if Path(file).is_relative_to(folder):
                del sys.modules[name]
