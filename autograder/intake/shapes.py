"""Tell what a file or a folder is: a class, one student's work, or neither."""

from collections.abc import Sequence

from autograder.intake import course_tree, lms, names
from autograder.intake.handouts import Handout
from autograder.intake.sources import listing
from autograder.intake.survey import Survey
from autograder.intake.tree import File, Folder, Item


class Shapes:
    def __init__(self, assignment: str, handouts: Sequence[Handout], by_folder: bool) -> None:
        self.assignment = assignment
        self.by_folder = by_folder
        self.survey = Survey(handouts)
        self._answering_in: dict[str, list[Item]] = {}
        self._downloads: dict[str, bool] = {}
        ours = [handout for handout in handouts if handout.assignment == assignment]
        self.our_names = {assignment.casefold(), *(h.notebook.casefold() for h in ours)}
        self.released = {file.partition("/")[0] for handout in ours for file in handout.files}
        self.assignments = {handout.assignment.casefold() for handout in handouts}

    # Which is it: a class, a wrapper around one, or one student's work?

    def is_class(self, folder: Folder) -> bool:
        if course_tree.submitted(folder) or self.is_download(folder):
            return True
        if self._is_working_folder(folder):
            return False
        return self._has_several_owners(folder) or self.wrapped(folder) is not None

    def wrapped(self, folder: Folder) -> Folder | None:
        """The class inside, if `folder` is only a wrapper."""
        if self.is_download(folder) or self._has_several_owners(folder):
            return None
        entries = self.answering(folder) or self.possible_students(folder)
        inner = self.survey.as_folder(entries[0]) if entries else None
        if not inner or self._is_students_own(inner):
            return None
        return inner if self.is_class(inner) else None

    def _is_students_own(self, folder: Folder) -> bool:
        """Whether a folder that is alone under a path holds nothing that makes it a wrapper."""
        if self._has_assignment_stamp(folder):
            return True
        entries = self.answering(folder)
        if not entries or self.is_download(folder) or any(map(self.is_folder, entries)):
            return False
        if self.by_folder or all(map(self.has_our_name, entries)):
            return True
        return len(set(map(self._original, entries + self.possible_students(folder)))) == 1

    def _is_working_folder(self, folder: Folder) -> bool:
        """Whether this is a copy of the release, in which somebody has started the notebook."""
        ours = [file for file in folder.files if self.has_our_name(file)]
        return folder.checkout and any(map(self._is_started, ours))

    def _has_several_owners(self, folder: Folder) -> bool:
        owners = set(map(self._owner, self.answering(folder)))
        if len(owners) > 1:
            return True
        if owners == {""}:  # beside a student's own notebook, other folders are theirs too
            return False
        if not owners and self.survey.is_spent() and not any(map(self._is_bundle, folder.items())):
            return False  # a heap of files that answer nothing is refused once, not file by file
        return len(owners | set(map(self._owner, self.possible_students(folder)))) > 1

    def _owner(self, entry: Item) -> str:
        """Equal for entries that are surely one person's, and empty for the handout's name."""
        if names.is_numbered(entry.name):  # a browser numbers different people's files alike
            return entry.name
        return "" if self.has_our_name(entry) else self._original(entry)

    def answering(self, folder: Folder) -> list[Item]:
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

    def possible_students(self, folder: Folder) -> list[Item]:
        """The first entries that look like work handed in, even if nothing in them can be read."""
        found: list[Item] = []
        for entry in folder.items():
            if entry in self.answering(folder) or self._looks_handed_in(entry):
                found.append(entry)
            if len(set(map(self._owner, found))) > 1:
                break
        return found

    def _looks_handed_in(self, entry: Item) -> bool:
        if self.is_released(entry):
            return False
        if not self.is_folder(entry):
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

    # What one entry is.

    def is_collected(self, folder: Folder) -> bool:
        """Whether this is nbgrader's submitted/<student>/<assignment>."""
        is_assignment = folder.name.casefold() in self.assignments
        return is_assignment and course_tree.above(folder, 2) == course_tree.SUBMITTED

    def is_download(self, folder: Folder) -> bool:
        if folder.path not in self._downloads:
            self._downloads[folder.path] = bool(lms.believed(folder.items()))
        return self._downloads[folder.path]

    def is_in_tree(self, folder: Folder) -> bool:
        is_below = course_tree.above(folder, 1) == course_tree.SUBMITTED
        return is_below or self._has_assignment_stamp(folder)

    def _has_assignment_stamp(self, folder: Folder) -> bool:
        work = folder.child(self.assignment)
        return work is not None and course_tree.is_stamped(work)

    def is_loose_work(self, file: File) -> bool:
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

    def is_released(self, entry: Item) -> bool:
        if entry.name not in self.released:
            return False
        return not any(names.is_notebook(name) for name, _ in listing(entry))

    def _is_bundle(self, entry: Item) -> bool:
        return isinstance(entry, Folder) or names.is_zip(entry.name)

    def is_folder(self, entry: Item) -> bool:
        return self.survey.as_folder(entry) is not None

    def has_our_name(self, entry: Item) -> bool:
        return self._original(entry) in self.our_names

    def _original(self, entry: Item) -> str:
        return entry.name.casefold() if isinstance(entry, Folder) else names.original(entry.name)
