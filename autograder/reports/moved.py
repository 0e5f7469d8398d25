"""The marks that a regrade changed. Many that changed for one reason are told once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

FEW = 3  # marks, which each get a line
MOST_AMOUNTS = 4  # that one line names
# As marks/moves.py stores it in a result.
_MOVE = re.compile(
    r"(?s).*: (?P<old>\S+) -> (?P<new>[^\s,]+)(?: \((?P<parts>.*)\))?, as (?P<why>.*)"
)
_PART = re.compile(r"(?:^|, )(.+?) \S+ -> [^\s,]+")


@dataclass
class Moves:
    summary: str
    moves: list[str] = field(default_factory=list)  # each student's, if it sums up several


def changes(moves: Iterable[str]) -> list[Moves]:
    by_reason, found = defaultdict(list), []
    for line in moves:
        if move := _MOVE.fullmatch(line):
            by_reason[move["why"]].append(move)
        else:
            found.append(Moves(line))
    for why, alike in by_reason.items():
        if len(alike) <= FEW:
            found += [Moves(move[0]) for move in alike]
        else:
            lines = [move[0].removesuffix(f", as {why}") for move in alike]
            found.insert(0, Moves(_summary(why, alike), lines))
    return found


def lines(moves: Iterable[str]) -> list[str]:
    return [change.summary for change in changes(moves)]


def _summary(why: str, moves: list[re.Match]) -> str:
    names = list(dict.fromkeys(n for move in moves for n in _PART.findall(move["parts"] or "")))
    where = f" in {', '.join(names)}" if 0 < len(names) <= FEW else ""
    commonest = Counter(map(_amount, moves)).most_common(MOST_AMOUNTS)
    amounts = [f"{count:,} {amount}" for amount, count in commonest]
    if rest := len(moves) - sum(count for _, count in commonest):
        amounts.append(f"{rest:,} by other amounts")
    return f"{len(moves):,} marks changed{where}, as {why}: {', '.join(amounts)}"


def _amount(move: re.Match) -> str:
    old, new = move["old"], move["new"]
    if new == "held":
        return "still held" if old == "held" else "now held"
    if old == "held":
        return "no longer held"
    if not (step := round(float(new) - float(old), 2)):
        return "with the same total"
    return f"{'up' if step > 0 else 'down'} by {abs(step):g}"
