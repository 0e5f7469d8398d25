"""Fill in the sheet downloaded from Canvas or Moodle, and zip the feedback that it takes back."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from autograder import files, publishing
from autograder.errors import UserError
from autograder.exports.canvas import Canvas
from autograder.exports.moodle import Moodle
from autograder.intake.names import printable
from autograder.marks.final import Cause
from autograder.marks.people import Directory
from autograder.marks.remedies import marking, remedy
from autograder.marks.result import student_folder
from autograder.marks.standings import Class, Standing
from autograder.reports import feedback, questions
from autograder.sheet import Sheet, number

Form = Canvas | Moodle
Marks = dict[int, tuple[float, str]]  # by row: the scaled score, and a comment
UNMATCHED = "Work that matches no single row of the sheet"


@dataclass(frozen=True)
class ExportRequest:
    lms: str
    results: Path
    sheet: Path
    out: Path
    column: str | None = None
    assignment: str | None = None
    zero_missing: bool = False


def export(request: ExportRequest) -> list[str]:
    """Write the sheet, and the feedback zip beside it. Returns the lines to print."""
    out, sheet = request.out, request.sheet
    if out.is_dir():
        raise UserError(f"{out} is a folder. Give --out the name of a new CSV file.")
    archive = out.with_name(f"{out.stem}-feedback.zip")
    if any(path.exists() and sheet.exists() and path.samefile(sheet) for path in (out, archive)):
        raise UserError(f"{sheet} is never overwritten. Give --out another name.")
    table = Sheet.read(sheet)
    with publishing.opened(request.results, request.assignment) as publisher:
        students = publisher.publish()
        if request.lms == "canvas":
            form: Form = Canvas(table, request.column, students.assignment)
        else:
            uploaders = [each.identity.name or each.student for each in students.standings]
            form = Moodle(table, request.column, uploaders)
        prompts = questions.prompts(publisher.assignment) if publisher.course else {}
        standings = [questions.labelled(each, prompts) for each in students.standings]
        filling = _Filling(form, replace(students, standings=standings))
        marks, pages = filling.marks(), filling.pages()
    marks |= filling.missing(request.zero_missing)
    files.write(out, form.filled(marks))
    lines = [
        f"{out}: {len(marks)} of {len(form.students)} students filled in "
        f"under {form.title}, out of {form.maximum:g}."
    ]
    if pages:
        files.write(archive, files.zipped(pages))
        lines.append(f"{archive}: feedback for {len(pages)}.")
    else:
        archive.unlink(missing_ok=True)  # an earlier export's would show other marks
    for heading, items in [*filling.notes.items(), ("Notes", publisher.notes)]:
        if items:
            lines += [f"{heading} ({len(items)}):", *(f"  {item}" for item in items)]
    return [printable(line) for line in lines + form.advice(marks, bool(pages))]


class _Filling:
    """Who gets what in one sheet, and what is left out."""

    def __init__(self, form: Form, students: Class) -> None:
        self.form, self.students = form, students
        self.notes: dict[str, list[str]] = defaultdict(list)  # lines under each heading
        self.claims: dict[int, list[Standing]] = defaultdict(list)
        directory = Directory(form.people, [each.identity for each in students.results])
        for standing in students.standings:
            single, members = directory.find(standing.student, standing.identity, standing.keys)
            found = members if members or single is None else [single]
            for person in (form.people[position] for position in found):
                for row in form.by_id[person.identity.lms_id]:
                    self.claims[row].append(standing)
            # Work that is named for a roster's group is no person, and each member has a standing.
            is_groups = standing.partners and not standing.keys
            if not found and not is_groups:
                self.notes[UNMATCHED].append(standing.student)
        if not self.claims:
            raise UserError(
                f"None of the {len(students.standings)} results, such as "
                f"{students.standings[0].student}, matches a row of {form.sheet.name}. Check that "
                "the sheet is this assignment's. Work matches by the id and name in the LMS's "
                "download, or else by a login. Anonymous Canvas work never matches."
            )
        self.owners = {row: owner for row in sorted(self.claims) if (owner := self._owner(row))}

    def _owner(self, row: int) -> Standing | None:
        # Feedback goes back through the partner who uploaded.
        first, *others = sorted(self.claims[row], key=lambda each: not each.identity.entry)
        if all(other.student in first.partners for other in others):
            return first
        rivals = ", ".join(standing.student for standing in self.claims[row])
        self.notes["Several results for one student, left out"].append(
            f"{self.form.name(row)}: {rivals}"
        )
        return None

    def marks(self) -> Marks:
        form, marks = self.form, {}
        for row, standing in self.owners.items():
            final, name = standing.final, form.name(row)
            if final.score is None:
                self._note_held(name, standing)
            elif final.max_score <= 0:
                self.notes["No points to earn, left out"].append(name)
            elif obstacle := form.obstacle(row):
                self.notes["Not to be changed, left out"].append(f"{name} {obstacle}")
            else:
                marks[row] = self._scaled(row, final.score / final.max_score), final.comment
        return marks

    def _note_held(self, name: str, standing: Standing) -> None:
        """A step that settles many is given once, in their heading."""
        hold, results = standing.final.holds[0], self.students.folder
        why, step = hold.cause.value.lower(), remedy(hold, standing, results).replace("\n", "  ")
        if hold.cause is Cause.BY_HAND:
            self.notes[f"Held, left out: {why}, with {marking(results)}"].append(name)
        elif hold.cause.is_shared:
            self.notes[f"Held, left out: {why}: {hold.detail}. {step}"].append(name)
        else:
            self.notes["Held, left out"].append(f"{name}: {why}: {hold.detail}. {step}")

    def _scaled(self, row: int, share: float) -> float:
        form, name = self.form, self.form.name(row)
        score = round(share * form.maximum, 2)
        if score > form.maximum and isinstance(form, Moodle):
            self.notes["Cut to the maximum, as Moodle requires"].append(f"{name}: {score:g}")
            score = form.maximum
        if (before := self._grade(row)) and number(before) != score:
            self.notes["Earlier grade replaced"].append(f"{name}: {before} becomes {score:g}")
        return score

    def _grade(self, row: int) -> str:
        cell = self.form.sheet.rows[row][self.form.grade]
        return "" if cell == "-" else cell

    def missing(self, with_zeros: bool) -> Marks:
        """A 0 never replaces a grade, and is never given while work may be that student's."""
        rows, zeros = [row for row in self.form.students if row not in self.claims], Marks()
        if with_zeros and rows:
            self._require_all_matched()
        for row in rows:
            if with_zeros and not (self._grade(row) or self.form.obstacle(row)):
                zeros[row] = 0.0, "Nothing was handed in."
                self.notes["No submission, given 0"].append(self.form.name(row))
            else:
                self.notes["No submission, left out"].append(self.form.name(row))
        return zeros

    def _require_all_matched(self) -> None:
        unmatched, where = self.notes.get(UNMATCHED), "no row"
        # Work that the roster does not know may be that of a missing student's partner.
        if not unmatched and any(person.group for person in self.students.missing):
            unmatched, where = self.students.unmatched, "nobody on the roster"
        if unmatched:
            listed = printable(", ".join(unmatched[:10]))
            raise UserError(
                f"No zeros are given while work matches {where}: {listed}. "
                "It may be a missing student's. Export without --zero-missing."
            )

    def pages(self) -> dict[str, bytes]:
        """Each page that has a final mark, under the name by which the LMS takes it back."""
        pages, unreturned = {}, 0
        owners = {standing.student: (row, standing) for row, standing in self.owners.items()}
        for row, standing in owners.values():
            if standing.final.score is None:
                continue
            page = feedback.path(self.students.folder, standing.student).read_bytes()
            if returned := self.form.returned(standing, row, page):
                name, content = returned
                pages[name.replace("\\", "_")] = content
            else:
                unreturned += 1
        if unreturned:
            self.notes["Feedback that the LMS cannot take back"].append(
                f"{unreturned} did not upload there. Their final pages are "
                f"{student_folder(self.students.folder, '<id>') / 'feedback.html'}"
            )
        return pages
