"""What each file under the paths is. It is worked out once, and only if somebody asks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.intake import archives, limits, names
from autograder.intake.handouts import Handout, Reading, recognise
from autograder.intake.tree import File, Folder, Item, NotRead

_HEAD = 64_000  # bytes, which reach a notebook's first answer unless a figure comes before it
_LONG_HEAD = 3_000_000
_MARKS = [re.compile(rb'"grade_id": ?"([\w-]+)"'), re.compile(rb"def (_?[^\W_]++_\w++)\(")]


class Survey:
    """Only looking in vain counts against its effort, so that a class may be of any size."""

    def __init__(self, handouts: Sequence[Handout]) -> None:
        self.handouts = handouts
        self._effort = 0
        self._readings: dict[File, Reading] = {}
        self._zips: dict[File, Folder | None] = {}
        self._starts: dict[File, str | None] = {}
        self._assignments: dict[bytes, set[str]] = defaultdict(set)
        for handout in handouts:
            for mark in handout.names | handout.cell_ids:
                self._assignments[mark.encode()].add(handout.assignment)

    def is_spent(self) -> bool:
        return self._effort > limits.MAX_EFFORT

    def renew(self) -> None:
        """Allow the whole effort again, so that one path or student cannot hide the next."""
        self._effort = 0

    def as_folder(self, item: Item) -> Folder | None:
        """A folder, or a zip that can be opened. Loading any other zip gives the cause."""
        if isinstance(item, Folder):
            return item
        if names.is_zip(item.name) and item not in self._zips and not self.is_spent():
            self._zips[item] = self._unzip(item)
        return self._zips.get(item)

    def _unzip(self, file: File) -> Folder | None:
        try:
            if file.members:  # a zip on disk is opened anyway
                self._effort += limits.EFFORT_OF_A_FILE + archives.weight(file) // 2
                self._effort += limits.EFFORT_OF_AN_ENTRY * archives.count_entries(file)
            return archives.unzip(file)
        except NotRead:
            return None

    def walk(self, item: Item) -> Iterator[File]:
        """Its files, and those in its zips, for as long as the effort lasts."""
        if folder := self.as_folder(item):
            for inner in folder.items():
                yield from self.walk(inner)
                if self.is_spent():
                    return
        elif isinstance(item, File):
            if not names.is_work(item.name):
                self._effort += limits.EFFORT_OF_A_NAME
            yield item

    def answers(self, item: Item, assignment: str) -> Iterator[Reading]:
        """Of the files in it, those that answer `assignment`."""
        return (each for each in map(self.read, self.walk(item)) if each.answers(assignment))

    def read(self, file: File) -> Reading:
        if not names.may_answer(file.name):
            return Reading()
        if file not in self._readings:
            if self.is_spent():
                return Reading.of_unread(file.name, "is not looked into")
            self._readings[file] = self._read(file)
        return self._readings[file]

    def _read(self, file: File) -> Reading:
        try:
            if not names.is_work(file.name) and b'"cell' not in archives.head(file, _HEAD):
                self._effort += limits.EFFORT_OF_A_FILE
                return Reading()
            reading = recognise(file.name, archives.read(file, limits.MAX_FILE), self.handouts)
        except NotRead as refusal:
            self._effort += limits.EFFORT_OF_A_FILE + refusal.wasted
            return Reading.of_unread(file.name, str(refusal))
        if not reading.is_clear:
            # One student's file must not use up the effort of a whole class.
            self._effort += min(reading.effort, limits.MAX_EFFORT // 3)
        return replace(reading, cells=[])

    def assignment_at_start(self, file: File) -> str | None:
        """The one assignment whose own cells or functions show at the start of a file.

        This spares parsing a whole class only to list it. It never rules a file out.
        """
        if self.is_spent() or not (names.is_notebook(file.name) or names.is_script(file.name)):
            return None
        if file not in self._starts:
            try:
                shown = self._shown(file, _HEAD) or self._shown(file, _LONG_HEAD)
            except NotRead:
                return None
            self._starts[file] = shown.pop() if len(shown) == 1 else None
        return self._starts[file]

    def _shown(self, file: File, length: int) -> set[str]:
        head = archives.head(file, length)
        found = [self._assignments.get(mark) for marks in _MARKS for mark in marks.findall(head)]
        return {next(iter(each)) for each in found if each and len(each) == 1}
