"""Every attempt of one student's, and which of them counts. None is ever replaced or deleted."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import files, records
from autograder.errors import UserError
from autograder.intake.attempt import NOT_OPENED, Attempt, Identity, attempt_id

FORMAT = 2
NAME = "attempts.json"


@dataclass
class Entry:
    """One handing in of an attempt. Its files lie in attempts/<id>/."""

    id: str
    identity: Identity
    order: str
    files: dict[str, str]  # the hash of each, by the student's name for it
    refused: dict[str, str]
    part_of: str = ""  # the student whose files were divided, if these are some of them
    withdrawn: bool = False  # its files turned out to be several students', or part of another's
    partial: bool = False  # only the graded file was stored
    adopted_from: str = ""  # the partner who handed it in

    @property
    def attempt(self) -> str:
        return attempt_id(self.files, self.refused)

    @property
    def hashes(self) -> set[str]:
        return set(self.files.values())

    def is_before(self, other: "Entry") -> bool:
        """Whether their source says so."""
        is_known = bool(self.order and other.order) and self.identity.lms == other.identity.lms
        return is_known and self.order < other.order


@dataclass
class Choice:
    """A person said that this attempt counts."""

    entry: str
    marker: str
    time: str


@dataclass
class Record:
    student: str
    entries: list[Entry] = field(default_factory=list)  # in the order in which they came
    current: list[str] = field(default_factory=list)  # the one that counts, or several rivals
    best_of: list[str] = field(default_factory=list)  # those whose best file counts
    choices: list[Choice] = field(default_factory=list)


class Ledger:
    def __init__(self, folder: Path, record: Record) -> None:
        self.folder, self.record = folder, record

    @classmethod
    def read(cls, folder: Path) -> "Ledger":
        remedy = "Restore it from a backup, or delete it and grade this student's work again."
        return cls(folder, records.read(folder / NAME, Record, FORMAT, remedy))

    def save(self) -> None:
        records.write(self.folder / NAME, self.record, FORMAT)

    @property
    def student(self) -> str:
        return self.record.student

    @property
    def entries(self) -> list[Entry]:
        """Those that could count."""
        return [entry for entry in self.record.entries if not entry.withdrawn]

    @property
    def current(self) -> list[Entry]:
        return [entry for entry in self.record.entries if entry.id in self.record.current]

    @property
    def identity(self) -> Identity:
        return (self.current or self.record.entries)[-1].identity

    @property
    def take_best(self) -> bool:
        return self.current[0].id in self.record.best_of

    @property
    def digest(self) -> str:
        """All here that the result rests on."""
        return files.digest([(entry.id, entry.files) for entry in self.current], self.take_best)

    def find(self, attempt: Attempt) -> Entry | None:
        """The same files count as handed in again only if their source gives a new time."""
        for entry in self.record.entries:
            if _is_rest_of(entry, attempt) or _has_its_archives(entry, attempt):
                entry.files, entry.refused, entry.partial = attempt.hashes, attempt.refused, False
                self._write(entry, attempt)
                self.save()
            if (entry.attempt, entry.order) == (attempt.id, attempt.order):
                return entry
        return None

    def add(self, attempt: Attempt, part_of: str = "") -> Entry:
        """The files are stored at once. The list is saved when the caller has chosen."""
        repeats = sum(entry.id.startswith(attempt.id) for entry in self.record.entries)
        name = f"{attempt.id}-{repeats + 1}" if repeats else attempt.id
        entry = Entry(
            name, attempt.identity, attempt.order, attempt.hashes, attempt.refused, part_of
        )
        self._write(entry, attempt)
        self.record.entries.append(entry)
        return entry

    def _write(self, entry: Entry, attempt: Attempt) -> None:
        self.place(entry).mkdir(parents=True, exist_ok=True)
        for name, data in attempt.files.items():
            files.write(self.path(entry, name), data)

    def choose(self, *entries: Entry) -> None:
        """With more than one, a person must choose among them."""
        for entry in entries:
            entry.withdrawn = False
        self.record.current = [entry.id for entry in entries]
        self.save()

    def allow_best(self, entry: Entry) -> None:
        """Its files are all this student's, so the best of them counts."""
        if entry.id not in self.record.best_of:
            self.record.best_of.append(entry.id)
            self.save()

    def withdraw(self, entry: Entry) -> None:
        """The student's latest other attempt counts in its place, if they have one."""
        entry.withdrawn = True
        rivals = [each for each in self.current if each is not entry]
        self.choose(*(rivals or self.entries[-1:]))

    def adopt(self, partner: "Ledger", entry: Entry) -> None:
        """Let a partner's files count, as late as they are, in place of this student's upload."""
        own = self.current[-1]
        who = replace(own.identity, time=entry.identity.time or own.identity.time)
        attempt = replace(partner.load(entry), identity=who, order=own.order)
        if not (adopted := self.find(attempt)):
            adopted = self.add(attempt)
            adopted.adopted_from = partner.student
        self.choose(adopted)
        if entry.id in partner.record.best_of:
            self.allow_best(adopted)

    def place(self, entry: Entry) -> Path:
        return self.folder / "attempts" / entry.id

    def path(self, entry: Entry, name: str) -> Path:
        """A student's name for a file need not suit any disk, so a plain form of it is used."""
        plain = re.sub(r"[^A-Za-z0-9._-]", "_", name)[-80:].rstrip(".")
        return self.place(entry) / f"{entry.files[name][:8]}-{plain}"

    def load(self, entry: Entry) -> Attempt:
        content = {}
        for name, digest in entry.files.items():
            path = self.path(entry, name)
            content[name] = path.read_bytes() if path.exists() else b""
            if hashlib.sha256(content[name]).hexdigest() != digest:
                raise UserError(
                    f"{path} is missing or has been changed. Put back the file that was handed "
                    f"in, or delete {self.folder / NAME} and grade this student's work again."
                )
        return Attempt(entry.identity, content, entry.refused, entry.order)


def _is_rest_of(entry: Entry, attempt: Attempt) -> bool:
    """Whether an attempt of which only the graded file was stored has come again, whole."""
    if not (entry.partial and (entry.files or entry.order)):
        return False
    return entry.identity == attempt.identity and entry.hashes <= set(attempt.hashes.values())


def _has_its_archives(entry: Entry, attempt: Attempt) -> bool:
    """Whether an attempt has come again, and archives that were refused are now known as data."""
    data = {name for name, why in entry.refused.items() if why.endswith(NOT_OPENED)}
    if not (data := data & attempt.files.keys()) or entry.order != attempt.order:
        return False
    others = {name: digest for name, digest in attempt.hashes.items() if name not in data}
    return attempt_id(others, {*attempt.refused, *data}) == entry.attempt
