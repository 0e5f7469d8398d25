"""nbgrader keeps comments on answers, so the tests that follow one answer share its comment.

There, each test has a line that begins with its id.
"""

from collections.abc import Mapping

from autograder.assignment import Assignment
from autograder.marks.decisions import TOTAL
from autograder.notebook.source import Question


class Comments:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.cells = {q.name: self._cell(q) for q in assignment.questions}  # each one's grade_id

    def _cell(self, question: Question) -> str | None:
        notebook = self.assignment.notebooks[question.notebook]
        if question.by_hand:
            return question.grade_id
        if question.name in notebook.answer_ids:
            return question.name
        above = [about for _, about in notebook.cells[: question.index] if about.get("solution")]
        return above[-1]["grade_id"] if above else None

    @property
    def commented(self) -> set[tuple[str, str]]:
        """The notebook and grade_id of each cell that nbgrader keeps a comment on."""
        return {
            (name, about["grade_id"])
            for name, notebook in self.assignment.notebooks.items()
            for _, about in notebook.cells
            if about.get("solution") or about.get("task")
        }

    def has_place(self, question: Question) -> bool:
        return question.name == TOTAL or self.cells[question.name] is not None

    def among(self, question: Question, comments: Mapping[str, str]) -> str:
        """The question's own, from a final mark's comments."""
        if question.name == TOTAL:
            return comments.get(TOTAL, "")
        return self.part(question, comments.get(self._key(question), ""))

    def put(self, name: str, comments: dict[str, str], text: str) -> None:
        """Make this the question's own, in a final mark's comments."""
        if name == TOTAL:
            comments[TOTAL] = text
            return
        question = next(each for each in self.assignment.questions if each.name == name)
        key = self._key(question)
        comments[key] = self.replaced(question, comments.get(key, ""), text)

    def _key(self, question: Question) -> str:
        return f"{self.assignment.notebooks[question.notebook].prefix}{self.cells[question.name]}"

    def part(self, question: Question, whole: str) -> str:
        """The question's own, from its cell's comment."""
        label = self._label(question)
        return "\n".join(line.removeprefix(label) for line in self._split(question, whole)[0])

    def replaced(self, question: Question, whole: str, text: str) -> str:
        """The cell's comment, with this as the question's part."""
        others = self._split(question, whole)[1]
        if label := self._label(question):
            lines = [*others, text and label + " ".join(text.splitlines())]
        else:
            lines = [text, *others]
        return "\n".join(filter(None, lines))

    def _label(self, question: Question) -> str:
        is_own_cell = question.by_hand or self.cells[question.name] == question.name
        return "" if is_own_cell else f"{question.grade_id}: "

    def _split(self, question: Question, whole: str) -> tuple[list[str], list[str]]:
        """The question's own lines, and the others."""
        if not whole:
            return [], []
        place = question.notebook, self.cells[question.name]
        sharing = [
            q for q in self.assignment.questions if (q.notebook, self.cells[q.name]) == place
        ]
        labels = [label for q in sharing if (label := self._label(q))]
        own, others = list[str](), list[str]()
        for line in whole.split("\n"):
            label = next(filter(line.startswith, labels), "")
            (own if label == self._label(question) else others).append(line)
        return own, others
