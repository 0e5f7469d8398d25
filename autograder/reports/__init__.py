"""What people read: each student's feedback, the class report, and the table of grades."""

from autograder.reports import grades, report
from autograder.shelf import Shelf


def write(shelf: Shelf, ignored: list[tuple[str, str]], moved: list[str]) -> None:
    """grades.csv and report.html, for every result on the shelf."""
    results = [result for _, result in sorted(shelf.results.items())]
    shelf.write("grades.csv", grades.table(results), keep_old=True)
    shelf.write("report.html", report.page(results, ignored, moved))
