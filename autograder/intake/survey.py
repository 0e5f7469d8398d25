"""Look into the files under one path, no further than it takes to tell whose they are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.intake import archives, limits, names
from autograder.intake.handouts import Handout, Reading, recognise
from autograder.intake.tree import File, Folder, Item, Refused

_HEAD = 64_000  # bytes, which reach a notebook's first answer unless a figure comes before it
_LONG_HEAD = 3_000_000
_MARKS = [re.compile(rb'"grade_id": ?"([\w-]+)"'), re.compile(rb"def (_?[^\W_]++_\w++)\(")]


class Survey:
    """Only looking in vain counts against its effort, so that a class may be of any size."""

    def __init__(self, handouts: Sequence[Handout]) -> None:
        self.handouts = handouts
        self.effort = 0
        self._readings: dict[File, Reading] = {}
        self._zips: dict[File, Folder | None] = {}
        self._owners: dict[bytes, set[str]] = defaultdict(set)
        for handout in handouts:
            for mark in handout.names | handout.cell_ids:
                self._owners[mark.encode()].add(handout.assignment)

    def is_spent(self) -> bool:
        return self.effort > limits.MAX_EFFORT

    def as_folder(self, item: Item) -> Folder | None:
        """A folder, or a zip that can be opened. Loading any other zip gives the cause."""
        if isinstance(item, Folder):
            return item
        if names.is_zip(item.name) and item not in self._zips:
            self._zips[item] = self._unzip(item)
        return self._zips.get(item)

    def _unzip(self, file: File) -> Folder | None:
        if self.is_spent():
            return None
        try:
            if file.members:  # a zip on disk is opened anyway
                self.effort += limits.EFFORT_OF_A_FILE + archives.weight(file) // 2
                self.effort += limits.EFFORT_OF_AN_ENTRY * archives.count_entries(file)
            return archives.unzip(file)
        except Refused:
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
                self.effort += limits.EFFORT_OF_A_NAME
            yield item

    def read(self, file: File) -> Reading:
        if not names.may_answer(file.name):
            return Reading()
        if file not in self._readings:
            reading = self._read(file)
            # Any other .json or .txt is data.
            is_data = not (reading.handouts or names.is_work(file.name))
            self._readings[file] = Reading() if is_data else replace(reading, cells=[])
        return self._readings[file]

    def _read(self, file: File) -> Reading:
        if self.is_spent():
            return Reading(problem="is not looked into")
        try:
            if not names.is_work(file.name) and b'"cell' not in archives.head(file, _HEAD):
                self.effort += limits.EFFORT_OF_A_FILE
                return Reading()
            reading = recognise(file.name, archives.read(file, limits.MAX_FILE), self.handouts)
        except Refused as refusal:
            self.effort += limits.EFFORT_OF_A_FILE + refusal.wasted
            return Reading(problem=str(refusal))
        if not reading.is_clear:
            # One student's file must not use up the effort of a whole class.
            self.effort += min(reading.effort, limits.MAX_EFFORT // 3)
        return reading

    def glance(self, file: File) -> str | None:
        """The one assignment whose own cells or functions show at the start of a file."""
        if self.is_spent() or not (names.is_notebook(file.name) or names.is_script(file.name)):
            return None
        try:
            shown = self._shown(file, _HEAD) or self._shown(file, _LONG_HEAD)
        except Refused:
            return None
        return shown.pop() if len(shown) == 1 else None

    def _shown(self, file: File, length: int) -> set[str]:
        head = archives.head(file, length)
        owners = [self._owners.get(mark) for marks in _MARKS for mark in marks.findall(head)]
        return {next(iter(owner)) for owner in owners if owner and len(owner) == 1}
