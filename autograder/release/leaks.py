"""Look for solution code in the files that students receive."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import boostlab
from autograder.course import Course
from autograder.errors import UserError

TELLING = 28  # characters, without spaces: a shorter line could be anyone's
_SOLUTION = re.compile(r"(?s)BEGIN SOLUTION(.*?)END SOLUTION")
_START = re.compile(r"^\s*(?:return |[\w, ]+ = )")


def check(course: Course, released: dict[str, bytes]) -> None:
    code = [cell.source for cell, about in course.cells if cell.kind == "code" and about.get("solution")]
    given = _squeezed(_SOLUTION.sub("", "\n".join(code)))
    lines = {
        short: line.strip()
        for line in "\n".join(_SOLUTION.findall("\n".join(code))).split("\n")
        if len(short := _squeezed(_START.sub("", line.partition("#")[0]))) >= TELLING
        and short not in given
    }
    for name, data in released.items():
        ours = Path(boostlab.__file__).parents[1] / name
        is_kit = name.startswith("boostlab/") and not ours.is_relative_to(course.root)
        if is_kit and ours.is_file() and ours.read_bytes() == data:
            continue  # as shipped, so any likeness to an edited solution is chance
        for text in _readings(data):
            if leaked := next((line for short, line in lines.items() if short in text), None):
                raise UserError(
                    f"{name} would give students this line of the solutions:\n  {leaked}\n"
                    "Take it out of source/. Every file there is released."
                )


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
