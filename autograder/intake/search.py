"""Find the students, and the assignments, under the paths that the user gave."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.errors import UserError
from autograder.intake import course_tree, names, sources, splitting
from autograder.intake.attempt import Attempt, Identity
from autograder.intake.handouts import Handout, named_in
from autograder.intake.ids import by_id, student_id
from autograder.intake.layout import Layout
from autograder.intake.sources import Source
from autograder.intake.survey import Survey
from autograder.intake.tree import Folder, Item, scan

_NOBODY = Identity()


@dataclass(frozen=True)
class Submission:
    student: str
    sources: list[Source] = field(repr=False)
    handouts: Sequence[Handout] = field(repr=False)
    part_of: str = ""  # under `--layout files`, the student whom this one was split out of

    def load(self) -> list[Attempt]:
        """The student's attempts, oldest first where their source says."""
        distinct: dict[tuple[str, str], Attempt] = {}
        for source in self.sources:
            attempt = sources.load(source, self.handouts)
            distinct.setdefault((attempt.id, attempt.order), attempt)
        return list(distinct.values())


@dataclass(frozen=True)
class Intake:
    submissions: list[Submission]
    ignored: list[tuple[str, str]]  # (file, reason) for each file that belongs to no student


def find(
    paths: Sequence[Path],
    assignment: str,
    handouts: Sequence[Handout],
    layout: str | None = None,
    skip: Path | None = None,
) -> Intake:
    """List the students under `paths`, leaving out the results folder `skip`."""
    by_parent: dict[str, dict[str, Item]] = defaultdict(dict)
    for path in paths:
        item = _scan(path, skip)
        by_parent[item.path.removesuffix(item.name)][item.name] = item
    found, ignored = [], set()
    for parent, items in by_parent.items():
        shared = Layout(assignment, handouts, by_folder=layout == "folders")
        shared.add_given(list(items.values()))
        found += shared.sources
        for file, reason in shared.ignored:
            ignored.add((names.printable(file.path.removeprefix(parent)), reason))
    submissions = _submissions(found, handouts)
    if layout == "files":
        submissions = _split(submissions, assignment, handouts)
    return Intake(submissions, sorted(ignored))


def one_student(
    path: Path, assignment: str, handouts: Sequence[Handout], identity: Identity = _NOBODY
) -> Attempt:
    """All that is under `path`, whatever it is called."""
    item = _scan(path, None)
    ours = [handout for handout in handouts if handout.assignment == assignment]
    return sources.load(course_tree.stamped(Source("", sources.listing(item), identity)), ours)


def fitting(
    paths: Sequence[Path], handouts: Sequence[Handout], skip: Path | None = None
) -> list[str]:
    """The assignments that the work under `paths` answers."""
    clear: set[str] = set()
    faint: set[str] = set()
    for path in paths:
        item, survey = _scan(path, skip), Survey(handouts)
        if isinstance(item, Folder):
            item = course_tree.submitted(item) or item
        for file in survey.walk(item):
            if survey.glance(file) in clear:
                continue
            reading = survey.read(file)
            fits = clear if reading.is_clear else faint
            fits.update(handout.assignment for handout in named_in(file.path, reading.handouts))
    return sorted(clear or faint)


def answered_instead(
    paths: Sequence[Path], assignment: str, handouts: Sequence[Handout], skip: Path | None = None
) -> list[str]:
    """The other assignments that the work answers, if none of it answers this one."""
    others: set[str] = set()
    for path in paths:
        survey = Survey(handouts)
        for reading in map(survey.read, survey.walk(_scan(path, skip))):
            if reading.answers(assignment):
                return []
            others.update(handout.assignment for handout in reading.handouts if reading.is_clear)
    return sorted(others)


def _scan(path: Path, skip: Path | None) -> Item:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a closed folder)
        raise UserError(f"{path} does not exist, or is in a folder that you cannot read.")
    return scan(path, skip)


def _submissions(found: list[Source], handouts: Sequence[Handout]) -> list[Submission]:
    submissions = []
    for student, own in by_id(found, lambda source: source.student).items():
        if len({source.account for source in own}) > 1:  # two people's times order nothing
            own = [replace(source, order="") for source in own]
        submissions.append(Submission(student, sorted(own, key=lambda s: s.order), handouts))
    return submissions


def _split(
    whole: list[Submission], assignment: str, handouts: Sequence[Handout]
) -> list[Submission]:
    sources = [replace(source, student=each.student) for each in whole for source in each.sources]
    parts = splitting.split(sources, assignment, handouts)
    divided = {part.part_of for part in parts if student_id(part.student) != part.part_of}
    submissions = []
    for each in _submissions(parts, handouts):
        origins = [part.part_of for part in each.sources if part.part_of in divided]
        submissions.append(replace(each, part_of=max(origins, default="")))
    return submissions
