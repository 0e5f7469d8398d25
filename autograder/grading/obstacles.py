"""What may stop right code here, though it would not in a notebook or under nbgrader."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder import files
from autograder.grading.runner import MOST_STOPPED, Runner
from autograder.sandbox.process import CRASHED, GARBLED
from autograder.sandbox.requests import Step
from boostlab.calls import Outcome
from boostlab.clock import OUT_OF_TIME

REFUSED = "was refused the network, another process, or a file outside its folder"
_FAIL_UNDER_NBGRADER_TOO = (CRASHED, GARBLED, OUT_OF_TIME)


@dataclass(frozen=True)
class Obstacle:
    code: str  # the source of a step, or the name of the function that was called
    place: str
    event: str

    @property
    def key(self) -> str:
        """Equal where the solutions meet the same obstacle in the same code."""
        return files.digest(self.code, self.event)

    def __str__(self) -> str:
        return f"{self.place} {self.event}"


def refused_calls(name: str, outcomes: Iterable[Outcome]) -> Iterator[Obstacle]:
    if any(outcome.is_refused for outcome in outcomes):
        yield Obstacle(name, "it", REFUSED)


def refused_steps(runner: Runner) -> Iterator[Obstacle]:
    """Also those that went on: the code may have swallowed the refusal."""
    for step, outcome in _latest_first(runner):
        if outcome.is_refused:
            yield Obstacle(step.source, place(step), REFUSED)


def limits(runner: Runner, has_timeout: bool) -> Iterator[Obstacle]:
    """Those that were hit, and that nbgrader does not have."""
    has_less_time = not has_timeout or runner.limit() < runner.setting.seconds
    for step, outcome in _latest_first(runner):
        if outcome.fatal and outcome.error not in _FAIL_UNDER_NBGRADER_TOO:
            yield Obstacle(step.source, place(step), f"{outcome.error}; nbgrader has no such limit")
        elif outcome.fatal and outcome.error == OUT_OF_TIME and has_less_time:
            yield Obstacle(step.source, place(step), "was stopped sooner than nbgrader would")
    if sum(not step.is_ours for step in runner.stopped) >= MOST_STOPPED:
        yield Obstacle("", f"{MOST_STOPPED} cells", "hit a limit, so no further answer was run")


def place(step: Step) -> str:
    return step.place or f"line {step.line}"


def _latest_first(runner: Runner) -> list[tuple[Step, Outcome]]:
    return [(runner.steps[at], runner.outcomes[at]) for at in sorted(runner.outcomes, reverse=True)]
