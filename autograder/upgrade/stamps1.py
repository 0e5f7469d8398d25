"""Format 1 noted what formgrader shows in a file beside each autograded notebook."""

import json
from pathlib import Path

from autograder.assignment import Assignment
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.stamps import Stamp, Stamps
from autograder.upgrade.results2 import former_content


def move_into_gradebook(assignment: Assignment, backup: Path) -> list[str]:
    """So each hand mark stays tied to the work that it was given on. Returns what could not be."""
    book, left = Book.of(assignment.root), list[str]()
    if not book.exists:
        return left
    with book:
        stamps, shown = Stamps(book, assignment.name), _results(assignment, backup)
        for student in (each.id for each in book.gradebook.students):
            path = book.folder("autograded", student, assignment.name) / "boostlab.json"
            if not path.exists() or stamps.get(student).basis:
                continue
            try:
                old = json.loads(path.read_bytes())
                stamp = Stamp(basis=old["basis"], content=old["file"])
                stamp.penalties = {assignment.name: old["penalty"]}
                if found := shown.get((student, old["work"])):
                    results, stamp.content = found
                    stamp.results = book.link(results)
            except (ValueError, KeyError, TypeError):
                left.append(f"{path} is damaged. The hand marks of {student} stand as they are.")
                continue
            stamps.put(student, stamp)
        book.db.commit()
    return left


def _results(assignment: Assignment, backup: Path) -> dict[tuple[str, str], tuple]:
    """By student and 1.0's hash of their work: the folder that has it, and the hash it has now."""
    found = {}
    for path in ResultsFolder.inside(assignment.root):
        for file in path.glob("students/*/result.json"):
            old, result = Result.read(backup / file.relative_to(assignment.root)), Result.read(file)
            key = student_id(result.student, result.identity), old.basis.get("submission", "")
            found[key] = path, former_content(result)
    return found
