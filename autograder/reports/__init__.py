"""What people read: each student's feedback, the class report, and the table of grades."""

from autograder.shelf import Shelf


def write(shelf: Shelf, ignored: list[tuple[str, str]], moved: list[str]) -> None:
    """grades.csv and report.html, for every result on the shelf."""
    rows = [f"{r.student},{r.status},{r.score}\n" for _, r in sorted(shelf.results.items())]
    shelf.write("grades.csv", "student,status,score\n" + "".join(rows), keep_old=True)
