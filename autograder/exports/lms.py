"""Fill in the sheet downloaded from Canvas or Moodle, and zip the feedback that it takes back."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from autograder.errors import UserError
from autograder.exports.canvas import Canvas
from autograder.exports.marks import Final, final_marks, final_page
from autograder.exports.moodle import Moodle
from autograder.exports.sheet import Sheet, number
from autograder.intake.names import printable
from autograder.result import Result, read_results, student_folder

Form = Canvas | Moodle
Notes = defaultdict[str, list[str]]  # lines under each heading


def export(
    lms: str, results: Path, sheet: Path, out: Path, column: str | None, gradebook: Path | None
) -> list[str]:
    """Write `out` and the feedback zip beside it. Returns the lines to print."""
    if out.is_dir():
        raise UserError(f"{out} is a folder. Give --out the name of a new CSV file.")
    feedback = out.with_name(f"{out.stem}-feedback.zip")
    if any(path.exists() and sheet.exists() and path.samefile(sheet) for path in (out, feedback)):
        raise UserError(f"{sheet} is never overwritten. Give --out another name.")
    table, graded = Sheet.read(sheet), read_results(results)
    form = Canvas(table, column) if lms == "canvas" else Moodle(table, column, graded)

    notes: Notes = defaultdict(list)
    owners = _match(form, graded, notes)
    finals = final_marks(graded, gradebook)
    marks = _marks(form, owners, finals, notes)
    pages = _pages(form, owners, finals, results, notes)
    _write(out, form.filled(marks))
    _write(feedback, _zipped(pages))

    lines = [
        f"{out}: {len(marks)} of {len(form.students)} students filled in "
        f"under {form.title}, out of {form.maximum:g}.",
        f"{feedback}: feedback for {len(pages)}.",
    ]
    for heading, items in notes.items():
        lines += [f"{heading} ({len(items)}):", *(f"  {item}" for item in items)]
    return [printable(line) for line in lines + form.advice()]


def _match(form: Form, results: list[Result], notes: Notes) -> dict[int, Result]:
    """The result for each row that has exactly one."""
    claims = defaultdict(list)
    for result in results:
        rows = form.rows_of(result)
        for row in rows:
            claims[row].append(result)
        if not rows:
            notes["Work that matches no single row of the sheet"].append(result.student)
    if not claims:
        raise UserError(
            f"None of the {len(results)} results, such as {results[0].student}, matches a row of "
            f"{form.sheet.name}. Check that the sheet is this assignment's. Work matches by the "
            "id and name in the LMS's download, or else by a login. "
            "Anonymous Canvas work never matches."
        )
    for row in form.students:
        if row not in claims:
            notes["No submission, left out"].append(form.name(row))
        elif len(claims[row]) > 1:
            rivals = ", ".join(result.student for result in claims[row])
            notes["Several results for one student, left out"].append(f"{form.name(row)}: {rivals}")
    return {row: found[0] for row, found in sorted(claims.items()) if len(found) == 1}


def _marks(
    form: Form, owners: dict[int, Result], finals: dict[str, Final], notes: Notes
) -> dict[int, tuple[float, str]]:
    """The scaled score and the comment for each row that is filled in."""
    marks = {}
    for row, result in owners.items():
        final, name = finals[result.student], form.name(row)
        if final.score is None or final.max_score <= 0:
            notes["No mark, left out"].append(f"{name}: {final.reason or 'no points to earn'}")
        elif obstacle := form.obstacle(row):
            notes["Not to be changed, left out"].append(f"{name} {obstacle}")
        else:
            score = round(max(0, final.score) / final.max_score * form.maximum, 2)
            if score > form.maximum and isinstance(form, Moodle):
                notes["Cut to the maximum, as Moodle requires"].append(f"{name}: {score:g}")
                score = form.maximum
            marks[row] = score, final.comment
            before = form.sheet.rows[row][form.grade]
            if before not in ("", "-") and number(before) != score:
                notes["Earlier grade replaced"].append(f"{name}: {before} becomes {score:g}")
    return marks


def _pages(
    form: Form, owners: dict[int, Result], finals: dict[str, Final], results: Path, notes: Notes
) -> dict[str, bytes]:
    """Each feedback page, under the name by which the LMS takes it back."""
    pages = {}
    for row, result in {r.student: (row, r) for row, r in owners.items()}.values():
        if result.status == "error":
            continue
        page = student_folder(results, result.student) / "feedback.html"
        if not page.is_file():
            notes["Not in the feedback zip"].append(f"{result.student}: {page} is missing")
        elif name := form.feedback_name(result, row):
            pages[name.replace("\\", "_")] = final_page(page.read_bytes(), finals[result.student])
        else:
            notes["Not in the feedback zip"].append(f"{result.student}: no id to return it under")
    return pages


def _zipped(pages: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return buffer.getvalue()


def _write(path: Path, data: bytes) -> None:
    """Half a sheet would upload without complaint, so it never gets the final name."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None
