"""Whose work is it? The five rules of docs/submissions.md, in their order.

`layout` applies the first three to the paths, and `choice` the last two to one attempt.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from posixpath import basename, dirname

from autograder.intake import course_tree, downloads, limits, names
from autograder.intake.handouts import Handout, Reading, named_in, released_names
from autograder.intake.lms import Claim
from autograder.intake.sources import listing
from autograder.intake.survey import Survey
from autograder.intake.tree import File, Folder, Item

Readings = dict[str, Reading]  # by each file's path among those of one student or folder


# Rule 1. Only files that answer this assignment count.


def answering(handout: Handout, readings: Readings) -> list[str]:
    """The files that resemble `handout` most, apart from those that are named for its twin."""
    found, named = [], []
    for name, reading in readings.items():
        siblings = [h for h in reading.handouts if h.assignment == handout.assignment]
        if handout in siblings and handout in named_in(name, siblings):
            found.append(name)
            if handout in named_in(name, reading.handouts):
                named.append(name)
    return named or found


def helpers(readings: Readings) -> set[str]:
    """The scripts that another of these files imports. They are part of its work."""
    scripts = {names.stem(basename(name)) for name in readings if names.is_script(name)}
    imported = {
        module
        for name, reading in readings.items()
        for module in reading.imports & scripts
        if basename(name) != f"{module}.py"
    }
    return {n for n in readings if names.is_script(n) and names.stem(basename(n)) in imported}


# Rule 2. An LMS's or nbgrader's names are believed, where they are consistent with that system.


def named_by_lms(items: Sequence[Item]) -> list[Claim]:
    """Those of one folder's entries whose names are believed."""
    claims = []
    for item in items:
        entry = downloads.parse(names.printable(item.name), isinstance(item, Folder))
        if entry and not (isinstance(item, File) and item.unsafe):
            claims.append((item, entry))
    doubted = _not_from_canvas([entry for _, entry in claims if entry.identity.lms == "canvas"])
    return [(item, entry) for item, entry in claims if entry.student not in doubted]


def _not_from_canvas(entries: list[downloads.Upload]) -> set[str]:
    """A course code and a student number look like Canvas's ids, but break its rules."""
    by_upload, by_user = defaultdict(list), defaultdict(set)
    for entry in entries:
        by_user[entry.identity.lms_id].add(entry.student)
        if entry.order:
            by_upload[entry.order].append(entry)
    doubted = set()
    for students in by_user.values():
        if len(students) > 1:  # a user has one name
            doubted |= students
    for uploads in by_upload.values():
        if len({(entry.student, names.original(entry.file)) for entry in uploads}) > 1:
            doubted |= {entry.student for entry in uploads}  # an upload is one file
    # Canvas renames a file that is uploaded again, and a class has more than one name in it.
    is_repeated = len({(entry.student, entry.file) for entry in entries}) < len(entries)
    if is_repeated and len({entry.identity.name for entry in entries}) == 1:
        doubted |= {entry.student for entry in entries}
    return doubted


def is_named_by_a_system(folder: Folder) -> bool:
    """Whether this is an LMS's download or nbgrader's tree, and so a class of any size."""
    return bool(course_tree.submitted(folder) or named_by_lms(folder.items()))


# Rule 3. Otherwise each entry directly under PATH is a student. Wrappers are skipped.


