"""Share out what lies under the paths among students, as the rules say."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.intake import course_tree, lms, names, rules
from autograder.intake.handouts import reason_not_counted
from autograder.intake.sources import Listing, Source, listing
from autograder.intake.survey import Survey
from autograder.intake.tree import File, Folder, Item

_FEW_ZIPS = 10  # as many as one download is split into


class Layout:
    def __init__(self, survey: Survey, assignment: str, by_folder: bool) -> None:
        self.survey, self.assignment, self.by_folder = survey, assignment, by_folder
        self.entries = rules.ClassFinder(survey, assignment, by_folder)
        self.assignments = {handout.assignment.casefold() for handout in survey.handouts}
        self.several_notebooks = sum(h.assignment == assignment for h in survey.handouts) > 1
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
        parent = PurePosixPath(items[0].path).parent
        work = Folder(parent.name, str(parent), files)
        if files and course_tree.is_collected(work, self.assignments):
            self._add_path(work, work)
        else:
            self._add_loose(files, students=files)

    def _add_path(self, item: Item, folder: Folder) -> None:
        if course_tree.is_collected(folder, self.assignments):
            self.sources.append(course_tree.source(course_tree.above(folder, 1), folder))
        elif course_tree.is_student(folder, self.assignment):
            self._add_student(item)
        elif way := self.entries.way_to_class(folder):
            for wrapper, inner in pairwise(way):
                self._ignore(_outside(wrapper, inner), "beside the class's folder")
            self._add_class(way[-1])
        else:
            self._add_only_student(item, folder)

    def _add_class(self, folder: Folder) -> None:
        tree = course_tree.submitted(folder)
        if tree and tree is not folder:
            self._ignore(_outside(folder, tree), "outside the course's submitted folder")
        loose = []
        for entry in self._add_inner_downloads(self._add_lms_entries((tree or folder).items())):
            if isinstance(entry, File) and entry.unsafe:
                self._ignore([entry], f"refused: it {entry.problem}")
            elif self.entries.is_released(entry):
                self._ignore([file for _, file in listing(entry)], "part of the release")
            elif isinstance(entry, File) and not names.is_zip(entry.name):
                loose.append(entry)
            else:
                self._add_student(entry)
        self._add_loose(loose, students=filter(self.entries.is_student, loose))

    def _add_lms_entries(self, items: Sequence[Item]) -> list[Item]:
        """Returns the items that are no LMS's."""
        claims = rules.named_by_lms(items)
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
            while folder and not (claims := rules.named_by_lms(folder.items())):
                is_wrapper = len(folder.folders) == 1 and not folder.files
                folder = folder.folders[0] if is_wrapper else None
            if folder:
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
        first = next(iter(self.entries.first_students(folder)), None)
        is_named_for_student = first and (folder.checkout or self.entries.has_released_name(first))
        is_said_to_be = self.by_folder and isinstance(first, File)
        if isinstance(item, File) or is_named_for_student or is_said_to_be:
            self._add_student(item)
        elif not first or self.survey.is_spent():
            self._add_class(folder)
        elif self.survey.as_folder(first):
            self._add_student(first)
            self._ignore(_outside(folder, first), "beside the student's folder")
        else:
            self.sources.append(Source(names.stem(first.name), listing(folder)))

    def _add_student(self, item: Item) -> None:
        if isinstance(item, File):
            source = Source(names.stem(item.name), listing(item))
        elif course_tree.is_student(item, self.assignment):
            source = course_tree.source(item.name, self._assignments_folder(item))
        elif course_tree.is_stamped(item):
            source = course_tree.source(item.name, item)
        else:
            source = Source(item.name, listing(item))
        self.sources.append(source)

    def _assignments_folder(self, student: Folder) -> Folder:
        if work := student.child(self.assignment):
            return work
        # The course may know this assignment by another name.
        unknown = [sub for sub in student.folders if sub.name.casefold() not in self.assignments]
        work = replace(student, folders=unknown)
        self._ignore(set(student.walk()) - set(work.walk()), "part of another assignment")
        return work

    def _add_loose(self, files: list[File], students: Iterable[File]) -> None:
        """Files of one stem, such as ann.ipynb, ann.py and ann.pdf, are one student's."""
        stems = {names.stem(file.name) for file in students}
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
