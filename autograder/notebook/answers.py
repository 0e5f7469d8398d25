"""All that the answer to each question rests on. A hand mark counts while its hash is the same.

The hash is made of the student's cells as they were handed in, whether or not they are as we
released them. So it stays the same when the instructor edits the release.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath

from autograder import files
from autograder.notebook.alignment import Alignment
from autograder.notebook.matching import Match
from autograder.notebook.originals import has_valid_checksum
from autograder.notebook.source import Question
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements

_WORDS = re.compile(r"""(?m)#|\"\"\"|'''|^[^"'\n]*["'].*\w \w""")  # a comment, or a phrase
_SENTENCE = re.compile(r"\b[a-z]+ [a-z]+ [a-z]+")
MAX_NAME = 100  # characters


@dataclass(frozen=True)
class Fingerprint:
    """Of the answer to one question."""

    digest: str
    is_blank: bool = False
    # Where a written answer may be, if its own cell is untouched or gone.
    elsewhere: list[str] = field(default_factory=list)


class Answers:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment, self.program = alignment, alignment.program
        self.originals, self.files = alignment.originals, alignment.files

    def by_question(self) -> dict[str, Fingerprint]:
        return {each.name: self._fingerprint(each) for each in self.alignment.notebook.questions}

    def _fingerprint(self, question: Question) -> Fingerprint:
        if question.by_hand:
            return self._marked_by_hand(question)
        checked = self._checked(question) if question.checked else []
        tested = self._tested(question) if question.test else []
        return Fingerprint(files.digest(checked, tested))

    def _checked(self, question: Question) -> list:
        """Other exercises are left out, as stand-ins keep their bugs from counting here."""
        program, others = self.program, set(self.program.exercises) - {question.name}
        needed = {*program.needed(question.name, others)}
        needed |= _unseen_setters(program, {question.name} | program.reads(needed))
        found = [program.statements[index] for index in sorted(needed)]
        code = [s.source for s in found if question.name in s.sets or not s.defines & others]
        return [*map(_lines, code), self._used_files(code)]

    def _tested(self, question: Question) -> list:
        program, cells = self._restored, self.alignment.restored.cells
        position = self.alignment.restored.position(question.index)
        test = self._statements_of([cells[position].cell])
        others = set(self.program.exercises) - program.reads(test)
        needed = self._support(test, others)
        ours = {each.cell for each in cells if each.is_ours}
        if all(program.cells[index] in ours for index in needed):  # it looks at a file or a figure
            above = [each.cell for each in cells[:position] if self._is_answer(each.index)]
            needed |= self._support(self._statements_of(above[-1:]), others)
        needed = {index for index in needed if not program.statements[index].defines & others}
        code = {index: program.statements[index].source for index in sorted(needed)}
        theirs = [source for index, source in code.items() if program.cells[index] not in ours]
        return [*map(_lines, theirs), self._used_files(code.values())]

    @cached_property
    def _restored(self) -> Program:
        return Program([each.cell for each in self.alignment.restored.cells], ())

    def _statements_of(self, cells: Iterable[Cell]) -> set[int]:
        wanted = set(cells)
        return {index for index, cell in enumerate(self._restored.cells) if cell in wanted}

    def _support(self, indices: set[int], given: set[str]) -> set[int]:
        """These statements, and all that they rest on."""
        program = self._restored
        needed = set(program.with_support(indices, given))
        needed |= _unseen_setters(program, program.reads(needed))
        # A call such as `np.random.seed(1)` sets no name, yet is part of the answer in its cell.
        answers = {e.cell for e in self.alignment.restored.cells if self._is_answer(e.index)}
        same_cells = self._statements_of(answers & {program.cells[index] for index in needed})
        calls = {index for index in same_cells if program.statements[index].kind == "other"}
        return needed.union(program.with_support(calls, given))

    def _used_files(self, code: Iterable[str]) -> dict[str, str]:
        return {name: self.files.digest(name) for name in sorted(self.files.used_by(code))}

    def _is_answer(self, index: int | None) -> bool:
        return index is not None and self.originals.cells[index].is_answer

    def _marked_by_hand(self, question: Question) -> Fingerprint:
        own = self.alignment.versions(question.index)
        is_task = not self._is_answer(question.index)
        is_filled = not is_task and any(map(self.originals.is_changed, own))
        is_script = not any(cell.place for cell in self.program.all_cells)
        if is_task or is_script:  # a task may concern any cell, and a script's prose is comments
            cells = self.program.all_cells
        else:
            cells = own + self._other_cells(question, is_filled)
        cells = [cell for cell in cells if cell.source.strip() and not has_valid_checksum(cell)]
        documents = self._documents(own if is_filled else [])
        digest = files.digest(self._content(cells), sorted({*map(self.files.digest, documents)}))
        if is_filled:
            return Fingerprint(digest)
        places = [*map(_described, filter(self._may_be_an_answer, cells)), *documents]
        return Fingerprint(digest, is_blank=not places, elsewhere=[] if is_task else places)

    def _may_be_an_answer(self, cell: Cell) -> bool:
        """A few words above all the questions, and no sentence, are the student's name."""
        added = self.originals.added_to(cell)
        is_name = cell in self._header and len(added) <= MAX_NAME and not _SENTENCE.search(added)
        return bool(added) and not is_name

    @cached_property
    def _header(self) -> set[Cell]:
        """The cells above the first question, but for the one just above it."""
        questions = {question.index for question in self.alignment.notebook.questions}
        for n, each in enumerate(matches := self.alignment.matches):
            if each.index in questions or self._is_answer(each.index):
                return {above.cell for above in matches[:n][:-1]}
        return set()

    def _content(self, cells: list[Cell]) -> list:
        """Running a notebook again changes its outputs, but not a picture pasted into prose."""
        program, ours = self._restored, {e.cell for e in self.alignment.restored.cells if e.is_ours}
        support = sorted(self._support(self._statements_of(cells), set()))
        theirs = [program.statements[i].source for i in support if program.cells[i] not in ours]
        texts = [cell.source for cell in cells]
        used = self._used_files([*texts, *(program.statements[i].source for i in support)])
        return [*map(_lines, texts + theirs), [cell.attachments for cell in cells], used]

    def _documents(self, filled: list[Cell]) -> list[str]:
        """A released file may differ because the instructor has changed it since.

        So where the answer's cell is filled in, it counts only if the answer refers to it.
        """
        text = " ".join(cell.source for cell in filled).casefold()
        return [
            name
            for name in self.files.documents
            if not (filled and name in self.originals.files)
            or PurePosixPath(name).stem.casefold() in text
        ]

    def _other_cells(self, question: Question, is_filled: bool) -> list[Cell]:
        """An answer may go on in the cells next to it, or at the end of the notebook.

        If its own cell is not filled in, it may be in any cell that no other answer uses.
        """
        matches, is_code = (
            self.alignment.matches,
            self.originals.cells[question.index].is_code_answer,
        )
        adjacent = self._adjacent(question.index)
        taken = self._taken_by_others(question.index)
        found = []
        for each in matches:
            if each.index == question.index or each.cell in taken:
                continue
            if is_filled:
                is_near = each in adjacent or each in self._at_end
                may_hold_it = (is_near and self._is_prose(each)) or (is_code and each in adjacent)
            else:
                may_hold_it = is_code or each in adjacent or self._is_prose(each)
            if may_hold_it:
                found.append(each.cell)
        return found

    def _adjacent(self, index: int) -> set[Match]:
        """The cell before each version of this answer, and those after it."""
        matches, found = self.alignment.matches, set[Match]()
        for n, each in enumerate(matches):
            if each.index == index:
                found.update(filter(self._is_unnamed, matches[n - 1 : n]))
                found.update(takewhile(self._is_unnamed, matches[n + 1 :]))
        return found

    @cached_property
    def _at_end(self) -> set[Match]:
        """The cells after the last that we named. If that is a task, they answer it."""
        matches = self.alignment.matches
        last = next((each for each in reversed(matches) if not self._is_unnamed(each)), None)
        if last and last.cell.nbgrader.get("task"):
            return set()
        return set(takewhile(self._is_unnamed, reversed(matches)))

    def _is_unnamed(self, match: Match) -> bool:
        return match.index is None or not self.originals.cells[match.index].cell.grade_id

    def _taken_by_others(self, index: int) -> set[Cell]:
        """The other answers, and their helpers. A copy of a prose cell may be put to a new use."""
        taken = set()
        for other, original in enumerate(self.originals.cells):
            if other != index and original.is_code_answer:
                taken.update(self.alignment.versions(other))
            elif other != index and original.is_answer:
                taken.update(filter(None, [self.alignment.answer_cell(other)]))
        support = self._restored.with_support(self._statements_of(taken))
        return taken | {self._restored.cells[each] for each in support}

    def _is_prose(self, match: Match) -> bool:
        """A new cell is a code cell, and a student may type an essay into it or show a photo."""
        source = match.cell.source
        if not match.is_code or _WORDS.search(source) or self.files.named_in(source):
            return True
        return any(statement.kind == "broken" for statement in statements(source))


def _unseen_setters(program: Program, names: set[str]) -> set[int]:
    """The statements that may set one of these names by `global` or `exec`."""
    sources = enumerate(statement.source for statement in program.statements)
    unseen = [(i, source) for i, source in sources if "global " in source or "exec(" in source]
    return {i for i, source in unseen if not names.isdisjoint(re.findall(r"\w+", source))}


def _described(cell: Cell) -> str:
    start = " ".join(cell.source.split())[:40]
    return f'{cell.place or "the script"}, which begins "{start}"'


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]
