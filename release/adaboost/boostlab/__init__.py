"""Check your answers as you go. This package needs only numpy and matplotlib."""

from .lab import OWN_MODULES, home
from .selfcheck import check, needs, summary

# The assignment's own modules can be imported from here too, as in `from boostlab import data`.
__path__.append(str(home() / OWN_MODULES))

__all__ = ["check", "needs", "summary"]
