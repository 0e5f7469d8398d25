"""Share out the entries of an LMS's download among its students and their attempts."""

import re
from collections import defaultdict
from dataclasses import replace

from autograder.intake import archives, names
from autograder.intake.attempt import Attempt
from autograder.intake.downloads import Upload
from autograder.intake.sources import Listing, Source, listing
from autograder.intake.tree import File, Folder, Item

Claim = tuple[Item, Upload]
_UPLOADED_AGAIN = re.compile(r"-(\d+|[0-9a-f-]{36})(?=\.\w+\Z)")
_RECEIPT = re.compile(r"[^:\n]{1,30}: (.{1,200}) \(([^()\s]{1,100})\)\s*$", re.M)


def sources(claims: list[Claim], several_notebooks: bool) -> list[Source]:
    by_student = defaultdict(list)
    for item, entry in claims:
        by_student[entry.identity.lms, entry.student, entry.account].append((item, entry))
    found = []
    for (lms, _, _), own in by_student.items():
        attempts = _by_upload(own, several_notebooks) if lms == "canvas" else _by_time(own)
        found += _with_receipt([_source(attempt) for attempt in attempts], own)
    return found


def _by_time(claims: list[Claim]) -> list[list[Claim]]:
    attempts = defaultdict(list)
    for item, entry in claims:
        # Moodle holds one attempt, but writes its folder's name in two ways.
        attempts[entry.identity.entry.removesuffix("_")].append((item, entry))
    return list(attempts.values())


def _by_upload(claims: list[Claim], several_notebooks: bool) -> list[list[Claim]]:
    """A Canvas upload starts a new attempt if it replaces a file of the same name."""
    attempts = []
    latest: dict[str, Claim] = {}
    fresh: set[str] = set()
    for item, entry in sorted(claims, key=lambda claim: claim[1].order):
        name = entry.file
        # Numbered files may also be an assignment's parts, or sets of data.
        if names.is_work(name) and not several_notebooks:
            name = _UPLOADED_AGAIN.sub("", name)
        if name in fresh:
            attempts.append(list(latest.values()))
            fresh = set()
        if names.is_script(name):  # helpers-1.py could not be imported
            entry = replace(entry, file=name)
        fresh.add(name)
        latest[name] = (item, entry)
    return [*attempts, list(latest.values())]


def with_original_names(attempt: Attempt) -> dict[str, bytes]:
    """Its files, and those that Canvas may have renamed also under the names that code opens.

    Canvas calls w.txt w-1.txt when it is uploaded again. Several numbered files are a series.
    """
    if attempt.identity.lms != "canvas":
        return attempt.files
    renamed = defaultdict(list)
    for name in attempt.files:
        if "/" not in name and not names.is_notebook(name):
            renamed[_UPLOADED_AGAIN.sub("", name)].append(name)
    aliases = {old: attempt.files[new[0]] for old, new in renamed.items() if len(new) == 1}
    return aliases | attempt.files


def _source(claims: list[Claim]) -> Source:
    files: Listing = []
    for item, entry in claims:
        if isinstance(item, Folder):
            files += listing(item)
        elif not entry.is_receipt:
            files.append((entry.file or item.name, item))
    entries = [entry for _, entry in claims]
    # Feedback goes back under the name of the notebook's own upload.
    main = max(entries, key=lambda e: (names.is_notebook(e.file), names.is_work(e.file), e.order))
    order = max(entry.order for entry in entries)
    return Source(main.student, files, main.identity, order, main.account)


def _with_receipt(attempts: list[Source], claims: list[Claim]) -> list[Source]:
    """Blackboard's receipt has the student's name, and the whole of their user name."""
    for item, entry in claims:
        text = archives.text(item) if entry.is_receipt and isinstance(item, File) else ""
        if receipt := _RECEIPT.match(text):
            name, user = map(names.printable, receipt.groups())
            return [
                replace(old, student=user, identity=replace(old.identity, name=name, lms_id=user))
                for old in attempts
            ]
    return attempts
