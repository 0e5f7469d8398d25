"""Rules for the one-against-one exercises."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boostlab import tables
from boostlab.rules import Choices, Fault, Rule
from boostlab.rules.base import entries, kind_of, numbers, parts, vector
from boostlab.tables import Table, number_text
from boostlab.values import size

from . import show
from .base import close
from .votes import ErrorCurve


def _items(value: Any, what: str) -> list:
    if not isinstance(value, list | tuple):
        raise Fault(f"{what} is {kind_of(value)}, but should be a list.", "not a list")
    return list(value)


def _sorted(rows: np.ndarray) -> np.ndarray:
    return rows[np.lexsort(rows.round(4).T[::-1])]


@dataclass
class Problems(Rule):
    """Tuples (a, b, x_ab, label_ab). `rows` has each pair's points, with the label last."""

    rows: dict[tuple[int, int], np.ndarray]

    def check(self, value: Any) -> None:
        items = _items(value, "The result")
        problems = [parts(item, "(a, b, x_ab, label_ab)", "An item") for item in items]
        pairs = [(vector(a, 1, "a")[0], vector(b, 1, "b")[0]) for a, b, _, _ in problems]
        if sorted(pairs) != sorted(self.rows):
            yours = ", ".join(f"({a:g}, {b:g})" for a, b in pairs[:12]) or "none"
            problem = f"The pairs are {yours}, but should be {', '.join(map(str, self.rows))}."
            sizes = [size(x) for _, _, x, _ in problems]
            raise Fault(problem, sorted(zip(pairs, sizes)))
        for (a, b), (_, _, x, label) in sorted(zip(pairs, problems), key=lambda item: item[0]):
            self._pair(f"Pair ({a:g}, {b:g})", self.rows[a, b], x, label)

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        x, label = args.values()
        return [show.points(x, label=label)]

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        right, yours = sorted(tables.rows_of(expected)), sorted(tables.rows_of(value))
        return [tables.compared(right, yours, tables.unshared(right, yours), "one right answer")]

    def _pair(self, name: str, wanted: np.ndarray, x: Any, label: Any) -> None:
        x, shape = numbers(x, f"{name}: x_ab"), wanted[:, :-1].shape
        if x.shape != shape and (shape[1], x.shape) != (1, shape[:1]):
            problem = f"{name}: x_ab has shape {x.shape}, but should have {shape}."
            raise Fault(problem, [x.shape, size(label)])
        got = _sorted(np.column_stack([x, vector(label, len(x), f"{name}: label_ab")]))
        if close(got, _sorted(wanted)).all():
            return
        if not close(got[:, :-1], _sorted(wanted)[:, :-1]).all():
            raise Fault(f"{name}: x_ab does not hold the rows of these two classes.", got)
        raise Fault(f"{name}: label_ab should be +1 on the rows of a, and -1 on those of b.", got)


class Tournament(Choices):
    """For each point, a class that wins most duels."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        models, x = args.values()
        return [show.models(models), show.points(x)]


class TournamentCurve(ErrorCurve):
    """The error of the tournament after each round."""

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        models, x, label, _ = args.values()
        return [show.models(models), show.points(x, label=label)]


@dataclass
class Descriptions(Rule):
    """`options[c][other]` lists the right (feature_name, threshold, side) for two classes."""

    options: dict[int, dict[int, list[tuple]]]

    def check(self, value: Any) -> None:
        value = entries(value, self.options, "class")
        read = {c: self._entries(c, value[c]) for c in self.options}
        for c, options in self.options.items():
            others = [entry[0] for entry in read[c]]
            if others != sorted(options):
                problem = (
                    f"Class {c} has entries for [{', '.join(map(number_text, others[:12]))}], "
                    f"but should have one for each of {sorted(options)}."
                )
                raise Fault(problem, [c, others])
            for other, name, threshold, side in read[c]:
                right = options[other]
                if not any((name, side) == (n, s) and close(threshold, t) for n, t, s in right):
                    problem = (
                        f"Class {c} against {other:g} has {(name, threshold, side)}, "
                        f"but should have {right[0]}."
                    )
                    raise Fault(problem, list(read.values()))

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        models, _ = args.values()
        return [show.models(models)]

    def _entries(self, c: int, value: Any) -> list[tuple]:
        found = []
        for item in _items(value, f"The description of class {c}"):
            other, name, threshold, side = parts(
                item, "(other, feature_name, threshold, side)", "An entry"
            )
            for what, text in [("side", side), ("feature_name", name)]:
                if not isinstance(text, str):
                    raise Fault(f"{what} is {kind_of(text)}, but should be text.", what)
            other, threshold = vector(other, 1, "other"), vector(threshold, 1, "threshold")
            found.append((other.item(), name, threshold.item(), side))
        return sorted(found)

    @property
    def telling(self) -> bool:
        return all(len(right) == 1 for row in self.options.values() for right in row.values())
