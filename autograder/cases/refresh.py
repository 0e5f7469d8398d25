"""Bring stale cases up to date. Inputs are kept while they serve; only the rest are drawn."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder import files, pool, progress
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.cases.fingerprints import Fingerprints
from autograder.cases.store import Stored
from autograder.errors import UserError


@dataclass(frozen=True)
class Target:
    """A set of cases: its seed, where it is stored now, and where the fresh one goes."""

    seed: int | str
    old: Path
    new: Path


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

    with pool.processes(len(todo)) as workers:
        finished = workers.finished(_refresh, todo, arguments)
        for name, future in progress.bar(finished, "Making cases", len(todo)):
            try:
                if conflicts := future.result():
                    found.conflicts[name] = conflicts
            except UserError as error:
                found.problems[name] = str(error)
    return found


def _refresh(root: Path, of: str, name: str, targets: list[Target], compare: bool) -> list[str]:
    assignment = Assignment.at(root, of)
    with assignment.at_hand():
        return _make(assignment, name, targets, compare)


def _make(assignment: Assignment, name: str, targets: list[Target], compare: bool) -> list[str]:
    # hypothesis is slow to import
    from autograder.cases import catalogue, conflicts, evidence, generate, pasted

    exercise, prints = catalogue.Exercise(assignment, name), Fingerprints.of(assignment)
    now = {"strategies": prints.strategies(name), "solutions": prints.solutions(name)}
    now["mistakes"] = files.digest([form.source for form in exercise.forms])

    def is_same(stored: Stored, **parts: object) -> bool:
        """A file of format 1 records no parts, and its inputs are kept."""
        if len(stored.content.get("checks", [])) != len(exercise.checks):
            return False
        return all(stored.made_from.get(part, value) == value for part, value in parts.items())

    hidden = Stored.read(assignment.hidden_cases, name)
    if is_same(hidden, strategies=now["strategies"], solutions=now["solutions"]):
        pasted.check(exercise, hidden)
    smallest = hidden.smallest() if is_same(hidden, strategies=now["strategies"]) else []
    if not (smallest and is_same(hidden, **now)):
        smallest = generate.smallest_inputs(exercise, smallest)
    found = []
    for target in targets:
        stored, seed = Stored.read(target.old, name), files.digest(target.seed)
        kept = stored.inputs() if is_same(stored, seed=seed, strategies=now["strategies"]) else []
        if kept and is_same(stored, **now):
            cases = generate.serving(exercise, kept)
        else:
            cases = generate.draw(exercise, str(target.seed), smallest, kept)
        if compare and not (kept and is_same(stored, solutions=now["solutions"])):
            found += conflicts.find(exercise, cases)
        made_from: dict = {"everything": prints.everything(name, target.seed), "seed": seed, **now}
        if target.seed != store.PUBLIC:
            made_from["smallest"] = dict(enumerate(smallest))
        store.write(target.new, evidence.record(exercise, cases), made_from)
    return list(dict.fromkeys(found))
