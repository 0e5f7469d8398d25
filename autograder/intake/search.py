"""Find the students, and the assignments, under the paths that the user gave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.intake import course_tree, names, sources, splitting
from autograder.intake.attempt import Attempt, Identity
from autograder.intake.handouts import Handout, named_in
from autograder.intake.ids import by_id, student_id
from autograder.intake.layout import Layout
from autograder.intake.sources import Source
from autograder.intake.survey import Survey
from autograder.intake.tree import File, Folder, Item, scan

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


class Scan:
    """The paths, listed once, without the results folder `skip`."""

    def __init__(
        self, paths: Sequence[Path], handouts: Sequence[Handout], skip: Path | None = None
    ) -> None:
        self._items = [scan(path, skip) for path in paths]
        self._survey = Survey(handouts)

    def assignments(self) -> list[str]:
        """Those that the work answers."""
        clear: set[str] = set()
        by_chance: set[str] = set()
        for file in self._files():
            if self._survey.assignment_at_start(file) not in clear:
                reading = self._survey.read(file)
                found = clear if reading.is_clear else by_chance
                found.update(each.assignment for each in named_in(file.path, reading.handouts))
        return sorted(clear or by_chance)

    def answered_instead(self, assignment: str) -> list[str]:
        """The other assignments that the work answers, if none of it answers this one."""
        others: set[str] = set()
        for reading in map(self._survey.read, self._files()):
            if reading.answers(assignment):
                return []
            others.update(handout.assignment for handout in reading.handouts if reading.is_clear)
        return sorted(others)

    def _files(self) -> Iterator[File]:
        """Of a course folder, only those that students handed in."""
        for item in self._items:
            self._survey.renew()
            tree = course_tree.submitted(item) if isinstance(item, Folder) else None
            yield from self._survey.walk(tree or item)

    def students(self, assignment: str, layout: str | None = None) -> Intake:
        by_parent: dict[str, dict[str, Item]] = defaultdict(dict)
        for item in self._items:
            by_parent[item.path.removesuffix(item.name)][item.name] = item
        found, ignored = [], set()
        for parent, items in by_parent.items():
            self._survey.renew()
            shared = Layout(self._survey, assignment, by_folder=layout == "folders")
            shared.add_given(list(items.values()))
            found += shared.sources
            for file, reason in shared.ignored:
                ignored.add((names.printable(file.path.removeprefix(parent)), reason))
        submissions = _submissions(found, self._survey.handouts)
        if layout == "files":
            submissions = _split(submissions, assignment, self._survey)
        return Intake(submissions, sorted(ignored))


def one_student(
    path: Path, assignment: str, handouts: Sequence[Handout], identity: Identity = _NOBODY
) -> Attempt:
    """All that is under `path`, whatever it is called."""
    item = scan(path, None)
    ours = [handout for handout in handouts if handout.assignment == assignment]
    return sources.load(course_tree.stamped(Source("", sources.listing(item), identity)), ours)


def _submissions(found: list[Source], handouts: Sequence[Handout]) -> list[Submission]:
    submissions = []
    for student, own in by_id(found, lambda source: source.student).items():
        if len({source.account for source in own}) > 1:  # two people's times order nothing
            own = [replace(source, order="") for source in own]
        submissions.append(Submission(student, sorted(own, key=lambda s: s.order), handouts))
    return submissions


def _split(whole: list[Submission], assignment: str, survey: Survey) -> list[Submission]:
    sources = [replace(source, student=each.student) for each in whole for source in each.sources]
    parts = splitting.split(sources, assignment, survey)
    divided = {part.part_of for part in parts if student_id(part.student) != part.part_of}
    submissions = []
    for each in _submissions(parts, survey.handouts):
        origins = [part.part_of for part in each.sources if part.part_of in divided]
        submissions.append(replace(each, part_of=max(origins, default="")))
    return submissions
