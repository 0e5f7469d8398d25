"""Look for solution code in the files that students receive."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import boostlab
from autograder import files
from autograder.assignment import Assignment
from autograder.errors import UserError

TELLING = 28  # characters, without spaces: a shorter line could be anyone's
_SOLUTION = re.compile(r"(?s)BEGIN SOLUTION(.*?)END SOLUTION")
_MARKER = re.compile(rb"(?m)^[ \t]*###? ?BEGIN SOLUTION")
_START = re.compile(r"^\s*(?:return |[\w, ]+ = )")


def check(assignment: Assignment, released: dict[str, bytes]) -> None:
    kit, every_line = files.contents(Path(boostlab.__file__).parent), _telling_lines(assignment)
    checked = "\n".join(map(assignment.solution, assignment.exercises))
    has_modules = bool(assignment.solution_modules.answers)
    for name, data in released.items():
        if kit.get(name.removeprefix("boostlab/")) == data:
            continue  # any likeness to a solution is chance
        lines = every_line
        if name.removesuffix(".ipynb") in assignment.notebooks and not has_modules:
            # Of a plain question, what its author put outside the markers is meant to be seen.
            lines = {short: line for short, line in every_line.items() if line in checked}
        for text in _readings(data):
            if leaked := next((line for short, line in lines.items() if short in text), None):
                raise UserError(
                    f"{name} would give students this line of the solutions:\n  {leaked}\n"
                    "Take it out of source/. Every file there is released."
                )
        check_markers(name, data)


def check_markers(name: str, data: bytes) -> None:
    if _MARKER.search(data):
        raise UserError(
            f"{name} would give students a solution, perhaps another assignment's. Take it out "
            "of source/, or if they are meant to have it, delete its BEGIN SOLUTION lines."
        )


def _telling_lines(assignment: Assignment) -> dict[str, str]:
    """Of the answer cells, and of solutions that have no cell. A read-only cell gives one away."""
    cells = [pair for notebook in assignment.notebooks.values() for pair in notebook.cells]
    code = [cell.source for cell, about in cells if cell.kind == "code" and about.get("solution")]
    ids, in_modules = {cell.grade_id for cell, _ in cells}, assignment.solution_modules.answers
    code += [assignment.solution(name) for name in in_modules if name not in ids]
    given = _squeezed(_SOLUTION.sub("", "\n".join(code)))
    lines = "\n".join(_SOLUTION.findall("\n".join(code))).split("\n")
    by_form = {_squeezed(_START.sub("", line.partition("#")[0])): line.strip() for line in lines}
    return {
        form: line for form, line in by_form.items() if len(form) >= TELLING and form not in given
    }


def _readings(data: bytes) -> Iterator[str]:
    """As it is, as a web page or JSON would show it, and what is inside if it is a zip."""
    text = data.replace(b"\0", b"").decode("latin-1")
    yield _squeezed(text)
    yield _squeezed(html.unescape(re.sub(r"</?\w+[^<>]*>", "", text)))
    if data.startswith(b"PK\x03\x04") and zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                yield from _readings(archive.read(member))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\\]+", "", text).replace("'", '"')
