"""Rules for runs of boosting."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boostlab import pictures, tables
from boostlab.pictures import Picture
from boostlab.rules import Fault, Rule
from boostlab.rules.base import entries, parts, vector
from boostlab.tables import Table, number_text

from . import show
from .base import matches, stump_text, table

MAY_STOP = 3  # a column of a run

# What every failure of an answer may have in common, where the cause itself is not known.
STOPS_EARLY = (
    "stops-early",
    "Its rounds are right, but too few count. Does it stop for a reason other than an error "
    "of 0 or 1/2, or a training error of 0?",
)
NOT_A_CANDIDATE = (
    "not-a-candidate",
    "A stump is not a row of the `candidates` that you are given. Where does it come from?",
)
TOO_MANY_ROUNDS = "too-many-rounds", "There are more than T rounds. Does their number follow `T`?"
TURNED_ROUND = (
    "negative-alpha",
    "The classifier is right, but some rounds hold the worst stump with a negative alpha. Do you "
    "take the error farthest from 1/2? The stump of least error has the opposite sign.",
)
LATER_PAIR = (
    "later-pair-wrong",
    "The first pair is right, and a later one is not. Is anything carried over from one pair to "
    "the next, such as weights, lists, candidates or T?",
)


def _rounds(value: Any, candidates: np.ndarray, T: int) -> tuple[np.ndarray, np.ndarray]:
    """The index of each round's candidate, and its alpha. Padding is left out."""
    h, alpha = parts(value, "(h, alpha)")
    h, alpha = table(h, "h"), vector(alpha, None, "alpha")
    if len(h) != len(alpha):
        raise Fault(f"h has {len(h)} rows, but alpha has {len(alpha)} entries.", "unequal")
    if len(h) > T:
        problem = f"There are {len(h)} rounds, but T is {T}."
        raise Fault(problem, ["too long", len(h) - T], symptom=TOO_MANY_ROUNDS)
    alpha = alpha[: np.flatnonzero(alpha).max(initial=-1) + 1]
    same = matches(h[: len(alpha)], candidates)
    if len(at := np.flatnonzero(~same.any(axis=1))):
        problem = f"The stump of round {at[0] + 1}, {stump_text(h[at[0]])}, is not a candidate."
        whole = matches(h[: len(alpha)], np.trunc(candidates)).any(axis=1).all()
        raise Fault(
            problem,
            "whole thresholds" if whole else "not a candidate",
            at[:1],
            symptom=NOT_A_CANDIDATE,
        )
    return same.argmax(axis=1), alpha


def _evidence(t: int, split: int, alphas: list[float]) -> Any:
    """What a wrong round shows, whatever the scale of the alphas."""
    if abs(alphas[t]) < 1e-9 * abs(alphas[0]):  # 0 but for its last bits, as at a stop
        return ["stops", t]
    return [t, split, alphas[t] / alphas[0] if t and alphas[0] else np.sign(alphas[t])]


@dataclass
class _Scale:
    """The factors by which the alphas so far may have been rescaled."""

    low: float = 0.0
    high: float = np.inf

    def narrow(self, alpha: float, wanted: float, tolerance: float) -> str:
        """Take in one more round. If no factor is left, returns what its alpha should be."""
        factor, rounding = (self.low + self.high) / 2, min(1e-3, 0.03 * alpha)
        self.low = max(self.low, (alpha - rounding) / (wanted + tolerance))
        self.high = min(self.high, (alpha + rounding) / (wanted - tolerance))
        if self.low <= self.high:
            return ""
        if abs(factor - 1) <= 0.02:
            return number_text(wanted)
        rescaled = f"about {wanted * factor:.3g} on the scale of your earlier ones"
        return f"{number_text(wanted)}, or {rescaled}"


class _Boosting(Rule):
    def input_tables(self, args: dict[str, Any]) -> list[Table]:
        x, label, candidates, _ = args.values()
        return [show.points(x, label=label), show.candidates(candidates)]

    def result_tables(self, expected: Any, value: Any, fault: Fault) -> list[Table]:
        right, yours = show.rounds(expected), show.rounds(value)
        marked = fault.at or tables.unshared(right, yours)
        if isinstance(expected, dict):
            return [tables.compared(right, yours, marked, "one right answer")]
        return [tables.counted(right, yours, marked, ["round", "one right answer"], start=1)]


