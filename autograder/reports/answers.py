"""One student's answer to any question, from their stored attempt. None of it is run."""

import posixpath
from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.grading.answer_hashes import align
from autograder.intake import Attempt
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result
from autograder.notebook import outputs
from autograder.notebook.alignment import Alignment
from autograder.notebook.answers import Answers
from autograder.notebook.source import Question
from autograder.reports import rendering
from boostlab.cells import Cell, Unreadable, read_cells

DAMAGED = "The stored copy of this work is missing or damaged, so the answer cannot be shown."
PLAIN_TEXT = (".md", ".txt")  # documents that are shown on the page


@dataclass(frozen=True)
class ShownAnswer:
    html: Markup = Markup()  # its cells, with their outputs and figures
    text: str = ""  # the same cells as they were typed
    elsewhere: Markup = Markup()  # other cells and files that may be part of it
    # The handed-in files that may hold it. One that was refused, as for its size, has None.
    documents: dict[str, bytes | None] = field(default_factory=dict)


class HandedIn:
    """The attempt that a result is of. It is read once, whatever the number of questions."""

    def __init__(self, assignment: Assignment, folder: ResultsFolder, result: Result) -> None:
        self.assignment, self.folder, self.result = assignment, folder, result
        self.ledger = folder.ledgers.get(result.student)
        self._notebooks: dict[str, _Notebook] = {}

    @cached_property
    def _attempt(self) -> Attempt | None:
        return self.ledger.load(self.ledger.current[0]) if self.ledger else None

    def answer(self, question: Question) -> ShownAnswer:
        """It is empty if the question's notebook was not graded."""
        try:
            return self._answer(question)
        except (UserError, Unreadable):  # one damaged file must not stop the whole class's pages
            return ShownAnswer(elsewhere=Markup('<p class="place">{}</p>').format(DAMAGED))

    def _answer(self, question: Question) -> ShownAnswer:
        name = self.result.files.get(question.notebook, "")
        if not (self._attempt and name in self._attempt.files):
            return ShownAnswer()
        if name not in self._notebooks:
            data = self._attempt.files[name]
            cells = read_cells(name, data)
            alignment = align(self.assignment, question.notebook, self._attempt, name, cells)
            ran = self.folder.outputs(self.result.student)
            self._notebooks[name] = _Notebook(alignment, data, ran)
        return self._notebooks[name].shown(question)


class _Notebook(Answers):
    """Shows the cells and files that an answer's hash is made of."""

    def __init__(self, alignment: Alignment, data: bytes, ran: dict[str, outputs.Outputs]) -> None:
        super().__init__(alignment)
        self.ran = {each.name: ran.get(each.name, {}) for each in alignment.notebook.questions}
        self.outputs = outputs.shown(data, self.ran.values())

    def shown(self, question: Question) -> ShownAnswer:
        own, others, documents = list[Cell](), list[Cell](), list[str]()
        if not question.by_hand:
            own = (
                self._checked_cells(question) if question.checked else self._tested_cells(question)
            )
        elif self._is_answer(question.index):
            own = self._theirs(self.alignment.versions(question.index))
            others = self._other_cells(question, is_filled=bool(own))
            documents = self._documents(own)
        else:  # a task may concern any cell
            own = self._theirs(self._below(question.index))
            others = self.program.all_cells
            documents = self._documents([])
        if question.by_hand and not any(cell.place for cell in self.program.all_cells):
            others = self.program.all_cells  # a script's prose is comments
        others = [cell for cell in others if cell not in own and self._may_be_an_answer(cell)]
        code = [cell.source for cell in own if cell.kind == "code"]
        modules = sorted(self.files.used_by(code) & self.files.modules & set(self.files.handed_in))
        others += self._showing(question, own + others)
        elsewhere = [_labelled(cell.place or "the script", self._cell(cell)) for cell in others]
        return ShownAnswer(
            Markup().join([*map(self._cell, own), *map(self._document, modules)]),
            "\n\n".join(cell.source for cell in own),
            Markup().join([*elsewhere, *map(self._document, documents)]),
            {name: self.files.handed_in.get(name) for name in documents},
        )

    def _showing(self, question: Question, known: list[Cell]) -> list[Cell]:
        """Further cells around it that gave output, such as a given one that draws the answer."""
        places = {place for place, shown in self.ran[question.name].items() if shown}
        places -= {cell.place for cell in known}
        return [each.shown for each in self.alignment.restored.cells if each.shown.place in places]

    def _theirs(self, cells: list[Cell]) -> list[Cell]:
        return list(filter(self.originals.is_changed, cells))

    def _checked_cells(self, question: Question) -> list[Cell]:
        others = set(self.program.exercises) - {question.name}
        needed = sorted(self.program.needed(question.name, others))
        return self._theirs(list(dict.fromkeys(self.program.cells[index] for index in needed)))

    def _tested_cells(self, question: Question) -> list[Cell]:
        """Those that the test rests on, or else the answer above it."""
        restored = self.alignment.restored
        above = restored.cells[: restored.position(question.index) + 1]
        support = sorted(self._support(self._statements_of([above[-1].cell]), set()))
        used = {self._restored.cells[index] for index in support}
        theirs = self._theirs([e.cell for e in above if e.cell in used and not e.is_ours])
        return theirs or self._theirs([e.cell for e in above if self._is_answer(e.index)][-1:])

    def _below(self, index: int) -> list[Cell]:
        """The cells from a task down to the next question."""
        later = [q.index for q in self.alignment.notebook.questions if q.index > index]
        end, reached, found = min(later, default=len(self.originals.cells)), -1, []
        for match in self.alignment.matches:
            reached = reached if match.index is None else match.index
            if index <= reached < end:
                found.append(match.cell)
        return found

    def _cell(self, cell: Cell) -> Markup:
        return rendering.cell(cell.kind, cell.source, self.outputs.get(cell.place, []), self._file)

    def _file(self, name: str) -> bytes | None:
        return self.files.handed_in.get(posixpath.normpath(name))

    def _document(self, name: str) -> Markup:
        data = self.files.handed_in.get(name)
        if data is None:
            return _labelled(f"{name}, which could not be stored", Markup())
        if address := rendering.embedded(name, data):
            return _labelled(name, rendering.figure(address))
        if name.endswith(".py"):
            return _labelled(name, rendering.code(data.decode(errors="replace")))
        if name.lower().endswith(PLAIN_TEXT):
            return _labelled(name, rendering.markdown(data.decode("utf-8-sig", "replace")))
        return _labelled(name, Markup())


def _labelled(place: str, content: Markup) -> Markup:
    return Markup('<p class="place">In <bdi>{}</bdi></p>{}').format(place, content)
