"""One student's feedback.html."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from autograder import files, records
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.marks.final import Cause, Final
from autograder.marks.folder import ResultsFolder
from autograder.marks.result import Result, student_folder
from autograder.marks.standings import Standing
from autograder.reports import pages
from autograder.reports.answers import HandedIn
from autograder.reports.questions import Prompt
from boostlab import display
from boostlab.verdict import Verdict

FORMAT = 1  # of answers.json
SIGNS = {"passed": "✓", "partly": "◐", "failed": "✗"}


@dataclass
class Part:
    """One question on the page."""

    verdict: Verdict  # with the points that count
    final: Final
    prompt: Prompt | None
    answer: Markup  # to a question that is marked by hand

    @property
    def title(self) -> str:
        return self.prompt.label if self.prompt else self.verdict.name

    @property
    def is_given(self) -> bool:
        """Whether a person gave its points."""
        mark = self.final.marks.get(self.verdict.name)
        return mark is not None and mark.points is not None

    @property
    def is_by_hand(self) -> bool:
        return self.is_given or self.verdict.status == "by hand"

    @property
    def is_waiting(self) -> bool:
        return any(hold.question == self.verdict.name for hold in self.final.holds)

    @property
    def state(self) -> str:
        """Its class in base.css. It follows the mark that counts, not what the grader found."""
        verdict = self.verdict
        if self.is_waiting:
            return "by-hand"
        if not self.is_given:
            return verdict.status.replace(" ", "-")
        if verdict.score >= verdict.max_score:
            return "passed"
        return "partly" if verdict.score else "failed"

    @property
    def sign(self) -> str:
        return SIGNS.get(self.state, "○")

    @property
    def points(self) -> str:
        verdict = self.verdict
        points = f"{round(verdict.score, 2):g} / {verdict.max_score:g}"
        if self.final.total is not None:  # the questions have no marks of their own
            return ""
        if self.is_waiting:
            return f"not marked yet, out of {verdict.max_score:g}"
        if self.is_given:
            return f"marked by hand, {points}"
        return f"not answered, {points}" if verdict.status == "by hand" else display.score(verdict)


def path(results: Path, student: str) -> Path:
    return student_folder(results, student) / "feedback.html"


def page(
    standing: Standing, prompts: Mapping[str, Prompt] = {}, answers: Mapping[str, str] = {}
) -> str:
    """`answers` are HTML from reports/answers.py."""
    final = standing.final
    parts = [
        Part(verdict, final, prompts.get(verdict.name), Markup(answers.get(verdict.name, "")))
        for verdict in standing.verdicts
    ]
    automatic = [part for part in parts if not part.is_by_hand]
    marked = [part.verdict for part in parts if not part.is_waiting]
    awaited = {hold.question for hold in final.holds if hold.cause is Cause.BY_HAND}
    return pages.render(
        "feedback.html",
        standing=standing,
        result=standing.result,
        final=final,
        labels={name: prompt.label for name, prompt in prompts.items()},
        parts=parts,
        failed=[part for part in automatic if part.verdict.status != "passed"],
        by_hand=[part for part in parts if part.is_by_hand],
        passed=[part for part in automatic if part.verdict.status == "passed"],
        lost=[verdict for verdict in marked if verdict.score < verdict.max_score],
        waiting=sum(final.points[name] for name in awaited),
    )


@dataclass
class _Answers:
    """A student's answers as HTML, kept so that a new mark does not mean reading their notebook."""

    made_from: str
    by_question: dict[str, str] = field(default_factory=dict)


class Writer:
    """A page ends on hashes of what it shows, so that one which is up to date is not made again."""

    def __init__(
        self, folder: ResultsFolder, assignment: Assignment | None, prompts: Mapping[str, Prompt]
    ) -> None:
        self.folder, self.assignment, self.prompts = folder, assignment, prompts
        self.by_hand = [prompt for prompt in prompts.values() if prompt.question.by_hand]
        texts = [prompt.source for prompt in self.by_hand]
        # Away from the course, a page that has the questions' texts is better left as it is.
        self.asked = files.digest([p.title for p in prompts.values()], texts) if prompts else ""

    def write(self, standing: Standing) -> None:
        shown = standing.result.basis, standing.result.status, standing.final, standing.partners
        ending = f"{self.asked} {files.digest(shown, standing.identity)} -->\n"
        file = path(self.folder.path, standing.student)
        if not _ends_with(file, ending.encode()):
            html = page(standing, self.prompts, self._answers(standing.result))
            files.write(file, f"{html}\n<!-- {ending}")

    def _answers(self, result: Result) -> dict[str, str]:
        if not (self.assignment and self.by_hand and result.files):
            return {}
        file = student_folder(self.folder.path, result.student) / "answers.json"
        answers = _Answers(files.digest(result.basis, result.content, self.asked))
        with suppress(FileNotFoundError, UserError):  # a damaged one is simply made again
            if (kept := records.read(file, _Answers, FORMAT, "")).made_from == answers.made_from:
                return kept.by_question
        handed_in = HandedIn(self.assignment, self.folder, result)
        for prompt in self.by_hand:
            answer = handed_in.answer(prompt.question)
            elsewhere = Markup() if prompt.is_task else answer.elsewhere  # the whole notebook
            answers.by_question[prompt.question.name] = answer.html + elsewhere
        records.write(file, answers, FORMAT, indent=None)
        return answers.by_question


def _ends_with(file: Path, ending: bytes) -> bool:
    try:
        with file.open("rb") as page:
            page.seek(-len(ending), os.SEEK_END)
            return page.read() == ending
    except OSError:  # it is missing, or shorter than that
        return False
