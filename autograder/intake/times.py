"""Read a time of handing in, or a deadline."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, datetime


def parse(text: str) -> datetime | None:
    """ISO 8601, also with a space before the zone. Without a zone it is UTC, as in nbgrader."""
    try:
        time = datetime.fromisoformat(re.sub(r"\s*(UTC|GMT)\Z|\s+(?=[+-]\d)", "", text.strip()))
    except ValueError:
        return None
    if not MINYEAR < time.year < MAXYEAR:  # it could not be moved to another zone
        return None
    return time.replace(tzinfo=time.tzinfo or UTC)


def order(time: datetime) -> str:
    """A text that is greater for a later time."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
