"""Read who handed a file in from the name that an LMS gave it."""

import re
from dataclasses import dataclass
from datetime import datetime

from autograder.intake import names
from autograder.result import Identity

_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_[a-z0-9]+(?P<rest>_.*)?", re.S
)
_BLACKBOARD = re.compile(
    r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_.+|\.txt)?", re.S
)
_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*))"
    r"(?: - .+)?",
    re.S,
)
_CANVAS_FILE = r"(?:_(?P<upload>[1-9]\d{2,17}))(?=_)|(?=_(?:text|link)\.html\Z)"
_CANVAS = [
    re.compile(rf"(?P<prefix>{who}(?:{_CANVAS_FILE}))_(?P<file>.+)", re.S)
    for who in (
        r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})",
        # A short number is first taken for part of the name, as in "team_7".
        r"(?P<name>[^\s.]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d{2,})",
        r"(?P<name>[^\s.]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d?)",
    )
]
_DATE_AND_TIME = re.compile(r"_20\d\d(0[1-9]|1[0-2])[0-3]\d_[12]\d[0-5]\d([0-5]\d)?\Z")
_UPLOADED_AGAIN = re.compile(r"-(\d+|[0-9a-f-]{36})\Z")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


@dataclass(frozen=True)
class Attempt:
    """Of two files in one series, the one with the greater order was handed in later."""

    identity: Identity
    order: str = ""  # empty where the source does not say
    series: str = ""


@dataclass(frozen=True)
class Entry:
    student: str
    key: tuple[str, ...]  # equal for all the entries of one student
    attempt: Attempt
    is_receipt: bool = False


def parse(name: str, is_folder: bool) -> Entry | None:
    if len(name) > 500:  # no LMS writes such a name, and matching it would be slow
        return None
    entry = _moodle(name) or _blackboard(name) or _brightspace(name)
    return entry or (None if is_folder else _canvas(name))


def _entry(identity: Identity, order: str = "", series: str = "") -> Entry:
    student = "_".join(filter(None, (identity.name, identity.lms_id)))
    return Entry(student, (identity.lms, student), Attempt(identity, order, series))


def _moodle(name: str) -> Entry | None:
    if not (match := _MOODLE.fullmatch(name)):
        return None
    # Before 4.1, Moodle needs the last underscore to take feedback back.
    folder = f"{match['prefix']}_assignsubmission_file{'_' if match['rest'] else ''}"
    return _entry(Identity(match["name"], "moodle", match["id"] or "", entry=folder))


def _canvas(name: str) -> Entry | None:
    match = next(filter(None, (pattern.fullmatch(name) for pattern in _CANVAS)), None)
    if not match or _DATE_AND_TIME.search(match["prefix"]):
        return None
    late = bool(match["late"])
    identity = Identity(match["name"], "canvas", match["id"], late, entry=match["prefix"])
    # Upload ids grow with time, but only a file of the same name replaces another.
    file, stem = match["file"], names.stem(match["file"])
    series = _UPLOADED_AGAIN.sub("", stem) + file.removeprefix(stem)
    return _entry(identity, (match["upload"] or "").zfill(18), series)


def _blackboard(name: str) -> Entry | None:
    match = _BLACKBOARD.fullmatch(name)
    if not match or "_" not in match["prefix"]:
        return None
    user = match["prefix"].rpartition("_")[2]
    time = _iso(*map(int, match["time"].split("-")))
    identity = Identity("", "blackboard", user, time=time, entry=name[: match.end("time")])
    key = ("blackboard", match["prefix"])  # the whole prefix: a user name may hold underscores
    return Entry(user, key, Attempt(identity, time), match["rest"] == ".txt")


def _brightspace(name: str) -> Entry | None:
    if not (match := _BRIGHTSPACE.fullmatch(name)):
        return None
    time = _brightspace_time(match["time"].lower())
    identity = Identity(match["name"], "brightspace", match["id"], time=time, entry=match["prefix"])
    return _entry(identity, time)


def _brightspace_time(text: str) -> str:
    """Read "oct 5, 2026 203 pm" or "5 october 2026 14:03", whatever our own locale is."""
    date = re.match(r"(.*?)(\d{4}),?\s+(\d\d?)\D?(\d\d)\s*([ap]m)?", text)
    month = date and re.search(_MONTHS.replace(" ", "|"), date[1])
    day = date and re.search(r"\d\d?", date[1])
    if not (date and month and day):
        return ""
    hour = int(date[3]) % 12 + 12 * (date[5] == "pm") if date[5] else int(date[3])
    return _iso(int(date[2]), _MONTHS.split().index(month[0]) + 1, int(day[0]), hour, int(date[4]))


def _iso(year: int, month: int, day: int, hour: int, minute: int, second: int = 0) -> str:
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return ""
