"""The released files that the instructor's Markdown cells show or link to."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

MAX_COPIED = 10_000_000  # bytes of one file, which each student's folder gets
MAX_EMBEDDED = 2_000_000
_NOT_COPIED = (".ipynb", ".html")  # nbgrader would take these for work, or for feedback
# In Markdown's inline and reference forms, and in HTML's.
_ADDRESS = re.compile(
    r"""(?mi)(?P<before>\]\(\s*<?|^ *\[[^\]\n]+\]: *<?|\b(?:src|href) *= *["']?)"""
    r"""(?P<path>(?<=["'<])[^"'>\n]+|[^\s)>]+)"""
)


def named_in(notebook: NotebookNode, released: Mapping[str, Path]) -> dict[str, Path]:
    """By their paths from the notebook."""
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    names = {_name(found) for text in texts for found in _ADDRESS.finditer(text)}
    return {
        name: released[name]
        for name in sorted(names.intersection(released))
        if not name.endswith(_NOT_COPIED) and released[name].stat().st_size <= MAX_COPIED
    }


def with_pictures(text: str, released: Mapping[str, Path]) -> str:
    """nbgrader returns a feedback page without the files beside it, so pictures go inside."""

    def embedded(found: re.Match) -> str:
        path, kind = released.get(_name(found)), mimetypes.guess_type(found["path"])[0] or ""
        if not (path and kind.startswith("image/")) or path.stat().st_size > MAX_EMBEDDED:
            return found[0]
        return f"{found['before']}data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    return _ADDRESS.sub(embedded, text)


def _name(found: re.Match) -> str:
    return posixpath.normpath(unquote(found["path"].partition("#")[0]))
