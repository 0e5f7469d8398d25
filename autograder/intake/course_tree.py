"""nbgrader's tree: submitted/<student>/<assignment>/, with a timestamp.txt beside the work."""

from collections.abc import Collection
from dataclasses import replace

from autograder.intake import archives, names, times
from autograder.intake.attempt import Identity
from autograder.intake.sources import Source, listing
from autograder.intake.tree import Folder

SUBMITTED = "submitted"
TIMESTAMP = "timestamp.txt"


def submitted(folder: Folder) -> Folder | None:
    """The tree, if this is it or the course folder above it."""
    tree = folder if folder.name == SUBMITTED else folder.child(SUBMITTED)
    return tree if tree and any(student.folders for student in tree.folders) else None


def is_student(folder: Folder, assignment: str) -> bool:
    """Whether this is submitted/<student>, or a copy of it."""
    return above(folder, 1) == SUBMITTED or has_stamped(folder, assignment)


def is_collected(folder: Folder, assignments: Collection[str]) -> bool:
    """Whether this is submitted/<student>/<assignment>."""
    return folder.name.casefold() in assignments and above(folder, 2) == SUBMITTED


def above(folder: Folder, levels: int) -> str:
    """The name of the folder that is so many levels up."""
    parts = folder.path.split("/")
    return parts[-1 - levels] if levels < len(parts) else ""


def has_stamped(student: Folder, assignment: str) -> bool:
    work = student.child(assignment)
    return work is not None and is_stamped(work)


def is_stamped(folder: Folder) -> bool:
    return any(file.name == TIMESTAMP for file in folder.files)


def source(student: str, work: Folder) -> Source:
    identity = Identity(lms="nbgrader", lms_id=names.printable(student))
    return stamped(Source(student, listing(work), identity))


def stamped(source: Source) -> Source:
    """With the time of its timestamp.txt, which is then no longer among its files."""
    stamps = [file for _, file in source.files if file.name == TIMESTAMP]
    time = times.parse(archives.text(stamps[0])) if len(stamps) == 1 else None
    if not time:
        return source
    return replace(
        source,
        files=[(name, file) for name, file in source.files if file not in stamps],
        identity=replace(source.identity, time=time.isoformat()),
        order=times.order(time),
    )
