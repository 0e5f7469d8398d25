"""What people read: each student's feedback, the class report, and the table of grades."""

from autograder import files, progress
from autograder.assignment import Assignment
from autograder.marks.folder import ResultsFolder
from autograder.marks.standings import Class
from autograder.reports import feedback, grades, pair, questions, report
from autograder.similarity.evidence import Similar


def write(
    folder: ResultsFolder, students: Class, similar: Similar, assignment: Assignment | None = None
) -> None:
    """Without the assignment, the pages have only the questions' names."""
    prompts = questions.prompts(assignment) if assignment else {}
    writer = feedback.Writer(folder, assignment, prompts)
    for standing in progress.bar(students.standings, "Writing the feedback"):
        writer.write(standing)
    if similar.is_new:
        pair.write_all(folder, students, similar)
    path, table = folder.path / "grades.csv", grades.table(students.standings)
    if path.exists() and path.read_bytes() != table.encode(errors="replace"):
        folder.keep(path, path.stem)
    files.write(path, table)
    files.write(folder.path / "report.html", report.page(students, similar, prompts))
