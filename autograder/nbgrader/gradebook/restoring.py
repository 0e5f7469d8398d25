"""Enter again what a results folder knows that its gradebook held."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry

from autograder.assignment import Assignment
from autograder.marks.following import CHANGE, Entered, Followed
from autograder.marks.history import Change
from autograder.nbgrader.gradebook import cells, changes
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.gradebook.decisions import Decided

_AS_STORED: dict[str, Callable] = {
    "duedate": datetime.fromisoformat,
    "extension": lambda seconds: timedelta(seconds=seconds),
}
_RESTORED = "restored"  # a basis that is no result's, so that the student is written again


def restore(book: Book, assignment: Assignment, followed: Followed, results: Path) -> list[str]:
    """Each mark comes back on the answer that it was given on. Returns the lines to print."""
    _, notes = cells.prepare(book, assignment)
    decided = Decided(book, assignment)
    entered, stamps, gone = decided.entered(), decided.stamps, []
    lost = followed.missing_from(entered)
    gained = Followed(entered=entered).missing_from(followed.entered)
    lost_changes = _changes_in(lost)
    lost = [each for each in lost if each.column != CHANGE]

    # Another folder may have restored marks that were given after this one last looked.
    later = _changed_cells(decided, _changes_in(gained)) - _changed_cells(decided, lost_changes)
    outdated = [each for each in lost if (each.student, each.notebook, each.cell) in later]
    notes += [f"Not entered again, as it has been changed since: {each}" for each in outdated]
    lost = [each for each in lost if (each.student, each.notebook, each.cell) not in later]

    # An older copy may still hold what one of these changes took back.
    changed = _changed_cells(decided, lost_changes)
    for each in gained:
        if (each.student, each.notebook, each.cell) in changed:
            setattr(_row(book, assignment, each), each.column, None)
            stamp = stamps.get(each.student)
            stamp.basis = _RESTORED
            stamps.put(each.student, stamp)
    for change in lost_changes:
        changes.add(book, assignment.name, change)
    for each in lost:
        try:
            _enter(decided, each, book.link(results))
        except MissingEntry:
            gone.append(each)
    book.db.commit()
    notes += [f"Not entered again, as its question is gone: {each}" for each in gone]
    count = f"{len(lost) - len(gone):,} decisions, and {len(lost_changes):,} lines of their history"
    return [f"Entered again: {count}.", *notes]


def follow_cells(decided: Decided) -> list[str]:
    """Set aside what was entered on cells that are gone, and enter it again when they are back.

    Returns the lines to print, and none if the gradebook is as it was.
    """
    stamps, commented = decided.stamps, decided.places.commented

    def is_there(each: Entered) -> bool:
        present = commented if each.column == "manual_comment" else decided.names
        return (each.notebook, each.cell) in present

    back = [each for stamp in stamps.known.values() for each in stamp.set_aside if is_there(each)]
    gone = [each for each in decided.on_cells() if not is_there(each)]
    if not (back or gone):
        return []
    for each in gone:
        stamp = stamps.get(each.student)
        stamp.set_aside.append(each)
        stamps.put(each.student, stamp)
    _, notes = cells.prepare(decided.book, decided.assignment)
    for each in back:
        stamps.get(each.student).set_aside.remove(each)
        _enter(decided, each)
    decided.book.db.commit()
    return [*notes, "Hand marks on cells that are back count again."] if back else notes


def _enter(decided: Decided, each: Entered, link: str = "") -> None:
    """`link` names the folder of a student who has none in this gradebook."""
    row = _row(decided.book, decided.assignment, each)
    setattr(row, each.column, _AS_STORED.get(each.column, lambda value: value)(each.value))
    if each.notebook:
        stamp = decided.stamps.get(each.student)
        stamp.results, stamp.basis = stamp.results or link, _RESTORED
        if each.given_on:
            question = decided.names[each.notebook, each.cell]
            stamp.earlier[question] = (row.manual_score, row.extra_credit), each.given_on
            row.needs_manual_grade = True
        decided.stamps.put(each.student, stamp)


def _changes_in(entered: list[Entered]) -> list[Change]:
    return [Change.of_text(str(each.value)) for each in entered if each.column == CHANGE]


def _changed_cells(decided: Decided, made: list[Change]) -> set[tuple[str, str, str | None]]:
    """By student, notebook and grade_id: those with a mark or comment that these changes wrote."""
    subjects = {change.subject for change in made}
    subjects |= {holder for s in subjects if s.item for holder in decided.history.holders(s)}
    return {
        (subject.student, question.notebook, cell)
        for subject in subjects
        if (question := decided.question_of(subject))
        for cell in (question.grade_id, decided.places.cells[question.name])
    }


def _row(book: Book, assignment: Assignment, entered: Entered) -> Any:
    """The one that has the column, which is added if need be."""
    if not entered.student:
        return book.gradebook.find_assignment(assignment.name)
    submission = book.submission(entered.student, assignment.name)
    if not entered.notebook:
        return submission
    entry = cells.entry(book, submission, entered.notebook)
    if not entered.cell:
        return entry
    where = entered.cell, entered.notebook, assignment.name, entered.student
    if entered.column == "manual_comment":
        return book.gradebook.find_comment(*where)
    return book.gradebook.find_grade(*where)
