"""Turn a name into an id that is a safe folder name on every system."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from autograder import files
from autograder.intake import names

T = TypeVar("T")

MAX_BYTES = 120
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\ufffd]')
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|\Z)", re.I)


def student_id(name: str) -> str:
    safe = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", names.printable(name)))
    safe = safe.encode()[:MAX_BYTES].decode(errors="ignore").strip(". \u3000")
    if _UNDECODED.search(name):  # these bytes may be all that tells two names apart
        safe = f"{safe}-{files.digest(name)[:6]}"
    return f"_{safe}" if not safe or _DEVICE.match(safe) else safe


def id_key(student: str) -> str:
    """Equal for ids that some disk takes for the same."""
    folded = unicodedata.normalize("NFKD", student).upper().casefold()
    return folded.replace("\u200c", "").replace("\u200d", "")


def by_id(items: Iterable[T], name: Callable[[T], str]) -> dict[str, list[T]]:
    """Grouped under their safe ids, in the order of those."""
    groups = defaultdict(list)
    for item in items:
        groups[id_key(student_id(name(item)))].append(item)
    named = {min(student_id(name(item)) for item in group): group for group in groups.values()}
    return dict(sorted(named.items()))
