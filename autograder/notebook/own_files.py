"""The files that a student handed in with a notebook, and which of them some code or text uses."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from autograder import files
from autograder.notebook.mentions import Mentions
from autograder.notebook.originals import Originals
from boostlab.cells import Cell
from boostlab.lab import OWN_MODULES

_PACKAGES = ("boostlab/", f"{OWN_MODULES}/")
_WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +(?:-a +)?(\S+)")
_DOCUMENT = re.compile(
    r"\.(pdf|docx?|odt|rtf|pages|md|rst|txt|tex|html?|pptx?|xlsx?|ipynb|rar|7z|tar|t?gz)\Z", re.I
)
_PICTURE = re.compile(r"\.(png|jpe?g|gif|heic|heif|webp|tiff?|bmp|svg)\Z", re.I)
_NEVER_AN_ANSWER = re.compile(r"(requirements.*|timestamp|submission_secret|licen[cs]e)\.\w+", re.I)


class OwnFiles:
    """`handed_in` are by their paths from the notebook. One in a folder above starts with "../"."""

    def __init__(
        self,
        originals: Originals,
        handed_in: Mapping[str, bytes],
        unread: Collection[str],
        cells: list[Cell],
    ) -> None:
        self.originals, self.handed_in, self.cells = originals, handed_in, cells
        self.unread = unread  # files that were refused, as for their size
        self._digests: dict[str, str] = {}

    @cached_property
    def in_folder(self) -> dict[str, bytes]:
        """Those that are put in their places around the notebook."""
        return {
            name: data
            for name, data in self.handed_in.items()
            if not self._is_released(name) and name not in self.ignored
        }

    @cached_property
    def ignored(self) -> set[str]:
        """Those that nbgrader would not copy."""
        is_ignored = self.originals.rules.is_ignored
        own = [name for name in self.handed_in if not self._is_released(name)]
        return {name for name in own if is_ignored(name.replace("../", ""))}

    @cached_property
    def replaced(self) -> set[str]:
        """Released files that the student changed. As under nbgrader, ours count."""
        released = [name for name in self.handed_in if self._is_released(name)]
        compared = [n for n in released if not (self._is_in_package(n) or n.endswith(".ipynb"))]
        return set(filter(self._is_edited, compared)) - set(self.contents)  # a cell may write one

    def _is_edited(self, name: str) -> bool:
        """The instructor may have mended the file since it went out."""
        versions = [self.originals.files[name], *(f / name for f in self.originals.rules.releases)]
        digest = files.text_digest(self.handed_in[name])
        return not any(path.is_file() and files.content_digest(path) == digest for path in versions)

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """What the student's code finds, beyond the release's files. A cell may write one."""
        found = dict(self.in_folder)
        for cell in self.cells:
            if written := _WRITEFILE.match(cell.source):
                found[written[1]] = found.get(written[1], b"") + cell.source.encode()
        return found

    def _is_released(self, name: str) -> bool:
        is_overwritten = name in self.originals.files and name not in self.originals.rules.kept
        return is_overwritten or self._is_in_package(name)

    def _is_in_package(self, name: str) -> bool:
        return self.originals.notebook.uses_kit and name.startswith(_PACKAGES)

    def digest(self, name: str) -> str:
        if name not in self._digests:
            data = self.contents.get(name) or self.handed_in.get(name, b"")
            self._digests[name] = files.text_digest(data)
        return self._digests[name]

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.contents)

    @property
    def modules(self) -> set[str]:
        return self._mentions.modules

    def used_by(self, code: Iterable[str]) -> set[str]:
        return self._mentions.used_by(code)

    def named_in(self, code: str) -> set[str]:
        return self._mentions.named_in(code)

    @cached_property
    def documents(self) -> list[str]:
        """Those that may hold a written answer.

        A file that code names is that code's data or output, and a picture that a cell shows
        belongs to that cell.
        """
        code = [re.sub("#.*", "", cell.source) for cell in self.cells if cell.kind == "code"]
        texts = self._unused(_DOCUMENT, code)
        pictures = self._unused(_PICTURE, [cell.source for cell in self.cells])
        unread = [name for name in self.unread if _DOCUMENT.search(name) or _PICTURE.search(name)]
        return sorted([*filter(self._may_be_an_answer, texts + pictures), *unread])

    def _unused(self, kind: re.Pattern, sources: list[str]) -> list[str]:
        """By content, as a file that an LMS has renamed is there under both names."""
        used = set(map(self.digest, self.used_by(sources)))
        return [
            name for name in self.handed_in if kind.search(name) and self.digest(name) not in used
        ]

    def _may_be_an_answer(self, name: str) -> bool:
        path, data = PurePosixPath(name), self.handed_in[name]
        if _NEVER_AN_ANSWER.fullmatch(path.name) or not data:
            return False
        if self._is_in_package(name):
            return False
        if path.suffix == ".ipynb" and b'"nbgrader"' in data:  # a copy, or another of ours
            return False
        if path.suffix == ".html" and b"jp-Notebook" in data:  # exported from the notebook
            return False
        return self.digest(name) not in self.originals.file_digests
