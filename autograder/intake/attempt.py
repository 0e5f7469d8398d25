"""What one student handed in once, as plain data."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

NOT_OPENED = "is a kind of archive that is not opened; hand in the notebook or a zip"


@dataclass(frozen=True)
class Identity:
    """What the download or folder says about who handed the work in."""

    name: str = ""
    lms: str = ""  # "canvas", "moodle", "blackboard", "brightspace", "nbgrader" or empty
    lms_id: str = ""
    late: bool = False
    time: str = ""  # ISO 8601; without a zone where the source gives none
    entry: str = ""  # the prefix or folder under which the LMS takes feedback back
    upload: str = field(default="", compare=False)  # the name that Canvas gives to that feedback
    # The time has no zone, but a mark rests on its being UTC. It is, until the course sets a zone.
    assumes_utc: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Attempt:
    identity: Identity
    files: dict[str, bytes] = field(repr=False)  # by the relative name that the student knows
    refused: dict[str, str]  # for each file that was not read, a sentence that says why
    order: str = ""  # greater for a later attempt in the same LMS; empty where it does not say

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}

    @cached_property
    def id(self) -> str:
        return attempt_id(self.hashes, self.refused)


def attempt_id(hashes: dict[str, str], refused: Collection[str]) -> str:
    """A hash of the files' paths and contents. It is the only test of "the same work"."""
    facts = sorted(hashes.items()), sorted(refused)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
