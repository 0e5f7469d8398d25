"""The assignment's cells as nbgrader makes them, and the gradebook's record of them."""

import json
from itertools import chain
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader import utils
from nbgrader.api import Comment, Grade, GradeCell, Notebook, SolutionCell, SourceCell, TaskCell
from nbgrader.api import SubmittedAssignment as Submission
from nbgrader.api import SubmittedNotebook as Entry

from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.settings import QUIET
from autograder.nbgrader.stock.schema import UpgradeMetadata

DROPPED = "dropped-marks.txt"


def prepare(book: Book, assignment: Assignment) -> tuple[dict[str, NotebookNode], list[str]]:
    """Bring the gradebook in line with the source, even once it holds submissions.

    Returns each notebook with stubs and no hidden tests, and what the instructor should know.
    """
    templates, lost = {}, []
    known = book.gradebook.update_or_create_assignment(assignment.name).notebooks
    for stored in [each for each in known if each.name not in assignment.notebooks]:
        lost += _save(book, stored, [])
        for row in [*stored.submissions, stored]:
            book.db.delete(row)
    for name, source in assignment.notebooks.items():
        templates[name] = notebook = nbformat.read(source.path, 4)
        for cell, (as_run, _) in zip(notebook.cells, source.cells):
            cell.source = as_run.source
        _apply(book, notebook, UpgradeMetadata)
        _apply(book, notebook, steps.LockCells, steps.ClearSolutions, steps.ClearOutput)
        _apply(book, notebook, steps.CheckCellMetadata, steps.ComputeChecksums)
        kernel = json.dumps(notebook.metadata.get("kernelspec", {}))
        stored = book.gradebook.update_or_create_notebook(name, assignment.name, kernelspec=kernel)
        lost += _save(book, stored, notebook.cells)
        _apply(book, notebook, steps.ClearHiddenTests, steps.ComputeChecksums)
    path, notes = assignment.root / DROPPED, []
    if lost:
        files.write(path, (path.read_text("utf-8") if path.exists() else "") + "".join(lost))
        notes.append(f"Hand marks on cells that are gone no longer count; see {path}.")
    book.db.commit()
    return templates, notes


def _apply(book: Book, notebook: NotebookNode, *kinds: type) -> None:
    try:
        for kind in kinds:
            kind(config=book.config, log=QUIET).preprocess(notebook, {"nbgrader": {}})
    except (RuntimeError, ValueError, nbformat.ValidationError) as error:
        raise UserError(f"nbgrader refuses the source notebook: {error}") from None


def _rows(cell: NotebookNode) -> dict[type, dict]:
    """The rows that nbgrader keeps for a cell."""
    about, rows = cell.metadata.get("nbgrader", {}), dict[type, dict]()
    if utils.is_grade(cell) or utils.is_task(cell):
        points = {"max_score": float(about["points"]), "cell_type": cell.cell_type}
        rows[TaskCell if utils.is_task(cell) else GradeCell] = points
    if utils.is_solution(cell):
        rows[SolutionCell] = {}
    if rows or utils.is_locked(cell):
        rows[SourceCell] = {"cell_type": cell.cell_type, "locked": utils.is_locked(cell)}
        rows[SourceCell] |= {"source": cell.source, "checksum": about.get("checksum")}
    return rows


def _save(book: Book, stored: Notebook, cells: list[NotebookNode]) -> list[str]:
    """Returns what people had entered on the cells that are gone."""
    db = book.db
    rows = [*stored.grade_cells, *stored.task_cells, *stored.solution_cells, *stored.source_cells]
    old, entries = {(type(row), row.name): row for row in rows}, list(stored.submissions)
    for cell in cells:
        for kind, fields in _rows(cell).items():
            name = cell.metadata.nbgrader.grade_id
            if row := old.pop((kind, name), None):
                for field, value in fields.items():
                    setattr(row, field, value)
                continue
            db.add(row := kind(name=name, notebook=stored, **fields))
            db.flush()
            for entry in entries:
                db.add_all(_blanks(row, entry))
    lost = []
    for row in old.values():
        marks = [db.query(kind).filter_by(cell_id=row.id).all() for kind in (Grade, Comment)]
        for mark in chain(*marks):
            names = ("manual_score", "extra_credit", "manual_comment")
            if typed := {n: value for n in names if (value := getattr(mark, n, None)) is not None}:
                lost.append(f"{stored.assignment.name}, {row.name}, {mark.student.id}: {typed}\n")
            db.delete(mark)
        db.delete(row)
    return lost


def entry(book: Book, submission: Submission, notebook: str) -> Entry:
    """One student's rows for one notebook, which are added if need be."""
    db, stored = book.db, book.gradebook.find_notebook(notebook, submission.assignment.name)
    key = {"notebook_id": stored.id, "assignment_id": submission.id}
    if found := db.query(Entry).filter_by(**key).first():
        return found
    db.add(added := Entry(**key))
    db.flush()
    for row in [*stored.grade_cells, *stored.task_cells, *stored.solution_cells]:
        db.add_all(_blanks(row, added))
    db.flush()
    return added


def _blanks(row: Any, entry: Entry) -> list:
    """The rows that one submission has for one cell."""
    kinds = {GradeCell: [Grade], SolutionCell: [Comment], TaskCell: [Grade, Comment]}
    return [kind(cell_id=row.id, notebook_id=entry.id) for kind in kinds.get(type(row), [])]
