"""One student's files: first as a listing, then with their content."""

import hashlib
from collections import deque
from dataclasses import dataclass, field, replace

from autograder.intake import archives, limits, names
from autograder.intake.downloads import Attempt
from autograder.intake.tree import File, Refused
from autograder.result import Identity


@dataclass(frozen=True)
class Listed:
    name: str  # as the student knows it
    file: File
    attempt: Attempt


@dataclass(frozen=True)
class Loaded:
    name: str
    attempt: Attempt
    data: bytes = field(default=b"", repr=False)
    problem: str = ""  # a sentence on why there is no data


@dataclass(frozen=True)
class Work:
    student: str
    identity: Identity
    candidates: list[Loaded]  # the files that may hold answers
    others: list[str]

    def digest(self) -> str:
        """A hash of everything here that could change the result."""
        digest = hashlib.sha256(ascii(self).encode())
        for candidate in self.candidates:
            digest.update(hashlib.sha256(candidate.data).digest())
        return digest.hexdigest()


@dataclass(frozen=True)
class Submission:
    student: str
    identity: Identity
    files: list[Listed] = field(repr=False)

    def load(self) -> Work:
        """Read the files. One that cannot be read carries the cause instead."""
        candidates, others = [], []
        queue = deque(_screened(self.files))
        count = size = 0
        while queue:
            listed = queue.popleft()
            name, file = names.printable(listed.name), listed.file
            if not (file.problem or names.is_work(file.name) or names.is_other_archive(file.name)):
                if not names.is_routine(file.name):
                    others.append(name)
                continue
            try:
                count += 1
                _check(file, count, size)
                if names.is_zip(file.name):
                    size += min(archives.weight(file), limits.MAX_WORK)
                    queue += _unzipped(listed)
                else:
                    data = archives.read(file, limits.MAX_FILE)
                    size += len(data)
                    candidates.append(Loaded(name, listed.attempt, data))
            except Refused as refusal:
                problem = names.printable(f"{name} {refusal}")
                candidates.append(Loaded(name, listed.attempt, problem=problem))
        return Work(self.student, self.identity, candidates, others)


def _check(file: File, count: int, size: int) -> None:
    if file.problem:
        raise Refused(file.problem)
    if names.is_other_archive(file.name):
        raise Refused("is a kind of archive that is not opened; hand in the notebook or a zip")
    if count > limits.MAX_CANDIDATES:
        raise Refused(f"is past the limit of {limits.MAX_CANDIDATES} files for one student")
    if size > limits.MAX_WORK:
        raise Refused(f"{limits.past(limits.MAX_WORK)} for one student")


def _unzipped(listed: Listed) -> list[Listed]:
    inside = [
        Listed(listed.name + file.path.removeprefix(listed.file.path), file, listed.attempt)
        for file in archives.unzip(listed.file).walk()
    ]
    if not inside:
        raise Refused("holds no notebook")
    return _screened(inside)


def _screened(files: list[Listed]) -> list[Listed]:
    """Refuse all that shares a zip with an unsafe entry, and put likely answers first."""
    unsafe = {_zip_of(listed.file): listed for listed in files if listed.file.unsafe}
    kept = [listed for listed in files if _zip_of(listed.file) not in unsafe]
    for listed in unsafe.values():
        problem = f"{listed.file.problem}, so the zip is refused"
        kept.append(replace(listed, file=replace(listed.file, problem=problem)))
    return sorted(kept, key=lambda listed: rank(listed.name))


def _zip_of(file: File) -> tuple[object, ...]:
    return file.disk, file.members[:-1]


def rank(name: str) -> tuple[bool, bool, int, str]:
    """Sorts first the file that is most likely meant."""
    renamed = name.rpartition("/")[2].lower() != f"{names.ASSIGNMENT}.ipynb"
    return not names.is_notebook(name), renamed, name.count("/"), name
