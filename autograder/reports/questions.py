"""Each question of an assignment as a person reads it: its title, its text and its model answer."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten
from typing import Any

from markupsafe import Markup

from autograder.assignment import Assignment
from autograder.marks.standings import Standing
from autograder.notebook import outputs
from autograder.notebook.originals import Originals
from autograder.notebook.source import Question
from autograder.reports import rendering
from boostlab.cells import Cell

MAX_TITLE = 70  # characters
_HEADING = re.compile(r"(?m)^#{1,6} +(\S.*)")
_RULE = re.compile(r"\A\s*(?:-{3,}\s+)?")  # a line that sets a question off from the last
_FENCED = re.compile(r"(?ms)^```.*?^```")
_MARKER = re.compile(r"(?m)^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME|HIDDEN TESTS).*\n?")
_MADE_UP = re.compile(r"cell-[0-9a-f]+")  # the id that nbgrader's toolbar gives


@dataclass
class Prompt:
    """`title` and `text` come from the release, so students may see them."""

    question: Question
    originals: Originals
    title: str = ""

    @property
    def label(self) -> str:
        """What students call it. They know code by its name, unless nbgrader made that up."""
        is_named = not (self.question.by_hand or _MADE_UP.fullmatch(self.question.grade_id))
        return self.question.name if is_named else self.title

    @property
    def is_task(self) -> bool:
        return self.question.by_hand and not self.originals.cells[self.question.index].is_answer

    @cached_property
    def cells(self) -> list[Cell]:
        """A task is its own text. Any other's stands above its answer, from the last heading on."""
        released = self.originals.released
        ids = [cell.grade_id for cell in released]
        if self.question.grade_id not in ids:
            return []
        end = ids.index(self.question.grade_id)
        if self.is_task:
            return [released[end]]
        found, is_above_answer = list[Cell](), self.question.by_hand
        for cell in reversed(released[:end]):
            about = cell.nbgrader
            has_points = about.get("grade") or about.get("task")
            if has_points and is_above_answer:  # it is the question before
                break
            if about.get("solution"):
                is_above_answer = True
            elif cell.kind == "markdown" and not has_points:
                found.insert(0, cell)
                if _headings(cell):
                    break
        return found

    @property
    def source(self) -> str:
        """The text as Markdown."""
        return "\n\n".join(cell.source for cell in self.cells)

    @cached_property
    def text(self) -> Markup:
        """It stands under the title, so a heading that it opens with is left out."""
        first, _, rest = _RULE.sub("", self.source).partition("\n")
        is_title = _HEADING.match(first) and not _HEADING.search(rest)
        return rendering.markdown(rest if is_title else self.source, self.given_file)

    @cached_property
    def model(self) -> Markup:
        """The model answer, the mark scheme or the whole test. It is never for a student's page."""
        ours, index = self.originals.cells, self.question.index
        shown = [index]
        if not self.question.by_hand:
            answers = [n for n in range(index) if ours[n].is_answer]
            own = [n for n in answers if self.question.name in ours[n].sets]
            shown = (own or answers)[-1:] + ([index] if self.question.test else [])
        saved = outputs.saved(self.originals.notebook.path.read_bytes())
        parts = []
        for n in shown:
            source = _MARKER.sub("", ours[n].cell.source)
            if self.is_task:  # its text is shown already
                source = source.removeprefix(ours[n].released.source)
            kept = saved.get(f"cell {n + 1}", [])
            parts.append(rendering.cell(ours[n].cell.kind, source, kept, self.given_file))
        return Markup().join(parts)

    def given_file(self, name: str) -> bytes | None:
        path = self.originals.files.get(name.removeprefix("./"))
        return path.read_bytes() if path else None


def prompts(assignment: Assignment) -> dict[str, Prompt]:
    """By each question's name. No two have the same title."""
    found = {q.name: Prompt(q, assignment.originals[q.notebook]) for q in assignment.questions}
    titles = [_title(prompt, number) for number, prompt in enumerate(found.values(), 1)]
    counts, seen = Counter(titles), Counter[str]()
    for prompt, title in zip(found.values(), titles):
        seen[title] += 1
        prompt.title = f"{title} ({seen[title]} of {counts[title]})" if counts[title] > 1 else title
    return found


def labelled(standing: Standing, prompts: Mapping[str, Prompt]) -> Standing:
    """With each question under its label, for words that a student reads."""
    labels = {name: prompt.label for name, prompt in prompts.items()}
    by_question: dict[str, Any] = {
        field: {labels.get(name, name): each for name, each in value.items()}
        for field, value in vars(standing.final).items()
        if isinstance(value, dict)
    }
    verdicts = [replace(v, name=labels.get(v.name, v.name)) for v in standing.result.exercises]
    result = replace(standing.result, exercises=verdicts)
    return replace(standing, result=result, final=replace(standing.final, **by_question))


def _title(prompt: Prompt, number: int) -> str:
    """Its heading, or else the name that its author gave it, or else its first words."""
    headings = [heading for cell in prompt.cells for heading in _headings(cell)]
    if not headings and not _MADE_UP.fullmatch(prompt.question.grade_id):
        return prompt.question.name
    words = headings[-1] if headings else "".join(cell.source for cell in prompt.cells[-1:])
    plain = re.sub(r"</?\w[^<>]*>|[*`$#]|\\(?=[a-zA-Z])", "", words[: 10 * MAX_TITLE])
    title = shorten(plain, MAX_TITLE, placeholder="…")
    return prompt.originals.notebook.prefix.replace("/", ": ") + (title or f"Question {number}")


def _headings(cell: Cell) -> list[str]:
    return _HEADING.findall(_FENCED.sub("", cell.source))
