"""nbgrader's tree: submitted/<student>/<assignment>/, with a timestamp.txt beside the work."""

from dataclasses import replace

from autograder.intake import receipts, times
from autograder.intake.sources import Source
from autograder.intake.tree import Folder

SUBMITTED = "submitted"
TIMESTAMP = "timestamp.txt"


def submitted(folder: Folder) -> Folder | None:
    """The tree, if this is it or the course folder above it."""
    tree = folder if folder.name == SUBMITTED else folder.child(SUBMITTED)
    return tree if tree and any(student.folders for student in tree.folders) else None


def above(folder: Folder, levels: int) -> str:
    """The name of the folder that is so many levels up."""
    parts = folder.path.split("/")
    return parts[-1 - levels] if levels < len(parts) else ""


def is_stamped(folder: Folder) -> bool:
    return any(file.name == TIMESTAMP for file in folder.files)


def stamped(source: Source) -> Source:
    """With the time of its timestamp.txt, which is then no longer among its files."""
    stamps = [file for _, file in source.files if file.name == TIMESTAMP]
    time = receipts.timestamp(stamps[0]) if len(stamps) == 1 else None
    if not time:
        return source
    return replace(
        source,
        files=[(name, file) for name, file in source.files if file not in stamps],
        identity=replace(source.identity, time=time.isoformat()),
        order=times.order(time),
    )