class ClassFinder:
    """Tells which entries under a PATH are students. It reads no further than it must."""

    def __init__(self, survey: Survey, assignment: str, by_folder: bool) -> None:
        self.survey, self.assignment, self.by_folder = survey, assignment, by_folder
        self.released_names = released_names(assignment, survey.handouts)
        ours = [handout for handout in survey.handouts if handout.assignment == assignment]
        self.released = {file.partition("/")[0] for handout in ours for file in handout.files}
        self._with_answers: dict[str, list[Item]] = {}  # kept, as the effort may run out later

    def way_to_class(self, folder: Folder, is_path: bool = True) -> list[Folder]:
        """The wrappers from `folder` down, and last the class. Empty if it is one student's."""
        if not is_path and course_tree.has_stamped(folder, self.assignment):
            return []
        if is_named_by_a_system(folder):
            return [folder]
        if self._is_working_copy(folder):
            return []
        students = self.first_students(folder, is_path)
        if self._are_several(students, is_path):
            return [folder]
        inner = self.survey.as_folder(students[0]) if students else None
        way = self.way_to_class(inner, is_path=False) if inner else []
        return [folder, *way] if way else []

    def first_students(self, folder: Folder, is_path: bool = True) -> list[Item]:
        """Enough of the entries that may be students to show whether there are several."""
        if folder.path not in self._with_answers:
            self._with_answers[folder.path] = self._holding_answers(folder)
        found = list(self._with_answers[folder.path])
        only_files = found and not any(map(self.survey.as_folder, found))
        if self.by_folder and only_files and not is_path:
            return found[:1]
        if found and all(self._owner(entry, is_path) is None for entry in found):
            return found  # beside a student's own notebook, other folders are theirs too
        # A heap of files that answer nothing is refused once, and not file by file.
        is_heap = not found and self.survey.is_spent() and not any(map(_is_bundle, folder.items()))
        for entry in folder.items():
            if self._are_several(found, is_path) or (is_heap and found):
                break
            if entry not in found and self._looks_handed_in(entry):
                found.append(entry)
        return found

    def _holding_answers(self, folder: Folder) -> list[Item]:
        clear: list[Item] = []
        by_chance: list[Item] = []
        for entry in folder.items():
            # Of three owners, one may still be the blank handout or a helper.
            if self.survey.is_spent() or len(set(map(self._owner, clear))) > 2:
                break
            if any(reading.is_clear for reading in self.survey.answers(entry, self.assignment)):
                clear.append(entry)
            elif any(self.survey.answers(entry, self.assignment)):
                by_chance.append(entry)
        found = clear or by_chance
        readings = {each.name: self.survey.read(each) for each in found if isinstance(each, File)}
        unnamed = {each.name for each in found if self._owner(each) is None}
        handouts = {name for name in unnamed & readings.keys() if readings[name].is_blank}
        spare = helpers(readings) | handouts
        return [entry for entry in found if entry.name not in spare] or found

    def _are_several(self, entries: list[Item], is_path: bool) -> bool:
        return len({self._owner(entry, is_path) for entry in entries}) > 1

    def _owner(self, entry: Item, is_path: bool = True) -> str | None:
        """Equal for entries that are surely one person's. The released name names nobody."""
        # A browser numbers different people's downloads as it does one person's copies.
        if names.is_numbered(entry.name) and (is_path or _is_bundle(entry)):
            return entry.name
        return None if self.has_released_name(entry) else _original(entry)

    def _is_working_copy(self, folder: Folder) -> bool:
        """Whether this is a copy of the release, in which somebody has started the notebook."""
        ours = map(self.survey.read, filter(self.has_released_name, folder.files))
        return folder.checkout and any(r.answers(self.assignment) and not r.is_blank for r in ours)

    def _looks_handed_in(self, entry: Item) -> bool:
        """A student with nothing to grade is still a student."""
        if self.is_released(entry):
            return False
        if isinstance(entry, File) and not self.survey.as_folder(entry):
            return self._is_unreadable(entry)
        files = list(self.survey.walk(entry))
        if not files or self.survey.is_spent():  # what was not looked into may be anybody's work
            return True
        return any(
            names.is_notebook(file.name)
            or names.is_document(file.name)
            or self._is_unreadable(file)
            for file in files
        )

    def is_student(self, file: File) -> bool:
        """Of a file that lies loose in a class."""
        if self.survey.assignment_at_start(file) == self.assignment:
            return True
        return self.survey.read(file).answers(self.assignment) or self._is_unreadable(file)

    def _is_unreadable(self, file: File) -> bool:
        is_linked_folder = bool(file.problem) and "." not in file.name
        is_damaged = bool(self.survey.read(file).problem)
        return not file.unsafe and (is_linked_folder or is_damaged or names.is_archive(file.name))

    def is_released(self, entry: Item) -> bool:
        if entry.name not in self.released:
            return False
        return not any(names.is_notebook(name) for name, _ in listing(entry))

    def has_released_name(self, entry: Item) -> bool:
        return _original(entry) in self.released_names


def _is_bundle(entry: Item) -> bool:
    return isinstance(entry, Folder) or names.is_zip(entry.name)


def _original(entry: Item) -> str:
    return entry.name.casefold() if isinstance(entry, Folder) else names.original(entry.name)


# Rule 4. Of copies of one name in a student's folder, the best counts.


def candidates(found: list[str], handout: Handout, readings: Readings) -> list[str]:
    """Of the answering files, those that could be the student's work, likeliest first."""
    imported = helpers(readings)
    own = [name for name in found if name not in imported] or found
    started = [name for name in own if not readings[name].is_blank] or own
    clear = [name for name in started if readings[name].is_clear] or started
    # However little a copy of the work resembles the handout, it is still a copy.
    originals = set(map(names.original, clear))
    copies = [name for name in started if names.original(name) in originals]
    released = f"{handout.notebook}.ipynb"
    return sorted(copies, key=lambda name: (basename(name) != released, names.rank(name)))


# Rule 5. A student with several different answering files, and nothing to order them by, is held.


def are_copies(found: list[str], handout: Handout, files: dict[str, bytes]) -> bool:
    """Copies share a name, and lie in one folder or in folders within each other."""
    first, *others = found
    if names.original(first) == handout.notebook.casefold():
        # Two people's files may be identical, but not if one of them has the released name.
        others = [name for name in others if files[name] != files[first]]
    has_one_name = all(names.original(name) == names.original(first) for name in others)
    folders = sorted({f"/{dirname(name)}/".replace("//", "/") for name in found})
    is_nested = all(inner.startswith(outer) for outer, inner in pairwise(folders))
    return has_one_name and is_nested and len(found) <= limits.MAX_COPIES
