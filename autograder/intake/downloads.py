"""Read who handed a file in from the name that an LMS gave it."""

import re
from dataclasses import dataclass
from datetime import datetime

from autograder.intake.attempt import Identity

_SIGN = re.compile(r"_\d|_assignsubmission_|anon_|\d - ")  # rules out most names quickly
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_[a-z0-9]+(?P<rest>_.*)?", re.S
)
_BLACKBOARD = re.compile(
    r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_.+|\.txt)?", re.S
)
_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*))"
    r"(?: - (?P<file>.+))?",
    re.S,
)
_CANVAS_FILE = r"(?:_(?P<upload>[1-9][0-9]{2,17}))(?=_)|(?=_(?:text|link)\.html\Z)"
# A group's name may end in a number, and a file's name may start with one.
_CANVAS = [
    re.compile(rf"(?P<prefix>{who}(?:{_CANVAS_FILE}))_(?P<file>.+)", re.S)
    for who in (
        r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})",
        r"(?P<name>[^\s.A-Z]*?)(?P<late>_LATE|_late)_(?P<id>[1-9][0-9]*)",
        r"(?P<name>[^\s.A-Z]*?(?:team|group)_[0-9]+)(?P<late>)_(?P<id>[1-9][0-9]*)",
        # An upload id is seldom short, so a long one shows which two numbers are Canvas's.
        r"(?P<name>[^\s.A-Z]*?)(?P<late>)_(?P<id>[1-9][0-9]{2,})(?=_[0-9]{5})",
        r"(?P<name>[^\s.A-Z]*?)(?P<late>)_(?P<id>[1-9][0-9]*)(?=_[0-9]{5})",
        r"(?P<name>[^\s.A-Z]*?)(?P<late>)_(?P<id>[1-9][0-9]{2,})",
        r"(?P<name>[^\s.A-Z]*?)(?P<late>)_(?P<id>[1-9][0-9]?)",
    )
]
_DATE_AND_TIME = re.compile(r"_20\d\d(0[1-9]|1[0-2])[0-3]\d_[12]\d[0-5]\d([0-5]\d)?\Z")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


@dataclass(frozen=True)
class Upload:
    """One file or folder of a download."""

    student: str
    identity: Identity
    file: str = ""  # the student's own name for it
    order: str = ""
    account: str = ""  # tells people apart where `student` may not
    is_receipt: bool = False


def parse(name: str, is_folder: bool) -> Upload | None:
    if len(name) > 500:  # no LMS writes such a name, and matching it would be slow
        return None
    if not _SIGN.search(name):
        return None
    entry = _moodle(name) or _blackboard(name) or _brightspace(name)
    return entry or (None if is_folder else _canvas(name))


def _entry(identity: Identity, file: str, order: str = "") -> Upload:
    student = "_".join(filter(None, (identity.name, identity.lms_id)))
    return Upload(student, identity, file, order)


def _moodle(name: str) -> Upload | None:
    if not (match := _MOODLE.fullmatch(name)):
        return None
    rest = match["rest"] or ""
    # Before 4.1, Moodle needs the last underscore to take feedback back.
    folder = f"{match['prefix']}_assignsubmission_file{rest[:1]}"
    return _entry(Identity(match["name"], "moodle", match["id"] or "", entry=folder), rest[1:])


def _canvas(name: str) -> Upload | None:
    match = next(filter(None, (pattern.fullmatch(name) for pattern in _CANVAS)), None)
    if not match or _DATE_AND_TIME.search(match["prefix"]):
        return None
    late = bool(match["late"])
    identity = Identity(
        match["name"], "canvas", match["id"], late, entry=match["prefix"], upload=match["file"]
    )
    order = match["upload"].zfill(18) if match["upload"] else ""  # upload ids grow with time
    return _entry(identity, match["file"], order)


def _blackboard(name: str) -> Upload | None:
    match = _BLACKBOARD.fullmatch(name)
    if not match or "_" not in match["prefix"]:
        return None
    user = match["prefix"].rpartition("_")[2]  # only a receipt shows a user name's own underscores
    time = _iso(*map(int, match["time"].split("-")))
    identity = Identity("", "blackboard", user, time=time, entry=name[: match.end("time")])
    rest = match["rest"] or ""
    return Upload(user, identity, rest[1:], time, match["prefix"], is_receipt=rest == ".txt")


def _brightspace(name: str) -> Upload | None:
    if not (match := _BRIGHTSPACE.fullmatch(name)):
        return None
    time = _brightspace_time(match["time"].lower())
    identity = Identity(match["name"], "brightspace", match["id"], time=time, entry=match["prefix"])
    return _entry(identity, match["file"] or "", time)


def _brightspace_time(text: str) -> str:
    """Read "oct 5, 2026 203 pm" or "5 october 2026 14:03", whatever our own locale is."""
    date = re.match(r"(.*?)(\d{4}),?\s+(\d\d?)\D?(\d\d)\s*([ap]m)?", text)
    month = date and re.search("|".join(_MONTHS), date[1])
    day = date and re.search(r"\d\d?", date[1])
    if not (date and month and day):
        return ""
    hour = int(date[3])
    if date[5]:
        hour = hour % 12 + (12 if date[5] == "pm" else 0)
    return _iso(int(date[2]), _MONTHS.index(month[0]) + 1, int(day[0]), hour, int(date[4]))


def _iso(year: int, month: int, day: int, hour: int, minute: int, second: int = 0) -> str:
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return ""
