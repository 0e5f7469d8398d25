"""Turn a name into an id that is a safe folder name on every system."""

import re
import unicodedata

from autograder import files
from autograder.intake import names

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
