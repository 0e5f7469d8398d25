"""Rules for tables of stumps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boostlab import tables
from boostlab.rules import Fault, Rule
from boostlab.rules.base import parts, vector
from boostlab.tables import Table, number_text

from . import show
from .base import TOLERANCE, close, matches, stump_text, table

MAX_ROWS = 2_000
# What every failure of an answer may have in common, where the cause itself is not known.
TOO_MANY = "too-many", "There are more rows than splits. Does a gap get more than one threshold?"
ROW_COUNT = (
    "row-count",
    "The table must have exactly n rows, whatever n and the number of dimensions.",
)
OUT_OF_RANGE = (
    "out-of-range",
    "Each threshold must lie between the minimum and maximum of its own dimension.",
)


def _stumps(value: Any, dims: int) -> np.ndarray:
    rows = table(value)
    if len(rows) > MAX_ROWS:
        raise Fault(f"There are {len(rows)} rows, which is far too many.", "far too many")
    threshold, dim, pos = rows.T
    for wrong, what, evidence in [
        ((dim != dim.round()) | (dim < 0) | (dim >= dims), f"a dim from 0 to {dims - 1}", "dim"),
        (np.abs(pos) != 1, "a pos of +1 or -1", "pos 0" if (pos == 0).any() else "pos"),
        (np.isnan(threshold), "a number as its threshold", "nan"),
    ]:
        if wrong.any():
            if np.isin(threshold, range(dims)).all() and (np.abs(pos) == 1).all():
                evidence = "dim comes first"
            problem = f"The row {stump_text(rows[wrong][0])} should have {what}."
            raise Fault(problem, evidence, np.flatnonzero(wrong))
    return rows


def _distinct_rows(stumps: np.ndarray) -> list[str]:
    return list(dict.fromkeys(tables.rows_of(stumps)))


class _Candidates(Rule):
    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        x, *_ = args.values()
        return [show.points(x)]


@dataclass
class Grid(_Candidates):
    """Exactly these rows, in any order, with or without repeats."""

    rows: np.ndarray

    def check(self, value: Any) -> None:
        got = table(value)[:MAX_ROWS]
        same = matches(got, self.rows)
        if len(missing := self.rows[~same.any(axis=0)]):
            problem = f"The candidate {stump_text(missing[0])} is missing."
        elif len(extra := got[~same.any(axis=1)]):
            problem = f"The row {stump_text(extra[0])} is not on the grid."
        else:
            return
        if len(got) and (got[:, 2] == got[0, 2]).all():
            got = np.column_stack([got[:, :2], np.ones(len(got))])  # one sign, whichever it is
        raise Fault(problem, np.unique(got.round(7), axis=0), np.flatnonzero(~same.any(axis=1)))

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        right, yours = _distinct_rows(expected), tables.rows_of(value)
        return [tables.compared(right, yours, tables.unshared(right, yours), "one right answer")]


@dataclass
class Pool(_Candidates):
    """A threshold of each sign in each gap (dim, u, v), in at most `most` rows."""

    gaps: np.ndarray
    dims: int
    most: int

    def check(self, value: Any) -> None:
        rows = _stumps(value, self.dims)
        dim, u, v = self.gaps.T[:, :, None]
        slack = np.minimum(TOLERANCE * np.maximum(1, np.abs(v)), (v - u) / 10)
        inside = (rows[:, 1] == dim) & (u < rows[:, 0]) & (rows[:, 0] <= v + slack)
        signs = np.array([(inside & (rows[:, 2] == pos)).any(axis=1) for pos in (1, -1)])
        if not signs.all():
            gap = np.flatnonzero(~signs.all(axis=0))[0]
            dim, u, v = self.gaps[gap]
            which = "with both signs " if signs[:, gap].any() else ""
            problem = f"In dimension {dim:.0f}, no threshold {which}has {u:.9g} < t <= {v:.9g}."
            raise Fault(problem, signs.sum(axis=0), signs=signs.T)
        if len(rows) > self.most:
            problem = f"There are {len(rows)} rows, but at most {self.most} are allowed here."
            raise Fault(problem, "too many", symptom=TOO_MANY)

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        if (signs := fault.extras.get("signs")) is not None:
            rows = [
                [dim, f"{u:.9g} < t <= {v:.9g}", *np.where(found, "yes", "no").tolist()]
                for (dim, u, v), found in zip(self.gaps, signs)
            ]
            head = ["dim", "gap", "yours has +1", "yours has -1"]
            return [tables.table(head, rows, np.flatnonzero(~signs.all(axis=1)).tolist())]
        right, yours = _distinct_rows(expected), tables.rows_of(value)
        return [tables.compared(right, yours, fault.at, "one right answer")]


@dataclass
class RandomStumps(_Candidates):
    """Tables of `n` rows from one seed or several, of which only the first two are equal."""

    low: np.ndarray
    high: np.ndarray
    n: int
    varied: bool  # n is so large that chance cannot leave anything out

    def check(self, value: Any) -> None:
        if not isinstance(value, list) or not value:
            raise Fault("The result is far too large.")
        try:
            self._check([self._table(rows) for rows in value])
        except Fault as fault:
            if self.telling and len(rows := table(value[0])):
                # One column may be fixed by a slip, but a table of one repeated row is a stub.
                fault.evidence = [fault.evidence, "stub" if (rows == rows[0]).all() else "drawn"]
            raise

    def _check(self, tables: list[np.ndarray]) -> None:
        if len(tables) > 1 and not np.array_equal(tables[0], tables[1]):
            raise Fault("Two generators with the same seed gave different tables.")
        if self.varied:
            self._spread(tables[0])
        if len(tables) > 2:
            self._random(np.array(tables[1:]))

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        first = value[0] if isinstance(value, list) and value else value
        return [tables.table(["yours"], [[row] for row in tables.rows_of(first)], fault.at, most=6)]

    def _table(self, value: Any) -> np.ndarray:
        rows = _stumps(value, len(self.low))
        if len(rows) != self.n:
            problem = f"There are {len(rows)} rows, but n is {self.n}."
            raise Fault(problem, [len(rows) / self.n], symptom=ROW_COUNT)
        dims = rows[:, 1].astype(int)
        low, high = self.low[dims], self.high[dims]
        if len(at := np.flatnonzero(~close(rows[:, 0], rows[:, 0].clip(low, high)))):
            problem = (
                f"The threshold of {stump_text(rows[at[0]])} is outside its dimension's range, "
                f"{number_text(low[at[0]])} to {number_text(high[at[0]])}."
            )
            raise Fault(problem, self._range_used(rows[:, 0]), at, symptom=OUT_OF_RANGE)
        return rows

    def _range_used(self, thresholds: np.ndarray) -> str:
        for name, low, high in [
            ("whole numbers", thresholds.round(), thresholds.round()),
            ("0 to 1", 0, 1),
            ("the first range", self.low[0], self.high[0]),
            ("the toy range", -3, 3),
            ("the overall range", self.low.min(), self.high.max()),
        ]:
            if ((low <= thresholds) & (thresholds <= high)).all():
                return name
        return "outside"

    def _spread(self, rows: np.ndarray) -> None:
        if len(set(rows[:, 2])) == 1:
            raise Fault(f"All {self.n} rows have the same sign.", "one sign")
        if missing := sorted(set(range(len(self.low))) - set(rows[:, 1])):
            evidence = "one dimension" if len(missing) == len(self.low) - 1 else missing
            raise Fault(f"Dimension {missing[0]} is never drawn in {self.n} rows.", evidence)
        for dim in range(len(self.low)):
            thresholds, _, signs = rows[rows[:, 1] == dim].T
            if len(set(signs)) == 1:
                raise Fault(f"Dimension {dim} occurs with one sign only.", "sign follows dim")
            if len(set(thresholds)) == 1:
                raise Fault(f"Dimension {dim} always gets the same threshold.", "one threshold")

    def _random(self, tables: np.ndarray) -> None:
        fixed = (tables == tables[0]).all(axis=(0, 1))
        if fixed.all():
            raise Fault("Generators with different seeds gave the same table.")
        if len(tables) > 10 and fixed.any():
            column = ["thresholds", "dimensions", "signs"][fixed.argmax()]
            raise Fault(f"The {column} are the same whatever the seed, so they are not random.")

    @property
    def telling(self) -> bool:
        return self.n >= 30


@dataclass
class Best(Rule):
    """(row, error) for one of the `candidates` whose entry in `errors` is least."""

    candidates: np.ndarray
    errors: np.ndarray

    def check(self, value: Any) -> None:
        row, error = parts(value, "(row, error)")
        if np.size(vector(row, None, "The row")) != 3:
            swapped = isinstance(error, np.ndarray | list | tuple) and np.ndim(row) == 0
            problem = "The first item should be the three numbers (threshold, dim, pos)."
            number = row if swapped else error
            is_least = isinstance(number, int | float) and close(number, self.errors.min())
            evidence = "swapped" if swapped else "not a row"
            raise Fault(problem, f"{evidence}, with the least error" if is_least else evidence)
        row, error = vector(row), vector(error, 1, "The error")[0]
        found = self.errors[matches(row[None], self.candidates)[0]]
        if not len(found):
            raise Fault(f"{stump_text(row)} is not one of the candidates.", "no candidate", [0])
        least = self.errors.min()
        if not close(found.min(), least):
            problem = (
                f"{stump_text(row)} has error {number_text(found.min())}, "
                f"but a candidate with error {number_text(least)} exists."
            )
            raise Fault(problem, [found.min(), error], [0])
        if not close(error, least):
            problem = f"The error is {number_text(error)}, but should be {number_text(least)}."
            raise Fault(problem, [least, error], [1])

    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        candidates, x, weight, label = args.values()
        return [show.candidates(candidates), show.points(x, weight, label)]

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        if not tables.is_sequence(value) or len(value) != 2:
            return super().result_tables(expected, value, fault)
        rows = list(zip(["row", "error"], expected, value))
        return [tables.table(["", "one right answer", "yours"], rows, fault.at)]
