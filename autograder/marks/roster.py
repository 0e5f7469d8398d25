"""Who is in the class, and whose work each result is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.intake import Identity
from autograder.marks.result import Result


@dataclass
class Person:
    student: str  # the id for one who hands nothing in
    identity: Identity
    keys: list[str]  # the `key` of each login, number, address and name that they go by
    group: str = ""


@dataclass
class Group:
    """Those who get one mark: partners, or a student alone."""

    people: list[Person] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    absent: list[Person] = field(default_factory=list)  # those who have no result of their own
    keys: dict[str, list[str]] = field(default_factory=dict)  # by a result's student: its owner's


@dataclass
class Matches:
    groups: list[Group]
    unmatched: list[Result]


def key(text: str) -> str:
    """The same whatever the case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def match(people: list[Person], results: Iterable[Result]) -> Matches:
    groups, by_key = defaultdict[str, Group](Group), defaultdict[str, list[Person]](list)
    for person in people:
        groups[_group(person)].people.append(person)
        for each in {*person.keys, f"{person.identity.lms}/{person.identity.lms_id}"}:
            by_key[each].append(person)
    unmatched, present = [], set()
    for result in results:
        named = f"group/{key(result.identity.name or result.student)}"
        # Moodle numbers groups and people alike, so there a group's name comes first.
        is_groups = result.identity.lms == "moodle" and named in groups
        if not is_groups and (owner := _owner(result, by_key)):
            groups[_group(owner)].results.append(result)
            groups[_group(owner)].keys[result.student] = owner.keys
            present.add(id(owner))
        elif named in groups:
            groups[named].results.append(result)
        else:
            unmatched.append(result)
    for group in groups.values():
        group.absent = [person for person in group.people if id(person) not in present]
    return Matches(list(groups.values()), unmatched)


def _group(person: Person) -> str:
    return f"group/{key(person.group)}" if person.group else f"alone/{id(person)}"


def _owner(result: Result, by_key: dict[str, list[Person]]) -> Person | None:
    """By the LMS's id, else by the student's id or name where exactly one person has it."""
    who = result.identity
    if who.lms_id and len(found := by_key.get(f"{who.lms}/{who.lms_id}", [])) == 1:
        return found[0]
    number = "" if who.lms == "moodle" else who.lms_id  # Moodle's mean nothing elsewhere
    for each in filter(None, map(key, [number, result.student, who.name])):
        if len(found := by_key.get(each, [])) == 1:
            is_namesake = who.lms and found[0].identity.lms == who.lms  # with another id there
            if not is_namesake:
                return found[0]
    return None