@dataclass
class Run(_Boosting):
    """The result follows one of `runs`, which list every way to break the ties.

    A run has a row (split, alpha, tolerance, may stop) for each round. Candidates that say the
    same about every point share a number in `splits`. A run shorter than T ends on a perfect
    stump, or else where no stump beats a coin.
    """

    candidates: np.ndarray
    splits: np.ndarray
    runs: list[np.ndarray]
    T: int
    perfect: bool

    def check(self, value: Any) -> None:
        chosen, alpha = _rounds(value, self.candidates, self.T)
        rows = len(table(value[0]))
        if not (fault := self._departure(chosen, alpha, rows)):
            return
        if (alpha < 0).any() and not self._departure(self._turned(chosen, alpha), abs(alpha), rows):
            # Which rounds are turned is a tie, so the evidence leaves them out.
            raise Fault(fault.problem, "turned round", fault.at, symptom=TURNED_ROUND)
        raise fault

    def _turned(self, chosen: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        """The candidate of opposite sign, in each round of negative alpha."""
        opposite = matches(self.candidates[chosen] * [1, 1, -1], self.candidates).argmax(axis=1)
        return np.where(alpha < 0, opposite, chosen)

    def _departure(self, chosen: np.ndarray, alpha: np.ndarray, rows: int) -> Fault | None:
        """Where the result leaves the run that it follows longest."""
        faults = []
        for run in self.runs:
            try:
                self._follow(run.tolist(), chosen.tolist(), alpha.tolist(), rows)
                return None
            except Fault as fault:
                faults.append(fault)
        return max(faults, key=lambda fault: (fault.at, fault.extras.get("right_stump", False)))

    def _follow(self, run: list, chosen: list[int], alphas: list[float], rows: int) -> None:
        scale = _Scale()
        for t, (candidate, alpha) in enumerate(zip(chosen, alphas)):
            split = int(self.splits[candidate])
            evidence = _evidence(t, split, alphas)
            says = f"The alpha of round {t + 1} is {number_text(alpha)}, but should be"
            if t >= len(run) and not self.perfect:
                if run and not abs(alpha) <= 0.01 * scale.high:
                    raise Fault(f"{says} 0: no stump beats a coin here.", evidence, [t])
                continue

            best, wanted, tolerance, _ = run[0] if self.perfect else run[t]
            if split != best:
                raise Fault(self._worse_stump(t, candidate, best), evidence, [t])
            if not 0 < alpha < np.inf:
                if not np.isfinite(alpha):
                    evidence = "not finite"
                elif abs(alpha + wanted) <= tolerance:
                    evidence = [t, split, "opposite"]
                raise Fault(f"{says} finite and positive.", evidence, [t], right_stump=True)
            if not self.perfect and (instead := scale.narrow(alpha, wanted, tolerance)):
                raise Fault(f"{says} {instead}.", evidence, [t], right_stump=True)
        self._check_end(run, len(chosen), rows)

    def _worse_stump(self, t: int, candidate: int, best: int) -> str:
        better = stump_text(self.candidates[self.splits == best][0])
        since = "after your earlier rounds " if t else ""
        return (
            f"Round {t + 1} takes {stump_text(self.candidates[candidate])}, "
            f"but {since}{better} has a smaller weighted error."
        )

    def _check_end(self, run: list, done: int, rows: int) -> None:
        """`done` rounds count, of the `rows` that the result has."""
        if done >= len(run) or (done and run[done - 1][MAY_STOP]):
            return
        if self.perfect:
            problem = "The perfect stump must be kept, with a finite positive alpha."
        elif rows > done:
            problem = f"The alpha of round {done + 1} is 0, though a stump beats a coin there."
        else:
            problem = f"It stops after {done} of {self.T} rounds, with no reason to stop."
        symptom = STOPS_EARLY if done and rows == done else None  # else it may have gone on
        raise Fault(problem, ["stops", done], [done], symptom=symptom)

    @property
    def telling(self) -> bool:
        return len(self.runs) == 1 and not self.runs[0][:-1, MAY_STOP].any()


@dataclass
class Converges(_Boosting):
    """The training error stays under its bound, and ends at 0.

    `agrees` has a row for each candidate: +1 at the points it gets right, -1 at the others.
    """

    candidates: np.ndarray
    agrees: np.ndarray
    T: int

    def check(self, value: Any) -> None:
        chosen, alpha = _rounds(value, self.candidates, self.T)
        if not len(alpha) or not np.isfinite(alpha).all():
            raise Fault("There should be at least one round, and every alpha should be finite.")
        agrees = self.agrees[chosen]
        errors = (np.cumsum(alpha[:, None] * agrees, axis=0) < 0).mean(axis=1)
        bound = _bound(agrees < 0)
        curve = {"your training error": errors, "the bound": bound}
        if len(at := np.flatnonzero(errors > 1.02 * bound)):
            problem = (
                f"After round {at[0] + 1} the training error is {number_text(errors[at[0]])}, "
                f"above its bound of {number_text(bound[at[0]])}."
            )
            raise Fault(problem, at=at[:1], curve=curve)
        if errors[-1] > 0:
            problem = f"The training error ends at {number_text(errors[-1])}, but can reach 0."
            raise Fault(problem, at=[len(errors)], curve=curve)

    def picture(self, args: dict[str, Any], value: Any, fault: Fault) -> Picture | None:
        curve = fault.extras.get("curve")
        return pictures.curves(curve, ["round", "error"]) if curve else None

    @property
    def telling(self) -> bool:
        return False


def _bound(misses: np.ndarray) -> np.ndarray:
    share, factors = np.ones(misses.shape[1]), []
    for missed in misses:
        bad, good = share[missed].sum(), share[~missed].sum()
        factors.append(2 * np.sqrt(bad * good) / (bad + good))
        share = share / np.where(missed, bad, good)
    return np.cumprod(factors)


@dataclass
class Models(_Boosting):
    """A dict with a right run for each pair. `pairs` holds the fields of each pair's Run."""

    pairs: dict[tuple[int, int], dict]

    def __post_init__(self) -> None:
        self._runs = {pair: Run(**fields) for pair, fields in self.pairs.items()}

    def check(self, value: Any) -> None:
        models = entries(value, self._runs, "pair")
        for place, (pair, run) in enumerate(self._runs.items()):
            if fault := run.fault(models[pair]):
                if place and fault.extras.get("symptom") != TURNED_ROUND:
                    fault.extras["symptom"] = LATER_PAIR
                raise Fault(f"Pair {pair}: {fault.problem}", [pair, fault.evidence], **fault.extras)
