"""Results of boostlab 2.0, whose hashes of answers left out the modules and data handed in.

Hand marks rest on these hashes. So each is worked out again from the stored attempt, and put in
place of the old one in the results and in the gradebook. No student's code is run.

2.0 also took a time with no zone for UTC. Where marks rest on that, the attempts now say so.
"""

import csv
from dataclasses import replace
from typing import TYPE_CHECKING

from autograder import progress
from autograder.assignment import Assignment
from autograder.cases import prepared
from autograder.grading import answer_hashes
from autograder.marks import basis, moves, standings
from autograder.marks.attempts import Ledger
from autograder.marks.decisions import Answer
from autograder.marks.folder import FORMAT, ResultsFolder, content_of
from autograder.marks.result import BLANK, Result
from autograder.settings import Late

if TYPE_CHECKING:
    from autograder.nbgrader.gradebook.book import Book


def migrate(folder: ResultsFolder, assignment: Assignment, book: "Book | None") -> None:
    """Doing any part of it twice changes nothing, so a kill only means starting again."""
    if folder.record.format == FORMAT:
        return
    prepared.refresh(assignment, assignment.root)
    stored = [result for result in folder.results.values() if result.student in folder.ledgers]
    pairs = [
        (result, _rehashed(result, folder.ledgers[result.student], assignment))
        for result in progress.bar(stored, "Bringing the results up to date")
    ]
    if book and book.exists:
        _rehash_stamps(book, assignment, pairs)
    for _, result in pairs:
        folder.write(result)
    if book and book.exists:
        _keep_penalties(folder, assignment, book)
    folder.record.format = FORMAT
    folder.save()


def _keep_penalties(folder: ResultsFolder, assignment: Assignment, book: "Book") -> None:
    """The marks are noted as 2.0 gave them, so that what [late] moves is told."""
    from autograder.nbgrader.gradebook.decisions import Decided

    decided = Decided(book, assignment)
    decided.deadlines.policy = Late()
    if decided.deadlines.has_plugin and decided.deadlines.due:
        for ledger in folder.ledgers.values():
            for entry in ledger.record.entries:
                entry.identity = replace(entry.identity, assumes_utc=True)
            ledger.save()
        for result in list(folder.results.values()):
            folder.write(replace(result, identity=replace(result.identity, assumes_utc=True)))
    points = {question.name: question.points for question in assignment.questions}
    moves.note(folder, standings.of(folder, points, decided.decisions), Late())


def decided_marks(folder: ResultsFolder) -> list[str]:
    """The final marks that are not the automatic ones. 2.0 kept no other trace of decisions."""
    if not (path := folder.path / "grades.csv").exists():
        return []
    rows = csv.DictReader(path.read_text("utf-8", errors="replace").splitlines())
    return [
        f"{row.get('student')}: final {row['final']}, automatic {row.get('score') or 'none'}"
        for row in rows
        if row.get("final") and row["final"] != row.get("score")
    ]


def former_content(result: Result) -> str:
    return result.content if result.status == "graded" else result.basis.get("submission", "")


def _rehashed(result: Result, ledger: Ledger, assignment: Assignment) -> Result:
    """Which answers are blank stays as it was until a regrade, so that no mark moves."""
    graded = {name: file for name, file in result.files.items() if name in assignment.notebooks}
    new = answer_hashes.of(assignment, ledger.load(ledger.current[0]), graded) if graded else {}
    kept = {
        name: old for name, old in result.answers.items() if BLANK in (old, new.get(name, BLANK))
    }
    rests_on = result.basis | {"settings": basis.of_settings(assignment)}
    return replace(result, content=content_of(ledger, result), answers=new | kept, basis=rests_on)


def _rehash_stamps(
    book: "Book", assignment: Assignment, pairs: list[tuple[Result, Result]]
) -> None:
    from autograder.nbgrader.gradebook.book import student_id
    from autograder.nbgrader.gradebook.stamps import Stamps

    stamps = Stamps(book, assignment.name)
    by_student = {student_id(old.student, old.identity): (old, new) for old, new in pairs}
    # A partner who handed nothing in has the stamp of another's work.
    by_content = {former_content(old): (old, new) for old, new in pairs}
    today = {question.name: question.points for question in assignment.questions}
    for student, stamp in list(stamps.known.items()):
        if not (pair := by_student.get(student) or by_content.get(stamp.content)):
            continue
        old, new = pair
        hashes = {(name, old.answers[name]): new.answers[name] for name in old.answers}
        content = {former_content(old): new.content}

        stamp.content = content.get(stamp.content, stamp.content)
        stamp.answers = {name: hashes.get((name, own), own) for name, own in stamp.answers.items()}
        if stamp.content == new.content:  # 1.0 kept no hashes of answers
            stamp.answers = new.answers
        stamp.points = stamp.points or today | {v.name: v.max_score for v in old.exercises}
        for name, (typed, answer) in stamp.earlier.items():
            whole = content.get(answer.content, answer.content)
            own = hashes.get((name, answer.own), answer.own)
            stamp.earlier[name] = typed, Answer(whole, own, answer.points)
        stamps.put(student, stamp)
    book.db.commit()
