"""The --out folder. Nothing in it is lost: what would be replaced is moved to `history`."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import basis, files
from autograder.errors import UserError
from autograder.result import Result, student_folder

if TYPE_CHECKING:
    from autograder.job import Graded

MARKER = ".boostlab-results"
OURS = ("grades.csv", "report.html", "students", "history", "cases")


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / MARKER).exists():
            if taken := [name for name in OURS if (folder / name).exists()]:
                raise UserError(
                    f"{folder} already holds {', '.join(taken)}, which boostlab did not write. "
                    "Give --out a new folder."
                )
            files.write(folder / MARKER, "Written by `boostlab grade`.\n")
        stored = map(Result.read, folder.glob("students/*/result.json"))
        self.results = {result.student: result for result in stored}

    def is_done(self, old: Result, now: dict[str, str]) -> bool:
        feedback = student_folder(self.folder, old.student) / "feedback.html"
        return old.basis == now and old.status != "error" and feedback.exists()

    def put(self, graded: "Graded") -> Result | None:
        """Store a result, and return the one that it replaces."""
        new, old = graded.result, self.results.get(graded.result.student)
        folder = student_folder(self.folder, new.student)
        if old and basis.movement(old, new):
            self._keep(folder / "result.json", f"{folder.name}-result")
        kept = folder / f"submission{'.py' if new.file.lower().endswith('.py') else '.ipynb'}"
        for path in (folder / "submission.py", folder / "submission.ipynb") if old else ():
            path.unlink(missing_ok=True)
        if graded.data:
            files.write(kept, graded.data)
        files.write(folder / "feedback.html", graded.feedback)
        files.write(folder / "result.json", new.to_json())  # last, as it stands for all three
        self.results[new.student] = new
        return old

    def write(self, name: str, text: str, keep_old: bool = False) -> None:
        path = self.folder / name
        if keep_old and path.exists() and path.read_bytes() != text.encode(errors="replace"):
            self._keep(path, path.stem)
        files.write(path, text)

    def _keep(self, path: Path, stem: str) -> None:
        copies = (self.folder / "history" / f"{stem}-{n}{path.suffix}" for n in count(1))
        files.write(next(copy for copy in copies if not copy.exists()), path.read_bytes())
