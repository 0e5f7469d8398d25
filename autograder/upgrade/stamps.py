"""Format 1 noted what formgrader shows in a file beside each autograded notebook."""

import json

from autograder.assignment import Assignment
from autograder.marks.folder import ResultsFolder
from autograder.nbgrader.gradebook.book import Book, student_id
from autograder.nbgrader.gradebook.stamps import Stamp, Stamps, content_of


def move_into_gradebook(assignment: Assignment) -> list[str]:
    """So each hand mark stays tied to the work that it was given on. Returns what could not be."""
    book, left = Book.of(assignment.root), list[str]()
    if not book.exists:
        return left
    with book:
        stamps, shown = Stamps(book, assignment.name), _results(assignment)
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
                    stamp.results = stamps.link(results)
            except (ValueError, KeyError, TypeError):
                left.append(f"{path} is damaged. The hand marks of {student} stand as they are.")
                continue
            stamps.put(student, stamp)
        book.db.commit()
    return left


def _results(assignment: Assignment) -> dict[tuple[str, str], tuple]:
    """By student and the old hash of their work: the folder that has it, and today's hash."""
    found = {}
    for path in ResultsFolder.inside(assignment.root):
        stored = [json.loads(file.read_bytes()) for file in path.glob("students/*/result.json")]
        hashes = {each["student"]: each["basis"].get("submission") for each in stored}
        if not hashes:
            continue
        with ResultsFolder.open(path) as folder:
            for student, result in folder.results.items():
                key = student_id(student, result.identity), hashes[student]
                found[key] = path, content_of(result)
    return found
