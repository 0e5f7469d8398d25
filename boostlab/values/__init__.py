"""Inputs and results: `codec` carries them exactly, and `forms` forgives a result's form."""

from .codec import Refused, pack, size, unpack
from .markers import Driver, NewAxes, Opaque, Seeds, Whole

__all__ = ["Driver", "NewAxes", "Opaque", "Refused", "Seeds", "Whole", "pack", "size", "unpack"]
