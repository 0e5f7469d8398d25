"""One student's feedback.html."""

from pathlib import Path

from autograder import files
from autograder.marks.result import student_folder
from autograder.marks.standings import Standing
from autograder.reports import pages


def path(results: Path, student: str) -> Path:
    return student_folder(results, student) / "feedback.html"


def page(standing: Standing) -> str:
    final, verdicts = standing.final, standing.verdicts
    waiting = [v for v in verdicts if v.name not in final.scores]
    failed = [v for v in verdicts if v.status in ("failed", "not started")]
    return pages.render(
        "feedback.html",
        standing=standing,
        result=standing.result,
        final=final,
        verdicts=verdicts,
        failed=failed,
        lost=[v for v in verdicts if v not in waiting and v.score < v.max_score],
        waiting=sum(verdict.max_score for verdict in waiting),
    )


def write(results: Path, standing: Standing) -> None:
    """A page ends on a hash of what it shows, so that one which stands is not made again."""
    shown = standing.result.basis, standing.result.status, standing.final, standing.partners
    ending = f"\n<!-- {files.digest(shown, standing.identity)} -->\n"
    file = path(results, standing.student)
    if not (file.exists() and file.read_bytes().endswith(ending.encode())):
        files.write(file, page(standing) + ending)
