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
from autograder.marks import attempts, basis, format1
from autograder.marks.attempts import Ledger
from autograder.marks.result import Result, student_folder
from autograder.marks.roster import Person

MARKER = ".boostlab-results"
RECORD = "folder.json"
FORMAT = 1
OURS = ("grades.csv", "report.html", "students", "history", "cases", "similar", RECORD)


@dataclass
class Record:
    assignment: str
    course: str = ""  # its path from here
    seed: int | None = None  # of a run with --seed
    runs: int = 0  # that have finished
    has_decisions: bool = False  # whether a gradebook has added to the marks
    ignored: list[tuple[str, str]] = field(default_factory=list)
    roster: list[Person] | None = None


class ResultsFolder:
    def __init__(self, path: Path, assignment: str | None) -> None:
        self.path, self.results = path, dict[str, Result]()
        for file in sorted(path.glob("students/*/result.json")):
            if not (result := Result.read(file)).assignment:
                format1.migrate(file.parent, result)
            self.results[result.student] = result
        ledgers = [Ledger.read(f.parent) for f in sorted(path.glob(f"students/*/{attempts.NAME}"))]
        self.ledgers = {ledger.record.student: ledger for ledger in ledgers}
        self.record = self.record_of(path) or Record("")
        if not (assignment or self.results or self.ledgers):
            raise no_results(path)
        if assignment and not (self.results or self.ledgers):
            self.record.assignment = assignment
        self.expect(assignment)

    def expect(self, assignment: str | None) -> None:
        if assignment not in (None, self.record.assignment):
            raise UserError(
                f"{self.path} holds the results of {self.record.assignment}, not of {assignment}. "
                "Give each assignment a folder of its own."
            )

    @classmethod
    @contextmanager
    def open(cls, path: Path, assignment: str | None = None) -> Iterator["ResultsFolder"]:
        """One command at a time has it. With an `assignment`, it is made if need be."""
        if not (path / MARKER).exists():
            if not assignment and not any(path.glob("students/*/result.json")):
                raise no_results(path)
            if assignment:
                _claim(path)
        lock = filelock.FileLock(path / ".lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            print(f"Waiting for another command that uses {path}.", file=sys.stderr, flush=True)
            lock.acquire()
        try:
            yield cls(path, assignment)
        finally:
            lock.release()

    @staticmethod
    def record_of(path: Path) -> Record | None:
        """What a folder is for, without opening it."""
        if (path / RECORD).exists():
            return records.read(path / RECORD, Record, FORMAT, "Delete it and grade again.")
        results = [Result.read(file) for file in path.glob("students/*/result.json")]
        if not results:
            return None
        return Record(
            results[0].assignment or format1.ASSIGNMENT, seed=format1.own_seed(path, results)
        )

    @staticmethod
    def inside(root: Path) -> list[Path]:
        """Those at the top of a course or in its results/. Deeper ones may be students'."""
        markers = [*root.glob(f"*/{MARKER}"), *root.glob(f"results/*/{MARKER}")]
        return sorted(marker.parent for marker in markers)

    def save(self) -> None:
        records.write(self.path / RECORD, self.record, FORMAT)

    def end_run(self) -> None:
        self.record.runs = max([self.record.runs, *(r.moved_in for r in self.results.values())])
        self.save()

    def outdated(self, now: dict[str, str], retry: bool = True) -> list[str]:
        """The students whose result does not rest on their attempt and on these hashes."""
        found = []
        for student, ledger in self.ledgers.items():
            result, wanted = self.results.get(student), now | {"submission": ledger.digest}
            is_current = result is not None and wanted.items() <= result.basis.items()
            has_failed = result is not None and result.status == "error"
            if not is_current or (retry and has_failed):
                found.append(student)
        return found

    def put(self, new: Result, shared: dict[str, str]) -> None:
        """Store a result of the student's current attempt. `shared` is the rest of its basis."""
        ledger, old = self.ledgers[new.student], self.results.get(new.student)
        folder, new.basis = ledger.folder, shared | {"submission": ledger.digest}
        if old and (move := basis.movement(old, new)):
            self.keep(folder / "result.json", f"{folder.name}-result")
            new.moved, new.moved_in = move, self.record.runs + 1
        elif old:
            new.moved, new.moved_in = old.moved, old.moved_in
        for name in ("feedback.html", "submission.py", "submission.ipynb"):
            (folder / name).unlink(missing_ok=True)
        if new.file:
            suffix = ".py" if new.file.lower().endswith(".py") else ".ipynb"
            data = ledger.path(ledger.current[0], new.file).read_bytes()
            files.write(folder / f"submission{suffix}", data)
        new.write(folder / "result.json")
        self.results[new.student] = new

    def moves(self, after_run: int = 0) -> list[str]:
        """Whose marks moved when marks last did, and why."""
        last = max((result.moved_in for result in self.results.values()), default=0)
        if last <= after_run:
            return []
        return sorted(result.moved for result in self.results.values() if result.moved_in == last)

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

    def retire(self, student: str) -> None:
        """For a "student" who turned out to be several."""
        folder = self.ledgers.pop(student).folder
        (self.path / "history").mkdir(exist_ok=True)
        folder.rename(self._in_history(folder.name, ""))
        self.results.pop(student, None)

    def keep(self, path: Path, stem: str) -> None:
        files.write(self._in_history(stem, path.suffix), path.read_bytes())

    def _in_history(self, stem: str, suffix: str) -> Path:
        names = (self.path / "history" / f"{stem}-{number}{suffix}" for number in count(1))
        return next(name for name in names if not name.exists())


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
