"""The --out folder. It only grows: what would be replaced is kept in `history`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import filelock

from autograder import files, records
from autograder.errors import UserError
from autograder.marks import attempts
from autograder.marks.attempts import Ledger
from autograder.marks.people import Person
from autograder.marks.result import Result, student_folder

MARKER = ".boostlab-results"
RECORD = "folder.json"
FORMAT = 2
OUTPUTS, OUTPUTS_FORMAT = "outputs.json", 1
OURS = ("grades.csv", "report.html", "students", "history", "cases", "similar", RECORD)


@dataclass
class FolderRecord:
    assignment: str
    course: str = ""  # its path from here
    seed: int | None = None  # of a run with --seed
    ignored: list[tuple[str, str]] = field(default_factory=list)
    roster: list[Person] | None = None
    format: int = FORMAT  # an older one stays until the folder is opened with its course
    has_decisions: bool = False  # in format 1, this was all that it knew of its gradebook


@dataclass
class _Outputs:
    """The verdicts' outputs. They are kept out of result.json, which every command reads."""

    by_question: dict[str, dict[str, list[dict]]]


class ResultsFolder:
    def __init__(self, path: Path, assignment: str | None) -> None:
        """Open it inside `locked`. With an `assignment`, it may be new."""
        self.path = path
        self.drafts: set[str] = set()  # files that change with each mark, so history keeps none
        results = [Result.read(file) for file in sorted(path.glob("students/*/result.json"))]
        self.results = {result.student: result for result in results}
        ledgers = [Ledger.read(f.parent) for f in sorted(path.glob(f"students/*/{attempts.NAME}"))]
        self.ledgers = {ledger.student: ledger for ledger in ledgers}
        self.record = self.record_of(path) or FolderRecord("")
        if not (assignment or self.results or self.ledgers):
            raise no_results(path)
        if assignment and not (self.results or self.ledgers):
            self.record.assignment = assignment
        self.expect(assignment)
        self.drop_withdrawn()

    def expect(self, assignment: str | None) -> None:
        if assignment not in (None, self.record.assignment):
            raise UserError(
                f"{self.path} holds the results of {self.record.assignment}, not of {assignment}. "
                "Give each assignment a folder of its own."
            )

    @staticmethod
    def record_of(path: Path) -> FolderRecord | None:
        """What a folder is for, without opening it."""
        if (path / RECORD).exists():
            return records.read(path / RECORD, FolderRecord, FORMAT, "Delete it and grade again.")
        for file in path.glob("students/*/result.json"):
            return FolderRecord(Result.read(file).assignment, format=1)
        return None

    @staticmethod
    def inside(root: Path) -> list[Path]:
        """Those at the top of a course or in its results/. Deeper ones may be students'."""
        markers = [*root.glob(f"*/{MARKER}"), *root.glob(f"results/*/{MARKER}")]
        return sorted(marker.parent for marker in markers)

    def save(self) -> None:
        records.write(self.path / RECORD, self.record, FORMAT)

    @property
    def with_work(self) -> list[Ledger]:
        """Without those whose files turned out to be several other students'."""
        return [ledger for ledger in self.ledgers.values() if ledger.current]

    def outdated(self, now: dict[str, str], retry: bool = True) -> list[str]:
        """The students whose result does not rest on their attempt and on these hashes."""
        found = []
        for ledger in self.with_work:
            result, wanted = self.results.get(ledger.student), now | {"submission": ledger.digest}
            is_current = result is not None and wanted.items() <= result.basis.items()
            has_failed = result is not None and result.status == "error"
            if not is_current or (retry and has_failed):
                found.append(ledger.student)
        return found

    def put(self, new: Result, shared: dict[str, str]) -> None:
        """Store a result of the student's current attempt. `shared` is the rest of its basis."""
        ledger, old = self.ledgers[new.student], self.results.get(new.student)
        new.basis, new.content = shared | {"submission": ledger.digest}, content_of(ledger, new)
        if old:
            new.moved, new.moved_in = old.moved, old.moved_in
            if _marks(old) != _marks(new):
                self.keep(ledger.folder / "result.json", f"{ledger.folder.name}-result")
        _remove_pages(ledger.folder)
        if new.file:
            suffix = ".py" if new.file.lower().endswith(".py") else ".ipynb"
            data = ledger.path(ledger.current[0], new.file).read_bytes()
            files.write(ledger.folder / f"submission{suffix}", data)
        if shown := {verdict.name: verdict.outputs for verdict in new.exercises if verdict.outputs}:
            records.write(ledger.folder / OUTPUTS, _Outputs(shown), OUTPUTS_FORMAT, indent=None)
        for verdict in new.exercises:
            verdict.outputs = {}
        self.write(new)

    def outputs(self, student: str) -> dict[str, dict[str, list[dict]]]:
        """Of the grader's run, for each question that is marked by hand."""
        if not (path := student_folder(self.path, student) / OUTPUTS).exists():
            return {}
        return records.read(path, _Outputs, OUTPUTS_FORMAT, "Delete it.").by_question

    def write(self, result: Result) -> None:
        result.write(student_folder(self.path, result.student) / "result.json")
        self.results[result.student] = result

    @property
    def last_move(self) -> int:
        return max((result.moved_in for result in self.results.values()), default=0)

    def moves(self) -> list[str]:
        """The final marks that were changed by the last regrade that changed any."""
        last = self.last_move
        return sorted(r.moved for r in self.results.values() if last and r.moved_in == last)

    def graded_files(self, result: Result) -> dict[str, bytes]:
        """The content of the graded file for each notebook."""
        if not (ledger := self.ledgers.get(result.student)):
            return {}
        content = ledger.load(ledger.current[0]).files if result.files else {}
        return {
            notebook: content[name] for notebook, name in result.files.items() if name in content
        }

    def ledger(self, student: str) -> Ledger:
        """A new student's is empty."""
        blank = Ledger(student_folder(self.path, student), attempts.Record(student))
        return self.ledgers.setdefault(student, blank)

    def drop_withdrawn(self) -> None:
        """One with no attempt left is no student. A divided folder stays, to be chosen again."""
        for student, ledger in list(self.ledgers.items()):
            if ledger.current:
                continue
            _remove_pages(ledger.folder)
            if self.results.pop(student, None):
                self.keep(ledger.folder / "result.json", f"{ledger.folder.name}-result")
                (ledger.folder / "result.json").unlink()
            if all(entry.part_of for entry in ledger.record.entries):
                (self.path / "history").mkdir(exist_ok=True)
                ledger.folder.rename(self._in_history(ledger.folder.name, ""))
                del self.ledgers[student]

    def keep(self, path: Path, stem: str) -> None:
        if path.name not in self.drafts:
            files.write(self._in_history(stem, path.suffix), path.read_bytes())

    def _in_history(self, stem: str, suffix: str) -> Path:
        names = (self.path / "history" / f"{stem}-{number}{suffix}" for number in count(1))
        return next(name for name in names if not name.exists())


