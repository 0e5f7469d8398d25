"""The instructor's side of an alignment: each cell of a notebook, and how it was released."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder import files
from autograder.notebook.source import Notebook
from boostlab.cells import Cell, read_cells
from boostlab.statements import statements

SHARED_WORDS = 0.75  # of a cell's words, which a corrected version of it still has


@dataclass(frozen=True)
class Original:
    """One cell of the instructor's notebook."""

    cell: Cell  # with its solution, or its hidden tests
    released: Cell  # as students got it
    is_answer: bool
    is_fixed: bool  # a test or read-only code: ours runs, whatever became of theirs
    is_test: bool

    @property
    def is_code_answer(self) -> bool:
        return self.is_answer and self.cell.kind == "code"

    @cached_property
    def sets(self) -> set[str]:
        found = statements(self.cell.source)
        return {name for s in found if s.kind != "import" for name in s.sets}


@dataclass(frozen=True)
class FileRules:
    """What the course says about the files that are handed in."""

    kept: Collection[str] = ()  # released files for which the student's version counts
    is_ignored: Callable[[str], bool] = lambda name: False
    releases: Collection[Path] = ()  # further folders from which students got the released files


class Originals:
    """`folder` holds the released files."""

    def __init__(
        self,
        notebook: Notebook,
        folder: Path,
        skip_tag: str = "skip-execution",
        rules: FileRules | None = None,
    ) -> None:
        self.notebook, self.folder, self.skip_tag = notebook, folder, skip_tag
        self.rules = rules or FileRules()

    def as_run(self, cell: Cell) -> Cell:
        """nbgrader does not run a cell with the tag. A test that is not run passes."""
        return replace(cell, source="") if self.skip_tag in cell.tags else cell

    @cached_property
    def released(self) -> list[Cell]:
        """It may have cells that the source lacks, such as a header."""
        path = self.folder / self.notebook.path.name
        return read_cells(path.name, path.read_bytes()) if path.exists() else []

    @cached_property
    def cells(self) -> list[Original]:
        """What is hidden is told from the release, so it does not matter how a course marks it."""
        released = {cell.grade_id: cell.source for cell in self.released}
        questions = self.notebook.questions
        tests = {q.index: q.test for q in questions if not (q.checked or q.by_hand)}
        found = []
        for index, (cell, about) in enumerate(self.notebook.cells):
            is_answer = bool(about.get("solution"))
            is_given_code = cell.kind == "code" and not is_answer
            is_test = is_given_code and bool(about.get("grade"))
            is_fixed = is_test or (is_given_code and bool(about.get("locked") and cell.grade_id))
            shown = cell
            if cell.grade_id:
                cell = replace(cell, place=f"the given cell {cell.grade_id}")
                shown = replace(cell, source=released.get(cell.grade_id, ""))
            whole = replace(cell, source=tests.get(index, cell.source))
            found.append(Original(whole, shown, is_answer, is_fixed, is_test))
        return found

    @cached_property
    def given_code(self) -> set[tuple[str, ...]]:
        """Of the released cells that are not answers."""
        given = [cell for cell in self.released if not cell.nbgrader.get("solution")]
        return {code_of(cell.source) for cell in given if cell.kind == "code"}

    @cached_property
    def files(self) -> dict[str, Path]:
        return files.under(self.folder)

    @cached_property
    def file_digests(self) -> set[str]:
        return set(map(files.content_digest, self.files.values()))

    @cached_property
    def _wordings(self) -> set[tuple[str, ...]]:
        return {tuple(cell.source.split()) for cell in self.released}

    @cached_property
    def _lines(self) -> set[str]:
        return {line.strip() for cell in self.released for line in cell.source.split("\n")}

    def is_changed(self, cell: Cell) -> bool:
        """Whether it holds anything, and is none of the released cells."""
        words = tuple(cell.source.split())
        return bool(words) and words not in self._wordings and not has_valid_checksum(cell)

    def added_to(self, cell: Cell) -> str:
        """The lines that the student wrote in this cell."""
        if not self.is_changed(cell):
            return ""
        words, has_checksum = tuple(cell.source.split()), "checksum" in cell.nbgrader
        if not has_checksum and any(_is_earlier_wording(words, ours) for ours in self._wordings):
            return ""
        return "\n".join(
            line for line in cell.source.split("\n") if line.strip() not in self._lines
        )


def _is_earlier_wording(theirs: tuple[str, ...], ours: tuple[str, ...]) -> bool:
    """The instructor may have corrected a cell since. A student who answers in it adds words."""
    if len(theirs) > len(ours):
        return False
    return len(set(ours).intersection(theirs)) >= SHARED_WORDS * len(set(ours))


def has_valid_checksum(cell: Cell) -> bool:
    """nbgrader's checksum shows that a cell is untouched, whichever release it came from."""
    about = cell.nbgrader
    is_test, is_answer = about.get("grade", False), about.get("solution", False)
    is_locked = not is_answer and (is_test or about.get("locked", False))
    try:
        points = float(about["points"]) if is_test else ""
        text = f"{cell.source}{cell.kind}{is_test}{is_answer}{is_locked}{cell.grade_id}{points}"
        return about["checksum"] == hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
    except (KeyError, TypeError, ValueError, OverflowError):
        return False


def code_of(source: str) -> tuple[str, ...]:
    """Equal for cells that differ only in the comments and gaps between their statements."""
    return tuple(statement.source for statement in statements(source))


def is_demonstration(cell: Cell) -> bool:
    """A cell that starts from `needs` only shows an answer at work."""
    return any(source.startswith(("needs(", "@needs(")) for source in code_of(cell.source))
