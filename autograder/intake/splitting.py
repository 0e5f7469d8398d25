"""`--layout files`: make a student of each answering file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import basename, dirname

from autograder.intake import names
from autograder.intake.handouts import Handout
from autograder.intake.sources import Listing, Source, listing
from autograder.intake.survey import Survey
from autograder.intake.tree import File


@dataclass
class _Part:
    """One answering file with its exports, and the helpers and data that lie beside it."""

    stem: str
    folder: str  # the name of the nearest folder that is not named for the assignment
    is_alone: bool  # in its folder
    files: Listing


def split(sources: list[Source], assignment: str, handouts: Sequence[Handout]) -> list[Source]:
    ours = [handout.notebook for handout in handouts if handout.assignment == assignment]
    our_names = {name.casefold() for name in [assignment, *ours]}
    kept, parts = [], []
    for source in sources:
        found = _parts(source, assignment, our_names, Survey(handouts))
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
        kept.append(Source(student, part.files))
    return kept


def _parts(source: Source, assignment: str, our_names: set[str], survey: Survey) -> list[_Part]:
    files = _unzipped(source.files, survey)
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
        parts.append(_Part(stem, nearest, in_folder[folder] == 1, named))
    return parts


def _work(files: Listing, assignment: str, survey: Survey) -> Listing:
    readings = {file: survey.read(file) for _, file in files}
    imports = {module for reading in readings.values() for module in reading.imports}

    def is_work(name: str, file: File) -> bool:
        reading = readings[file]
        if names.is_script(name):
            is_helper = names.stem(basename(name)) in imports or not reading.is_clear
            return reading.answers(assignment) and not is_helper
        return reading.answers(assignment) or bool(reading.problem) or names.is_archive(name)

    return [(name, file) for name, file in files if is_work(name, file)]


def _unzipped(files: Listing, survey: Survey) -> Listing:
    found = []
    for name, file in files:
        if folder := survey.as_folder(file):
            found += _unzipped(listing(folder, f"{names.stem(name)}/"), survey)
        else:
            found.append((name, file))
    return found