def content_of(ledger: Ledger, result: Result) -> str:
    """Equal for results of one attempt in which the same files were graded."""
    graded = [ledger.current[0].files[name] for name in result.files.values()]
    return files.digest([entry.id for entry in ledger.current], graded)


def _marks(result: Result) -> tuple[str, dict[str, float]]:
    return result.status, {verdict.name: verdict.score for verdict in result.exercises}


def _remove_pages(student: Path) -> None:
    for name in ("feedback.html", "submission.py", "submission.ipynb", OUTPUTS):
        (student / name).unlink(missing_ok=True)


@contextmanager
def locked(path: Path, make: bool = False) -> Iterator[None]:
    """One command at a time has a results folder."""
    if not (path / MARKER).exists():
        if make:
            _claim(path)
        elif not any(path.glob("students/*/result.json")):
            raise no_results(path)
    lock = filelock.FileLock(path / ".lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        print(f"Waiting for another command that uses {path}.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _claim(path: Path) -> None:
    taken = [name for name in OURS if (path / name).exists()]
    if taken and not (path / MARKER).exists():  # another run may have begun meanwhile
        raise UserError(
            f"{path} already holds {', '.join(taken)}, which boostlab did not write. "
            "Give --out a new folder."
        )
    files.write(path / MARKER, "Written by `boostlab grade`.\n")


def no_results(path: Path) -> UserError:
    return UserError(f"{path} holds no results. Give the --out folder of `boostlab grade`.")
