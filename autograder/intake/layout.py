"""Share out what lies under one path among students."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.intake import course_tree, lms, names
from autograder.intake.attempt import Identity
from autograder.intake.handouts import Handout, reason_not_counted
from autograder.intake.shapes import Shapes
from autograder.intake.sources import Listing, Source, listing
from autograder.intake.tree import File, Folder, Item

_FEW_ZIPS = 10  # as many as one download is split into


class Layout:
    def __init__(self, assignment: str, handouts: Sequence[Handout], by_folder: bool) -> None:
        self.assignment, self.by_folder = assignment, by_folder
        self.shapes = Shapes(assignment, handouts, by_folder)
        self.survey = self.shapes.survey
        self.several_notebooks = sum(handout.assignment == assignment for handout in handouts) > 1
        self.sources: list[Source] = []
        self.ignored: list[tuple[File, str]] = []

    def add_given(self, items: Sequence[Item]) -> None:
        """Add paths that the user named, and that lie in one folder."""
        files = []
        for item in self._add_lms_entries(items):
            if folder := self.survey.as_folder(item):
                self._add_path(item, folder)
            elif isinstance(item, File):
                files.append(item)
        home = PurePosixPath(items[0].path).parent
        if files and self.shapes.is_collected(work := Folder(home.name, str(home), files)):
            self._add_nbgrader(home.parent.name, work)
        else:
            self._add_loose(files, is_student=set(files))

    def _add_path(self, item: Item, folder: Folder) -> None:
        if self.shapes.is_collected(folder):
            self._add_nbgrader(course_tree.above(folder, 1), folder)
        elif self.shapes.is_in_tree(folder):
            self._add_student(item)
        elif self.shapes.is_class(folder):
            self._add_class(folder)
        else:
            self._add_only_student(item, folder)

    def _add_class(self, folder: Folder) -> None:
        tree = course_tree.submitted(folder)
        if tree and tree is not folder:
            self._ignore(_outside(folder, tree), "outside the course's submitted folder")
            folder = tree
        elif not tree and (inner := self.shapes.wrapped(folder)):
            self._ignore(_outside(folder, inner), "beside the class's folder")
            self._add_class(inner)
            return
        entries = self._add_lms_entries(folder.items())
        entries = self._add_inner_downloads(entries)
        loose = []
        for entry in entries:
            if isinstance(entry, File) and entry.unsafe:
                self._ignore([entry], f"refused: it {entry.problem}")
            elif self.shapes.is_released(entry):
                self._ignore([file for _, file in listing(entry)], "part of the release")
            elif isinstance(entry, File) and not names.is_zip(entry.name):
                loose.append(entry)
            else:
                self._add_student(entry)
        self._add_loose(loose, is_student=set(filter(self.shapes.is_loose_work, loose)))

    def _add_lms_entries(self, items: Sequence[Item]) -> list[Item]:
        """Returns the items that are no LMS's."""
        claims = lms.believed(items)
        self.sources += lms.sources(claims, self.several_notebooks)
        taken = {item.path for item, _ in claims}
        return [item for item in items if item.path not in taken]

    def _add_inner_downloads(self, entries: list[Item]) -> list[Item]:
        """Add the entries that are whole downloads, as for two sections. Returns the others."""
        # Opening every zip would mean unpacking the whole class only to list it.
        has_few_zips = sum(names.is_zip(entry.name) for entry in entries) <= _FEW_ZIPS
        claimed = {}
        for entry in entries:
            is_opened = isinstance(entry, Folder) or has_few_zips
            folder = self.survey.as_folder(entry) if is_opened else None
            while folder and not self.shapes.is_download(folder) and len(folder.folders) == 1:
                folder = None if folder.files else folder.folders[0]
            if folder and (claims := lms.believed(folder.items())):
                claimed[entry.path] = (folder, {claim.student: claim for _, claim in claims})
        # One student's own file may look like Canvas's, but then no folder has two such students.
        has_class = any(len(students) > 1 for _, students in claimed.values())
        added = set()
        for path, (folder, students) in claimed.items():
            if has_class or any(claim.identity.lms != "canvas" for claim in students.values()):
                self._add_class(folder)
                added.add(path)
        return [entry for entry in entries if entry.path not in added]

    def _add_only_student(self, item: Item, folder: Folder) -> None:
        """All of `folder` is one student's. It is named as it would be in a larger class."""
        entries = self.shapes.answering(folder) or self.shapes.possible_students(folder)
        is_named_for_student = entries and (folder.checkout or self.shapes.has_our_name(entries[0]))
        is_said_to_be = self.by_folder and entries and isinstance(entries[0], File)
        if isinstance(item, File) or is_named_for_student or is_said_to_be:
            self._add_student(item)
        elif not entries or self.survey.is_spent():
            self._add_class(folder)
        elif self.shapes.is_folder(entries[0]):
            self._add_student(entries[0])
            self._ignore(_outside(folder, entries[0]), "beside the student's folder")
        else:
            self.sources.append(Source(names.stem(entries[0].name), listing(folder)))

    def _add_student(self, item: Item) -> None:
        if isinstance(item, File):
            self.sources.append(Source(names.stem(item.name), listing(item)))
        elif self.shapes.is_in_tree(item):
            self._add_from_tree(item)
        elif course_tree.is_stamped(item):
            self._add_nbgrader(item.name, item)
        else:
            self.sources.append(Source(item.name, listing(item)))

    def _add_from_tree(self, student: Folder) -> None:
        work = student.child(self.assignment)
        if not work:  # the course may know this assignment by another name
            kept = [
                sub for sub in student.folders if sub.name.casefold() not in self.shapes.assignments
            ]
            work = replace(student, folders=kept)
            self._ignore(set(student.walk()) - set(work.walk()), "part of another assignment")
        self._add_nbgrader(student.name, work)

    def _add_nbgrader(self, student: str, work: Folder) -> None:
        identity = Identity(lms="nbgrader", lms_id=names.printable(student))
        self.sources.append(course_tree.stamped(Source(student, listing(work), identity)))

    def _add_loose(self, files: list[File], is_student: set[File]) -> None:
        """Files of one stem, such as ann.ipynb, ann.py and ann.pdf, are one student's."""
        stems = {names.stem(file.name) for file in is_student}
        by_stem: dict[str, Listing] = defaultdict(list)
        for file in files:
            if names.stem(file.name) in stems:
                by_stem[names.stem(file.name)] += listing(file)
            elif names.is_work(file.name):
                reason = reason_not_counted(self.survey.read(file), self.assignment)
                self._ignore([file], f"it {reason}")
            else:
                self._ignore([file], "not a notebook, script or zip")
        self.sources += [Source(stem, own) for stem, own in by_stem.items()]

    def _ignore(self, files: Iterable[File], reason: str) -> None:
        self.ignored += [(file, reason) for file in files]


def _outside(folder: Folder, inner: Item) -> list[File]:
    """The files of `folder` that are not in its entry `inner`."""
    others = [item for item in folder.items() if item.path != inner.path]
    return [file for item in others for _, file in listing(item)]
