"""Share out the files under the given paths among students."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.errors import UserError
from autograder.intake import archives, downloads, ids, layout, names, records
from autograder.intake.downloads import Attempt
from autograder.intake.tree import File, Folder, Refused, scan
from autograder.intake.work import Listed, Submission
from autograder.result import Identity

_UNKNOWN = Attempt(Identity())
_FEW_ZIPS = 5  # as many as one download is split into


@dataclass(frozen=True)
class Intake:
    submissions: list[Submission]
    ignored: list[tuple[str, str]]  # (file, reason) for each file that belongs to no student


def find(paths: Sequence[Path], skip: Path | None = None) -> Intake:
    """List the submissions under `paths`, leaving out the results folder `skip`."""
    search = _Search()
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a closed folder)
            raise UserError(f"{path} does not exist, or is in a folder that you cannot read.")
        search.add_given(scan(path, skip))
    students = list(search.students.values())
    unique = ids.assign([(student.name, student.path) for student in students])
    submissions = [student.submission(id_) for student, id_ in zip(students, unique)]
    return Intake(sorted(submissions, key=lambda s: s.student), sorted(search.ignored.values()))


@dataclass
class _Student:
    name: str
    path: str
    attempt: Attempt
    files: dict[File, Listed] = field(default_factory=dict)
    receipt: tuple[str, str] | None = None

    def submission(self, student: str) -> Submission:
        files = list(self.files.values())
        if self.receipt:
            files = [replace(f, attempt=self._named(f.attempt)) for f in files]
        latest = max(
            files,
            key=lambda f: (names.is_work(f.file.name), f.attempt.order, f.name),
            default=None,
        )
        attempt = latest.attempt if latest else self._named(self.attempt)
        return Submission(student, attempt.identity, files)

    def _named(self, attempt: Attempt) -> Attempt:
        if not self.receipt:
            return attempt
        name, user = self.receipt
        return replace(attempt, identity=replace(attempt.identity, name=name, lms_id=user))


class _Search:
    def __init__(self) -> None:
        self.students: dict[tuple[str, ...], _Student] = {}
        self.ignored: dict[File, tuple[str, str]] = {}
        self.base = ""  # what is left off the paths that are shown

    def add_given(self, item: File | Folder) -> None:
        self.base = item.path.removesuffix(item.name)
        if self._add_lms_entry(item):
            return
        if isinstance(item, File):
            self._add_file(item, given=True)
        elif layout.is_one_student(item):
            self._add_folder(item)
        else:
            self._add_class(item)

    def _add_class(self, folder: Folder) -> None:
        if tree := layout.submitted_tree(folder):
            rest = replace(folder, folders=[sub for sub in folder.folders if sub is not tree])
            self._ignore(rest.walk(), "outside the course's submitted folder")
            folder = tree
        files = [file for file in folder.files if file.unsafe or not self._add_lms_entry(file)]
        folders = [sub for sub in folder.folders if not self._add_lms_entry(sub)]
        # nbgrader's tree names the assignment alike for everyone.
        sorted_by_assignment = any(sub.child(names.ASSIGNMENT) for sub in folders)
        for sub in folders:
            is_unnamed = not names.owner(sub.name)  # "hw1" is likelier a class than a student
            if folder.name != "submitted" and layout.is_class(sub, given=is_unnamed):
                self._add_class(sub)
            elif names.owner(sub.name) or any(names.is_work(f.name) for f in sub.walk()):
                self._add_folder(sub, sorted_by_assignment)
            else:
                self._ignore(sub.walk(), "in a folder that is not a student's")
        stems = {names.stem(f.name) for f in files if _is_loose(f) and not names.is_zip(f.name)}
        # Opening every zip inside a zip would mean unpacking the whole class to list it.
        few_zips = sum(names.is_zip(file.name) for file in files) <= _FEW_ZIPS
        for file in files:
            if file.unsafe:
                self._ignore([file], f"refused: it {file.problem}")
            elif _is_loose(file) or names.stem(file.name) in stems:
                self._add_file(file, look_inside=few_zips or not file.members)
            else:
                self._ignore([file], "not a notebook, script or zip")

    def _add_file(self, file: File, given: bool = False, look_inside: bool = True) -> None:
        stem, path = names.stem(file.name), file.path
        if not names.is_zip(file.name):
            path = path.removesuffix(file.name) + stem  # shared with its exports
        elif look_inside and self._add_zipped_class(file, given):
            return
        self._add(("file", path), stem, path, [file], file.path.removesuffix(file.name))

    def _add_zipped_class(self, file: File, given: bool) -> bool:
        """Add the class in this zip, if it holds one."""
        with suppress(Refused):  # the student's own load gives the cause
            folder = archives.unzip(file)
            inner = layout.unwrapped(folder)
            given = given or names.is_collective(folder.name)
            if layout.is_class(folder, given) or layout.is_class(inner, given):
                self._ignore(set(folder.walk()) - set(inner.walk()), "beside the class's folder")
                self._add_class(inner)
                return True
            work = [f for f in folder.walk() if names.is_work(f.name)]
            only_a_zip = len(work) == 1 and names.is_zip(work[0].name)
            if only_a_zip and self._add_zipped_class(work[0], given):
                self._ignore(set(folder.walk()) - set(work), "beside the class's zip")
                return True
        return False

    def _add_folder(self, folder: Folder, sorted_by_assignment: bool = False) -> None:
        """Add one student's folder, which may be part of nbgrader's tree."""
        above = ["", "", *folder.path.split("/")[:-1]]
        name, ours = folder.name, folder.child(names.ASSIGNMENT)
        in_tree = above[-1] == "submitted"
        if name == names.ASSIGNMENT and above[-2] == "submitted":
            name, ours, in_tree = above[-1], folder, True
        stamps = [file for file in (ours or folder).walk() if file.name == "timestamp.txt"]
        files = list(folder.walk())
        if (in_tree or stamps) and (ours or sorted_by_assignment) and ours is not folder:
            others = {
                file
                for sub in folder.folders
                if sub is not ours and (ours or not layout.mentions_assignment(sub))
                for file in sub.walk()
            }
            self._ignore(others, "part of another assignment")
            files = [file for file in files if file not in others]
            stamps = [file for file in stamps if file not in others]
        attempt = _UNKNOWN
        if in_tree or stamps:
            time = records.timestamp(stamps[0]) if len(stamps) == 1 else ""
            attempt = Attempt(Identity("", "nbgrader", names.printable(name), time=time))
            files = [file for file in files if not (time and file in stamps)]
        self._add(("folder", folder.path), name, folder.path, files, folder.path + "/", attempt)

    def _add_lms_entry(self, item: File | Folder) -> bool:
        entry = downloads.parse(names.printable(item.name), isinstance(item, Folder))
        if not entry:
            return False
        base = item.path.removesuffix(item.name)
        if isinstance(item, Folder):
            files = list(item.walk())
            base = base if entry.attempt.order else item.path + "/"
        else:
            files = [] if entry.is_receipt else [item]
        student = self._add(entry.key, entry.student, item.path, files, base, entry.attempt)
        if entry.is_receipt and isinstance(item, File) and (found := records.receipt(item)):
            student.receipt, student.name = found, found[1]
        return True

    def _add(
        self,
        key: tuple[str, ...],
        name: str,
        path: str,
        files: list[File],
        base: str,
        attempt: Attempt = _UNKNOWN,
    ) -> _Student:
        student = self.students.setdefault(key, _Student(name, path, attempt))
        for file in files:
            shown = file.path.removeprefix(base) if file.path.startswith(base) else file.name
            student.files[file] = Listed(shown, file, attempt)
        return student

    def _ignore(self, files: Iterable[File], reason: str) -> None:
        for file in files:
            self.ignored[file] = (names.printable(file.path.removeprefix(self.base)), reason)


def _is_loose(file: File) -> bool:
    """Whether this file, lying directly in a class's folder, stands for a student."""
    linked_folder = bool(file.problem) and "." not in file.name
    return names.is_work(file.name) or names.is_other_archive(file.name) or linked_folder
