"""The similar pairs of a results folder, each with all that its two works share."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import files, records
from autograder.assignment import Assignment
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result
from autograder.marks.standings import Class, Standing
from autograder.similarity import pairs, passages, works
from autograder.similarity.pairs import Work
from autograder.similarity.passages import Passage
from autograder.upgrade import similar1
from boostlab.cells import read_cells
from boostlab.verdict import Verdict

FORMAT = 2  # of pairs.json
CODE_FORMAT = 1
FOLDER = "similar"
LISTED = 300  # pairs


@dataclass
class SharedMistake:
    """One that both have made."""

    question: str
    problem: str
    others: int  # students who have made it too


@dataclass
class SimilarPair:
    first: str
    second: str
    share: float | None  # None where an earlier release measured it in another way
    comments: int
    failures: int
    count: int = 0  # of the passages that are rare
    # These two are kept only in the pair's page.
    passages: list[Passage] = field(default_factory=list)
    mistakes: list[SharedMistake] = field(default_factory=list)

    @property
    def page(self) -> str:
        """Its path in the results folder."""
        names = [re.sub(r"[^A-Za-z0-9._]", "_", name)[:40] for name in (self.first, self.second)]
        return f"{FOLDER}/{'-'.join(names)}-{files.digest(self.first, self.second)[:6]}.html"


@dataclass
class Similar:
    made_from: str = ""
    count: int = 0
    listed: list[SimilarPair] = field(default_factory=list)
    compared: int = 0  # works
    is_new: bool = False  # then the pairs have their passages, and their pages are to be written


@dataclass
class Code:
    """What is compared, kept so that one resubmission does not mean reading every notebook."""

    by_content: dict[str, list[str]] = field(default_factory=dict)
    earlier: list[Work] = field(default_factory=list)


def compare_with(folder: ResultsFolder, earlier: list[Work]) -> None:
    """From now on, as with a roster."""
    records.write(_path(folder, "code"), replace(_code(folder), earlier=earlier), CODE_FORMAT)
    _path(folder, "pairs").unlink(missing_ok=True)


def similar(folder: ResultsFolder, assignment: Assignment | None, students: Class) -> Similar:
    """Without the assignment, it is what was last found."""
    known = _last_found(folder)
    standings = [s for s in students.standings if s.result.files and s.student in folder.ledgers]
    made_from = files.digest([(s.student, s.partners, s.result.basis) for s in standings])
    has_pages = all((folder.path / pair.page).exists() for pair in known.listed)
    if not assignment or not standings or (known.made_from == made_from and has_pages):
        return known
    handout, reference = works.handout(assignment), works.reference(assignment)
    everyone = _works(folder, standings, handout)
    found = pairs.find(everyone, handout, reference)
    by_name = {work.name: work for work in [reference, *everyone]}
    failed = {each.student: _failed(each.result) for each in standings}
    made_by = Counter(key for keys in failed.values() for key in keys)
    given, most_others = passages.signs_in(*handout.cells), pairs.few(len(everyone)) - 2
    listed = []
    for pair in found[:LISTED]:
        first, second = by_name[pair.first], by_name[pair.second]
        shared = passages.of(pair, first, second, given, most_others)
        mistakes = [
            SharedMistake(verdict.name, verdict.problem.partition("\n")[0], made_by[key] - 2)
            for key, verdict in failed.get(pair.first, {}).items()
            if key in failed.get(pair.second, {})
        ]
        counts = pair.comments, pair.failures, sum(passage.is_rare for passage in shared)
        listed.append(SimilarPair(pair.first, pair.second, pair.share, *counts, shared, mistakes))
    return Similar(made_from, len(found), listed, len(everyone), is_new=True)


def keep(folder: ResultsFolder, found: Similar) -> None:
    """Once the pages are written. Every later command reads this, so it is kept small."""
    listed = [replace(pair, passages=[], mistakes=[]) for pair in found.listed]
    records.write(_path(folder, "pairs"), replace(found, listed=listed, is_new=False), FORMAT)


def _works(folder: ResultsFolder, standings: list[Standing], handout: Work) -> list[Work]:
    old = _code(folder)
    code, everyone = Code(earlier=old.earlier), []
    for standing in standings:
        result = standing.result
        if (cells := old.by_content.get(result.content)) is None:
            graded = folder.graded_files(result).items()
            read = [cell for n, data in graded for cell in read_cells(result.files[n], data)]
            cells = works.own_cells(read, handout)
        code.by_content[result.content] = cells
        team = min([standing.student, *standing.partners])
        everyone.append(Work(standing.student, cells, works.unnamed_failures(result), team))
    records.write(_path(folder, "code"), code, CODE_FORMAT)
    return everyone + code.earlier


def _failed(result: Result) -> dict[tuple[str, str], Verdict]:
    """By a key that is equal for the same mistake in the same question."""
    failed = [v for v in result.exercises if v.status == "failed" and (v.mistake or v.behaviour)]
    return {(verdict.name, verdict.mistake or verdict.behaviour): verdict for verdict in failed}


def _last_found(folder: ResultsFolder) -> Similar:
    if not (path := _path(folder, "pairs")).exists():
        return Similar()
    similar1.migrate(path)
    return records.read(path, Similar, FORMAT, "Delete it.")


def _code(folder: ResultsFolder) -> Code:
    path = _path(folder, "code")
    return records.read(path, Code, CODE_FORMAT, "Delete it.") if path.exists() else Code()


def _path(folder: ResultsFolder, name: str) -> Path:
    return folder.path / FOLDER / f"{name}.json"
