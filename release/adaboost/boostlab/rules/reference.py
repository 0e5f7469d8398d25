"""The default rule: a result is right if it is as the reference's, part by part."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .. import tables
from ..pictures import Picture
from ..tables import Table
from ..values.markers import Drawn, Labelled
from . import plots
from .base import Fault
from .numbers import Entries
from .parts import compare


@dataclass
class AsReference(Entries):
    """The same numbers, text, sets, dicts, sequences and tables, and the same figure."""

    expected: Any
    sees_whole: ClassVar[bool] = True

    def check(self, value: Any) -> None:
        try:
            if isinstance(self.expected, Drawn):
                plots.compare(self.expected.panels, _panels(value))
                if self.expected.value is None:  # then it may return its figure, or anything
                    return
            compare(_returned(self.expected), _returned(value))
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
            raise Fault("The result cannot be read as the kind of value that is due.") from None

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        right, yours = fault.extras.get("parts", (None, None))
        if isinstance(right, Labelled):
            shown = {"expected": right, "yours": yours}
            return [_table(title, t, fault.at) for title, t in shown.items() if type(t) is Labelled]
        return [] if right is None else super().result_tables(_rows(right), _rows(yours), fault)

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture | None:
        return plots.overlaid(*fault.extras["panels"]) if "panels" in fault.extras else None


def _returned(result: Any) -> Any:
    return result.value if isinstance(result, Drawn) else result


def _panels(result: Any) -> list[dict]:
    return result.panels if isinstance(result, Drawn) else []


def _table(title: str, table: Labelled, marked: list[int]) -> Table:
    heads = ["value"] if table.columns is None else map(tables.text, table.columns)
    return tables.table([title, *heads], list(zip(table.index, *table.values)), marked)


def _rows(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(value, key=tables.text)
    return np.squeeze(value) if isinstance(value, np.ndarray) else value
