"""What people read: each student's feedback, the class report, and the table of grades."""

from autograder import files, progress
from autograder.marks.folder import ResultsFolder
from autograder.marks.standings import Class
from autograder.reports import feedback, grades, report
from autograder.similarity.evidence import Similar


def write(folder: ResultsFolder, students: Class, similar: Similar) -> None:
    for standing in progress.bar(students.standings, "Writing the feedback"):
        feedback.write(folder.path, standing)
    path, table = folder.path / "grades.csv", grades.table(students.standings)
    if path.exists() and path.read_bytes() != table.encode(errors="replace"):
        folder.keep(path, path.stem)
    files.write(path, table)
    files.write(folder.path / "report.html", report.page(students, similar))
