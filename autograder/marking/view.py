"""All that the page shows, as it was at the last turn. It is read without the folder's lock."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.marking import piles
from autograder.marking.piles import Response
from autograder.marks.adjustments import all_questions
from autograder.marks.comments import Comments
from autograder.marks.decisions import TOTAL
from autograder.marks.folder import ResultsFolder
from autograder.marks.history import Change, History
from autograder.marks.standings import Standing
from autograder.notebook.source import Question
from autograder.reports.answers import HandedIn, ShownAnswer
from autograder.reports.questions import Prompt


@dataclass(frozen=True)
class Progress:
    prompt: Prompt
    answers: int
    open: int
    held: int


@dataclass(frozen=True)
class View:
    course: Course
    assignment: Assignment
    folder: ResultsFolder
    prompts: dict[str, Prompt]
    places: Comments
    standings: dict[str, Standing]
    history: History = field(repr=False)

    def question(self, name: str) -> Question:
        if name == TOTAL:
            return all_questions(self.assignment)
        if name not in self.prompts:
            raise UserError(f"{self.assignment.name} has no question {name}.")
        return self.prompts[name].question

    def standing(self, student: str) -> Standing:
        if student not in self.standings:
            raise UserError(f"{student} is no longer in these results. Reload the page.")
        return self.standings[student]

    def response(self, student: str, question: str) -> Response:
        return Response.of(self.standing(student), self.question(question), self.places)

    def responses(self, question: str) -> list[Response]:
        return piles.responses(self.standings.values(), self.question(question), self.places)

    def answer(self, response: Response) -> ShownAnswer:
        handed_in = HandedIn(self.assignment, self.folder, response.standing.result)
        return handed_in.answer(response.question)

    def progress(self) -> list[Progress]:
        """Of the questions that have anything to look at."""
        found = []
        for name, prompt in self.prompts.items():
            if responses := self.responses(name):
                open = sum(each.is_open for each in responses)
                held = sum(bool(each.hold) for each in responses)
                found.append(Progress(prompt, len(responses), open, held))
        return found

    def holders(self, question: str) -> Counter[str]:
        """How many students have each rubric item."""
        marks = (each.final.decided.get(question) for each in self.standings.values())
        return Counter(item.id for mark in marks if mark for item in mark.items)

    def steps(self) -> list[list[Change]]:
        """The latest first."""
        changes = self.history.changes
        return [list(made) for _, made in groupby(changes, lambda change: change.step)][::-1]
