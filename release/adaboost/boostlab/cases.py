"""The stored cases of one exercise: inputs, what is right for each, and known wrong results."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from .calls import Outcome
from .rules import Fault, Rule
from .values import pack, size, unpack

FORMAT = 1


@dataclass(eq=False)
class Case:
    check: int  # the index of its check
    args: list  # packed, like the next two
    expected: Any  # the reference's result
    spec: dict  # the rule's kind and fields

    @classmethod
    def of(cls, check: int, args: list, expected: Any, rule: Any) -> "Case":
        spec = {part.name: pack(getattr(rule, part.name)) for part in fields(rule)}
        return cls(check, args, expected, {"kind": type(rule).__name__, **spec})

    @cached_property
    def rule(self) -> Rule:
        spec = {name: unpack(value) for name, value in self.spec.items()}
        return Rule.kinds[spec.pop("kind")](**spec)

    @cached_property
    def size(self) -> int:
        """Roughly the effort of working it by hand."""
        args = unpack(self.args)
        return size(args) + sum(abs(arg) for arg in args if type(arg) is int)

    def fault(self, outcome: Outcome) -> Fault | None:
        if self not in outcome.faults:
            outcome.faults[self] = self._fault(outcome)
        return outcome.faults[self]

    def _fault(self, outcome: Outcome) -> Fault | None:
        if outcome.error:
            # The kind of error and the start of its text, less the names and numbers in it.
            words = [word for word in outcome.error.split() if word.rstrip(":,").isalpha()]
            return Fault(f"Your function {outcome.error}", "!" + " ".join(words[:7]))
        return self.rule.fault(outcome.value)


@dataclass
class Cases:
    name: str
    params: list[str]
    checks: list[tuple[str, float]]  # statement and share; the first is the ordinary case
    cases: list[Case]
    # id: {"hint": ..., "evidence": for each of its forms and each case, the fault's, or None}
    mistakes: dict[str, dict] = field(default_factory=dict)
    made_from: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def calls(self) -> list[int]:
        """Each case's place in `inputs`. Cases with the same input share one call."""
        first: dict[str, int] = {}
        return [first.setdefault(repr(case.args), len(first)) for case in self.cases]

    @cached_property
    def inputs(self) -> list:
        return list({call: case.args for call, case in zip(self.calls, self.cases)}.values())

    @cached_property
    def evidence(self) -> dict[str, list]:
        return {name: [*map(unpack, known["evidence"])] for name, known in self.mistakes.items()}

    def to_json(self) -> str:
        def plain(record: Any) -> dict:
            return {part.name: getattr(record, part.name) for part in fields(record)}

        text = json.dumps({"format": FORMAT, **plain(self)}, default=plain, separators=(",", ":"))
        return text.replace('{"check":', '\n{"check":') + "\n"

    @classmethod
    def read(cls, path: Path) -> "Cases":
        stored = json.loads(path.read_bytes())
        if stored.pop("format") != FORMAT:
            raise ValueError(f"{path} was written by another version of boostlab")
        return cls(**{**stored, "cases": [Case(**case) for case in stored["cases"]]})
