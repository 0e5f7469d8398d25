"""Who is in the class, and whose work each result is."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from autograder.marks import groups
from autograder.marks.people import Directory, Person
from autograder.marks.result import Result


@dataclass
class Group:
    """Those who get one mark: partners, or a student alone."""

    people: list[Person] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    absent: list[Person] = field(default_factory=list)  # those who have no result of their own
    keys: dict[str, list[str]] = field(default_factory=dict)  # the roster's, by student


@dataclass
class Matches:
    groups: list[Group]
    unmatched: list[Result]


def match(people: list[Person], results: Iterable[Result]) -> Matches:
    results = list(results)
    people = [replace(p, group="") if groups.is_none(p.group) else p for p in people]
    by_name: dict[str | int, Group] = defaultdict(Group)
    group_of = [by_name[groups.normal(p.group) or position] for position, p in enumerate(people)]
    directory = Directory(people, [result.identity for result in results])
    unmatched, present = [], set()
    for result in results:
        owner, members = directory.find(result.student, result.identity)
        if owner is not None:
            group_of[owner].results.append(result)
            group_of[owner].keys[result.student] = people[owner].keys
            present.add(owner)
        elif members:
            group_of[members[0]].results.append(result)
        else:
            unmatched.append(result)
    for position, (person, group) in enumerate(zip(people, group_of)):
        group.people.append(person)
        if position not in present:
            group.absent.append(person)
            group.keys[person.student] = person.keys
    return Matches(list(by_name.values()), unmatched)
