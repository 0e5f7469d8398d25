"""Feedback as the kind of file that a student uploaded. Canvas returns it under that name."""

import json
import re

from autograder import files
from autograder.marks.standings import Standing
from autograder.reports import overview
from boostlab import display


def like_upload(standing: Standing, page: bytes) -> tuple[str, bytes]:
    """A suffix, and the content. `page` is the student's feedback.html."""
    name = standing.upload.lower()
    if name.endswith(".zip"):
        return ".zip", files.zipped({"feedback.html": page})
    if name.endswith(".py"):
        lines = "\n\n".join(_sections(standing)).splitlines()
        return ".py", "".join(f"# {display.printable(line)}\n" for line in lines).encode()
    if name.endswith(".ipynb"):
        return ".ipynb", _notebook(standing)
    return ".html", page


def _sections(standing: Standing) -> list[str]:
    final = standing.final
    sections = [f"Final mark: {final.score:g} / {final.max_score:g}"]
    sections += filter(None, ["\n".join(final.changes), "\n".join(standing.result.repairs)])
    rows = [f"{name}: {final.scores[name]:g} / {most:g}" for name, most in final.points.items()]
    if final.total is None:  # a total is shared out only so that tables add up
        sections.append("\n".join(rows))
    for verdict in overview.failures(standing):
        code = f"\n\nYour code:\n{verdict.code}" if verdict.code else ""
        sections.append(display.text(verdict) + code)
    return sections


def _notebook(standing: Standing) -> bytes:
    title, *sections = _sections(standing)
    texts = [f"# {title}", *map(_fenced, sections)]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": text} for text in texts]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()


def _fenced(text: str) -> str:
    """Inside a fence that is longer than any of its own, nothing is Markdown or HTML."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
