"""Give each student an id that is a safe folder name on every system, and is theirs alone."""

import hashlib
import re
import unicodedata
from collections import Counter

from autograder.intake import names

MAX_BYTES = 120
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\ufffd]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|\Z)", re.I)


def assign(wanted: list[tuple[str, str]]) -> list[str]:
    """An id for each (name, path). Only names that collide are changed."""
    ids = [_safe(name) for name, _ in wanted]
    settled = set(map(_key, ids))
    colliding = _repeated(ids)
    placed = {i: _safe(_with_place(*wanted[i])) for i in colliding}
    counts = Counter(map(_key, placed.values()))
    for i in sorted(colliding, key=wanted.__getitem__):
        student, salt = placed[i], repr(wanted[i])
        while _key(student) in settled or counts[_key(student)] > 1:
            salt = hashlib.sha256(salt.encode()).hexdigest()
            student = f"{ids[i]}-{salt[:6]}"
        ids[i] = student
        settled.add(_key(student))
    return ids


def _repeated(ids: list[str]) -> list[int]:
    counts = Counter(map(_key, ids))
    return [i for i, student in enumerate(ids) if counts[_key(student)] > 1]


def _with_place(name: str, path: str) -> str:
    """Gives mira-monday for monday/mira.ipynb, and mira for mira/hw1.ipynb."""
    place = next(filter(names.owner, reversed(path.split("/")[:-1])), "")
    place = names.stem(place) if names.is_zip(place) else place
    return f"{name}-{place}" if names.owner(name) else place


def _safe(name: str) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", names.printable(name)))
    name = name.encode()[:MAX_BYTES].decode(errors="ignore").strip(". \u3000")
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _key(student: str) -> str:
    """Equal for names that some disk takes for the same."""
    folded = unicodedata.normalize("NFKD", student).upper().casefold()
    return folded.replace("\u200c", "").replace("\u200d", "")
