"""Make one exercise's cases again. All that is still valid is kept, and only the rest is drawn."""

import json
from functools import cached_property

from autograder import files
from autograder.assignment import Assignment
from autograder.cases import catalogue, conflicts, crashing, evidence, generate, pasted, store
from autograder.cases.fingerprints import Fingerprints
from autograder.cases.store import Input, Stored, Target
from autograder.errors import UserError
from autograder.sandbox import wire
from boostlab.cases import FORMAT


class Maker:
    """With `compare`, changed solutions and inputs are tried on the kept answers too."""

    def __init__(self, assignment: Assignment, name: str, compare: bool) -> None:
        self.name, self.compare = name, compare
        self.exercise = catalogue.Exercise(assignment, name)
        self.prints = Fingerprints.of(assignment)
        self.now = {
            "strategies": self.prints.strategies(name),
            "solutions": self.prints.solutions(name),
            "mistakes": files.digest([form.source for form in self.exercise.forms]),
        }
        self.hidden = Stored.read(assignment.hidden_cases, name)
        if self._has_same(self.hidden, "strategies", "solutions"):
            pasted.check(self.exercise, self.hidden)

    def make(self, target: Target) -> list[str]:
        """Returns the conflicts. If there are any, no cases are written."""
        stored, seed = Stored.read(target.old, self.name), files.digest(target.seed)
        everything = self.prints.everything(self.name, target.seed, self.now["solutions"])
        made_from: dict = {"everything": everything, "seed": seed, **self.now}
        if self._is_only_rewritten(stored, target):
            store.write(
                target.new, stored.content | {"format": FORMAT}, stored.made_from | made_from
            )
            return []
        has_same_seed = stored.made_from.get("seed", seed) == seed
        kept = stored.inputs() if has_same_seed and self._has_same(stored, "strategies") else []
        if kept and self._has_same(stored, *self.now):
            cases = generate.valid_cases(self.exercise, kept)
        else:
            cases = generate.draw(self.exercise, str(target.seed), self.smallest, kept)
        self.exercise.require_variety(cases)
        crashing.check(self.exercise, cases, self.hidden)
        is_new = not (kept and self._has_same(stored, "solutions"))
        if self.compare and is_new and (found := conflicts.find(self.exercise, cases)):
            return found
        if target.seed != store.PUBLIC:
            made_from["smallest"] = dict(enumerate(self.smallest))
        made = evidence.record(self.exercise, cases)
        if len(wire.encode(made.inputs)) >= wire.MAX_CALL:
            raise UserError(
                f"The inputs in {self.exercise.path} come to more than "
                f"{wire.MAX_CALL // 10**6} MB. Draw fewer or smaller ones."
            )
        store.write(target.new, made.stored(), made_from)
        return []

    @cached_property
    def smallest(self) -> list[Input]:
        known = self.hidden.smallest() if self._has_same(self.hidden, "strategies") else []
        if known and self._has_same(self.hidden, *self.now):
            return known
        return generate.smallest_inputs(self.exercise, known)

    def _has_same(self, stored: Stored, *parts: str) -> bool:
        """A file of format 1 records no parts, and its inputs are kept."""
        if len(stored.content.get("checks", [])) != len(self.exercise.checks):
            return False
        return all(stored.made_from.get(part, self.now[part]) == self.now[part] for part in parts)

    def _is_only_rewritten(self, stored: Stored, target: Target) -> bool:
        """Whether only the solutions have changed, and they give just what they gave before."""
        former = stored.made_from.get("solutions", "")
        expected = self.prints.everything(self.name, target.seed, former)
        if stored.made_from.get("everything") != expected or not self._has_same(stored, "mistakes"):
            return False
        cases = [case.stored() for case in generate.valid_cases(self.exercise, stored.inputs())]
        is_same = json.dumps(cases) == json.dumps(stored.content["cases"])
        return is_same and self.exercise.params == stored.content["params"]
