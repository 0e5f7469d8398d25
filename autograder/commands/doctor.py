"""`boostlab doctor`: what stands in the way of grading here, and the remedy. It mends nothing."""

import csv
import importlib.util
import os
import platform
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

import boostlab
from autograder import environment, files
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.course import BUILT_IN, CONFIG, Course, root_here
from autograder.errors import UserError
from autograder.marks.folder import ResultsFolder
from autograder.release import proof
from autograder.reports.pages import counted
from autograder.sandbox import preloading
from autograder.sandbox.client import Sandbox
from autograder.sandbox.launchers.launcher import CannotConfine
from boostlab.environment import REQUIREMENTS, requirements


@dataclass(frozen=True)
class Finding:
    text: str
    remedy: str = ""
    stops_grading: bool = True  # if it has a remedy

    @property
    def label(self) -> str:
        if not self.remedy:
            return "ok"
        return "FAULT" if self.stops_grading else "note"


Sections = dict[str, list[Finding]]


def examine() -> Sections:
    root = root_here()
    sections = {"Confinement": list(_confinement(root))}
    try:
        course = Course(root or BUILT_IN)
    except UserError as error:
        return sections | {"Course": [Finding("It cannot be opened.", str(error))]}
    libraries = [Finding(f"Python {platform.python_version()}")]
    state = list(_course(course)) if root else [Finding("None here, so the built-in lab is used.")]
    for assignment in course.assignments.values():
        try:
            assignment.autograding.require_honoured(assignment.name)
            state.append(release := _release(assignment))
            libraries += _libraries(assignment)
            if release.label != "FAULT" and not faults(sections):
                state.append(_control(assignment))
        except UserError as error:
            state.append(Finding(f"{assignment.name} cannot be graded.", str(error)))
    return sections | {"Libraries": libraries, "Course": state}


def faults(sections: Sections) -> int:
    return sum(finding.label == "FAULT" for section in sections.values() for finding in section)


def lines(sections: Sections) -> list[str]:
    said = []
    for title, findings in sections.items():
        said.append(title)
        for finding in findings:
            said.append(f"  {finding.label:7}{finding.text}")
            said += [f"  {'':7}{line}" for line in finding.remedy.splitlines()]
    count = faults(sections)
    return [*said, "", f"{counted(count, 'fault')} to put right." if count else "Ready to grade."]


def _confinement(root: Path | None) -> Iterator[Finding]:
    """On the built-in lab, which works whatever state the course is in."""
    try:
        with closing(Sandbox(Course(BUILT_IN).assignment("adaboost"), filter(None, [root]))) as box:
            findings = box.findings
            yield Finding(f"A child is {box.launcher.description}.")
            yield from (Finding(f"It {each.text}.") for each in findings if each.is_right)
            box.require_proof()
    except CannotConfine as error:
        yield Finding(f"Students' code cannot be confined: {error.cause}.", error.remedy)
    except (UserError, RuntimeError) as error:
        yield Finding(f"No child starts: {error}", "Install boostlab again, in a new venv.")


def _libraries(assignment: Assignment) -> Iterator[Finding]:
    listed = os.path.relpath(assignment.source / REQUIREMENTS)
    for line in requirements(assignment.source):
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            continue  # a path or an address, which only pip understands
        if wanted.marker and not wanted.marker.evaluate():
            continue
        version = environment.version(wanted.name)
        text = f"{assignment.name} lists {line}, and {version or 'none'} is installed."
        fits = bool(version) and wanted.specifier.contains(version, prereleases=True)
        # The list is the students' too, so it may name a tool that no answer imports.
        yield Finding(text, "" if fits else f"pip install -r {listed}", stops_grading=bool(version))
    modules = dict.fromkeys(name.partition(".")[0] for name in preloading.imported_by(assignment))
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        yield Finding(
            f"{assignment.name} imports {', '.join(missing)}, which this Python does not have.",
            "Install that here with pip. Until then, work that needs it is held.",
        )


def _release(assignment: Assignment) -> Finding:
    name, remedy = assignment.name, f"boostlab release {assignment.name}"
    assignment.require_python()
    if assignment.is_plain:
        return Finding(f"{name} is a plain nbgrader assignment of {assignment.max_score:g} points.")
    if not assignment.release.is_dir():
        return Finding(f"{name} is not released.", remedy)
    if stale := store.stale(assignment, assignment.seed, assignment.hidden_cases):
        return Finding(f"{name} has stale or damaged cases for {', '.join(stale)}.", remedy)
    kit = files.contents(Path(boostlab.__file__).parent)
    released = files.contents(assignment.release / "boostlab")
    if released and not kit.items() <= released.items():
        return Finding(f"{name} was released by another boostlab.", remedy, stops_grading=False)
    return Finding(f"{name} is released, and its cases are fresh.")


def _control(assignment: Assignment) -> Finding:
    if not (failures := proof.failed_by_the_solutions(assignment)):
        return Finding(f"The solutions of {assignment.name} pass here as a student's work.")
    remedy = "\n".join([*failures, proof.IF_THEY_FAIL])
    return Finding(f"The solutions of {assignment.name} fail here as a student's work.", remedy)


def _course(course: Course) -> Iterator[Finding]:
    yield Finding(f"{course.root} has today's format.")
    config = course.root / CONFIG
    if config.is_file() and b"autograder.nbgrader" in config.read_bytes():
        yield Finding("`nbgrader autograde` hands its work to boostlab.")
    else:
        yield Finding(
            "`nbgrader autograde` would run students' code unconfined.",
            f"Copy the last lines of {BUILT_IN / CONFIG} into {config}.",
            stops_grading=False,
        )
    for name in course.settings.leave_to_nbgrader:
        yield Finding(f"{name} is left to nbgrader, which does not confine it.")
    for results in ResultsFolder.inside(course.root):
        if (results / "grades.csv").is_file():
            yield _holds(Path(os.path.relpath(results)))


def _holds(results: Path) -> Finding:
    """As its table last showed them."""
    with (results / "grades.csv").open(encoding="utf-8", errors="replace", newline="") as file:
        finals = [row.get("final") for row in csv.DictReader(file)]
    text = f"{results} has {counted(len(finals), 'student')}"
    if held := finals.count(""):
        remedy = f"boostlab report --results {results}"
        return Finding(f"{text}, with no final mark for {held}.", remedy, stops_grading=False)
    return Finding(f"{text}, and nobody is held.")
