"""Every attempt of one student's, and which of them counts. None is ever replaced or deleted."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import files, records
from autograder.errors import UserError
from autograder.intake import Attempt, Identity

FORMAT = 1
NAME = "attempts.json"


@dataclass
class Entry:
    """A stored attempt. Its files lie in attempts/<id>/."""

    id: str
    identity: Identity
    order: str
    files: dict[str, str]  # the hash of each, by the student's name for it
    refused: dict[str, str]
    source: list[str]  # the PATHs of the run that brought it
    partial: bool = False  # only the graded file is known

    @classmethod
    def of(cls, attempt: Attempt, source: list[str], partial: bool = False) -> "Entry":
        id, hashes = attempt.digest()[:12], attempt.hashes
        return cls(id, attempt.identity, attempt.order, hashes, attempt.refused, source, partial)

    def is_same(self, other: "Entry") -> bool:
        """Whatever its files are called."""
        ours, theirs = set(self.files.values()), set(other.files.values())
        if self.partial:
            return self.identity == other.identity and ours <= theirs and bool(ours or self.order)
        return (self.order, ours, bool(self.refused)) == (other.order, theirs, bool(other.refused))

    def is_before(self, other: "Entry") -> bool:
        """Whether their source says so."""
        is_known = bool(self.order and other.order) and self.identity.lms == other.identity.lms
        return is_known and self.order < other.order


@dataclass
class Record:
    student: str
    entries: list[Entry] = field(default_factory=list)  # in the order in which they came
    current: list[str] = field(default_factory=list)  # the one that counts, or several rivals
    best_of: list[str] = field(default_factory=list)  # those whose best file counts


class Ledger:
    def __init__(self, folder: Path, record: Record) -> None:
        self.folder, self.record = folder, record

    @classmethod
    def read(cls, folder: Path) -> "Ledger":
        remedy = "Restore it from a backup, or delete it and grade this student's work again."
        return cls(folder, records.read(folder / NAME, Record, FORMAT, remedy))

    @property
    def current(self) -> list[Entry]:
        return [entry for entry in self.record.entries if entry.id in self.record.current]

    @property
    def identity(self) -> Identity:
        return self.current[-1].identity

    @property
    def take_best(self) -> bool:
        return self.current[0].id in self.record.best_of

    @property
    def digest(self) -> str:
        """All here that the result rests on."""
        return files.digest([(entry.id, entry.files) for entry in self.current], self.take_best)

    def receive(self, attempts: list[Attempt], source: list[str], take_best: bool = False) -> bool:
        """Store one run's attempts. Returns whether a new one has replaced an earlier run's."""
        before = list(self.record.current)
        for attempt in attempts:
            self._complete(attempt, source)
        known = len(self.record.entries)
        brought = [self.store(attempt, source) for attempt in attempts]
        fresh = self.record.entries[known:]
        if take_best:
            self.record.best_of = sorted({*self.record.best_of, *(entry.id for entry in brought)})
        latest = [a for a in brought if not any(a.is_before(b) for b in brought + self.current)]
        if any(entry in fresh for entry in latest):
            self.record.current = list(dict.fromkeys(entry.id for entry in latest))
        if fresh or take_best:
            self.save()
        return bool(before) and any(e.id in self.record.current for e in fresh)

    def store(self, attempt: Attempt, source: list[str], partial: bool = False) -> Entry:
        """The entry for this attempt, which is added if it is new."""
        entry = Entry.of(attempt, source, partial)
        for known in self.record.entries:
            if known.id == entry.id or known.is_same(entry):
                return known
        self._write(entry, attempt)
        self.record.entries.append(entry)
        return entry

    def _complete(self, attempt: Attempt, source: list[str]) -> None:
        """An attempt of which only the graded file was known has come again, whole."""
        for index, known in enumerate(self.record.entries):
            if known.partial and known.is_same(whole := Entry.of(attempt, source)):
                self.record.entries[index] = whole = replace(whole, id=known.id)
                self._write(whole, attempt)
                self.save()

    def _write(self, entry: Entry, attempt: Attempt) -> None:
        self.place(entry).mkdir(parents=True, exist_ok=True)
        for name, data in attempt.files.items():
            files.write(self.path(entry, name), data)

    def choose(self, entry: Entry) -> None:
        self.record.current = [entry.id]
        self.save()

    def adopt(self, partner: "Ledger", entry: Entry) -> None:
        """Let a partner's files count, with what the LMS says about this student's own upload."""
        theirs, own = partner.load(entry), self.current[-1]
        adopted = self.store(replace(theirs, identity=own.identity, order=own.order), entry.source)
        if entry.id in partner.record.best_of:
            self.record.best_of.append(adopted.id)
        self.choose(adopted)

    def save(self) -> None:
        records.write(self.folder / NAME, self.record, FORMAT)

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
