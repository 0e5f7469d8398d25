"""Find whose a piece of work is, among the people of a roster or of an LMS's sheet."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from autograder.intake import Identity
from autograder.marks import groups
from autograder.sheet import folded, whole

_TELLING = re.compile(r"\d+|[+#]|-\Z")  # what tells 1.1 from 11, and A+ from A-


@dataclass
class Person:
    student: str  # the id for one who hands nothing in
    identity: Identity
    keys: list[str]  # the `key` of each login, number, address and name that they go by
    group: str = ""
    written: list[str] = field(default_factory=list)  # the same, as they are written

    @classmethod
    def known_as(cls, student: str, identity: Identity, cells: list[str], group: str) -> "Person":
        """An address goes by its login too, and a name also with its last name first."""
        written = {way for cell in cells for way in (cell, cell.partition("@")[0], whole(cell))}
        keys = {key(order) for text in written for order in _orders(text)}
        return cls(student, identity, sorted(keys - {""}), group, sorted(written - {""}))


def key(text: str) -> str:
    """The same whatever the case, spacing and punctuation. Two people may share one."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


class Directory:
    """People and groups are given by their positions in `people`. In doubt it finds nobody."""

    def __init__(self, people: Sequence[Person], uploaders: Iterable[Identity]) -> None:
        self._people = people
        self._names, self._groups = Index(), Index()
        self._by_id: dict[tuple[str, str], int] = {}
        for position, person in enumerate(people):
            who = person.identity
            self._names.add(position, [person.student, who.name, *person.written], person.keys)
            self._groups.add(position, [person.group, as_in_zip(person.group)])
            if who.lms_id:
                self._by_id[who.lms, who.lms_id] = position
        # Moodle numbers a download by participant or by group, and the two kinds of id overlap.
        self._is_by_participant = any(map(self._is_participant, uploaders))

    def find(
        self, student: str, who: Identity, keys: Sequence[str] = ()
    ) -> tuple[int | None, list[int]]:
        """Who handed the work in, and the members of the group that it is named for.

        `keys` are those of the student in another list.
        """
        name = who.name or student
        # Canvas drops all punctuation, so its names are only keys.
        named = self._groups.by_key(name) if who.lms == "canvas" else self._groups.find(name)
        owner = None if named and who.lms == "moodle" else self._owner(student, who, keys)
        if owner is not None:  # Canvas gives a group's work the id of one member
            is_groups = who.lms == "canvas" and owner in named
            named = {p for p in named if is_groups and self._group(p) == self._group(owner)}
        is_one_group = len(set(map(self._group, named))) == 1
        return owner, sorted(named) if is_one_group else []

    def _owner(self, student: str, who: Identity, keys: Sequence[str]) -> int | None:
        if who.lms and self._people and who.lms == self._people[0].identity.lms:
            is_persons = who.lms != "moodle" or self._is_by_participant or self._is_participant(who)
            return self._by_id.get((who.lms, who.lms_id)) if is_persons else None
        number = "" if who.lms == "moodle" else who.lms_id  # Moodle's mean nothing elsewhere
        by_name = self._names.by_key if who.lms == "canvas" else self._names.find
        clues = [self._names.find(number), self._names.find(student), by_name(who.name)]
        found = _agreed(clues) or _agreed([*clues, *map(self._names.by_key, keys)])
        return found[0] if found else None

    def _group(self, position: int) -> str:
        return groups.normal(self._people[position].group)

    def _is_participant(self, who: Identity) -> bool:
        position = self._by_id.get(("moodle", who.lms_id))
        if who.lms != "moodle" or position is None or self._groups.find(who.name):
            return False
        person = self._people[position]
        known = " ".join([person.identity.name, *person.written, *person.keys])
        return not who.name or bool(_words(who.name) & _words(known))


class Index:
    """Names, by position. It forgives case, spacing and punctuation that tells nothing."""

    def __init__(self) -> None:
        self._written: dict[str, dict[int, list[str]]] = defaultdict(dict)  # by key and position

    def add(self, position: int, written: list[str], keys: Sequence[str] = ()) -> None:
        for each in {*keys, *map(key, written)} - {""}:
            self._written[each][position] = [_spelling(w) for w in written if key(w) == each]

    def by_key(self, text: str) -> set[int]:
        return set(self._written.get(key(text), ()))

    def find(self, text: str) -> set[int]:
        """Those who are written so, or else who differ only in punctuation that tells nothing."""
        candidates, text = self._written.get(key(text), {}), _spelling(text)
        exact = {position for position, ways in candidates.items() if text in ways}
        return exact or {
            position
            for position, ways in candidates.items()
            if not ways or _TELLING.findall(text) in map(_TELLING.findall, ways)
        }


def as_in_zip(name: str) -> str:
    """A name without the characters that Moodle keeps out of file names."""
    return re.sub(r"""[&<>"`|':\\/*?]""", "", html.unescape(name))


def _agreed(clues: list[set[int]]) -> list[int]:
    """The one person who fits every clue that fits anybody."""
    telling = [clue for clue in clues if clue]
    fitting = set.intersection(*telling) if telling else set()
    return list(fitting) if len(fitting) == 1 else []


def _spelling(text: str) -> str:
    return folded(unicodedata.normalize("NFKC", text))


def _orders(name: str) -> list[str]:
    """Nothing says where the last name begins in "Jo van der Berg"."""
    words = name.replace(",", " ").split()
    if len(words) > 8 or any(map(str.isdigit, words)):  # it is no name
        return [name]
    return [" ".join(words[start:] + words[:start]) for start in range(len(words))]


def _words(name: str) -> set[str]:
    """Without their accented letters, which a spreadsheet may have garbled."""
    words = re.split(r"[\s_-]+", unicodedata.normalize("NFC", as_in_zip(name)).casefold())
    return {re.sub(r"[^a-z]", "", word) or word for word in words} - {""}
