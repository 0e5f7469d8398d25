"""`--layout files`: make a student of each answering file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import dirname

from autograder.errors import UserError
from autograder.intake import limits, names, rules
from autograder.intake.attempt import Attempt
from autograder.intake.handouts import Handout, is_released_file, released_names
from autograder.intake.ids import by_id
from autograder.intake.sources import Listing, Source, listing, load, of_attempt
from autograder.intake.survey import Survey


@dataclass
class _Part:
    """One answering file with its exports, and the helpers and data that lie beside it."""

    stem: str
    folder: str  # the name of the nearest folder that is not named for the assignment
    is_alone: bool  # in its folder
    files: Listing
    part_of: str


def divide(
    student: str, attempt: Attempt, assignment: str, handouts: Sequence[Handout]
) -> dict[str, Attempt]:
    """Split one loaded attempt. If there is nothing to split, it is returned under its own id."""
    if len(attempt.refused) >= limits.MAX_NAMED:  # further files were not even named
        raise UserError(
            f"{student} has more files than are stored for one student. "
            "Grade the original files again, with --layout files."
        )
    parts = split([of_attempt(student, attempt)], assignment, Survey(handouts))
    divided = {}
    for name, own in by_id(parts, lambda part: part.student).items():
        part = own[0]
        if len(own) > 1:  # namesakes keep their folders, so that neither replaces the other
            files = {file.path: file for each in own for _, file in each.files}
            part = Source(name, list(files.items()))
        divided[name] = load(part, handouts)
    return divided


def split(sources: list[Source], assignment: str, survey: Survey) -> list[Source]:
    our_names = released_names(assignment, survey.handouts)
    kept, parts = [], []
    for source in sources:
        survey.renew()
        found = _parts(source, assignment, our_names, survey)
        if not found or (len(found) == 1 and source.identity.lms):
            kept.append(source)
        else:
            parts += found
    repeats = Counter(part.stem for part in parts if part.is_alone)
    for part in parts:
        if not part.stem or (part.is_alone and repeats[part.stem] > 1):
            student = part.folder  # ann/hw1.ipynb and bo/hw1.ipynb
        elif names.original(f"{part.stem}.ipynb") in our_names and part.stem != part.folder:
            student = f"{part.folder}-{part.stem}"
        else:
            student = part.stem
        kept.append(Source(student, part.files, part_of=part.part_of))
    return kept


def _parts(source: Source, assignment: str, our_names: set[str], survey: Survey) -> list[_Part]:
    # The name of an upload, such as homework.zip, would merge the parts of different students.
    is_one_upload = bool(source.identity.lms) and len(source.files) == 1
    files = _unzipped(source.files, survey, is_named=not is_one_upload)
    if any(file.unsafe for _, file in files):
        return []
    work = _work(files, assignment, survey)
    groups: dict[tuple[str, str], Listing] = defaultdict(list)
    for name, file in work:
        stem = names.stem(file.name)
        # The notebooks that still have their released names are one student's set.
        groups[dirname(name), "" if stem.casefold() in our_names else stem].append((name, file))
    rest = sorted(set(files) - set(work), key=lambda pair: pair[0])
    in_folder = Counter(folder for folder, _ in groups)
    parts = []
    for (folder, stem), own in groups.items():
        within = f"{folder}/" if folder else ""
        beside = [(name, file) for name, file in rest if name.startswith(within)]
        above = [part for part in folder.split("/") if part and part.casefold() not in our_names]
        named = [(name.removeprefix(within), file) for name, file in own + beside]
        nearest = above[-1] if above else source.student
        parts.append(_Part(stem, nearest, in_folder[folder] == 1, named, source.student))
    return parts


def _work(files: Listing, assignment: str, survey: Survey) -> Listing:
    helpers = rules.helpers({name: survey.read(file) for name, file in files})
    work = []
    for name, file in files:
        reading = survey.read(file)
        if names.is_script(name):
            is_work = reading.answers(assignment) and reading.is_clear and name not in helpers
        else:
            is_archive = names.is_archive(name) and not is_released_file(name, survey.handouts)
            is_work = reading.answers(assignment) or bool(reading.problem) or is_archive
        if is_work:
            work.append((name, file))
    return work


def _unzipped(files: Listing, survey: Survey, is_named: bool = True) -> Listing:
    found = []
    for name, file in files:
        folder = survey.as_folder(file)
        within = f"{names.stem(name)}/" if is_named else ""
        if folder and (inside := listing(folder, within)):
            found += _unzipped(inside, survey)
        else:
            found.append((name, file))
    return found
