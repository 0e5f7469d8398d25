"""When work was handed in, and what its lateness costs."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

# The earliest and the latest that a time with no zone can be, from the same time in UTC.
ZONE_SPAN = timedelta(hours=-14), timedelta(hours=12)


@dataclass(frozen=True)
class Lateness:
    penalty: float = 0  # the least that it can be, if it needs the zone
    handed_in: datetime | None = None
    due: datetime | None = None  # with the student's extension
    needs_zone: bool = False  # the time has none, and the penalty depends on it
    assumes_utc: bool = False  # the same, but the mark was final before that held anyone

    def __str__(self) -> str:
        said = f"Late penalty: {round(self.penalty, 2):g}."
        if self.handed_in and self.due:
            said += f" Handed in {_shown(self.handed_in)}, due {_shown(self.due)}."
        return said


def _shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S %Z}" if time.second else f"{time:%Y-%m-%d %H:%M %Z}"


def daily_penalty(percent: float, late: timedelta, most: float) -> float:
    """A share of the maximum for each day begun."""
    return math.ceil(late / timedelta(days=1)) * most * percent / 100
