"""The stored cases of one exercise: inputs, what is right for each, and known wrong results."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .calls import Outcome
from .rules import Fault, Rule
from .values import Driver, Whole, pack, size, unpack
from .values.forms import pack_plain

FORMAT = 3
RAISED = "!"  # starts the evidence of an error


class Check(NamedTuple):
    statement: str
    share: float
    driver: str = ""  # the source of a function that puts the answer to work


def call_input(args: list, driver: Driver | None, is_whole: bool) -> list:
    """What `calls.run` takes, for these packed arguments."""
    markers = [Whole() if is_whole else None, driver]
    return [*map(pack, filter(None, markers)), *args]


@dataclass(eq=False)
class Case:
    check: int  # the index of its check
    args: list  # packed, like the next two
    expected: Any  # the reference's result
    spec: dict  # the fields of its rule
    kind: type[Rule]
    driver: Driver | None = None

    @classmethod
    def of(cls, check: int, args: list, expected: Any, rule: Any, driver: Driver | None) -> "Case":
        parts = {part.name: getattr(rule, part.name) for part in fields(rule)}
        spec = {name: pack_plain(part, rule.sees_whole) for name, part in parts.items()}
        return cls(check, args, expected, spec, type(rule), driver)

    @cached_property
    def rule(self) -> Rule:
        return self.kind(**{name: unpack(value) for name, value in self.spec.items()})

    @property
    def input(self) -> list:
        return call_input(self.args, self.driver, self.kind.sees_whole)

    @cached_property
    def key(self) -> str:
        """Equal for cases that make the same call."""
        return repr(self.input)

    @cached_property
    def size(self) -> int:
        """Roughly the effort of working it by hand."""
        args = unpack(self.args)
        return size(args) + sum(
            abs(int(arg)) for arg in args if type(arg) is int or isinstance(arg, np.integer)
        )

    def fault(self, outcome: Outcome) -> Fault | None:
        if self not in outcome.faults:
            outcome.faults[self] = self._fault(outcome)
        return outcome.faults[self]

    def _fault(self, outcome: Outcome) -> Fault | None:
        if outcome.error:
            # The kind of error and the start of its text, less the names and numbers in it.
            words = [word for word in outcome.error.split() if word.rstrip(":,").isalpha()]
            return Fault(f"Your function {outcome.error}", RAISED + " ".join(words[:7]))
        return self.rule.fault(outcome.value)

    def stored(self) -> dict[str, Any]:
        spec = {"kind": self.kind.__name__, **self.spec}
        return {"check": self.check, "args": self.args, "expected": self.expected, "spec": spec}


@dataclass
class Known:
    """A known mistake, with what it gives on each case."""

    id: str
    hint: str
    # For each of its forms and each case, the fault's evidence, or None. Packed.
    evidence: list = field(default_factory=list)
    keeps: float | None = None  # its share of the points
    fails: int | None = None  # the index of a check whose failure suggests it
    step: str = ""  # the earlier exercise that it is derived from

    @cached_property
    def forms(self) -> list[list]:
        return [unpack(form) for form in self.evidence]


@dataclass
class Cases:
    name: str
    params: list[str]  # of the function; a class has none
    checks: list[Check]  # the first is the ordinary case
    cases: list[Case]
    # The fields of each Known, under its id, or under "step/id" if it is derived.
    mistakes: dict[str, dict] = field(default_factory=dict)

    @cached_property
    def calls(self) -> list[int]:
        """Each case's place in `inputs`. Cases with the same input share one call."""
        first: dict[str, int] = {}
        return [first.setdefault(case.key, len(first)) for case in self.cases]

    @cached_property
    def inputs(self) -> list:
        return list({call: case.input for call, case in zip(self.calls, self.cases)}.values())

    @cached_property
    def known(self) -> list[Known]:
        return [Known(**{"id": key, **fields}) for key, fields in self.mistakes.items()]

    def stored(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.name,
            "params": self.params,
            "checks": self.checks,
            "cases": [case.stored() for case in self.cases],
            "mistakes": self.mistakes,
        }

    @classmethod
    def of(cls, stored: dict[str, Any], kinds: dict[str, type]) -> "Cases":
        """`kinds` are the assignment's rules, by name."""
        checks, cases = [Check(*check) for check in stored["checks"]], []
        for case in stored["cases"]:
            spec, source = dict(case["spec"]), checks[case["check"]].driver
            kind, driver = kinds[spec.pop("kind")], Driver(source) if source else None
            cases.append(Case(case["check"], case["args"], case["expected"], spec, kind, driver))
        return cls(stored["name"], stored["params"], checks, cases, stored["mistakes"])

    @classmethod
    def read(cls, path: Path, kinds: dict[str, type]) -> "Cases":
        return cls.of(json.loads(path.read_bytes()), kinds)
