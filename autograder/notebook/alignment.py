"""A graded file, aligned with the instructor's notebook for grading, formgrader and hand marks."""

from collections.abc import Collection, Mapping
from functools import cached_property

from autograder.notebook import matching
from autograder.notebook.matching import Match
from autograder.notebook.originals import Originals
from autograder.notebook.own_files import OwnFiles
from autograder.notebook.restoring import Restored
from autograder.notebook.written import Written
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements


class Alignment:
    """Each part is worked out when it is first needed. A right answer to a check needs none."""

    def __init__(
        self,
        originals: Originals,
        program: Program,
        handed_in: Mapping[str, bytes],
        unread: Collection[str] = (),
    ) -> None:
        self.originals, self.notebook, self.program = originals, originals.notebook, program
        self.files = OwnFiles(originals, handed_in, unread, program.all_cells)

    @cached_property
    def _mended(self) -> Program:
        """Any function that an answer cell defines may be split, or in a text cell."""
        answers = [each.cell for each in self.originals.cells if each.is_code_answer]
        defined = {name for cell in answers for s in statements(cell.source) for name in s.defines}
        if defined.issubset(self.program.exercises):
            return self.program
        return Program(self.program.all_cells, defined)

    @cached_property
    def matches(self) -> list[Match]:
        """Each of the student's cells, with ours that it is."""
        return matching.match(self.originals.cells, self._mended)

    @cached_property
    def restored(self) -> Restored:
        """What runs for plain tests."""
        return Restored(self.originals, self.matches)

    @cached_property
    def written(self) -> Written:
        """What runs for a check, where its definitions alone do not pass."""
        return Written(self.originals, self.matches, self.program)

    @property
    def repairs(self) -> list[str]:
        repairs = self.program.repairs
        if any(question.test for question in self.notebook.questions):
            repairs = [*repairs, *self._mended.cell_repairs, *self.restored.repairs]
        return list(dict.fromkeys(repairs))

    def versions(self, index: int) -> list[Cell]:
        """The student's cells that began as this one of ours."""
        return [each.cell for each in self.matches if each.index == index]

    def answer_cell(self, index: int) -> Cell | None:
        """Of several versions, the last that is filled in."""
        versions = self.versions(index)
        filled = [cell for cell in versions if self.originals.is_changed(cell)]
        return (filled or versions)[-1] if versions else None
