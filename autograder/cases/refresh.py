"""Bring stale cases up to date. Inputs are kept while they are valid; only the rest are drawn."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder import importing, pool, progress
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.cases.store import Target
from autograder.errors import UserError


@dataclass
class Refreshed:
    problems: dict[str, str] = field(default_factory=dict)  # by exercise: why it has no cases
    conflicts: dict[str, list[str]] = field(default_factory=dict)  # see conflicts.py


def into(assignment: Assignment, seed: int | str, folder: Path) -> None:
    """For a set of cases that is not the released one."""
    for problem in refresh(assignment, [Target(seed, folder, folder)]).problems.values():
        raise UserError(problem)


def refresh(
    assignment: Assignment,
    targets: list[Target],
    compare: bool = False,
    only: Collection[str] | None = None,
) -> Refreshed:
    """With `compare`, changed solutions and inputs are tried on the kept answers too."""
    todo: dict[str, list[Target]] = {}
    for target in targets:
        for name in store.stale(assignment, target.seed, target.old):
            if only is None or name in only:
                todo.setdefault(name, []).append(target)
    found = Refreshed()
    if not todo:
        return found

    def arguments(name: str) -> tuple:
        return assignment.root, assignment.name, name, todo[name], compare

    with pool.local_workers(len(todo)) as workers:
        finished = workers.finished(_refresh, todo, arguments)
        for name, future in progress.bar(finished, "Making cases", len(todo)):
            try:
                if conflicts := future.result():
                    found.conflicts[name] = conflicts
            except UserError as error:
                found.problems[name] = str(error)
    return found


def _refresh(root: Path, of: str, name: str, targets: list[Target], compare: bool) -> list[str]:
    from autograder.cases.making import Maker  # hypothesis is slow to import

    assignment = Assignment.at(root, of)
    with importing.working_in(assignment.source):
        maker = Maker(assignment, name, compare)
        conflicts = [line for target in targets for line in maker.make(target)]
    return list(dict.fromkeys(conflicts))
