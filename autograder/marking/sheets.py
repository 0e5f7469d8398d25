"""The answers that wait for a mark, for a marker who cannot reach the page."""

import shlex
from pathlib import Path

from autograder import files
from autograder.errors import UserError
from autograder.marking import pages, piles
from autograder.marking.piles import Response
from autograder.marking.view import View
from autograder.marks import adjustments
from autograder.marks.remedies import command
from autograder.reports.answers import ShownAnswer
from autograder.reports.pages import counted
from autograder.sheet import Sheet

HEADER = ["student", "question", "out of", "points", "comment", "answer", "answer version"]
MAX_CELL = 30_000  # characters. A spreadsheet takes few more


def write(view: View, path: Path, question: str | None) -> list[str]:
    """A CSV file to fill in, and beside it a page with the questions, maths and figures."""
    page = path.with_name(f"{path.stem}-answers.html")
    if path.exists():
        raise UserError(f"{path} exists, and may hold somebody's marks. Give another name.")
    waiting = _waiting(view, question)
    if not waiting:
        return ["No answer waits for a mark, so no sheet was written."]
    answers = [(response, view.answer(response)) for response in waiting]
    rows = [_row(response, shown, page) for response, shown in answers]
    files.write(path, Sheet(path.name, HEADER, rows, ",", bom=True, lines=[]).to_text())
    files.write(page, pages.render("sheet.html", view, answers=answers, sheet=path.name))
    return [
        f"{path} lists {counted(len(rows), 'answer')}, and {page} shows them in full.",
        "Both are for staff alone. Once points and comments are filled in, run:",
        f"  {command('adjust', view.folder.path)} --from {shlex.quote(str(path))} --marker NAME",
    ]


def _waiting(view: View, question: str | None) -> list[Response]:
    """Like answers are next to each other. For one question, failed work with 0 is there too."""
    names = (
        [adjustments.find_question(question, view.assignment).name] if question else view.prompts
    )
    return [
        response
        for name in names
        for pile in piles.piles(view.responses(name))
        for response in pile
        if response.hold or (question and response.is_open)
    ]


def _row(response: Response, shown: ShownAnswer, page: Path) -> list[str]:
    text = shown.text[:MAX_CELL].replace("\0", "")
    if shown.elsewhere or "<img" in shown.html or len(shown.text) > MAX_CELL:
        text = f"{text}\n[There is more in {page.name}]".strip()
    question = response.question
    return [response.student, question.name, f"{question.points:g}", "", "", text, response.version]
