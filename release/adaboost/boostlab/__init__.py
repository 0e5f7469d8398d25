"""Check your answers as you go. This package needs only numpy and matplotlib."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036 (an older Python reads this file, but not the others)
    sys.exit("This lab needs Python 3.10 or later, but this is Python " + sys.version.split()[0])

from . import shell
from .demonstrations import needs
from .lab import OWN_MODULES, home
from .selfcheck import check, summary

# The assignment's own modules can be imported from here too, as in `from boostlab import data`.
__path__.append(str(home() / OWN_MODULES))
shell.follow()

__all__ = ["check", "needs", "summary"]
