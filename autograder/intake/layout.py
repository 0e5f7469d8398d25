"""Share out what lies under one path among students."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.intake import course_tree, lms, names
from autograder.intake.attempt import Identity
from autograder.intake.handouts import Handout, reason_not_counted
from autograder.intake.sources import Listing, Source, listing
from autograder.intake.survey import Survey
from autograder.intake.tree import File, Folder, Item

_FEW_ZIPS = 10  # as many as one download is split into


class Layout:
    def __init__(self, assignment: str, handouts: Sequence[Handout], by_folder: bool) -> None:
        self.assignment = assignment
        self.by_folder = by_folder
        self.survey = Survey(handouts)
        self.sources: list[Source] = []
        self.ignored: list[tuple[File, str]] = []
        self._answering_in: dict[str, list[Item]] = {}
        self._downloads: dict[str, bool] = {}
        ours = [handout for handout in handouts if handout.assignment == assignment]
        self.several_notebooks = len(ours) > 1
        self.our_names = {assignment.casefold(), *(h.notebook.casefold() for h in ours)}
        self.released = {file.partition("/")[0] for handout in ours for file in handout.files}
        self.assignments = {handout.assignment.casefold() for handout in handouts}

    def add_given(self, items: Sequence[Item]) -> None:
        """Add paths that the user named, and that lie in one folder."""
        files = []
        for item in self._add_lms_entries(items):
            if folder := self.survey.as_folder(item):
                self._add_path(item, folder)
            elif isinstance(item, File):
                files.append(item)
        home = PurePosixPath(items[0].path).parent
        if files and self._is_collected(work := Folder(home.name, str(home), files)):
            self._add_nbgrader(home.parent.name, work)
        else:
            self._add_loose(files, is_student=set(files))

    def _is_collected(self, folder: Folder) -> bool:
        """Whether this is nbgrader's submitted/<student>/<assignment>."""
        is_assignment = folder.name.casefold() in self.assignments
        return is_assignment and course_tree.above(folder, 2) == course_tree.SUBMITTED

    def _add_path(self, item: Item, folder: Folder) -> None:
        if self._is_collected(folder):
            self._add_nbgrader(course_tree.above(folder, 1), folder)
        elif self._is_in_tree(folder):
            self._add_student(item)
        elif self._is_class(folder):
            self._add_class(folder)
        else:
            self._add_only_student(item, folder)

    # Which is it: a class, a wrapper around one, or one student's work?

    def _is_class(self, folder: Folder) -> bool:
        if course_tree.submitted(folder) or self._is_download(folder):
            return True
        if self._is_working_folder(folder):
            return False
        return self._has_several_owners(folder) or self._wrapped(folder) is not None

    def _wrapped(self, folder: Folder) -> Folder | None:
        """The class inside, if `folder` is only a wrapper."""
        if self._is_download(folder) or self._has_several_owners(folder):
            return None
        entries = self._answering(folder) or self._possible_students(folder)
        inner = self.survey.as_folder(entries[0]) if entries else None
        if not inner or self._is_students_own(inner):
            return None
        return inner if self._is_class(inner) else None

    def _is_students_own(self, folder: Folder) -> bool:
        """Whether a folder that is alone under a path holds nothing that makes it a wrapper."""
        if self._has_assignment_stamp(folder):
            return True
        entries = self._answering(folder)
        if not entries or self._is_download(folder) or any(map(self._is_folder, entries)):
            return False
        if self.by_folder or all(map(self._has_our_name, entries)):
            return True
        return len(set(map(self._original, entries + self._possible_students(folder)))) == 1

    def _is_working_folder(self, folder: Folder) -> bool:
        """Whether this is a copy of the release, in which somebody has started the notebook."""
        ours = [file for file in folder.files if self._has_our_name(file)]
        return folder.checkout and any(map(self._is_started, ours))

    def _has_several_owners(self, folder: Folder) -> bool:
        owners = set(map(self._owner, self._answering(folder)))
        if len(owners) > 1:
            return True
        if owners == {""}:  # beside a student's own notebook, other folders are theirs too
            return False
        if not owners and self.survey.is_spent() and not any(map(self._is_bundle, folder.items())):
            return False  # a heap of files that answer nothing is refused once, not file by file
        return len(owners | set(map(self._owner, self._possible_students(folder)))) > 1

    def _owner(self, entry: Item) -> str:
        """Equal for entries that are surely one person's, and empty for the handout's name."""
        if names.is_numbered(entry.name):  # a browser numbers different people's files alike
            return entry.name
        return "" if self._has_our_name(entry) else self._original(entry)

    def _answering(self, folder: Folder) -> list[Item]:
        """The entries that hold answers, up to the first that shows a third owner."""
        if folder.path not in self._answering_in:
            self._answering_in[folder.path] = self._find_answering(folder)
        return self._answering_in[folder.path]

    def _find_answering(self, folder: Folder) -> list[Item]:
        clear: list[Item] = []
        faint: list[Item] = []
        for entry in folder.items():
            if self.survey.is_spent():
                break
            if self._holds_answers(entry, clearly=True):
                clear.append(entry)
            elif self._holds_answers(entry, clearly=False):
                faint.append(entry)
            if len(set(map(self._owner, clear))) > 2:
                break
        entries = clear or faint
        files = [entry for entry in entries if isinstance(entry, File)]
        imports = {name for file in files for name in self.survey.read(file).imports}
        spare = [file for file in files if self._is_spare(file, imports)]
        return [entry for entry in entries if entry not in spare] or entries

    def _is_spare(self, file: File, imports: set[str]) -> bool:
        """Whether this is the blank handout, or a module that the work imports."""
        if names.is_script(file.name) and names.stem(file.name) in imports:
            return True
        return self._owner(file) == "" and self.survey.read(file).is_blank

    def _holds_answers(self, entry: Item, clearly: bool) -> bool:
        for file in self.survey.walk(entry):
            reading = self.survey.read(file)
            if reading.answers(self.assignment) and (reading.is_clear or not clearly):
                return True
        return False

    def _possible_students(self, folder: Folder) -> list[Item]:
        """The first entries that look like work handed in, even if nothing in them can be read."""
        found: list[Item] = []
        for entry in folder.items():
            if entry in self._answering(folder) or self._looks_handed_in(entry):
                found.append(entry)
            if len(set(map(self._owner, found))) > 1:
                break
        return found

    def _looks_handed_in(self, entry: Item) -> bool:
        if self._is_released(entry):
            return False
        if not self._is_folder(entry):
            return isinstance(entry, File) and self._is_unreadable(entry)
        files = list(self.survey.walk(entry))
        if self.survey.is_spent():  # what was not looked into may be anybody's work
            return True
        return not files or any(
            names.is_notebook(file.name)
            or names.is_document(file.name)
            or self._is_unreadable(file)
            for file in files
        )

    # Adding students.

    def _add_class(self, folder: Folder) -> None:
        tree = course_tree.submitted(folder)
        if tree and tree is not folder:
            self._ignore(_outside(folder, tree), "outside the course's submitted folder")
            folder = tree
        elif not tree and (inner := self._wrapped(folder)):
            self._ignore(_outside(folder, inner), "beside the class's folder")
            self._add_class(inner)
            return
        entries = self._add_lms_entries(folder.items())
        entries = self._add_inner_downloads(entries)
        loose = []
        for entry in entries:
            if isinstance(entry, File) and entry.unsafe:
                self._ignore([entry], f"refused: it {entry.problem}")
            elif self._is_released(entry):
                self._ignore([file for _, file in listing(entry)], "part of the release")
            elif isinstance(entry, File) and not names.is_zip(entry.name):
                loose.append(entry)
            else:
                self._add_student(entry)
        self._add_loose(loose, is_student=set(filter(self._is_loose_work, loose)))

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
            while folder and not self._is_download(folder) and len(folder.folders) == 1:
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
        entries = self._answering(folder) or self._possible_students(folder)
        is_named_for_student = entries and (folder.checkout or self._has_our_name(entries[0]))
        is_said_to_be = self.by_folder and entries and isinstance(entries[0], File)
        if isinstance(item, File) or is_named_for_student or is_said_to_be:
            self._add_student(item)
        elif not entries or self.survey.is_spent():
            self._add_class(folder)
        elif self._is_folder(entries[0]):
            self._add_student(entries[0])
            self._ignore(_outside(folder, entries[0]), "beside the student's folder")
        else:
            self.sources.append(Source(names.stem(entries[0].name), listing(folder)))

    def _add_student(self, item: Item) -> None:
        if isinstance(item, File):
            self.sources.append(Source(names.stem(item.name), listing(item)))
        elif self._is_in_tree(item):
            self._add_from_tree(item)
        elif course_tree.is_stamped(item):
            self._add_nbgrader(item.name, item)
        else:
            self.sources.append(Source(item.name, listing(item)))

    def _add_from_tree(self, student: Folder) -> None:
        work = student.child(self.assignment)
        if not work:  # the course may know this assignment by another name
            kept = [sub for sub in student.folders if sub.name.casefold() not in self.assignments]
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

    # What one entry is.

    def _is_download(self, folder: Folder) -> bool:
        if folder.path not in self._downloads:
            self._downloads[folder.path] = bool(lms.believed(folder.items()))
        return self._downloads[folder.path]

    def _is_in_tree(self, folder: Folder) -> bool:
        is_below = course_tree.above(folder, 1) == course_tree.SUBMITTED
        return is_below or self._has_assignment_stamp(folder)

    def _has_assignment_stamp(self, folder: Folder) -> bool:
        work = folder.child(self.assignment)
        return work is not None and course_tree.is_stamped(work)

    def _is_loose_work(self, file: File) -> bool:
        if self.survey.glance(file) == self.assignment:
            return True
        return self.survey.read(file).answers(self.assignment) or self._is_unreadable(file)

    def _is_unreadable(self, file: File) -> bool:
        is_linked_folder = bool(file.problem) and "." not in file.name
        is_damaged = bool(self.survey.read(file).problem)
        return not file.unsafe and (is_linked_folder or is_damaged or names.is_archive(file.name))

    def _is_started(self, file: File) -> bool:
        reading = self.survey.read(file)
        return reading.answers(self.assignment) and not reading.is_blank

    def _is_released(self, entry: Item) -> bool:
        if entry.name not in self.released:
            return False
        return not any(names.is_notebook(name) for name, _ in listing(entry))

    def _is_bundle(self, entry: Item) -> bool:
        return isinstance(entry, Folder) or names.is_zip(entry.name)

    def _is_folder(self, entry: Item) -> bool:
        return self.survey.as_folder(entry) is not None

    def _has_our_name(self, entry: Item) -> bool:
        return self._original(entry) in self.our_names

    def _original(self, entry: Item) -> str:
        return entry.name.casefold() if isinstance(entry, Folder) else names.original(entry.name)


def _outside(folder: Folder, inner: Item) -> list[File]:
    """The files of `folder` that are not in its entry `inner`."""
    others = [item for item in folder.items() if item.path != inner.path]
    return [file for item in others for _, file in listing(item)]
