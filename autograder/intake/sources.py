"""Where one attempt lies, and the reading of it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from posixpath import basename

from autograder.intake import archives, limits, names
from autograder.intake.attempt import NOT_OPENED, Attempt, Identity
from autograder.intake.handouts import Handout, is_released_file
from autograder.intake.tree import File, Folder, NotRead

Listing = list[tuple[str, File]]  # each file under the name that the student knows it by


@dataclass(frozen=True)
class Source:
    student: str  # not yet made safe
    files: Listing = field(repr=False)
    identity: Identity = Identity()
    order: str = ""
    account: str = ""  # tells people apart where `student` may not
    part_of: str = ""  # the student whose work this was, before it was split


def listing(item: File | Folder, within: str = "") -> Listing:
    if isinstance(item, File):
        return [(within + item.name, item)]
    return [(within + file.path.removeprefix(f"{item.path}/"), file) for file in item.walk()]


def of_attempt(student: str, attempt: Attempt) -> Source:
    """An attempt that is already loaded, as if it were still to be read."""
    files = [
        File(basename(name), name, Path(), content=data) for name, data in attempt.files.items()
    ]
    for name, sentence in attempt.refused.items():
        files.append(File(basename(name), name, Path(), problem=sentence.removeprefix(f"{name} ")))
    return Source(student, [(file.path, file) for file in files], attempt.identity, attempt.order)


def load(source: Source, handouts: Sequence[Handout]) -> Attempt:
    """Read the files. One that cannot be read is given with the cause."""
    loader = _Loader(handouts)
    loader.add_all(source.files)
    return Attempt(source.identity, loader.files, loader.refused, source.order)


class _Loader:
    def __init__(self, handouts: Sequence[Handout]) -> None:
        self.handouts = handouts
        self.files: dict[str, bytes] = {}
        self.refused: dict[str, str] = {}
        self.folders: set[str] = set()
        released = {file for handout in handouts for file in handout.files}
        self.package_files = tuple(f"/{file}" for file in released if file.startswith("lab/"))
        self.work_bytes = self.work_files = self.data_bytes = self.data_files = self.entries = 0

    def add_all(self, files: Listing) -> None:
        queue = deque(_screened(files))
        while queue:
            name, file = queue.popleft()
            if f"/{name}".endswith(self.package_files):
                continue
            try:
                if file.problem:
                    raise NotRead(file.problem)
                if names.is_zip(name):
                    is_everything = files == [(name, file)]
                    queue += self._unzip(file, "" if is_everything else f"{names.stem(name)}/")
                else:
                    self._keep(name, self._read(name, file))
            except NotRead as refusal:
                if len(self.refused) < limits.MAX_NAMED:
                    shown = names.printable(name[:500])
                    self.refused[shown] = f"{shown} {names.printable(str(refusal))}"

    def _unzip(self, file: File, within: str) -> Listing:
        self._count_work(archives.weight(file))
        self.entries += archives.count_entries(file)
        if self.entries > limits.MAX_OWN_ENTRIES:
            self.work_files = limits.MAX_CANDIDATES  # so that no further zip is indexed
            raise NotRead(f"is past the limit of {limits.MAX_OWN_ENTRIES:,} files for one student")
        inside = listing(archives.unzip(file), within)
        if not inside:
            raise NotRead("holds no notebook")
        return _screened(inside)

    def _read(self, name: str, file: File) -> bytes:
        if names.is_archive(name) and not is_released_file(name, self.handouts):
            raise NotRead(NOT_OPENED)
        if names.is_work(name):
            size = archives.size(file)
            if size > limits.MAX_FILE:
                raise NotRead(limits.past(limits.MAX_FILE))
            self._count_work(size)
            return archives.read(file, size)
        self.data_files += 1
        if self.data_files > limits.MAX_DATA_FILES:
            raise NotRead(f"is past the limit of {limits.MAX_DATA_FILES:,} files for one student")
        size = archives.size(file)
        if self.data_bytes + size > limits.MAX_DATA:
            raise NotRead(f"{limits.past(limits.MAX_DATA)} for one student's other files")
        self.data_bytes += size
        return archives.read(file, size)

    def _count_work(self, size: int) -> None:
        self.work_files += 1
        if self.work_files > limits.MAX_CANDIDATES:
            raise NotRead(f"is past the limit of {limits.MAX_CANDIDATES} files for one student")
        if self.work_bytes + size > limits.MAX_WORK:
            raise NotRead(f"{limits.past(limits.MAX_WORK)} for one student")
        self.work_bytes += size

    def _keep(self, name: str, data: bytes) -> None:
        """Keep it under a name that can be written into a folder beside the others."""
        path = PurePosixPath(names.printable(name))
        folders = {str(folder) for folder in path.parents}
        is_too_long = any(len(part.encode()) > 255 for part in path.parts)
        if not path.parts or ".." in path.parts or is_too_long or folders & self.files.keys():
            raise NotRead("has a name that cannot be used")
        name, stem, number = str(path), names.stem(str(path)), 1
        while name in self.files or name in self.folders:  # a zip may hold one name twice
            number += 1
            name = f"{stem} ({number}){str(path).removeprefix(stem)}"
        self.files[name] = data
        self.folders |= folders


def _screened(files: Listing) -> Listing:
    """Refuse all that shares a zip with an unsafe entry, and put likely answers first."""
    unsafe = {_zip_of(file): (name, file) for name, file in files if file.unsafe}
    kept = [(name, file) for name, file in files if _zip_of(file) not in unsafe]
    for name, file in unsafe.values():
        kept.append((name, replace(file, problem=f"{file.problem}, so the zip is refused")))
    return sorted(kept, key=lambda pair: names.rank(pair[0]))


def _zip_of(file: File) -> tuple[object, ...]:
    return file.disk, file.members[:-1]
